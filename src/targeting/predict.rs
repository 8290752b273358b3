//! Which of a plan's changes the engine plans again when it is given targets.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::target::{Target, TargetSet};
use crate::graph::{Graph, Node, NodeId, Walk};
use crate::plan::{Address, Change, ChangeId, Goal, Plan, Reason, StackId, Subject};

/// A longer chain is shortened to its last links.
const LONGEST_CHAIN: usize = 6;

/// One stack with its graph.
#[derive(Clone, Copy)]
pub struct Predictor<'a> {
    pub plan: &'a Plan,
    pub stack: StackId,
    pub graph: &'a Graph,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A target matches it.
    Matched,
    /// Its module instance is gone, and a target names its block.
    ModuleGone,
    /// A block that is targeted depends on this node.
    Dependency(NodeId),
    /// It depends on this change, which is destroyed.
    Dependent(ChangeId),
}

pub struct Prediction {
    pub planned: BTreeMap<ChangeId, Cause>,
    /// Changes that targets depend on, and that the engine leaves out all the same.
    pub narrowed: Vec<ChangeId>,
    /// Under `-destroy`: whether the state from before the refresh was lacking.
    pub order_is_estimated: bool,
    pub(super) kept: Walk,
}

impl Prediction {
    /// Whether it plans nothing more than `other`, and lacks nothing more.
    pub(super) fn is_within(&self, other: &Self) -> bool {
        self.planned.keys().all(|id| other.planned.contains_key(id))
            && self.narrowed.len() <= other.narrowed.len()
    }
}

impl<'a> Predictor<'a> {
    /// The stack's resources, no-ops included.
    pub fn resources(self) -> impl Iterator<Item = (ChangeId, &'a Change)> {
        self.plan.entries_of(self.stack).filter(|(_, change)| change.subject == Subject::Resource)
    }

    pub fn changes(self) -> impl Iterator<Item = (ChangeId, &'a Change)> {
        self.resources().filter(|(_, change)| change.is_planned())
    }

    pub(super) fn ends_of_moves(self) -> impl Iterator<Item = &'a Address> {
        let moves = self
            .changes()
            .filter_map(|(_, change)| Some([change.moved_from.as_deref()?, &change.address]));
        moves.flatten()
    }

    /// What has to be targeted for these changes. The engine refuses targets that leave a move out.
    pub(super) fn addresses_of(self, ids: &[ChangeId]) -> BTreeSet<&'a Address> {
        let resources = ids
            .iter()
            .map(|id| &self.plan[*id])
            .filter(|change| matches!(change.subject, Subject::Resource | Subject::Step));
        let mut addresses: BTreeSet<_> = resources.map(|change| &change.address).collect();
        if !addresses.is_empty() {
            addresses.extend(self.ends_of_moves());
        }
        addresses
    }

    pub fn predict(self, targets: &[Target]) -> Prediction {
        let set = TargetSet::new(targets);
        let is_named = |(_, node): &(NodeId, &Node)| match node {
            Node::Object { id, .. } => set.matches(&self.plan[*id].address),
            _ => node.block().is_some_and(|block| set.names(&block)),
        };
        let named: Vec<_> = self.graph.nodes().filter(is_named).map(|(id, _)| id).collect();
        let kept = self.graph.walk(named.iter().copied());
        let named: HashSet<_> = named.into_iter().collect();
        let cause = |(id, change): (ChangeId, &Change)| {
            let owner = self.graph.owner(id)?;
            match named.contains(&owner) {
                true if set.matches(&change.address) => Some((id, Cause::Matched)),
                true => {
                    (change.reason == Some(Reason::NoModule)).then_some((id, Cause::ModuleGone))
                }
                false => kept.has(owner).then_some((id, Cause::Dependency(owner))),
            }
        };
        let planned = self.changes().filter_map(cause).collect();
        let mut prediction =
            Prediction { planned, narrowed: Vec::new(), order_is_estimated: false, kept };
        if self.plan[self.stack].goal == Goal::Destroy {
            self.follow_dependents(&set, &mut prediction);
        } else {
            prediction.narrowed = self.narrowed(targets, &named, &prediction);
        }
        prediction
    }

    /// In words, why a change is planned that was not chosen.
    pub fn explain(self, prediction: &Prediction, id: ChangeId) -> String {
        match prediction.planned[&id] {
            Cause::Matched if self.plan[id].moved_from.is_some() => {
                "it moves, and the engine refuses a plan that leaves a move out".into()
            }
            Cause::Matched if self.plan[id].deposed.is_some() => {
                "a deposed object cannot be targeted apart from the current one".into()
            }
            Cause::Matched => "a target that had to be added covers it too".into(),
            Cause::ModuleGone => {
                "its module instance is gone, and a target names its resource in another".into()
            }
            Cause::Dependent(needed) => {
                format!("it depends on {}, which is destroyed", self.plan[needed].address)
            }
            Cause::Dependency(node) => {
                let name = |node| match self.graph.node(node) {
                    Node::Object { id, .. } => self.plan[*id].address.to_string(),
                    other => other.to_string(),
                };
                let mut chain: Vec<_> =
                    prediction.kept.way_back(node).take(LONGEST_CHAIN + 1).map(name).collect();
                if chain.len() > LONGEST_CHAIN {
                    chain[LONGEST_CHAIN] = "…".to_owned();
                }
                chain.reverse();
                chain.join(" → ")
            }
        }
    }
}
