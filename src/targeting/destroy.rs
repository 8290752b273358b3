//! Predicts a targeted `plan -destroy`, which follows dependencies the other way: destroying an
//! object destroys what depends on it first.
//!
//! This mirrors Terraform's `internal/terraform/transform_destroy_edge.go`.

use std::collections::{HashMap, HashSet};

use super::predict::{Inclusion, Prediction, Predictor};
use super::target::TargetSet;
use crate::plan::{BlockAddress, ChangeId, StateDependencies};

impl Predictor<'_> {
    /// Replaces `prediction.planned` with the matched changes and all that depend on them. The
    /// dependencies come from the state, not from the configuration.
    pub(super) fn follow_dependents(self, target_set: &TargetSet, prediction: &mut Prediction) {
        let refreshed = self.plan[self.stack].dependencies().unwrap_or_default();
        let before_refresh = self.plan[self.stack].previous_dependencies();
        prediction.destroy_is_estimated = before_refresh.is_none();
        let mut dependents: HashMap<&BlockAddress, Vec<ChangeId>> = HashMap::new();
        for (id, change) in self.all_resources() {
            // A targeted run refreshes the dependencies only of the objects that it visits.
            let recorded: &StateDependencies = before_refresh
                .as_ref()
                .filter(|_| !prediction.planned.contains_key(&id))
                .unwrap_or(&refreshed);
            let object = change.object_key();
            for block in recorded.get(&object).or(refreshed.get(&object)).into_iter().flatten() {
                dependents.entry(block).or_default().push(id);
            }
        }
        let mut pending: Vec<_> = self
            .changed_resources()
            .filter(|(_, c)| target_set.matches(&c.address))
            .map(|(id, _)| id)
            .collect();
        prediction.planned = pending.iter().map(|id| (*id, Inclusion::Matched)).collect();
        let mut followed = HashSet::new();
        while let Some(id) = pending.pop() {
            let address = &self.plan[id].address;
            // All instances of a resource have the same dependents, so those are visited once.
            let candidates = dependents
                .get(&address.block())
                .filter(|_| followed.insert((address.module(), address.resource())));
            for &dependent in candidates.into_iter().flatten() {
                let dependent_module = self.plan[dependent].address.module();
                // The state records dependencies on blocks, but one instance of a module does not
                // depend on another.
                if !prediction.planned.contains_key(&dependent)
                    && !dependent_module.is_sibling_of(address.module())
                    && self.plan[dependent].is_planned()
                {
                    prediction.planned.insert(dependent, Inclusion::DependsOnDestroyed(id));
                    pending.push(dependent);
                }
            }
        }
    }
}
