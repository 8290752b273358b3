//! From the arguments to one command, and from its result to an exit code.

mod args;
mod commands;
mod config;
mod examples;
mod failure;
mod folders;
mod input;
mod job;
mod output;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

use self::args::Args;
use self::commands::Answer;
use self::failure::Failure;

/// Runs the program with the process's own arguments.
///
/// The exit code is 0 for done, 1 for an answer of no, and 2 for wrong usage or unreadable input.
pub fn main() -> ExitCode {
    match commands::run(Args::parse()) {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        // Whoever reads the output, such as `head`, has seen enough.
        Err(Failure::Io(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            output::remark(failure);
            ExitCode::from(2)
        }
    }
}
