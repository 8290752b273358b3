//! Applies a selection, stack by stack.
//!
//! A stack's reviewed plan is applied itself if all of it is selected and nothing that it was made
//! from has changed. Otherwise it is planned again, and the new plan is checked and applied.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::event::{Event, Stage};
use super::gate::{Gate, Refusal};
use super::log::Mask;
use super::planning::{Planned, plan_file, variable_file};
use super::result::{RunResult, StackOutcome, StackResult, is_unreported};
use super::schedule::{self, Results};
use super::{Driver, Selection, folder};
use crate::analysis::{Analysis, LoadedPlan};
use crate::diff::{ChangePair, has_only_become_known};
use crate::insight::Rules;
use crate::plan::{
    Address, ApplyLog, Change, ChangeId, Diagnostic, Outcome, Plan, Section, Severity, Stack,
    StackId,
};
use crate::read::{Topic, Transcript};
use crate::review::{self, ReviewFile};
use crate::targeting::{StackSelection, apply_takes_variables};
use crate::unix;

/// The work on one stack of the reviewed plan.
struct StackRun<'a> {
    driver: &'a Driver,
    gate: Gate<'a>,
    selection: StackSelection<'a>,
    /// Whether the user has selected anything of the stack.
    is_selected: bool,
    /// The results of the units that this one has waited for.
    earlier: &'a Results<StackId, StackResult>,
}

impl Driver {
    /// Applies the `selection` of the plan in `analysis`, and spends its approvals in `review_file`.
    pub fn apply(
        &self,
        analysis: Arc<Analysis>,
        selection: &Selection,
        review_file: &ReviewFile,
    ) -> Arc<RunResult> {
        self.is_applying.store(true, SeqCst);
        let mut history = self.history();
        if self.is_finishing.load(SeqCst) {
            self.stop();
        }
        let reviewed = LoadedPlan::undecided(Arc::clone(&analysis));
        let (plan, units) = (reviewed.plan(), &self.roots.units);
        let (ids, confirmed) =
            (Vec::from_iter(plan.stacks().map(|(id, _)| id)), selection.changes(plan));
        let waits_for = |id| match self.roots[id].options.destroys() {
            true => units.dependents(id).collect(),
            false => units.dependencies(id).collect(),
        };
        let stacks = schedule::run(&ids, waits_for, |id, earlier| {
            let confirmed = plan.ids_in_stack(id, &confirmed);
            let run = StackRun {
                driver: self,
                gate: Gate { reviewed: &reviewed, id, confirmed, review_file },
                selection: selection.in_stack(plan, id),
                is_selected: selection.stacks.contains(&id),
                earlier,
            };
            let result = run.run().unwrap_or_else(|refusal| *refusal);
            self.send(Event::Stack(id, Stage::Ended(result.outcome)));
            result
        });
        let result = Arc::new(RunResult { analysis, stacks });
        history.record_run(&result);
        self.is_applying.store(false, SeqCst);
        result
    }
}

impl StackRun<'_> {
    fn run(&self) -> Result<StackResult, Refusal> {
        let (gate, stack) = (self.gate, self.stack());
        let destroys = self.driver.roots[gate.id].options.destroys();
        let mut dependencies = self.earlier.values().filter(|_| !destroys);
        let has_new_inputs = dependencies.any(|result| !result.new_outputs.is_empty());
        // New inputs may mend a plan that failed, and may change the outputs of a unit that had no
        // changes. The units after it need those.
        let follows = has_new_inputs && !(stack.needs_review() && stack.status.is_ok());
        if !self.is_selected && !follows {
            return Ok(StackResult {
                outcome: if stack.status.is_ok() {
                    StackOutcome::Untouched
                } else {
                    StackOutcome::Failed
                },
                is_complete: stack.status.is_ok() && !stack.changes_state(),
                pending_outputs: changed_outputs(stack)
                    .map(|output| output.address.clone())
                    .collect(),
                has_new_inputs,
                ..StackResult::default()
            });
        }
        self.ensure_not_stopped()?;
        gate.ensure_not_blocked(self.earlier, destroys)?;
        if self.can_apply_reviewed_plan(destroys) {
            gate.check_reviewed()?;
            return Ok(self.apply(&gate.reviewed.analysis, gate.id));
        }
        let mut new = self.plan_again()?;
        let Some((id, new_stack)) = new.plan().stacks().next() else {
            return Ok(StackResult::default());
        };
        if !new_stack.changes_state() && !new_stack.targeted {
            return Ok(StackResult { is_complete: true, ..StackResult::default() });
        }
        gate.check_new(&mut new, has_new_inputs || stack.used_mocks)?;
        Ok(self.apply(&new.analysis, id))
    }

    /// The stack in the reviewed plan.
    fn stack(&self) -> &Stack {
        &self.selection.plan[self.gate.id]
    }

    fn ensure_not_stopped(&self) -> Result<(), Refusal> {
        if self.driver.is_stopping() {
            Err(self.gate.refuse(StackOutcome::Stopped, []))
        } else {
            Ok(())
        }
    }

    fn can_apply_reviewed_plan(&self, destroys: bool) -> bool {
        let stack = self.stack();
        // A plan that the user gave comes without Terragrunt's warning of mock outputs.
        let is_given = stack.origin.as_ref().is_some_and(|origin| origin.file.is_some());
        let may_have_mocks = stack.used_mocks
            || is_given
                && stack.under_terragrunt
                && self.driver.roots.units.may_have_dependencies(self.gate.id);
        let has_applied_dependency = !destroys
            && self.earlier.values().any(|result| result.outcome == StackOutcome::Applied);
        self.selection.is_all_selected() && !may_have_mocks && !has_applied_dependency
    }

    fn plan_again(&self) -> Result<LoadedPlan, Refusal> {
        let (driver, Gate { id, reviewed, .. }) = (self.driver, self.gate);
        let options = self.selection.plan_options(&driver.roots[id].options);
        let Planned { stack, output } = driver.plan_stack(id, options, &reviewed.analysis.secrets);
        let has_failed = !stack.status.is_ok();
        let new = LoadedPlan::new(Plan::new(vec![stack]), None, Rules::default());
        let mask = Mask([&new.analysis.secrets, &reviewed.analysis.secrets]);
        output.iter().for_each(|line| driver.log_output(id, line, mask, false));
        self.ensure_not_stopped()?;
        if has_failed {
            let diagnostics =
                new.plan().stacks().flat_map(|(_, stack)| mask.diagnostics(&stack.diagnostics));
            let errors = diagnostics.filter(|diagnostic| diagnostic.severity == Severity::Error);
            return Err(self
                .gate
                .refuse(StackOutcome::Failed, errors.map(|error| (*error).clone())));
        }
        Ok(new)
    }

    /// Applies the stack `id` of `checked`, which is the reviewed plan or a new one.
    fn apply(&self, checked: &Analysis, id: StackId) -> StackResult {
        let (driver, gate, reviewed) = (self.driver, self.gate, self.selection.plan);
        let mask = Mask([&checked.secrets, &gate.reviewed.analysis.secrets]);
        let is_in_checked = |id: &ChangeId| {
            checked
                .plan
                .find(&reviewed.change_key(*id))
                .is_some_and(|id| checked.plan[id].needs_review())
        };
        let ids: Vec<_> = gate.confirmed.iter().copied().filter(is_in_checked).collect();
        let mut transcript = Transcript::default();
        if let Err(error) = self.run_apply(&checked.plan[id], &ids, mask, &mut transcript) {
            transcript.fail(&format!("The plan cannot be written for the apply: {error}"));
        } else if !transcript.apply.complete {
            transcript.fail(&format!("{} ended without applying the plan", driver.engine_name()));
        }

        let is_applied = transcript.apply.complete;
        let outcome = match transcript.has_error {
            false => StackOutcome::Applied,
            true if driver.is_stopping() => StackOutcome::Stopped,
            true => StackOutcome::Failed,
        };
        let applied = &checked.plan[id];
        let value = |output: &Change| {
            transcript.outputs.get(output.address.as_str()).map(|value| mask.text(value))
        };
        let new_outputs = changed_outputs(applied).filter(|_| is_applied);
        let mut result = StackResult {
            outcome,
            changes: ids
                .iter()
                .map(|id| (*id, final_outcome(&reviewed[*id], &transcript.apply)))
                .collect(),
            diagnostics: mask.diagnostics(&transcript.diagnostics),
            is_complete: outcome == StackOutcome::Applied && self.selection.is_all_selected(),
            new_outputs: new_outputs
                .map(|output| (output.address.clone(), value(output)))
                .collect(),
            pending_outputs: if is_applied && applied.targeted {
                pending_outputs(self.stack(), applied)
            } else {
                Vec::new()
            },
            has_new_inputs: false,
        };
        result.is_complete &= result.pending_outputs.is_empty();
        self.report(&mut result);
        self.spend_approvals(&mut result);
        result
    }

    /// Runs `apply` on the plan of `stack`, and reports how each of the changes `ids` is going.
    fn run_apply(
        &self,
        stack: &Stack,
        ids: &[ChangeId],
        mask: Mask,
        transcript: &mut Transcript,
    ) -> io::Result<()> {
        let (driver, reviewed) = (self.driver, self.selection.plan);
        let root = &driver.roots[self.gate.id];
        let private = unix::private_folder()?;
        let file = plan_file(private.path(), stack)?;
        stack.origin.iter().try_for_each(|origin| origin.write_to(&file))?;
        let with_variables = apply_takes_variables(stack, folder(stack));
        let mut options = root.options.for_apply(with_variables);
        if with_variables {
            options.extend(variable_file(private.path(), root)?);
        }
        options.push(file.display().to_string());

        let mut by_address: HashMap<&Address, Vec<ChangeId>> = HashMap::new();
        ids.iter().for_each(|id| by_address.entry(&reviewed[*id].address).or_default().push(*id));
        driver.send(Event::Stack(root.id, Stage::Applying));
        driver.run(root, "apply", options, transcript, |transcript, line| {
            if let Topic::Operation(address) = &line.topic {
                for id in by_address.get(address).into_iter().flatten() {
                    driver
                        .send(Event::Change(*id, live_outcome(&reviewed[*id], &transcript.apply)));
                }
            }
            driver.log_output(root.id, &line, mask, true);
        });
        Ok(())
    }

    /// Reports how each change has ended. One that an error names has failed, started or not.
    fn report(&self, result: &mut StackResult) {
        let errors = result.diagnostics.iter().filter(|each| each.severity == Severity::Error);
        let errors: BTreeMap<_, _> =
            errors.rev().filter_map(|error| Some((error.address.as_ref()?, error))).collect();
        for (id, outcome) in &mut result.changes {
            if let Some(error) = errors.get(&self.selection.plan[*id].address) {
                if *outcome == Outcome::NotStarted {
                    *outcome = Outcome::Failed;
                }
                self.driver.send(Event::Error(*id, (*error).clone()));
            }
            self.driver.send(Event::Change(*id, *outcome));
        }
    }

    fn spend_approvals(&self, result: &mut StackResult) {
        let Gate { reviewed, review_file, .. } = self.gate;
        let (context, spent) = (reviewed.analysis.mark_context(), result.spent());
        if let Err(error) =
            review_file.update(|marks| review::spend_approvals(marks, context, &spent))
        {
            let summary = "The approvals of what was applied are not spent, and could pass again";
            let error = Diagnostic::new(Severity::Error, summary, error.to_string());
            result.diagnostics.extend(self.gate.refuse(StackOutcome::Failed, [error]).diagnostics);
            result.outcome = StackOutcome::Failed;
        }
    }
}

/// How `change` is going while the apply runs. Between the two halves of a replacement it counts as
/// running.
fn live_outcome(change: &Change, log: &ApplyLog) -> Outcome {
    match log.outcome(change, /* errored */ false) {
        Outcome::NotRecreated if !log.has_failed(&change.address) => Outcome::Running,
        outcome => outcome,
    }
}

/// How far `change` got, once the apply has ended.
fn final_outcome(change: &Change, log: &ApplyLog) -> Outcome {
    if log.complete || log.has_begun() && is_unreported(change) {
        Outcome::Applied
    } else {
        log.outcome(change, /* errored */ true)
    }
}

fn changed_outputs(stack: &Stack) -> impl Iterator<Item = &Change> {
    stack
        .changes
        .iter()
        .filter(|change| change.section == Section::Output && change.kind().is_some())
}

/// The outputs that `reviewed` changes, and that its `part` does not change in the same way.
fn pending_outputs(reviewed: &Stack, part: &Stack) -> Vec<Address> {
    let applied: HashMap<_, _> =
        changed_outputs(part).map(|output| (&output.address, output)).collect();
    let is_applied = |output: &Change| {
        let pair = |applied| ChangePair { changes: [applied, output], same_format: true };
        applied.get(&output.address).is_some_and(|applied| has_only_become_known(pair(*applied)))
    };
    changed_outputs(reviewed)
        .filter(|output| !is_applied(output))
        .map(|output| output.address.clone())
        .collect()
}
