//! Runs the engine's commands for one root, and makes the files that they need.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::event::Event;
use super::process::{self, Stream};
use super::roots::Root;
use super::{Driver, folder};
use crate::diff::Secrets;
use crate::plan::{self, Stack};
use crate::read::{self, Topic, Transcript, TranscriptLine};
use crate::targeting::CommandLine;

impl Driver {
    /// Runs `command`, which is `plan` or `apply`, unless the user has asked to stop. Each line goes
    /// into `transcript` and then to `on_line`. A failure becomes an error in the transcript.
    pub(super) fn run_command(
        &self,
        root: &Root,
        command: &str,
        options: Vec<String>,
        transcript: &mut Transcript,
        mut on_line: impl FnMut(&Transcript, TranscriptLine),
    ) {
        if self.control.is_stopping() {
            return transcript.fail("Stopped before it began");
        }
        let words = ["-json", "-input=false"].map(str::to_owned).into_iter().chain(options);
        let command_line = CommandLine::engine(&self.engine, &root.stack, command, words);
        let mut is_waiting = false;
        let read_line = |_, text: &str| {
            let line = transcript.read_line(text);
            if is_waiting != (line.topic == Topic::Lock) {
                is_waiting = !is_waiting;
                self.send(Event::Lock { stack: root.id, is_waiting });
            }
            on_line(transcript, line);
        };
        let program = if command_line.is_terragrunt() { "terragrunt" } else { self.engine_name() };
        match process::run(&command_line, || self.control.is_stopping(), read_line) {
            Ok(status) if status.success() => {}
            Ok(status) => transcript.fail(&format!("{program} {command} failed with {status}")),
            Err(error) => transcript.fail(&format!("{program} cannot be run: {error}")),
        }
    }

    /// The secrets in the state as it is now, which include those that an apply has just generated.
    /// There are none if the state cannot be read.
    pub(super) fn secrets_in_state(&self, root: &Root) -> Secrets {
        let command_line =
            CommandLine::engine(&self.engine, &root.stack, "state", ["pull".to_owned()]);
        let mut state = String::new();
        let _ = process::run(
            &command_line,
            || self.control.is_stopping(),
            |stream, line| {
                if stream == Stream::Stdout {
                    state += line;
                }
            },
        );
        Secrets::from_values(read::state_secrets(&state))
    }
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
