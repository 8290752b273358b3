//! What is selected of one stack, and the options that plan just that again.

use super::options::PlanOptions;
use crate::plan::{Plan, Stack, StackId};
use crate::targeting::export::Export;

/// A stack of the reviewed plan, with the export of its selected changes.
#[derive(Clone, Copy)]
pub struct StackSelection<'a> {
    pub plan: &'a Plan,
    pub id: StackId,
    /// `None` if the stack has no change that needs a review.
    pub export: Option<&'a Export>,
}

impl StackSelection<'_> {
    /// Whether every change is selected, and the plan is complete and has not been applied.
    pub fn is_all_selected(&self) -> bool {
        let stack = &self.plan[self.id];
        self.export.is_none_or(|export| export.selects_all_changes(self.plan))
            && stack.status.is_ok()
            && !stack.has_deferred_changes()
            && !stack.was_applied()
    }

    /// Whether the new plan is made without targets, which needs every change to be selected. Plan
    /// JSON and text may not say that they were targeted, so they still get targets, unless the
    /// stack is a Terragrunt unit or changes outputs, which targets may leave out.
    pub fn is_planned_untargeted(&self) -> bool {
        let stack @ &Stack { targeted, format, under_terragrunt, .. } = &self.plan[self.id];
        let prefers_no_targets =
            format.can_be_applied() || under_terragrunt || stack.changes_outputs();
        self.export.is_none() || self.is_all_selected() && !targeted && prefers_no_targets
    }

    /// The options of the new plan: the `given` ones that made the reviewed plan, with the export's
    /// targets in place of theirs.
    pub fn plan_options(&self, given: &PlanOptions) -> Vec<String> {
        let is_untargeted = self.is_planned_untargeted();
        let mut words = given.for_plan(is_untargeted);
        let export_words: Vec<_> = match self.export {
            Some(export) if !is_untargeted => export.arguments().collect(),
            export => {
                export.iter().flat_map(|export| &export.options).map(ToString::to_string).collect()
            }
        };
        words.retain(|word| !export_words.contains(word));
        [words, export_words].concat()
    }
}
