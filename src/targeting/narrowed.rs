//! Finds the changes of narrowed resources that the targets depend on, but Terraform leaves out.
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
    pub(super) fn omitted_dependencies(
        self,
        targets: &[Target],
        named: &HashSet<VertexId>,
        prediction: &Prediction,
    ) -> Vec<ChangeId> {
        let graph = self.graph;
        let kept = graph.vertices().filter(|(id, _)| prediction.reachable.contains(*id));
        let needed: HashSet<_> =
            kept.flat_map(|(id, _)| graph.edges(id)).map(|edge| edge.to).collect();
        let targeted_instances: HashSet<_> = targets.iter().flat_map(keyed_prefixes).collect();
        // A cache of `has_outside_dependent`.
        let mut needed_from_outside = HashMap::new();
        let mut omitted = Vec::new();
        for (id, change) in self.changed_resources() {
            // No target needs an object that is only deleted.
            let is_left_out =
                change.action != Action::Delete && !prediction.planned.contains_key(&id);
            let is_narrowed = |block| named.contains(&block) && needed.contains(&block);
            if !is_left_out || !graph.vertex_of(id).is_some_and(is_narrowed) {
                continue;
            }
            // One instance of a module does not depend on another, unless something outside the
            // module joins them.
            let untargeted_instance = module_instances(&change.address)
                .find(|module| !targeted_instances.contains(module.as_str()));
            let is_needed = untargeted_instance.is_none_or(|instance| {
                *needed_from_outside
                    .entry(instance.path())
                    .or_insert_with_key(|module| self.has_outside_dependent(module, prediction))
            });
            if is_needed {
                omitted.push(id);
            }
        }
        omitted
    }

    /// Whether a planned block outside `module` depends on something inside it.
    fn has_outside_dependent(self, module: &ModulePath, prediction: &Prediction) -> bool {
        let graph = self.graph;
        let is_inside = |vertex: &Vertex| module.contains(vertex.module());
        let outside = graph
            .vertices()
            .filter(|(id, vertex)| prediction.reachable.contains(*id) && !is_inside(vertex));
        outside.flat_map(|(id, _)| graph.edges(id)).any(|edge| is_inside(graph.vertex(edge.to)))
    }
}

/// Each prefix of `target` that ends with an instance key. `module.m[0].a.b[1]` has two:
/// `module.m[0]` and itself.
fn keyed_prefixes(target: &Target) -> impl Iterator<Item = &str> {
    target.as_str().match_indices(']').map(|(at, _)| &target.as_str()[..=at])
}

/// Each module instance with a key that `address` is in, the outermost first.
pub(super) fn module_instances(address: &Address) -> impl Iterator<Item = ModuleInstance<'_>> {
    address.modules().filter(|module| module.has_key())
}
