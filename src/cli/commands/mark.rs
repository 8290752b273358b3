//! `tfsift mark`: approves, rejects or clears the changes that a filter matches.

use super::{ExitStatus, applied};
use crate::analysis::{Analysis, Approval, OnRejected};
use crate::cli::args::{MarkArgs, MarkVerb};
use crate::cli::context::Context;
use crate::cli::error::{CliError, UsageError};
use crate::cli::output::print_stderr;
use crate::query::MatchMode;
use crate::read::PipedOutput;
use crate::render::plural;
use crate::review::Verdict;

pub fn run(
    context: &Context,
    args: &MarkArgs,
    piped: Option<&PipedOutput>,
) -> Result<ExitStatus, CliError> {
    let (verdict, done) = match args.decision {
        MarkVerb::Applied => return applied::run(context, args, piped),
        _ if args.piped || args.against.is_some() => return Err(UsageError::OnlyForApplied.into()),
        MarkVerb::Approve => (Verdict::Approved, "approved"),
        MarkVerb::Reject => (Verdict::Rejected, "rejected"),
        MarkVerb::Clear => (Verdict::Unreviewed, "cleared"),
    };
    if context.query.is_empty() {
        return Err(UsageError::MarkWithoutFilter.into());
    }
    let mut loaded = context.load(context.stdout_is_terminal)?.loaded;
    let (review_file, _) = context.restore_marks(&mut loaded)?;
    let mut ids = loaded.select(&context.query, MatchMode::Literal).ids;
    ids.retain(|id| loaded.plan()[*id].needs_review());
    if ids.is_empty() {
        print_stderr("no change that needs a review matches");
        return Ok(ExitStatus::Failure);
    }
    let mut summary = format!("{done} {}", plural(ids.len(), "change"));
    if verdict == Verdict::Approved {
        let approval = Approval::new(&loaded, ids, OnRejected::Override);
        summary.extend(cautions(&approval, &loaded.analysis));
        approval.apply(&mut loaded.review, args.note.as_deref());
    } else {
        loaded.review.set(&ids, verdict, args.note.as_deref());
    }
    review_file.save(loaded.analysis.mark_context().marks(&loaded.review.take_unsaved()))?;
    print_stderr(summary);
    Ok(ExitStatus::Success)
}

/// Counts what a query may have matched without its author meaning it.
fn cautions(approval: &Approval, analysis: &Analysis) -> impl Iterator<Item = String> + use<> {
    let counts = [
        (approval.overridden, "rejected until now"),
        (approval.destroys, "with a destroy"),
        (approval.high_risk(analysis), "with a high risk"),
    ];
    counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!(", {count} of them {what}"))
}
