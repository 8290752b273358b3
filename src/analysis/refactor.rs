//! The `moved` blocks for the renames among some changes.

use super::Analysis;
use crate::diff::Diff;
use crate::graph::GraphOrigin;
use crate::insight::{self, MovedBlock, Rename};
use crate::plan::{ChangeId, StackId};

impl Analysis {
    /// The rename that `id` is one end of. `None` until the insights are ready.
    pub fn rename_if_ready(&self, id: ChangeId) -> Option<Rename> {
        self.insights_if_ready()?.renames.of(id)
    }

    /// The differences between the object that a rename deletes and the one that it creates.
    pub fn diff_of_rename(&self, rename: Rename) -> Diff {
        Diff::between(&self.plan[rename.from], &self.plan[rename.to], &self.secrets)
    }

    /// The blocks for the renames in `stack` that have an end among `ids`, which must be ascending.
    pub fn moved_blocks(&self, stack: StackId, ids: &[ChangeId]) -> Vec<MovedBlock> {
        let ids = self.plan.ids_in_stack(stack, ids).iter();
        let renames: Vec<_> = ids.filter_map(|id| self.insights().renames.of(*id)).collect();
        if renames.is_empty() {
            return Vec::new();
        }
        let graph = Some(self.graph(stack)).filter(|graph| graph.origin != GraphOrigin::Nothing);
        insight::moved_blocks(&self.plan, stack, graph.map(|graph| &graph.configuration), &renames)
    }
}
