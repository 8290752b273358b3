//! The commands, a file for each.

mod applied;
mod apply;
mod check;
mod explore;
mod manual;
mod mark;
mod show;
mod targets;

use std::io::{self, Write};

use clap::CommandFactory;

use super::args::{APPLY, Args, Command, ExportArgs};
use super::context::Context;
use super::error::{CliError, UsageError};
use super::output::print_stderr;
use super::pipe;

/// How a command ended that ran without an error.
pub enum ExitStatus {
    Success,
    /// A check or an apply failed, or there was nothing to apply, to export or to mark. The exit code is 1.
    Failure,
}

pub fn run(Args { command, plans, export, global }: Args) -> Result<ExitStatus, CliError> {
    let Some(command) = command else {
        if plans.paths.iter().any(|path| path == APPLY) {
            print_stderr(
                "`apply` is a plan in this folder, so it is opened. To apply: `tfsift apply --`",
            );
        }
        return explore::run(&Context::new(global, &plans)?, &export);
    };
    if !plans.paths.is_empty() || export != ExportArgs::default() {
        return Err(UsageError::BeforeCommand.into());
    }
    match command {
        Command::Apply(args) => apply::run(global, &args),
        Command::Show(args) => show::run(&Context::new(global, &args.plans)?, &args),
        Command::Targets(args) => targets::run(&Context::new(global, &args.plans)?, &args),
        Command::Mark(args) => {
            let piped = args.piped.then(pipe::tee).transpose()?;
            mark::run(&Context::new(global, &args.plans)?, &args, piped.as_ref())
        }
        Command::Check(args) => {
            let piped = args.piped.then(pipe::tee).transpose()?;
            check::run(&Context::new(global, &args.plans)?, &args, piped.as_ref())
        }
        Command::Completions { shell } => {
            // Writing straight to stdout, the generator would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "tfsift", &mut script);
            io::stdout().write_all(&script)?;
            Ok(ExitStatus::Success)
        }
        Command::Man => {
            manual::write(&mut io::stdout().lock())?;
            Ok(ExitStatus::Success)
        }
    }
}
