//! OpenTofu's `-exclude`: everything is planned but what is named, and what needs that.

use std::collections::HashSet;

use super::predict::Predictor;
use super::target::{Target, TargetSet};
use crate::graph::Node;
use crate::plan::{Change, ChangeId, Goal, Reason};

/// The changes that are still planned.
pub fn remaining(predictor: Predictor, excludes: &[Target]) -> Vec<ChangeId> {
    let (graph, set) = (predictor.graph, TargetSet::new(excludes));
    let excluded = || predictor.changes().filter(|(_, change)| set.matches(&change.address));
    let blocks: HashSet<_> = excluded().filter_map(|(id, _)| graph.owner(id)).collect();
    // Under `-destroy` it is what they need that is spared, and otherwise what needs them.
    let dragged: HashSet<_> = if predictor.plan[predictor.stack].goal == Goal::Destroy {
        let needed =
            graph.walk(blocks.iter().flat_map(|block| graph.edges(*block)).map(|edge| edge.to));
        graph.nodes().map(|(id, _)| id).filter(|id| needed.has(*id)).collect()
    } else {
        graph.dependents(blocks.iter().copied())
    };
    let remains = |(id, change): &(ChangeId, &Change)| {
        let owner = graph.owner(*id);
        let destroyed_anyway = change.reason == Some(Reason::NoModule)
            && owner.is_some_and(|o| !matches!(graph.node(o), Node::Object { .. }));
        (destroyed_anyway || !set.matches(&change.address))
            && owner.is_none_or(|owner| !dragged.contains(&owner))
    };
    predictor.changes().filter(remains).map(|(id, _)| id).collect()
}
