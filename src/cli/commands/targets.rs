//! `tfsift targets`: prints the export of the approved changes, or of those that a filter matches.

use super::ExitStatus;
use crate::analysis::{LoadedPlan, NothingToExport};
use crate::cli::args::TargetsArgs;
use crate::cli::context::Context;
use crate::cli::error::CliError;
use crate::cli::output::{print, print_stderr};
use crate::query::MatchMode;
use crate::targeting::Export;

pub fn run(context: &Context, args: &TargetsArgs) -> Result<ExitStatus, CliError> {
    let mut loaded = context.load(context.stdout_is_terminal)?.loaded;
    let (review_file, _) = context.restore_marks(&mut loaded)?;
    match requested_exports(context, args, &loaded) {
        Ok(exports) => {
            print(&loaded.export_output(&exports, &context.exporter(&args.export))?)?;
            return Ok(ExitStatus::Success);
        }
        Err(NothingToExport::Refused(error)) => return Err(error.into()),
        Err(reason @ (NothingToExport::NothingApproved | NothingToExport::NothingRejected)) => {
            print_stderr(format!(
                "{reason}. Mark some changes first, or choose them with --filter"
            ));
            print_stderr(context.marks_location(&review_file));
        }
        Err(reason @ NothingToExport::AllStale) => {
            print_stderr(format!("{reason}. `tfsift check` says why"))
        }
        Err(reason) => print_stderr(reason),
    }
    Ok(ExitStatus::Failure)
}

/// The exports that the arguments ask for: of `--target`, of `--filter`, or else of the marks.
fn requested_exports(
    context: &Context,
    args: &TargetsArgs,
    loaded: &LoadedPlan,
) -> Result<Vec<Export>, NothingToExport> {
    if !args.targets.is_empty() {
        return loaded.analysis.verbatim_exports(&args.targets);
    }
    let strategy = args.export.strategy();
    match &context.global.filter {
        None => loaded.marked_exports(strategy),
        // An empty `--filter` is most likely a shell variable that was not set. It must not mean
        // everything.
        Some(_) if context.query.is_empty() => Err(NothingToExport::NoMatch),
        Some(_) => loaded.exports(&loaded.select(&context.query, MatchMode::Literal).ids, strategy),
    }
}
