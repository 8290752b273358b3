//! What one run is to apply: the approved changes, and the stacks that change only outputs.

use std::collections::BTreeSet;

use super::Driver;
use crate::analysis::{LoadedPlan, NothingToExport};
use crate::plan::{ChangeId, Plan, StackId};
use crate::targeting::{Export, StackSelection, Strategy, stacks_to_apply};

/// The changes to apply, as one export for each stack.
pub struct Selection {
    pub exports: Vec<Export>,
    /// The stacks to apply. Those without an export have no change that needs a review.
    pub stacks: BTreeSet<StackId>,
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

impl Selection {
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
        if !stacks.is_empty() {
            Ok(Self { exports, stacks })
        } else if needs_review {
            Err(NothingToApply::NothingApproved)
        } else if planned().count() < plan.stacks().len() {
            Err(NothingToApply::PlanFailed)
        } else {
            Err(NothingToApply::NoChanges)
        }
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
