//! Plans one stack, or all of them.

use std::io;
use std::sync::Arc;

use super::control::Work;
use super::event::{Event, Stage};
use super::history::ApplyHistory;
use super::log::Mask;
use super::private::PrivateFolder;
use super::result::StackOutcome;
use super::roots::{Root, in_place_of};
use super::{Driver, discovery, folder, schedule};
use crate::load::{LoadError, LoadResult};
use crate::plan::{MockOutputs, Plan, Stack, StackId};
use crate::query::Query;
use crate::read::{self, Topic, Transcript, TranscriptLine, terragrunt};
use crate::targeting::{PlanOptions, saving_options};

/// The result of planning one stack. If that failed, the stack has the errors.
pub struct Planned {
    pub stack: Stack,
    /// What the process printed. It is logged only once the plan has named the secrets.
    pub output: Vec<TranscriptLine>,
}

impl Driver {
    /// Plans every stack. A stack whose plan fails is in the result, with its errors.
    pub fn plan(&self, query: &Query) -> Result<LoadResult, LoadError> {
        let mut history = self.history();
        let work =
            if self.may_renew_marks(&history) { Work::MustFinish } else { Work::Dispensable };
        let _working = self.control.begin(work);
        self.plan_all(&mut history, query)
    }

    pub(super) fn plan_all(
        &self,
        history: &mut ApplyHistory,
        query: &Query,
    ) -> Result<LoadResult, LoadError> {
        let stamp = discovery::stamp(&self.roots, &self.loader)?;
        let planned = self.plan_each(history);
        let (mut stacks, outputs): (Vec<_>, Vec<_>) =
            planned.into_iter().map(|Planned { stack, output }| (stack, output)).unzip();
        self.roots.flag_provisional(&mut stacks);
        history.annotate(&mut stacks);
        let result = self.loader.analyse(Plan::new(stacks), query, stamp)?;

        let analysis = &result.loaded.analysis;
        for (root, output) in self.roots.iter().zip(outputs) {
            let mask = Mask::new([&analysis.secrets, &history.secrets]);
            output.iter().for_each(|line| self.log_output(root.id, line, &mask));
        }
        if self.control.is_stopping() {
            return Err(LoadError::Interrupted);
        }
        self.renew_marks(history, analysis);
        history.record_plan(analysis);
        Ok(result)
    }

    /// Plans the stacks, each after its dependencies: Terragrunt reads the outputs of those in their
    /// own folders, which it must not do while they are being initialised.
    fn plan_each(&self, history: &ApplyHistory) -> Vec<Planned> {
        let units = &self.roots.units;
        let ids: Vec<_> = self.roots.iter().map(|root| root.id).collect();
        ids.iter().for_each(|id| self.send(Event::Stack(*id, Stage::Waiting)));
        let known = Mask::new([&history.secrets]);
        let plan_one = |id: StackId, _: &_| {
            let mut options = self.roots[id].options.for_plan(/* with_targets */ true);
            options.extend_from_slice(&history[id].requests);
            let planned = self.plan_stack(id, options, &known);
            let has_failed = planned.stack.status.errored;
            let stage =
                if has_failed { Stage::Ended(StackOutcome::Failed) } else { Stage::Planned };
            self.send(Event::Stack(id, stage));
            planned
        };
        let waits_for = |id| units.dependencies(id).collect();
        let planned = schedule::run(&ids, self.roots.max_running(), waits_for, plan_one);
        let unshare = |planned| Arc::into_inner(planned).expect("every job has ended");
        planned.into_values().map(unshare).collect()
    }

    /// Plans the stack `id` with `options`. Its diagnostics are masked with the `known` secrets,
    /// since a plan that fails names none.
    pub(super) fn plan_stack(&self, id: StackId, options: Vec<String>, known: &Mask) -> Planned {
        self.send(Event::Stack(id, Stage::Planning));
        let root = &self.roots[id];
        let (mut transcript, mut output) = (Transcript::default(), Vec::new());
        let options = PlanOptions(options);
        let stack = self.run_plan(root, &options, &mut transcript, &mut output);
        let mut stack = stack.unwrap_or_else(|error| {
            transcript.fail(&error.to_string());
            Stack::default()
        });
        stack.mock_outputs = self.mock_outputs(root, &stack, &mut transcript);
        root.complete(&mut stack, &options);
        stack.status.errored |= transcript.has_error;
        stack
            .diagnostics
            .extend(known.diagnostics(&transcript.diagnostics).iter().map(|each| (**each).clone()));
        // The file is gone, so no export may refer to it.
        stack.origin.iter_mut().for_each(|origin| origin.file = None);
        Planned { stack: in_place_of(&root.stack, stack), output }
    }

    /// Whether `stack` was planned with mock outputs. If that cannot be told, the plan has failed.
    fn mock_outputs(&self, root: &Root, stack: &Stack, transcript: &mut Transcript) -> MockOutputs {
        let unit = folder(&root.stack);
        let used = if transcript.used_mocks || transcript.has_error {
            Ok(transcript.used_mocks)
        } else if root.stack.under_terragrunt && terragrunt::may_set("mock_outputs_merge", unit) {
            terragrunt::has_merged_mocks(stack, unit, &self.engine)
        } else {
            Ok(false)
        };
        match used {
            Ok(true) => MockOutputs::Used,
            Ok(false) => MockOutputs::NotUsed,
            Err(error) => {
                transcript
                    .fail(&format!("It cannot be told whether the plan has mock outputs: {error}"));
                MockOutputs::Unknown
            }
        }
    }

    /// Runs `plan`, and reads the file that it has saved. One that fails may still save a part.
    fn run_plan(
        &self,
        root: &Root,
        options: &PlanOptions,
        transcript: &mut Transcript,
        output: &mut Vec<TranscriptLine>,
    ) -> io::Result<Stack> {
        let private = PrivateFolder::new()?;
        let file = private.plan_file(&root.stack)?;
        let mut options = options.clone();
        options.0.extend(private.variable_file(root)?);
        let variables = options.variables();
        options.0.extend(saving_options(&file));
        self.run_command(root, "plan", options.0, transcript, |_, line| {
            if let Topic::Refresh(address) = &line.topic {
                self.send(Event::Refresh(root.id, address.clone()));
            }
            output.push(line);
        });
        let stacks = read::stacks_from_path(&file, &variables);
        let unreadable = |error| io::Error::other(format!("The plan cannot be read: {error}"));
        Ok(stacks.map_err(unreadable)?.pop().unwrap_or_default())
    }
}
