//! Finds the changes that make the same edit, so that it is reviewed once.

mod gist;
mod key;
mod text;
mod variations;

use std::collections::HashMap;

pub use gist::gist;
pub use key::EditKey;
pub use variations::variations;

use crate::plan::ChangeId;

/// Each change's group, numbered from 1 in the order of their first members.
#[derive(Default)]
pub struct Groups(Vec<Option<u32>>);

impl Groups {
    /// `keys` has an entry for each id of the plan: whether it is in a group at all, and its key.
    pub fn new(keys: impl Iterator<Item = (bool, Option<EditKey>)>) -> Self {
        let (mut numbers, mut by_key) = (Vec::new(), HashMap::new());
        let mut count = 0;
        for (is_grouped, key) in keys {
            let number = match key {
                _ if !is_grouped => None,
                Some(key) => Some(*by_key.entry(key).or_insert(count + 1)),
                None => Some(count + 1),
            };
            count = count.max(number.unwrap_or(0));
            numbers.push(number);
        }
        Self(numbers)
    }

    pub fn number(&self, id: ChangeId) -> Option<u32> {
        self.0[id.index()]
    }
}
