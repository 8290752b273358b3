//! Finds the changes that make the same edit, so that it is reviewed once.

mod key;
mod summary;
mod text;
mod variations;

use std::collections::HashMap;

pub use key::EditKey;
pub use summary::{MemberValues, summary};
pub use variations::{has_hidden_values, values_by_path, variations};

use crate::plan::{ChangeId, Plan};

/// The same-edit group of each planned change.
pub struct EditGroups {
    /// The group number for each change id. Groups count from 1, in the order of their first
    /// members.
    numbers: Vec<Option<u32>>,
    /// The groups whose members differ in their values, and how much.
    varying: HashMap<u32, MemberValues>,
}

impl EditGroups {
    /// A planned change without a key is a group of its own.
    pub fn new(plan: &Plan, key: impl Fn(ChangeId) -> Option<EditKey>) -> Self {
        let mut groups = Self { numbers: vec![None; plan.id_count()], varying: HashMap::new() };
        // For each group's hash: the group's number, and the key of its first member.
        let (mut first_members, mut group_count) = (HashMap::new(), 0);
        for (id, _) in plan.entries().filter(|(_, change)| change.is_planned()) {
            let mut number = group_count + 1;
            if let Some(key) = key(id) {
                let (group_number, first) =
                    *first_members.entry(key.group).or_insert((number, key));
                number = group_number;
                if first.tokens != key.tokens {
                    groups.varying.insert(number, MemberValues::ShareWords);
                } else if first.values != key.values {
                    groups.varying.entry(number).or_insert(MemberValues::ShareTokens);
                }
            }
            group_count = group_count.max(number);
            groups.numbers[id.index()] = Some(number);
        }
        groups
    }

    /// The number of the change's group. `None` if the change is not planned.
    pub fn number(&self, id: ChangeId) -> Option<u32> {
        self.numbers[id.index()]
    }

    /// Whether the members of the change's group have the same values.
    pub fn member_values(&self, id: ChangeId) -> MemberValues {
        let varying = self.number(id).and_then(|number| self.varying.get(&number));
        varying.copied().unwrap_or(MemberValues::Agree)
    }
}
