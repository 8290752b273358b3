//! `--trim`: finds the part of a selection that can be planned without pulling in any other change.

use std::collections::{HashMap, HashSet};

use super::predict::{Inclusion, Prediction, Predictor};
use super::target::Target;
use crate::graph::VertexId;
use crate::plan::{ChangeId, ModuleInstance};

/// Drops changes from `chosen` until the rest pulls in nothing that needs a review. Moves and their
/// dependencies come along with any target, so they are not held against a change.
pub fn trimmed(predictor: Predictor, chosen: &[ChangeId]) -> Vec<ChangeId> {
    let moves = predictor.predict(&Target::each_of(&predictor.ends_of_moves().collect()));
    let mut kept = chosen.to_vec();
    loop {
        let prediction = predictor.pin(&mut predictor.addresses_of(&kept));
        let is_unwanted = |id: ChangeId| {
            predictor.plan[id].needs_review()
                && kept.binary_search(&id).is_err()
                && !moves.planned.contains_key(&id)
        };
        let blame = TrimCauses::new(predictor, &prediction, is_unwanted);
        let count = kept.len();
        kept.retain(|id| moves.planned.contains_key(id) || !blame.must_drop(*id));
        if kept.len() == count {
            return kept;
        }
    }
}

/// The changes and blocks that cause the unwanted pull-ins and the narrowed changes of one
/// prediction.
struct TrimCauses<'a> {
    predictor: Predictor<'a>,
    changes: HashSet<ChangeId>,
    blocks: HashSet<VertexId>,
    /// The blocks that depend on a narrowed change, each with the module instances that hold such a
    /// change.
    lacking: HashMap<VertexId, HashSet<ModuleInstance<'a>>>,
}

impl<'a> TrimCauses<'a> {
    fn new(
        predictor: Predictor<'a>,
        prediction: &Prediction,
        is_unwanted: impl Fn(ChangeId) -> bool,
    ) -> Self {
        let Predictor { plan, stack, graph } = predictor;
        let (mut changes, mut blocks, mut needed) = (HashSet::new(), HashSet::new(), Vec::new());
        let mut addresses = HashSet::new();
        for (&id, cause) in prediction.planned.iter().filter(|(id, _)| is_unwanted(**id)) {
            match *cause {
                Inclusion::Dependency(node) => needed.push(node),
                Inclusion::Dependent(destroyed) => changes.extend([destroyed]),
                Inclusion::ModuleGone => blocks.extend(graph.vertex_of(id)),
                Inclusion::Matched => addresses.extend([&plan[id].address]),
            }
        }
        blocks.extend(graph.dependents(needed));
        let twins =
            plan.entries_of(stack).filter(|(_, change)| addresses.contains(&change.address));
        changes.extend(twins.map(|(id, _)| id));

        let mut narrowed: HashMap<_, HashSet<_>> = HashMap::new();
        for &id in &prediction.narrowed {
            if let Some(block) = graph.vertex_of(id) {
                narrowed.entry(block).or_default().insert(plan[id].address.module());
            }
        }
        let mut lacking: HashMap<_, HashSet<_>> = HashMap::new();
        for (block, instances) in narrowed {
            for dependent in graph.dependents([block]) {
                lacking.entry(dependent).or_default().extend(&instances);
            }
        }
        Self { predictor, changes, blocks, lacking }
    }

    /// Whether the change `id` has to be dropped.
    fn must_drop(&self, id: ChangeId) -> bool {
        let Some(block) = self.predictor.graph.vertex_of(id) else { return false };
        // One instance of a module does not depend on another.
        let module = self.predictor.plan[id].address.module();
        let is_seen = |other: &ModuleInstance| !other.is_sibling_of(module);
        self.changes.contains(&id)
            || self.blocks.contains(&block)
            || self.lacking.get(&block).is_some_and(|instances| instances.iter().any(is_seen))
    }
}
