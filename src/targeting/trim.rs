//! `--trim`: finds the part of a selection that can be planned without pulling in any other change.

use std::collections::{HashMap, HashSet};

use super::predict::{Inclusion, Prediction, Predictor};
use super::target::Target;
use crate::graph::VertexId;
use crate::plan::{ChangeId, ModuleInstance};

/// Drops changes from `selected`, which must be sorted, until the rest pulls in nothing that needs
/// a review. Moves and their dependencies come along with any target, so no change is dropped
/// because of them.
pub fn trimmed(predictor: Predictor, selected: &[ChangeId]) -> Vec<ChangeId> {
    let for_moves =
        predictor.predict(&Target::from_addresses(&predictor.move_addresses().collect()));
    let mut kept = selected.to_vec();
    loop {
        let prediction = predictor.add_pins(&mut predictor.addresses_to_target(&kept));
        let is_unwanted = |id: ChangeId| {
            predictor.plan[id].needs_review()
                && kept.binary_search(&id).is_err()
                && !for_moves.planned.contains_key(&id)
        };
        let to_drop = ChangesToDrop::new(predictor, &prediction, is_unwanted);
        let count_before = kept.len();
        kept.retain(|id| for_moves.planned.contains_key(id) || !to_drop.contains(*id));
        if kept.len() == count_before {
            return kept;
        }
    }
}

/// The changes to blame for the unwanted pull-ins and the omitted dependencies of one prediction.
struct ChangesToDrop<'a> {
    predictor: Predictor<'a>,
    /// Single changes to drop.
    changes: HashSet<ChangeId>,
    /// Blocks whose changes are all dropped.
    blocks: HashSet<VertexId>,
    /// The blocks that depend on a narrowed resource, each with the module instances in which a
    /// change of that resource is omitted.
    missing_dependencies: HashMap<VertexId, HashSet<ModuleInstance<'a>>>,
}

impl<'a> ChangesToDrop<'a> {
    fn new(
        predictor: Predictor<'a>,
        prediction: &Prediction,
        is_unwanted: impl Fn(ChangeId) -> bool,
    ) -> Self {
        let Predictor { plan, stack, graph } = predictor;
        let (mut changes, mut blocks, mut needed_vertices) =
            (HashSet::new(), HashSet::new(), Vec::new());
        let mut matched_addresses = HashSet::new();
        for (&id, inclusion) in prediction.planned.iter().filter(|(id, _)| is_unwanted(**id)) {
            match *inclusion {
                Inclusion::NeededByTarget(vertex) => needed_vertices.push(vertex),
                Inclusion::DependsOnDestroyed(destroyed) => changes.extend([destroyed]),
                Inclusion::ModuleGone => blocks.extend(graph.vertex_of(id)),
                Inclusion::Matched => matched_addresses.extend([&plan[id].address]),
            }
        }
        blocks.extend(graph.dependents(needed_vertices));
        // A target matches every object at its address, such as a deposed one beside the current
        // one. So if one of them is unwanted, all are dropped.
        let at_same_address = plan
            .entries_of(stack)
            .filter(|(_, change)| matched_addresses.contains(&change.address));
        changes.extend(at_same_address.map(|(id, _)| id));

        let mut narrowed_blocks: HashMap<_, HashSet<_>> = HashMap::new();
        for &id in &prediction.omitted_dependencies {
            if let Some(block) = graph.vertex_of(id) {
                narrowed_blocks.entry(block).or_default().insert(plan[id].address.module());
            }
        }
        let mut missing_dependencies: HashMap<_, HashSet<_>> = HashMap::new();
        for (block, instances) in narrowed_blocks {
            for dependent in graph.dependents([block]) {
                missing_dependencies.entry(dependent).or_default().extend(&instances);
            }
        }
        Self { predictor, changes, blocks, missing_dependencies }
    }

    /// Whether the change `id` has to be dropped.
    fn contains(&self, id: ChangeId) -> bool {
        let Some(block) = self.predictor.graph.vertex_of(id) else { return false };
        // One instance of a module does not depend on another.
        let module = self.predictor.plan[id].address.module();
        let may_be_needed = |other: &ModuleInstance| !other.is_sibling_of(module);
        self.changes.contains(&id)
            || self.blocks.contains(&block)
            || self
                .missing_dependencies
                .get(&block)
                .is_some_and(|instances| instances.iter().any(may_be_needed))
    }
}
