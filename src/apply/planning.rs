//! Plans one stack, or all of them.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::{fs, io};

use super::event::{Event, Stage};
use super::history::History;
use super::log::Mask;
use super::result::StackOutcome;
use super::roots::{Root, in_place_of};
use super::{Driver, folder, process, schedule};
use crate::diff::Secrets;
use crate::load::{LoadError, LoadResult, Loader, Stamp};
use crate::plan::{self, Plan, Stack, StackId};
use crate::query::Query;
use crate::read::{self, Topic, Transcript, TranscriptLine};
use crate::targeting::{CommandLine, PlanOptions, saving_options};
use crate::unix;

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
        if self.is_finishing.load(SeqCst) {
            return Err(LoadError::Interrupted);
        }
        self.plan_all(&mut history, query)
    }

    pub(super) fn plan_all(
        &self,
        history: &mut History,
        query: &Query,
    ) -> Result<LoadResult, LoadError> {
        let stamp = self.roots.stamp(&self.loader)?;
        let planned = self.plan_each(history);
        let (mut stacks, outputs): (Vec<_>, Vec<_>) =
            planned.into_iter().map(|Planned { stack, output }| (stack, output)).unzip();
        self.roots.flag_provisional(&mut stacks);
        history.annotate(&mut stacks);
        let result = analyse(&self.loader, Plan::new(stacks), query, stamp)?;

        let analysis = &result.loaded.analysis;
        for (root, output) in self.roots.iter().zip(outputs) {
            let mask = Mask([&analysis.secrets, &history.secrets]);
            output.iter().for_each(|line| self.log_output(root.id, line, mask, false));
        }
        if self.is_stopping() {
            return Err(LoadError::Interrupted);
        }
        self.renew_marks(history, analysis);
        history.record_plan(analysis);
        Ok(result)
    }

    /// Plans the stacks, each after its dependencies: Terragrunt reads the outputs of those in their
    /// own folders, which it must not do while they are being initialised.
    fn plan_each(&self, history: &History) -> Vec<Planned> {
        let units = &self.roots.units;
        let mut ids: Vec<_> = self.roots.iter().map(|root| root.id).collect();
        if self.roots.iter().any(|root| root.options.destroys()) {
            ids.reverse();
        }
        ids.iter().for_each(|id| self.send(Event::Stack(*id, Stage::Waiting)));
        let planned = schedule::run(
            &ids,
            |id| units.dependencies(id).collect(),
            |id, _| {
                let options = self.roots[id].options.for_plan(/* with_targets */ true);
                let planned = self.plan_stack(
                    id,
                    [options, history[id].requests.clone()].concat(),
                    &history.secrets,
                );
                let has_failed = planned.stack.status.errored;
                let stage =
                    if has_failed { Stage::Ended(StackOutcome::Failed) } else { Stage::Planned };
                self.send(Event::Stack(id, stage));
                planned
            },
        );
        planned.into_values().filter_map(Arc::into_inner).collect()
    }

    /// Plans the stack `id` with `options`. Its diagnostics are masked with the `known` secrets,
    /// since a plan that fails names none.
    pub(super) fn plan_stack(&self, id: StackId, options: Vec<String>, known: &Secrets) -> Planned {
        self.send(Event::Stack(id, Stage::Planning));
        let root = &self.roots[id];
        let (mut transcript, mut output) = (Transcript::default(), Vec::new());
        let stack = self.run_plan(root, options, &mut transcript, &mut output);
        let mut stack = stack.unwrap_or_else(|error| {
            transcript.fail(&error.to_string());
            Stack::default()
        });
        stack.status.errored |= transcript.has_error;
        stack.used_mocks = transcript.used_mocks;
        stack
            .diagnostics
            .extend(known.mask_diagnostics(&transcript.diagnostics).map(|d| (*d).clone()));
        // The file is gone, so no export may refer to it.
        stack.origin.iter_mut().for_each(|origin| origin.file = None);
        Planned { stack: in_place_of(&root.stack, stack), output }
    }

    /// Runs `plan`, and reads the file that it has saved. One that fails may still save a part.
    fn run_plan(
        &self,
        root: &Root,
        mut options: Vec<String>,
        transcript: &mut Transcript,
        output: &mut Vec<TranscriptLine>,
    ) -> io::Result<Stack> {
        let private = unix::private_folder()?;
        let file = plan_file(private.path(), &root.stack)?;
        options.extend(variable_file(private.path(), root)?);
        let variables = PlanOptions(options.clone()).variables();
        options.extend(saving_options(&file));
        self.run(root, "plan", options, transcript, |_, line| {
            match &line.topic {
                Topic::Refresh(address) | Topic::Operation(address) => {
                    self.send(Event::Refresh(root.id, address.clone()))
                }
                _ => {}
            }
            output.push(line);
        });
        let stacks = read::stacks_from_path(&file, &variables);
        let unreadable = |error| io::Error::other(format!("The plan cannot be read: {error}"));
        Ok(stacks.map_err(unreadable)?.pop().unwrap_or_default())
    }

    /// Runs the engine's `command` for `root`, unless the user has asked to stop. Each line goes
    /// into `transcript` and then to `on_line`. A failure becomes an error in the transcript.
    pub(super) fn run(
        &self,
        root: &Root,
        command: &str,
        options: Vec<String>,
        transcript: &mut Transcript,
        mut on_line: impl FnMut(&Transcript, TranscriptLine),
    ) {
        let words = ["-json", "-input=false"].map(str::to_owned).into_iter().chain(options);
        let command_line = CommandLine::engine(&self.engine, &root.stack, command, words);
        let program = if command_line.is_terragrunt() { "terragrunt" } else { self.engine_name() };
        if self.is_stopping() {
            return transcript.fail("Stopped before it began");
        }
        let mut is_waiting = false;
        let status = process::run(
            &command_line,
            || self.is_stopping(),
            |text| {
                let line = transcript.read_line(text);
                if is_waiting != (line.topic == Topic::Lock) {
                    is_waiting = !is_waiting;
                    self.send(Event::Lock { stack: root.id, is_waiting });
                }
                on_line(transcript, line);
            },
        );
        match status {
            Ok(status) if status.success() => {}
            Ok(status) => transcript.fail(&format!("{program} {command} failed with {status}")),
            Err(error) => transcript.fail(&format!("{program} cannot be run: {error}")),
        }
    }
}

/// Analyses `plan`, and validates `query` against it.
pub fn analyse(
    loader: &Loader,
    plan: Plan,
    query: &Query,
    stamp: Stamp,
) -> Result<LoadResult, LoadError> {
    let loaded = loader.analyse(plan)?;
    Ok(LoadResult { warnings: loaded.validate(query)?, loaded, stamp })
}

/// A place in the `private` folder for the plan of `stack`. Its path ends with the stack's folder,
/// by which the reader finds where to decrypt it.
pub fn plan_file(private: &Path, stack: &Stack) -> io::Result<PathBuf> {
    let names = folder(stack).components().filter(|part| matches!(part, Component::Normal(_)));
    let parent = private.join(PathBuf::from_iter(names));
    fs::create_dir_all(&parent)?;
    // Terragrunt knows a plan by this extension, and then leaves out the options that `apply FILE` refuses.
    Ok(parent.join("tfsift.tfplan"))
}

/// Writes the variables of a given plan to the `private` folder, and returns the option that names
/// the file. As options they would show in the list of processes.
pub fn variable_file(private: &Path, root: &Root) -> io::Result<Option<String>> {
    if root.variables.is_empty() {
        return Ok(None);
    }
    let file = private.join("plan.tfvars.json");
    plan::write_variables(&root.variables, &file)?;
    Ok(Some(format!("-var-file={}", file.display())))
}
