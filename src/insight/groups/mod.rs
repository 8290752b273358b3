//! Finds the changes that make the same edit, so that it is reviewed once.

mod key;
mod summary;
mod text;
mod variations;

use std::collections::{HashMap, HashSet};

pub use key::EditKey;
pub use summary::{MemberValues, summary};
pub use variations::variations;

use crate::plan::{ChangeId, Plan};

/// The same-edit group of each planned change.
pub struct EditGroups {
    /// The group number for each change id. Groups count from 1, in the order of their first
    /// members.
    numbers: Vec<Option<u32>>,
    /// The groups whose members differ in their whole values.
    with_varying_values: HashSet<u32>,
}

impl EditGroups {
    /// A planned change without a key is a group of its own.
    pub fn new(plan: &Plan, key: impl Fn(ChangeId) -> Option<EditKey>) -> Self {
        let mut groups =
            Self { numbers: vec![None; plan.id_count()], with_varying_values: HashSet::new() };
        // For each group's hash: the group's number, and the values of its first member.
        let (mut first_members, mut group_count) = (HashMap::new(), 0);
        for (id, _) in plan.entries().filter(|(_, change)| change.is_planned()) {
            let mut number = group_count + 1;
            if let Some(key) = key(id) {
                let (group_number, values) =
                    *first_members.entry(key.group).or_insert((number, key.values));
                number = group_number;
                if values != key.values {
                    groups.with_varying_values.insert(number);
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
        match self.number(id) {
            Some(number) if self.with_varying_values.contains(&number) => MemberValues::Vary,
            _ => MemberValues::Agree,
        }
    }
}
