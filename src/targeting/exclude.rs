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
        let targets = Target::from_addresses(&rejected().map(|change| &change.address).collect());
        let remaining = remaining_changes(self, &targets);

        let mut warnings = vec![ExportWarning::ExcludeIsEstimate];
        warnings.extend(self.uncertainties());
        let dropped =
            self.changed_resources().filter(|(id, _)| is_approved(*id) && !remaining.contains(id));
        warnings.extend(
            AddressList::new(dropped.map(|(_, c)| &c.address))
                .map(ExportWarning::ApprovedButExcluded),
        );
        let moved = rejected().filter(|change| change.moved_from.is_some());
        warnings
            .extend(AddressList::new(moved.map(|c| &c.address)).map(ExportWarning::ExcludedMoves));

        let (selected, others): (Vec<_>, Vec<_>) =
            remaining.iter().partition(|id| is_approved(**id));
        let pull_in = |id| PullIn { id, reason: PullInReason::NotExcluded };
        Export {
            stack: self.stack,
            targets,
            excludes: true,
            options: self.options(remaining.into_iter()),
            selected,
            pulled_in: others.into_iter().map(pull_in).collect(),
            trimmed: Vec::new(),
            warnings,
        }
    }
}

/// The changes that OpenTofu still plans when it is given `excludes`.
fn remaining_changes(predictor: Predictor, excludes: &[Target]) -> BTreeSet<ChangeId> {
    let (graph, target_set) = (predictor.graph, TargetSet::new(excludes));
    let excluded =
        || predictor.changed_resources().filter(|(_, change)| target_set.matches(&change.address));
    let blocks: HashSet<_> = excluded().filter_map(|(id, _)| graph.vertex_of(id)).collect();
    // Under `-destroy` the dependencies of an excluded resource are left out too. Otherwise its
    // dependents are.
    let also_excluded: HashSet<_> = if predictor.plan[predictor.stack].mode == PlanMode::Destroy {
        let dependencies = graph.reachable_from(
            blocks.iter().flat_map(|block| graph.edges(*block)).map(|edge| edge.to),
        );
        graph.vertices().map(|(id, _)| id).filter(|id| dependencies.contains(*id)).collect()
    } else {
        graph.dependents(blocks.iter().copied())
    };
    let remains = |(id, change): &(ChangeId, &Change)| {
        let vertex = graph.vertex_of(*id);
        // Excluding an object does not save it if its module instance is gone while its block still
        // exists.
        let is_destroyed_anyway = change.reason == Some(Reason::NoModule)
            && vertex.is_some_and(|vertex| !matches!(graph.vertex(vertex), Vertex::Object { .. }));
        (is_destroyed_anyway || !target_set.matches(&change.address))
            && vertex.is_none_or(|vertex| !also_excluded.contains(&vertex))
    };
    predictor.changed_resources().filter(remains).map(|(id, _)| id).collect()
}
