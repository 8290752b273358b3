//! Predicts which changes of a plan Terraform plans again when it is given targets.
//!
//! This mirrors `TargetsTransformer` in Terraform's `internal/terraform/transform_targets.go`: it
//! keeps the blocks that a target names, with instance keys ignored, and everything that they
//! depend on. For example, `-target=a.b[0]` *names* the block `a.b`, but *matches* only its
//! instance `a.b[0]`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::target::{Target, TargetSet};
use crate::graph::{Graph, Reachable, Vertex, VertexId};
use crate::plan::{Address, Change, ChangeId, Plan, PlanMode, Reason, Section, StackId};

/// Predicts targeted plans for one stack. It has more methods in `destroy.rs`, `exclude.rs`,
/// `export.rs`, `narrowed.rs`, `pin.rs` and `pull_in.rs`.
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
    /// The change deletes an object of a module instance that is no longer configured, and a target
    /// names its block. If `module.m[1]` is gone, `-target=module.m[0].a.b` also deletes
    /// `module.m[1].a.b`.
    ModuleGone,
    /// A named block depends on the change's vertex, directly or not. Holds that vertex.
    NeededByTarget(VertexId),
    /// Under `-destroy`: the object depends on another that is destroyed. Holds that other change.
    DependsOnDestroyed(ChangeId),
}

/// What Terraform will do with one set of targets.
pub struct Prediction {
    /// The changes that will be planned, each with the reason.
    pub planned: BTreeMap<ChangeId, Inclusion>,
    /// The changes of narrowed resources that the targets depend on, but that Terraform leaves out.
    pub omitted_dependencies: Vec<ChangeId>,
    /// Under `-destroy`: whether `planned` is only an estimate. Terraform follows the dependencies
    /// in the state from before the refresh, and only a saved plan has that state.
    pub destroy_is_estimated: bool,
    /// The vertices that Terraform keeps in its graph: the named ones, and all that they depend on.
    pub(super) reachable: Reachable,
}

impl Prediction {
    /// Whether this prediction plans nothing that `other` does not, and has at most as many omitted
    /// dependencies.
    pub(super) fn is_no_worse_than(&self, other: &Self) -> bool {
        self.planned.keys().all(|id| other.planned.contains_key(id))
            && self.omitted_dependencies.len() <= other.omitted_dependencies.len()
    }
}

impl<'a> Predictor<'a> {
    /// Every resource instance of the stack, whether or not it changes.
    pub fn all_resources(self) -> impl Iterator<Item = (ChangeId, &'a Change)> {
        self.plan.entries_of(self.stack).filter(|(_, change)| change.section == Section::Resource)
    }

    /// The resource instances that the plan acts on: `all_resources` without the no-ops.
    pub fn changed_resources(self) -> impl Iterator<Item = (ChangeId, &'a Change)> {
        self.all_resources().filter(|(_, change)| change.is_planned())
    }

    /// The old and the new address of each resource that moves.
    pub(super) fn move_addresses(self) -> impl Iterator<Item = &'a Address> {
        let moves = self
            .changed_resources()
            .filter_map(|(_, change)| Some([change.moved_from.as_deref()?, &change.address]));
        moves.flatten()
    }

    /// The addresses that have to be targeted to plan `ids`. They include both ends of every move,
    /// because Terraform refuses targets that leave one out (`internal/terraform/context_plan.go`).
    pub(super) fn addresses_to_target(self, ids: &[ChangeId]) -> BTreeSet<&'a Address> {
        let resources = ids
            .iter()
            .map(|id| &self.plan[*id])
            .filter(|change| matches!(change.section, Section::Resource | Section::ApplyStep));
        let mut addresses: BTreeSet<_> = resources.map(|change| &change.address).collect();
        if !addresses.is_empty() {
            addresses.extend(self.move_addresses());
        }
        addresses
    }

    /// What Terraform will plan if it is given `targets`.
    pub fn predict(self, targets: &[Target]) -> Prediction {
        let target_set = TargetSet::new(targets);
        let is_named = |(_, vertex): &(VertexId, &Vertex)| match vertex {
            // An orphan or a deposed object has no block to name, so a target has to match it.
            Vertex::Object { id, .. } => target_set.matches(&self.plan[*id].address),
            _ => vertex.block().is_some_and(|block| target_set.names_block(&block)),
        };
        let named: Vec<_> = self.graph.vertices().filter(is_named).map(|(id, _)| id).collect();
        let kept = self.graph.reachable_from(named.iter().copied());
        let named: HashSet<_> = named.into_iter().collect();
        let inclusion_of = |(id, change): (ChangeId, &Change)| {
            let vertex = self.graph.vertex_of(id)?;
            match named.contains(&vertex) {
                true if target_set.matches(&change.address) => Some((id, Inclusion::Matched)),
                // The other instances of a named block are left out, unless their module instance
                // is gone.
                true => {
                    (change.reason == Some(Reason::NoModule)).then_some((id, Inclusion::ModuleGone))
                }
                false => kept.contains(vertex).then_some((id, Inclusion::NeededByTarget(vertex))),
            }
        };
        let planned = self.changed_resources().filter_map(inclusion_of).collect();
        let mut prediction = Prediction {
            planned,
            omitted_dependencies: Vec::new(),
            destroy_is_estimated: false,
            reachable: kept,
        };
        if self.plan[self.stack].mode == PlanMode::Destroy {
            self.follow_dependents(&target_set, &mut prediction);
        } else {
            prediction.omitted_dependencies =
                self.omitted_dependencies(targets, &named, &prediction);
        }
        prediction
    }
}
