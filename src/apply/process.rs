//! Runs one `plan` or `apply` so that nothing but a request to stop can end it early.
//!
//! The process is detached, so the signals of the terminal do not reach it. Its output goes
//! to files and not to pipes, which would kill it if tfsift died, and block it if tfsift were
//! suspended. That output is not masked, so the files have no name.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::process::{ExitStatus, Stdio};
use std::thread;
use std::time::Duration;

use process_wrap::std::ChildWrapper;
use tempfile::NamedTempFile;

use crate::os;
use crate::targeting::CommandLine;

/// How often the output and the process are looked at.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// A running process. Dropping it waits for its end, so that its plan file outlives it.
struct Process(Box<dyn ChildWrapper>);

/// Reads the lines of a file that is still being written.
struct Tail {
    reader: BufReader<File>,
    /// The part of the next line that has been written so far.
    line: Vec<u8>,
}

/// Runs `command_line` to its end, and passes each line of its stdout and stderr to `read_line`.
/// Once `is_stopping` holds, the process is interrupted, and is still waited for.
pub fn run(
    command_line: &CommandLine,
    is_stopping: impl Fn() -> bool,
    mut read_line: impl FnMut(Stream, &str),
) -> io::Result<ExitStatus> {
    let ((stdout, mut stdout_tail), (stderr, mut stderr_tail)) = (Tail::new()?, Tail::new()?);
    let mut command = command_line.to_command();
    command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
    let mut process = Process(os::spawn_detached(command)?);
    let mut is_interrupted = false;
    loop {
        let status = process.0.try_wait()?;
        stdout_tail.read_lines(status.is_some(), |line| read_line(Stream::Stdout, line));
        stderr_tail.read_lines(status.is_some(), |line| read_line(Stream::Stderr, line));
        match status {
            Some(status) => return Ok(status),
            // A second interrupt would make the engine drop what it is doing, and lose state.
            None if !is_interrupted && is_stopping() => {
                is_interrupted = true;
                if command_line.is_terragrunt() {
                    os::interrupt_terragrunt(process.0.id());
                } else {
                    os::interrupt_engine(process.0.id());
                }
            }
            None => thread::sleep(POLL_INTERVAL),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

impl Tail {
    /// A file without a name to write to, and its reader.
    fn new() -> io::Result<(File, Self)> {
        let file = NamedTempFile::new()?;
        let reader = BufReader::new(file.reopen()?);
        Ok((file.into_file(), Self { reader, line: Vec::new() }))
    }

    /// Passes on the lines that are new. An unfinished one waits, unless the writer `has_ended`.
    fn read_lines(&mut self, has_ended: bool, mut read_line: impl FnMut(&str)) {
        while self.reader.read_until(b'\n', &mut self.line).is_ok()
            && (self.line.ends_with(b"\n") || has_ended && !self.line.is_empty())
        {
            read_line(String::from_utf8_lossy(&self.line).trim_end());
            self.line.clear();
        }
    }
}
