//! The command line: parses the arguments, runs one command, and picks the exit code.

mod args;
mod commands;
mod config;
mod context;
mod error;
mod examples;
mod output;
mod pipe;

use std::env;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use self::args::Args;
use self::commands::ExitStatus;
use self::error::CliError;
use crate::os;
use crate::targeting::MATCHES_NOTHING;

/// Runs the program with the process's own arguments.
///
/// The exit code is 0 for success, 1 for a failed check or apply or nothing to do, and 2 for wrong usage
/// or unreadable input.
pub fn main() -> ExitCode {
    os::run_main(run)
}

fn run() -> ExitCode {
    let code = match Args::from_env().map(commands::run) {
        Ok(Ok(ExitStatus::Success)) => return ExitCode::SUCCESS,
        // The reader of the output, such as `head`, has seen enough.
        Ok(Err(CliError::Io(error))) if error.kind() == ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(help) if !help.use_stderr() => help.exit(),
        Ok(Ok(ExitStatus::Failure)) => 1,
        Ok(Err(error)) => {
            output::print_stderr(error);
            2
        }
        Err(usage) => {
            let _ = usage.print();
            2
        }
    };
    // Within `$(…)`, Terraform runs even if tfsift failed, and with no targets it would plan
    // everything.
    if wants_portable_format() {
        let _ = io::stdout().write_all(MATCHES_NOTHING.as_bytes());
    }
    ExitCode::from(code)
}

/// Whether `--format portable` was given. This reads the raw arguments, since parsing them may be
/// what failed.
fn wants_portable_format() -> bool {
    let words: Vec<_> = env::args_os().collect();
    words.iter().any(|word| word == "--format=portable")
        || words.windows(2).any(|pair| pair == ["--format", "portable"])
}
