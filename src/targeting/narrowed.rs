//! Finds the narrowed changes: dependencies of the targets that Terraform leaves out of the plan.
//!
//! A block that a target names is cut down to the instances that match, even if a targeted resource
//! needs the others. In Terraform's `internal/terraform/transform_targets.go`, `SetTargets` is
//! called only on those blocks.

use std::collections::{HashMap, HashSet};

use super::predict::{Prediction, Predictor};
use super::target::Target;
use crate::graph::{Vertex, VertexId};
use crate::plan::{Action, Address, ChangeId, ModuleInstance, ModulePath};

impl Predictor<'_> {
    /// The changes that the targets depend on, and that are left out all the same. `named` are the
    /// blocks that the targets name.
    pub(super) fn narrowed(
        self,
        targets: &[Target],
        named: &HashSet<VertexId>,
        prediction: &Prediction,
    ) -> Vec<ChangeId> {
        let graph = self.graph;
        let kept = graph.vertices().filter(|(id, _)| prediction.kept.has(*id));
        let needed: HashSet<_> =
            kept.flat_map(|(id, _)| graph.edges(id)).map(|edge| edge.to).collect();
        let touched: HashSet<_> = targets.iter().flat_map(instances_in).collect();
        let mut entered = HashMap::new();
        let mut narrowed = Vec::new();
        for (id, change) in self.changes() {
            let is_left_out =
                change.action != Action::Delete && !prediction.planned.contains_key(&id);
            let is_cut = |block| named.contains(&block) && needed.contains(&block);
            if !is_left_out || !graph.vertex_of(id).is_some_and(is_cut) {
                continue;
            }
            // One instance of a module does not depend on another, unless something outside the
            // module joins them.
            let untouched =
                module_instances(&change.address).find(|module| !touched.contains(module.as_str()));
            let is_needed = untouched.is_none_or(|instance| {
                *entered
                    .entry(instance.path())
                    .or_insert_with_key(|module| self.has_outside_dependent(module, prediction))
            });
            if is_needed {
                narrowed.push(id);
            }
        }
        narrowed
    }

    /// Whether a planned block outside `module` depends on something inside it.
    fn has_outside_dependent(self, module: &ModulePath, prediction: &Prediction) -> bool {
        let graph = self.graph;
        let is_inside = |node: &Vertex| module.contains(node.module());
        let outside =
            graph.vertices().filter(|(id, node)| prediction.kept.has(*id) && !is_inside(node));
        outside.flat_map(|(id, _)| graph.edges(id)).any(|edge| is_inside(graph.vertex(edge.to)))
    }
}

/// Each prefix of `target` that ends with an instance key.
fn instances_in(target: &Target) -> impl Iterator<Item = &str> {
    target.as_str().match_indices(']').map(|(at, _)| &target.as_str()[..=at])
}

/// Each module instance with a key that `address` is in, the outermost first.
pub(super) fn module_instances(address: &Address) -> impl Iterator<Item = ModuleInstance<'_>> {
    address.modules().filter(|module| module.has_key())
}
