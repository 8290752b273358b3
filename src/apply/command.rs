//! Runs the engine's commands for one root.

use std::time::{Duration, Instant};

use super::Driver;
use super::event::Event;
use super::process::{self, Stream};
use super::roots::Root;
use crate::diff::Secrets;
use crate::read::{self, Topic, Transcript, TranscriptLine};
use crate::targeting::CommandLine;

/// How long reading the state may take. That is done even after the user has asked to stop.
const STATE_TIMEOUT: Duration = Duration::from_secs(30);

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
        let (mut state, started) = (String::new(), Instant::now());
        let _ = process::run(
            &command_line,
            || started.elapsed() > STATE_TIMEOUT,
            |stream, line| {
                if stream == Stream::Stdout {
                    state += line;
                }
            },
        );
        Secrets::from_values(read::state_secrets(&state))
    }
}
