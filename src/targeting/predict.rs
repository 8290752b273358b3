//! Predicts which changes of a plan Terraform plans again when it is given targets.
//!
//! This mirrors `TargetsTransformer` in Terraform's `internal/terraform/transform_targets.go`: it
//! keeps the blocks that a target names, with instance keys ignored, and everything that they
//! depend on.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::target::{Target, TargetSet};
use crate::graph::{Graph, Reachable, Vertex, VertexId};
use crate::plan::{Address, Change, ChangeId, Plan, PlanMode, Reason, Section, StackId};

/// Predicts targeted plans for one stack. The other files of this module add methods to it.
#[derive(Clone, Copy)]
pub struct Predictor<'a> {
    pub plan: &'a Plan,
    pub stack: StackId,
    pub graph: &'a Graph,
}

/// Why a targeted plan includes a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inclusion {
    /// A target matches the change's address.
    Matched,
    /// The change's module instance is gone, and a target names its block in another instance.
    ModuleGone,
    /// A targeted block depends on this vertex, which is the change's own.
    Dependency(VertexId),
    /// Under `-destroy`: the change depends on this one, which is destroyed.
    Dependent(ChangeId),
}

/// What Terraform will do with one set of targets.
pub struct Prediction {
    pub planned: BTreeMap<ChangeId, Inclusion>,
    /// The changes that the targets depend on, and that Terraform leaves out all the same.
    pub narrowed: Vec<ChangeId>,
    /// Under `-destroy`: whether the input lacks the state from before the refresh, which decides
    /// what is destroyed.
    pub order_is_estimated: bool,
    /// The vertices that are left when the graph is pruned.
    pub(super) kept: Reachable,
}

impl Prediction {
    /// Whether this prediction plans nothing that `other` does not, and narrows no more changes.
    pub(super) fn is_subset_of(&self, other: &Self) -> bool {
        self.planned.keys().all(|id| other.planned.contains_key(id))
            && self.narrowed.len() <= other.narrowed.len()
    }
}

impl<'a> Predictor<'a> {
    /// The stack's resources, no-ops included.
    pub fn resources(self) -> impl Iterator<Item = (ChangeId, &'a Change)> {
        self.plan.entries_of(self.stack).filter(|(_, change)| change.section == Section::Resource)
    }

    pub fn changes(self) -> impl Iterator<Item = (ChangeId, &'a Change)> {
        self.resources().filter(|(_, change)| change.is_planned())
    }

    /// The old and the new address of each resource that moves.
    pub(super) fn ends_of_moves(self) -> impl Iterator<Item = &'a Address> {
        let moves = self
            .changes()
            .filter_map(|(_, change)| Some([change.moved_from.as_deref()?, &change.address]));
        moves.flatten()
    }

    /// The addresses that have to be targeted to plan `ids`. They include both ends of every move,
    /// because Terraform refuses targets that leave one out (`internal/terraform/context_plan.go`).
    pub(super) fn addresses_of(self, ids: &[ChangeId]) -> BTreeSet<&'a Address> {
        let resources = ids
            .iter()
            .map(|id| &self.plan[*id])
            .filter(|change| matches!(change.section, Section::Resource | Section::ApplyStep));
        let mut addresses: BTreeSet<_> = resources.map(|change| &change.address).collect();
        if !addresses.is_empty() {
            addresses.extend(self.ends_of_moves());
        }
        addresses
    }

    pub fn predict(self, targets: &[Target]) -> Prediction {
        let set = TargetSet::new(targets);
        let is_named = |(_, node): &(VertexId, &Vertex)| match node {
            Vertex::Object { id, .. } => set.matches(&self.plan[*id].address),
            _ => node.block().is_some_and(|block| set.names(&block)),
        };
        let named: Vec<_> = self.graph.vertices().filter(is_named).map(|(id, _)| id).collect();
        let kept = self.graph.walk(named.iter().copied());
        let named: HashSet<_> = named.into_iter().collect();
        let cause = |(id, change): (ChangeId, &Change)| {
            let owner = self.graph.vertex_of(id)?;
            match named.contains(&owner) {
                true if set.matches(&change.address) => Some((id, Inclusion::Matched)),
                true => {
                    (change.reason == Some(Reason::NoModule)).then_some((id, Inclusion::ModuleGone))
                }
                false => kept.has(owner).then_some((id, Inclusion::Dependency(owner))),
            }
        };
        let planned = self.changes().filter_map(cause).collect();
        let mut prediction =
            Prediction { planned, narrowed: Vec::new(), order_is_estimated: false, kept };
        if self.plan[self.stack].mode == PlanMode::Destroy {
            self.follow_dependents(&set, &mut prediction);
        } else {
            prediction.narrowed = self.narrowed(targets, &named, &prediction);
        }
        prediction
    }
}
