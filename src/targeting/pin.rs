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
use crate::graph::{GraphSource, VertexId};
use crate::plan::{Address, ModulePath};

impl<'a> Predictor<'a> {
    /// Adds to `addresses` the pins that make Terraform plan less, and returns the prediction for
    /// the result.
    pub(super) fn pin(self, addresses: &mut BTreeSet<&'a Address>) -> Prediction {
        let mut best = self.predict(&Target::each_of(addresses));
        // Only the source tells for sure that the other instances are not needed.
        if self.graph.source != GraphSource::Source {
            return best;
        }
        let touched: HashSet<_> = addresses.iter().flat_map(|a| module_instances(a)).collect();
        let touched_calls: HashSet<_> = touched.iter().map(|instance| instance.call()).collect();
        let sibling = |address: &'a Address| {
            module_instances(address)
                .find(|instance| !touched.contains(instance))
                .filter(|instance| touched_calls.contains(instance.call()))
        };
        let mut blocks_by_module: BTreeMap<ModulePath, HashSet<VertexId>> = BTreeMap::new();
        for (id, cause) in &best.planned {
            if let Inclusion::Dependency(block) = cause
                && let Some(instance) = sibling(&self.plan[*id].address)
            {
                blocks_by_module.entry(instance.path()).or_default().insert(*block);
            }
        }
        for blocks in blocks_by_module.values() {
            let is_pulled =
                |id| self.graph.vertex_of(id).is_some_and(|block| blocks.contains(&block));
            let pins = self.resources().filter(|(id, _)| is_pulled(*id));
            let pins = pins.map(|(_, change)| &change.address).filter(|a| sibling(a).is_none());
            let pinned: BTreeSet<_> = addresses.iter().copied().chain(pins).collect();
            let outcome = self.predict(&Target::each_of(&pinned));
            if outcome.is_subset_of(&best) && outcome.planned.len() < best.planned.len() {
                (*addresses, best) = (pinned, outcome);
            }
        }
        best
    }
}
