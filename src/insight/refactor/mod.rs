//! Finds what a refactor without `moved` blocks leaves: renames, which show as a delete and a
//! create, and lists that shifted under `count`.

mod blocks;
mod pairing;
mod rewrite;
mod shift;
mod signature;

use foldhash::HashMap;

pub use blocks::{MovedBlock, moved_blocks};
pub use shift::Shifts;
pub use signature::RenameSignature;

use crate::plan::{ChangeId, Plan};

/// A delete and a create that are probably one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rename {
    pub from: ChangeId,
    pub to: ChangeId,
    /// Whether the object's values identify it, or those of others that were renamed with it.
    pub is_sure: bool,
}

/// The renames of a plan, by both of their changes.
#[derive(Default)]
pub struct Renames(HashMap<ChangeId, Rename>);

impl Renames {
    pub fn new<'a>(plan: &'a Plan, signature: impl Fn(ChangeId) -> &'a RenameSignature) -> Self {
        let all = plan.stacks().flat_map(|(stack, _)| pairing::renames(plan, stack, &signature));
        Self(all.flat_map(|rename| [(rename.from, rename), (rename.to, rename)]).collect())
    }

    pub fn of(&self, id: ChangeId) -> Option<Rename> {
        self.0.get(&id).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests;
