//! Applies the checked plan of one stack, and spends the approvals of what that has carried out.

use std::collections::{HashMap, HashSet};
use std::io;

use super::event::{Event, Stage};
use super::gate::{Gate, Inputs, Refusal};
use super::log::Mask;
use super::private::PrivateFolder;
use super::result::{StackOutcome, StackResult};
use super::{Driver, folder};
use crate::analysis::Analysis;
use crate::diff::{ChangePair, Secrets, has_only_become_known};
use crate::plan::{
    Action, Address, ApplyLog, Change, ChangeId, Diagnostic, Outcome, Plan, Severity, Stack,
    StackId,
};
use crate::read::{Topic, Transcript, TranscriptLine};
use crate::review::Approvals;
use crate::targeting::apply_takes_variables;

/// The apply of one stack. Its change ids are those of the reviewed plan.
pub struct StackApply<'a> {
    pub driver: &'a Driver,
    pub gate: Gate<'a>,
    pub mask: &'a Mask<'a>,
    pub is_all_selected: bool,
}

impl StackApply<'_> {
    /// Applies the stack `id` of `checked`, which is the reviewed plan or a new one.
    ///
    /// The approvals are spent first, and those that the apply did not use are given back. So none
    /// can pass twice, even if tfsift is killed and the engine goes on.
    pub fn run(
        &self,
        checked: &Analysis,
        id: StackId,
        inputs: Inputs,
    ) -> Result<StackResult, Refusal> {
        let approvals = self.gate.spend_approvals()?;
        let (reviewed, stack) = (self.plan(), &checked.plan[id]);
        let is_in_checked = |id: &ChangeId| {
            checked
                .plan
                .find(&reviewed.change_key(*id))
                .is_some_and(|id| checked.plan[id].needs_review())
        };
        let (ids, missing): (Vec<_>, Vec<_>) =
            self.gate.confirmed.iter().copied().partition(is_in_checked);
        let mut result = if stack.changes_state() {
            self.apply(stack, &checked.secrets, &ids)
        } else {
            StackResult::default()
        };
        if result.outcome.is_success() && stack.targeted {
            result.pending_outputs = pending_outputs(&reviewed[self.gate.id], stack);
        }
        let mut spent = result.changed();
        // A replacement that has failed may have left a tainted object beside the old one.
        let may_be_tainted = |id: &&ChangeId| {
            result.changes[id] == Outcome::Failed && creates_first(&reviewed[**id])
        };
        spent.extend(ids.iter().filter(may_be_tainted));
        // With the same inputs, it may be only the targets that hide a change.
        let may_be_hidden = stack.targeted && inputs == Inputs::Same;
        for id in missing {
            let (title, address) = (reviewed[id].title(), Some(reviewed[id].address.clone()));
            if may_be_hidden {
                let summary = format!("Not applied: the plan of the approved part lacks {title}");
                let error = Diagnostic::new(Severity::Error, summary, "");
                self.fail(&mut result, Diagnostic { address, ..error });
            } else {
                let warning = Diagnostic::warning(format!("No longer needed: {title}"));
                result.diagnostics.push(checked.secrets.mask_diagnostic(&warning));
                spent.push(id);
            }
        }
        self.give_back(approvals, &HashSet::from_iter(spent), &mut result);
        result.is_complete = result.outcome.is_success()
            && result.pending_outputs.is_empty()
            && (self.is_all_selected || !stack.targeted);
        Ok(result)
    }

    fn plan(&self) -> &Plan {
        self.gate.reviewed.plan()
    }

    /// Applies `stack`, which has these `secrets`, and the reviewed changes `ids`.
    fn apply(&self, stack: &Stack, secrets: &Secrets, ids: &[ChangeId]) -> StackResult {
        let (driver, known) = (self.driver, self.mask.with(secrets));
        let mut transcript = Transcript::default();
        // The secrets that the apply generates are known only from the state after it. Until then,
        // the text that could quote one is withheld.
        let generates_secrets = stack.changes.iter().any(Change::has_unknown_secrets);
        let mut withheld = Vec::new();
        let ran =
            self.run_command(stack, ids, &mut transcript, |transcript, line| match line.topic {
                Topic::Progress | Topic::Other
                    if generates_secrets && transcript.apply.has_begun() =>
                {
                    withheld.push(line)
                }
                _ => driver.log_output(self.gate.id, &line, &known),
            });
        if let Err(error) = ran {
            transcript.fail(&format!("The plan cannot be written for the apply: {error}"));
        }
        if !transcript.apply.complete {
            transcript.fail(&format!("{} ended without applying the plan", driver.engine_name()));
        }
        let outcome = match transcript.has_error {
            false => StackOutcome::Applied,
            true if driver.control.is_stopping() => StackOutcome::Stopped,
            true => StackOutcome::Failed,
        };
        let may_quote_secrets = transcript.has_error
            || stack.changes_outputs()
            || withheld.iter().any(|line| line.topic == Topic::Progress);
        let in_state = match generates_secrets && may_quote_secrets && transcript.apply.has_begun()
        {
            true => driver.secrets_in_state(&driver.roots[self.gate.id]),
            false => Secrets::default(),
        };
        let mask = known.with(&in_state);
        withheld.iter().for_each(|line| driver.log_output(self.gate.id, line, &mask));

        let value = |output: &Change| {
            transcript.outputs.get(output.address.as_str()).map(|value| mask.text(value))
        };
        let new_outputs = stack.changed_outputs().filter(|_| transcript.apply.complete);
        let mut result = StackResult {
            outcome,
            changes: ids
                .iter()
                .map(|id| (*id, final_outcome(&self.plan()[*id], &transcript.apply)))
                .collect(),
            diagnostics: mask.diagnostics(&transcript.diagnostics),
            new_outputs: new_outputs
                .map(|output| (output.address.clone(), value(output)))
                .collect(),
            generated_secrets: in_state.clone(),
            ..StackResult::default()
        };
        self.report_outcomes(&mut result);
        result
    }

    /// Runs `apply`, reports how each of the changes `ids` is going, and passes on each line.
    fn run_command(
        &self,
        stack: &Stack,
        ids: &[ChangeId],
        transcript: &mut Transcript,
        mut on_line: impl FnMut(&Transcript, TranscriptLine),
    ) -> io::Result<()> {
        let (driver, reviewed) = (self.driver, self.plan());
        let root = &driver.roots[self.gate.id];
        let private = PrivateFolder::new()?;
        let file = private.plan_file(stack)?;
        stack.origin.iter().try_for_each(|origin| origin.write_to(&file))?;
        let with_variables = apply_takes_variables(stack, folder(stack));
        let mut options = root.options.for_apply(with_variables);
        if with_variables {
            options.extend(private.variable_file(root)?);
        }
        options.push(file.display().to_string());

        let mut by_address: HashMap<&Address, Vec<ChangeId>> = HashMap::new();
        ids.iter().for_each(|id| by_address.entry(&reviewed[*id].address).or_default().push(*id));
        let mut private = Some(private);
        driver.send(Event::Stack(root.id, Stage::Applying));
        driver.run_command(root, "apply", options, transcript, |transcript, line| {
            if let Topic::Operation(address) = &line.topic {
                // The engine has read its files by now, so not even a kill leaves them behind.
                drop(private.take());
                for id in by_address.get(address).into_iter().flatten() {
                    driver
                        .send(Event::Change(*id, live_outcome(&reviewed[*id], &transcript.apply)));
                }
            }
            on_line(transcript, line);
        });
        Ok(())
    }

    /// Reports how each change has ended. One that an error names has failed, started or not.
    fn report_outcomes(&self, result: &mut StackResult) {
        let errors = result.diagnostics.iter().filter(|each| each.severity == Severity::Error);
        let errors: HashMap<_, _> =
            errors.rev().filter_map(|error| Some((error.address.as_ref()?, error))).collect();
        for (id, outcome) in &mut result.changes {
            if let Some(error) = errors.get(&self.plan()[*id].address) {
                if *outcome == Outcome::NotStarted {
                    *outcome = Outcome::Failed;
                }
                self.driver.send(Event::Error(*id, (*error).clone()));
            }
            self.driver.send(Event::Change(*id, *outcome));
        }
    }

    /// Reinstates those of the `approvals` that are not `spent`.
    fn give_back(&self, approvals: Approvals, spent: &HashSet<ChangeId>, result: &mut StackResult) {
        let unused = approvals.into_iter().filter(|(id, _)| !spent.contains(id));
        if let Err(error) =
            self.gate.review_file.update(|_| unused.map(|(_, mark)| mark.reinstated()).collect())
        {
            let summary = "The changes that were not applied have lost their approvals";
            self.fail(result, Diagnostic::new(Severity::Error, summary, error.to_string()));
        }
    }

    fn fail(&self, result: &mut StackResult, error: Diagnostic) {
        result.diagnostics.push(self.gate.reviewed.analysis.secrets.mask_diagnostic(&error));
        result.outcome = StackOutcome::Failed;
    }
}

fn creates_first(change: &Change) -> bool {
    matches!(change.action, Action::Replace(order) if order.creates_first())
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
    match log.outcome(change, /* errored */ true) {
        _ if log.complete || log.has_begun() && change.may_be_unreported() => Outcome::Applied,
        Outcome::Failed if creates_first(change) && log.has_created(&change.address) => {
            Outcome::Deposed
        }
        outcome => outcome,
    }
}

/// The outputs that `reviewed` changes, and that its `part` does not change in the same way.
fn pending_outputs(reviewed: &Stack, part: &Stack) -> Vec<Address> {
    let applied: HashMap<_, _> =
        part.changed_outputs().map(|output| (&output.address, output)).collect();
    let is_applied = |output: &Change| {
        let pair = |applied| ChangePair { changes: [applied, output], same_format: true };
        applied.get(&output.address).is_some_and(|applied| has_only_become_known(pair(*applied)))
    };
    reviewed
        .changed_outputs()
        .filter(|output| !is_applied(output))
        .map(|output| output.address.clone())
        .collect()
}
