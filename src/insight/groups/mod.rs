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
    varied: HashSet<u32>,
}

impl EditGroups {
    /// A planned change without a key is a group of its own.
    pub fn new(plan: &Plan, key: impl Fn(ChangeId) -> Option<EditKey>) -> Self {
        let mut groups = Self { numbers: vec![None; plan.id_count()], varied: HashSet::new() };
        let (mut firsts, mut count) = (HashMap::new(), 0);
        for (id, _) in plan.entries().filter(|(_, change)| change.is_planned()) {
            let mut number = count + 1;
            if let Some(key) = key(id) {
                let (first, values) = *firsts.entry(key.edit).or_insert((number, key.values));
                number = first;
                if values != key.values {
                    groups.varied.insert(number);
                }
            }
            count = count.max(number);
            groups.numbers[id.index()] = Some(number);
        }
        groups
    }

    pub fn number(&self, id: ChangeId) -> Option<u32> {
        self.numbers[id.index()]
    }

    /// Whether the members of the change's group have the same values.
    pub fn members(&self, id: ChangeId) -> MemberValues {
        match self.number(id) {
            Some(number) if self.varied.contains(&number) => MemberValues::Vary,
            _ => MemberValues::Agree,
        }
    }
}
