//! What one run is to apply: the approved changes, and the stacks that change only outputs.

use std::collections::BTreeSet;

use super::Driver;
use crate::analysis::{LoadedPlan, NothingToExport};
use crate::plan::{ChangeId, Plan, PlanMode, StackId};
use crate::targeting::{Export, StackSelection, Strategy, stacks_to_apply};

/// The changes to apply, as one export for each stack.
pub struct ApplySelection {
    pub exports: Vec<Export>,
    /// The stacks to apply. Those without an export have no change that needs a review.
    pub stacks: BTreeSet<StackId>,
    /// The other units that are planned again if their dependencies get new outputs, and applied if
    /// only their own outputs change then. The units after them need those.
    pub followers: BTreeSet<StackId>,
}

/// A unit that has to wait for another.
pub struct Blocked {
    pub unit: StackId,
    pub by: StackId,
}

/// Why there is nothing to select.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NothingToApply {
    #[error("the plan changes nothing")]
    NoChanges,
    #[error("the plan has failed")]
    PlanFailed,
    #[error("nothing is approved")]
    NothingApproved,
    #[error("each approved change needs one that is not approved")]
    AllTrimmed,
}

impl ApplySelection {
    /// Selects the `approved` changes, which must be ascending. Those of a stack whose plan has
    /// failed are left out.
    pub fn new(
        driver: &Driver,
        loaded: &LoadedPlan,
        approved: &[ChangeId],
        strategy: Strategy,
    ) -> Result<Self, NothingToApply> {
        let plan = loaded.plan();
        let is_planned = |id: &ChangeId| plan[plan.stack_of(*id)].status.is_ok();
        let ids: Vec<_> = approved.iter().copied().filter(is_planned).collect();
        let exports = match loaded.exports(&ids, strategy) {
            Err(NothingToExport::AllTrimmed) => return Err(NothingToApply::AllTrimmed),
            exports => exports.unwrap_or_default(),
        };
        let with_targets: Vec<_> = exports.iter().filter(|export| !export.is_empty()).collect();
        let mut stacks = BTreeSet::from_iter(
            stacks_to_apply(plan, &with_targets, &driver.roots.units).into_keys(),
        );
        let planned = || plan.stacks().filter(|(_, stack)| stack.status.is_ok());
        let needs_review = planned().any(|(_, stack)| stack.needs_review());
        if !needs_review {
            stacks.extend(planned().filter(|(_, stack)| stack.changes_state()).map(|(id, _)| id));
        }
        // A unit is destroyed only after those that depend on it, though they have only outputs left.
        let destroyed = stacks.iter().filter(|id| plan[**id].mode == PlanMode::Destroy);
        let dependents: Vec<_> =
            destroyed.flat_map(|id| driver.roots.units.dependents(*id)).collect();
        stacks.extend(dependents.into_iter().filter(|id| {
            plan[*id].status.is_ok() && plan[*id].changes_outputs() && !plan[*id].needs_review()
        }));
        if !stacks.is_empty() {
            Ok(Self { followers: followers(driver, plan, &stacks), exports, stacks })
        } else if needs_review {
            Err(NothingToApply::NothingApproved)
        } else if planned().count() < plan.stacks().len() {
            Err(NothingToApply::PlanFailed)
        } else {
            Err(NothingToApply::NoChanges)
        }
    }

    /// Leaves out the stacks that are not `wanted`. Those can only be stacks without an export.
    pub fn only_in(mut self, wanted: &BTreeSet<StackId>) -> Result<Self, NothingToApply> {
        self.stacks.retain(|id| wanted.contains(id));
        if self.stacks.is_empty() { Err(NothingToApply::NothingApproved) } else { Ok(self) }
    }

    /// The units that are sure to be held back, each with one that it has to wait for.
    pub fn blocked(&self, driver: &Driver, plan: &Plan) -> Vec<Blocked> {
        let units = &driver.roots.units;
        let is_left_out = |id: &StackId| !self.stacks.contains(id) && !self.followers.contains(id);
        let blocker = |id: StackId| match plan[id].mode {
            PlanMode::Destroy => units.dependents(id).find(|other| {
                plan[*other].changes_state()
                    && (is_left_out(other) || !self.in_stack(plan, *other).is_all_selected())
            }),
            _ => units.dependencies(id).find(|other| {
                is_left_out(other)
                    && (plan[*other].changes_outputs() || !plan[*other].status.is_ok())
            }),
        };
        self.stacks.iter().filter_map(|id| Some(Blocked { unit: *id, by: blocker(*id)? })).collect()
    }

    /// The changes that will be applied, in the order of the plan. Reads are not among them.
    pub fn changes(&self, plan: &Plan) -> Vec<ChangeId> {
        let planned = self.exports.iter().flat_map(Export::planned);
        Vec::from_iter(BTreeSet::from_iter(planned.filter(|id| plan[*id].needs_review())))
    }

    pub fn in_stack<'a>(&'a self, plan: &'a Plan, id: StackId) -> StackSelection<'a> {
        let export = self.exports.iter().find(|export| export.stack == id && !export.is_empty());
        StackSelection { plan, id, export }
    }
}

/// The units that depend on a `selected` one whose outputs change, and have no change to review. New
/// outputs may also mend a plan that has failed for lack of them.
fn followers(driver: &Driver, plan: &Plan, selected: &BTreeSet<StackId>) -> BTreeSet<StackId> {
    let with_new_outputs = selected
        .iter()
        .filter(|id| plan[**id].changes_outputs() && plan[**id].mode != PlanMode::Destroy);
    let dependents = with_new_outputs.flat_map(|id| driver.roots.units.dependents(*id));
    let has_changes = |id: &StackId| plan[*id].status.is_ok() && plan[*id].needs_review();
    dependents.filter(|id| !selected.contains(id) && !has_changes(id)).collect()
}
