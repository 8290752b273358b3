//! Keeps a target in one instance of a module from pulling in the other instances.
//!
//! Terraform follows dependencies between blocks, not instances. So a target on
//! `module.service["a"].policy.x` plans `role.x` in every instance of `module.service`. But a block
//! that a target names is cut down to the instances that match (see `narrowed`), so a further
//! target on `module.service["a"].role.x` leaves the other roles out. Such a target is a *pin*.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::narrowed::module_instances;
use super::predict::{Inclusion, Prediction, Predictor};
use super::target::Target;
use crate::graph::{GraphOrigin, VertexId};
use crate::plan::{Address, ModulePath};

impl<'a> Predictor<'a> {
    /// Adds to `addresses` the pins that make Terraform plan less, and returns the prediction for
    /// the result.
    pub(super) fn add_pins(self, addresses: &mut BTreeSet<&'a Address>) -> Prediction {
        let mut best = self.predict(&Target::from_addresses(addresses));
        // Only the source tells for sure that the other instances are not needed.
        if self.graph.origin != GraphOrigin::SourceFiles {
            return best;
        }
        let targeted_instances: HashSet<_> =
            addresses.iter().flat_map(|a| module_instances(a)).collect();
        let targeted_calls: HashSet<_> =
            targeted_instances.iter().map(|instance| instance.call()).collect();
        // The outermost module instance around `address` that has no target, if another instance of
        // the same call has one: `module.service["b"]` in the example above.
        let untargeted_sibling = |address: &'a Address| {
            module_instances(address)
                .find(|instance| !targeted_instances.contains(instance))
                .filter(|instance| targeted_calls.contains(instance.call()))
        };
        // The blocks that are pulled in within such instances. The pins of one module are tried
        // together, and kept only if they help.
        let mut blocks_by_module: BTreeMap<ModulePath, HashSet<VertexId>> = BTreeMap::new();
        for (id, inclusion) in &best.planned {
            if let Inclusion::NeededByTarget(block) = inclusion
                && let Some(instance) = untargeted_sibling(&self.plan[*id].address)
            {
                blocks_by_module.entry(instance.path()).or_default().insert(*block);
            }
        }
        for blocks in blocks_by_module.values() {
            let is_pulled_in =
                |id| self.graph.vertex_of(id).is_some_and(|block| blocks.contains(&block));
            let pins = self.all_resources().filter(|(id, _)| is_pulled_in(*id));
            let pins =
                pins.map(|(_, change)| &change.address).filter(|a| untargeted_sibling(a).is_none());
            let pinned: BTreeSet<_> = addresses.iter().copied().chain(pins).collect();
            let with_pins = self.predict(&Target::from_addresses(&pinned));
            if with_pins.is_no_worse_than(&best) && with_pins.planned.len() < best.planned.len() {
                (*addresses, best) = (pinned, with_pins);
            }
        }
        best
    }
}
