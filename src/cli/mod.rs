//! From the arguments to one command, and from its result to an exit code.

mod args;
mod commands;
mod config;
mod input;
mod job;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::query::QueryError;
use crate::read::ReadError;
use crate::render::{Line, Tone};
use crate::review::StoreError;
use crate::targeting::Refusal;

/// A command that could do its work has one of these to give.
enum Answer {
    Yes,
    /// A check failed, or there is no export where one was expected.
    No,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error("{name}: {cause}")]
    Unreadable { name: String, cause: ReadError },
    #[error("in the query: {0}")]
    Query(#[from] QueryError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Runs the program with the process's own arguments.
///
/// The exit code is 0 for done, 1 for an answer of no, and 2 for wrong usage or unreadable input.
pub fn main() -> ExitCode {
    match commands::run(args::Args::parse()) {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        // Whoever reads the output, such as `head`, has seen enough.
        Err(Failure::Io(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            remark(&failure.to_string());
            ExitCode::from(2)
        }
    }
}

/// Says something on stderr, escaped, since it may name a file or an address.
fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "tfsift: {}", Line::of(text, Tone::Plain));
}
