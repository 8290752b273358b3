//! Predicts OpenTofu's `-exclude`, which plans everything except the named resources and their
//! dependents.
//!
//! This mirrors OpenTofu's `internal/tofu/transform_targets.go`.

use std::collections::{BTreeSet, HashSet};

use super::export::Export;
use super::predict::Predictor;
use super::pull_in::{PullIn, PullInReason};
use super::target::{Target, TargetSet};
use super::warning::{AddressList, ExportWarning};
use crate::graph::Vertex;
use crate::plan::{Change, ChangeId, PlanMode, Reason};

impl Predictor<'_> {
    /// The export that excludes `rejected`. `is_approved` tells which of the remaining changes
    /// count as selected, and the others count as pulled in.
    pub fn export_excluding(
        self,
        rejected: &[ChangeId],
        is_approved: impl Fn(ChangeId) -> bool,
    ) -> Export {
        let rejected = || rejected.iter().map(|id| &self.plan[*id]);
        let targets = Target::each_of(&rejected().map(|change| &change.address).collect());
        let remaining = remaining(self, &targets);

        let mut warnings = vec![ExportWarning::ExcludeIsEstimate];
        warnings.extend(self.uncertainties());
        let dropped = self.changes().filter(|(id, _)| is_approved(*id) && !remaining.contains(id));
        warnings.extend(
            AddressList::new(dropped.map(|(_, c)| &c.address)).map(ExportWarning::ExcludedAlong),
        );
        let moved = rejected().filter(|change| change.moved_from.is_some());
        warnings
            .extend(AddressList::new(moved.map(|c| &c.address)).map(ExportWarning::ExcludedMoves));

        let (selected, others): (Vec<_>, Vec<_>) =
            remaining.iter().partition(|id| is_approved(**id));
        let pulled = |id| PullIn { id, reason: PullInReason::NotExcluded };
        Export {
            stack: self.stack,
            targets,
            excludes: true,
            options: self.options(remaining.into_iter()),
            selected,
            pulled_in: others.into_iter().map(pulled).collect(),
            trimmed: Vec::new(),
            warnings,
        }
    }
}

/// The changes that OpenTofu still plans when it is given `excludes`.
fn remaining(predictor: Predictor, excludes: &[Target]) -> BTreeSet<ChangeId> {
    let (graph, set) = (predictor.graph, TargetSet::new(excludes));
    let excluded = || predictor.changes().filter(|(_, change)| set.matches(&change.address));
    let blocks: HashSet<_> = excluded().filter_map(|(id, _)| graph.vertex_of(id)).collect();
    // Under `-destroy` the dependencies of an excluded resource are left out too. Otherwise its
    // dependents are.
    let dragged: HashSet<_> = if predictor.plan[predictor.stack].mode == PlanMode::Destroy {
        let needed =
            graph.walk(blocks.iter().flat_map(|block| graph.edges(*block)).map(|edge| edge.to));
        graph.vertices().map(|(id, _)| id).filter(|id| needed.has(*id)).collect()
    } else {
        graph.dependents(blocks.iter().copied())
    };
    let remains = |(id, change): &(ChangeId, &Change)| {
        let owner = graph.vertex_of(*id);
        let destroyed_anyway = change.reason == Some(Reason::NoModule)
            && owner.is_some_and(|o| !matches!(graph.vertex(o), Vertex::Object { .. }));
        (destroyed_anyway || !set.matches(&change.address))
            && owner.is_none_or(|owner| !dragged.contains(&owner))
    };
    predictor.changes().filter(remains).map(|(id, _)| id).collect()
}
