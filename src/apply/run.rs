//! Applies a selection, stack by stack.
//!
//! A stack's reviewed plan is applied itself if all of it is selected and nothing that it was made
//! from has changed. Otherwise it is planned again, and the new plan is checked and applied.

use std::sync::Arc;

use super::applying::StackApply;
use super::control::Work;
use super::event::{Event, Stage};
use super::gate::{Direction, Gate, Inputs, Refusal};
use super::log::Mask;
use super::planning::Planned;
use super::result::{RunResult, StackOutcome, StackResult};
use super::schedule::{self, Results};
use super::{ApplySelection, Driver};
use crate::analysis::{Analysis, LoadedPlan};
use crate::insight::Rules;
use crate::plan::{Diagnostic, MockOutputs, Plan, PlanMode, Severity, Stack, StackId};
use crate::review::ReviewFile;
use crate::targeting::StackSelection;

const PART_FAILED_SUMMARY: &str = "It is the plan of the approved part that has failed";
const PART_FAILED_DETAIL: &str =
    "If the error is about something that -target leaves out, approve that too.";

/// The work on one stack of the reviewed plan.
struct StackRun<'a> {
    driver: &'a Driver,
    gate: Gate<'a>,
    selection: &'a ApplySelection,
    direction: Direction,
    /// Masks the secrets of the reviewed plan, and those that the earlier units have generated.
    mask: Mask<'a>,
    /// The results of the units that this one has waited for.
    earlier: &'a Results<StackId, StackResult>,
}

impl Driver {
    /// Applies the `selection` of the plan in `analysis`, and spends its approvals in `review_file`.
    pub fn apply(
        &self,
        analysis: Arc<Analysis>,
        selection: &ApplySelection,
        review_file: &ReviewFile,
    ) -> Arc<RunResult> {
        let mut history = self.history();
        let _working = self.control.begin(Work::MustFinish);
        let reviewed = LoadedPlan::undecided(Arc::clone(&analysis));
        let (plan, units) = (reviewed.plan(), &self.roots.units);
        let (ids, confirmed) =
            (Vec::from_iter(plan.stacks().map(|(id, _)| id)), selection.changes(plan));
        // The plans decide this, since `-destroy` may also come from `TF_CLI_ARGS`.
        let destroys = plan.stacks().any(|(_, stack)| stack.mode == PlanMode::Destroy);
        let direction =
            if destroys { Direction::DependentsFirst } else { Direction::DependenciesFirst };
        let waits_for = |id| match direction {
            Direction::DependenciesFirst => units.dependencies(id).collect(),
            Direction::DependentsFirst => units.dependents(id).collect(),
        };
        let stacks = schedule::run(&ids, self.roots.max_running(), waits_for, |id, earlier| {
            let gate = Gate {
                reviewed: &reviewed,
                id,
                confirmed: plan.ids_in_stack(id, &confirmed),
                review_file,
            };
            let generated =
                earlier.values().map(|result: &Arc<StackResult>| &result.generated_secrets);
            let mask = Mask::new(generated).with(&analysis.secrets);
            let run = StackRun { driver: self, gate, selection, direction, mask, earlier };
            let result = run.run().unwrap_or_else(|refusal| *refusal);
            self.send(Event::Stack(id, Stage::Ended(result.outcome)));
            result
        });
        let result = Arc::new(RunResult { analysis, stacks });
        history.record_run(&result);
        result
    }
}

impl StackRun<'_> {
    fn run(&self) -> Result<StackResult, Refusal> {
        let (gate, stack, inputs) = (self.gate, self.stack(), self.inputs_from_this_run());
        let is_following = inputs != Inputs::Same && self.selection.followers.contains(&gate.id);
        if !self.selection.stacks.contains(&gate.id) && !is_following {
            return Ok(self.untouched(inputs));
        }
        self.ensure_not_stopped()?;
        if self.direction == Direction::DependentsFirst
            && stack.under_terragrunt
            && stack.mode != PlanMode::Destroy
        {
            return Err(gate.hold_back(
                "other plans are of -destroy, which runs in the opposite order",
                "Apply the two kinds apart.",
            ));
        }
        gate.ensure_not_blocked(self.earlier, self.direction)?;
        let apply = StackApply {
            driver: self.driver,
            gate,
            mask: &self.mask,
            is_all_selected: self.stack_selection().is_all_selected(),
        };
        if apply.is_all_selected && !self.may_be_outdated() {
            gate.check_reviewed()?;
            return apply.run(&gate.reviewed.analysis, gate.id, inputs);
        }
        let mut new = self.plan_again()?;
        let inputs =
            if stack.mock_outputs == MockOutputs::Used { Inputs::NewSecrets } else { inputs };
        let warnings = gate.check_new(&mut new, inputs)?;
        let mut result = apply.run(&new.analysis, StackId::FIRST, inputs)?;
        result
            .diagnostics
            .extend(warnings.iter().map(|warning| new.analysis.secrets.mask_diagnostic(warning)));
        Ok(result)
    }

    /// The stack in the reviewed plan.
    fn stack(&self) -> &Stack {
        &self.gate.reviewed.plan()[self.gate.id]
    }

    fn stack_selection(&self) -> StackSelection<'_> {
        self.selection.in_stack(self.gate.reviewed.plan(), self.gate.id)
    }

    /// How this run has changed the outputs that the unit reads.
    fn inputs_from_this_run(&self) -> Inputs {
        let units = &self.driver.roots.units;
        let direct =
            self.earlier.iter().filter(|(other, _)| units.depends_directly(self.gate.id, **other));
        let values = direct.flat_map(|(_, result)| result.new_outputs.values());
        let inputs = values
            .map(|value| if value.is_some() { Inputs::NewValues } else { Inputs::NewSecrets });
        inputs.max().unwrap_or(Inputs::Same)
    }

    /// The result for a stack of which nothing is to be applied.
    fn untouched(&self, inputs: Inputs) -> StackResult {
        let (stack, has_outdated_inputs) = (self.stack(), inputs != Inputs::Same);
        StackResult {
            outcome: if stack.status.is_ok() {
                StackOutcome::Untouched
            } else {
                StackOutcome::Failed
            },
            is_complete: stack.status.is_ok() && !stack.changes_state() && !has_outdated_inputs,
            pending_outputs: stack.changed_outputs().map(|output| output.address.clone()).collect(),
            has_outdated_inputs,
            ..StackResult::default()
        }
    }

    fn ensure_not_stopped(&self) -> Result<(), Refusal> {
        let is_stopping = self.driver.control.is_stopping();
        if is_stopping { Err(self.gate.refuse(StackOutcome::Stopped, [])) } else { Ok(()) }
    }

    /// Whether the reviewed plan may hold mock outputs, or has a dependency that was applied since.
    fn may_be_outdated(&self) -> bool {
        let stack = self.stack();
        let may_have_mocks = match stack.mock_outputs {
            MockOutputs::Unknown => {
                stack.under_terragrunt
                    && self.driver.roots.units.may_have_dependencies(self.gate.id)
            }
            known => known == MockOutputs::Used,
        };
        may_have_mocks
            || self.direction == Direction::DependenciesFirst
                && self.earlier.values().any(|result| result.outcome == StackOutcome::Applied)
    }

    fn plan_again(&self) -> Result<LoadedPlan, Refusal> {
        let (driver, id) = (self.driver, self.gate.id);
        let options = self.stack_selection().plan_options(&driver.roots[id].options);
        let Planned { stack, output } = driver.plan_stack(id, options, &self.mask);
        let new = LoadedPlan::new(Plan::new(vec![stack]), None, Rules::default());
        let mask = self.mask.with(&new.analysis.secrets);
        output.iter().for_each(|line| driver.log_output(id, line, &mask));
        self.ensure_not_stopped()?;
        let stack = &new.plan()[StackId::FIRST];
        if !stack.status.is_ok() {
            let diagnostics = mask.diagnostics(&stack.diagnostics).into_iter();
            let errors = diagnostics.filter(|diagnostic| diagnostic.severity == Severity::Error);
            let note =
                stack.targeted.then(|| Diagnostic::note(PART_FAILED_SUMMARY, PART_FAILED_DETAIL));
            let diagnostics = errors.map(|error| (*error).clone()).chain(note);
            return Err(self.gate.refuse(StackOutcome::Failed, diagnostics));
        }
        Ok(new)
    }
}
