//! `tfsift targets`: prints the export of the approved changes, or of those that a filter matches.

use super::Answer;
use crate::analysis::{Analysis, NoExport};
use crate::cli::args::TargetsArgs;
use crate::cli::failure::Failure;
use crate::cli::job::Context;
use crate::cli::output::{print, remark};
use crate::query::Looseness;
use crate::review::Store;
use crate::targeting::Export;

pub fn run(job: &Context, args: &TargetsArgs) -> Result<Answer, Failure> {
    let mut analysis = job.load(job.on_terminal)?.analysis;
    let (store, _) = job.restore(&mut analysis)?;
    match chosen(job, args, &analysis) {
        Ok(exports) => {
            print(&analysis.printout(&exports, &job.writer(&args.export))?)?;
            return Ok(Answer::Yes);
        }
        Err(NoExport::Refused(refusal)) => return Err(refusal.into()),
        Err(lack @ (NoExport::NothingApproved | NoExport::NothingRejected)) => {
            remark(format!("{lack}. Mark some changes first, or choose them with --filter"));
            remark(whereabouts(job, &store));
        }
        Err(lack @ NoExport::AllStale) => remark(format!("{lack}. `tfsift check` says why")),
        Err(lack) => remark(lack),
    }
    Ok(Answer::No)
}

/// The exports that the arguments ask for: of `--target`, of `--filter`, or else of the marks.
fn chosen(job: &Context, args: &TargetsArgs, analysis: &Analysis) -> Result<Vec<Export>, NoExport> {
    if !args.targets.is_empty() {
        return analysis.findings.verbatim_exports(&args.targets);
    }
    let strategy = args.export.strategy();
    match &job.shared.filter {
        None => analysis.marked_exports(strategy),
        // An empty `--filter` is most likely a shell variable that was not set. It must not mean
        // everything.
        Some(_) if job.query.is_empty() => Err(NoExport::NoMatch),
        Some(_) => analysis.exports(&analysis.select(&job.query, Looseness::Literal).ids, strategy),
    }
}

/// Says where the marks were looked for. Marks that seem lost were usually made in another folder,
/// workspace or stack.
fn whereabouts(job: &Context, store: &Store) -> String {
    let stack =
        job.shared.stack.as_ref().map(|name| format!(" of the stack `{name}`")).unwrap_or_default();
    let owner = if job.shared.review.is_some() { "" } else { " for this folder and workspace" };
    let absence = if store.path.exists() { "" } else { ", which does not exist" };
    format!("the marks{stack}{owner} were looked for in {}{absence}", store.path.display())
}
