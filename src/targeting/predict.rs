//! Which of a plan's changes the engine plans again when it is given targets.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::target::{Target, TargetSet};
use crate::graph::{Graph, Node, NodeId, Walk};
use crate::plan::{
    Action, Change, ChangeId, Dependencies, Goal, Object, Plan, Reason, StackId, Subject,
    without_keys,
};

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

impl<'a> Predictor<'a> {
    /// The stack's resources, no-ops included.
    pub fn resources(self) -> impl Iterator<Item = (ChangeId, &'a Change)> {
        self.plan.entries_of(self.stack).filter(|(_, change)| change.subject == Subject::Resource)
    }

    pub fn changes(self) -> impl Iterator<Item = (ChangeId, &'a Change)> {
        self.resources().filter(|(_, change)| change.is_planned())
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
            self.reverse(&set, &mut prediction);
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
            Cause::Matched => "a target that is needed for another change matches it too".into(),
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

    /// A block that is named is cut down to the instances that match, even if others are needed.
    fn narrowed(
        self,
        targets: &[Target],
        named: &HashSet<NodeId>,
        prediction: &Prediction,
    ) -> Vec<ChangeId> {
        let graph = self.graph;
        let kept = || graph.nodes().filter(|(id, _)| prediction.kept.has(*id));
        let needed: HashSet<_> =
            kept().flat_map(|(id, _)| graph.edges(id)).map(|edge| edge.to).collect();
        // The instances of a module know nothing of each other, unless something outside joins them.
        let mut entered: HashMap<String, bool> = HashMap::new();
        let mut is_entered = |module: &str| {
            let inside = |node: &Node| {
                node.module()
                    .strip_prefix(module)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            let enters = |(id, node): (NodeId, &Node)| {
                !inside(node) && graph.edges(id).iter().any(|edge| inside(graph.node(edge.to)))
            };
            *entered.entry(module.to_owned()).or_insert_with(|| kept().any(enters))
        };
        let touched: HashSet<_> = targets
            .iter()
            .flat_map(|target| {
                target.as_str().match_indices(']').map(|(at, _)| &target.as_str()[..=at])
            })
            .collect();
        let is_narrowed = |(id, change): &(ChangeId, &Change)| {
            let left_out = change.action != Action::Delete && !prediction.planned.contains_key(id);
            left_out
                && graph
                    .owner(*id)
                    .is_some_and(|owner| named.contains(&owner) && needed.contains(&owner))
                && {
                    let in_module = |prefix: &&str| {
                        prefix.len() <= change.address.module().len() && prefix.ends_with(']')
                    };
                    let untouched = change
                        .address
                        .prefixes()
                        .filter(in_module)
                        .find(|instance| !touched.contains(instance));
                    untouched.is_none_or(|instance| is_entered(&without_keys(instance)))
                }
        };
        self.changes().filter(is_narrowed).map(|(id, _)| id).collect()
    }

    /// Under `-destroy` dependents come instead of dependencies, and the state says which they are.
    fn reverse(self, set: &TargetSet, prediction: &mut Prediction) {
        let background = self.plan[self.stack].background.as_deref();
        let refreshed =
            background.and_then(|background| background.dependencies()).unwrap_or_default();
        let former = background.and_then(|background| background.former_dependencies());
        prediction.order_is_estimated = former.is_none();
        let mut dependents: HashMap<&str, Vec<ChangeId>> = HashMap::new();
        for (id, change) in self.resources() {
            // The targeted run refreshes the dependencies only of what it visits.
            let recorded: &Dependencies = former
                .as_ref()
                .filter(|_| !prediction.planned.contains_key(&id))
                .unwrap_or(&refreshed);
            let object =
                Object { address: change.address.clone(), deposed: change.deposed.clone() };
            for block in recorded.get(&object).or(refreshed.get(&object)).into_iter().flatten() {
                dependents.entry(block).or_default().push(id);
            }
        }
        let mut waiting: Vec<_> =
            self.changes().filter(|(_, c)| set.matches(&c.address)).map(|(id, _)| id).collect();
        prediction.planned = waiting.iter().map(|id| (*id, Cause::Matched)).collect();
        let mut followed = HashSet::new();
        while let Some(id) = waiting.pop() {
            let address = &self.plan[id].address;
            let (block, path) = (without_keys(address.as_str()), without_keys(address.module()));
            let candidates = dependents
                .get(&*block)
                .filter(|_| followed.insert((address.module(), address.resource())));
            for &dependent in candidates.into_iter().flatten() {
                let other = self.plan[dependent].address.module();
                let apart = || other != address.module() && without_keys(other) == path;
                if !prediction.planned.contains_key(&dependent)
                    && !apart()
                    && self.plan[dependent].is_planned()
                {
                    prediction.planned.insert(dependent, Cause::Dependent(id));
                    waiting.push(dependent);
                }
            }
        }
    }
}
