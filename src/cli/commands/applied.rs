//! `tfsift mark applied`: records an apply in the review file, so that its approvals cannot be used
//! again.

use super::ExitStatus;
use crate::cli::args::MarkArgs;
use crate::cli::context::Context;
use crate::cli::error::{CliError, UsageError};
use crate::cli::output::print_stderr;
use crate::plan::{Change, Outcome};
use crate::query::MatchMode;
use crate::read::PipedOutput;
use crate::render::plural;
use crate::review::{self, Mark, Verdict};

/// `piped` is the output of the apply. Without it, the user's word is taken that the plan was
/// applied.
pub fn run(
    context: &Context,
    args: &MarkArgs,
    piped: Option<&PipedOutput>,
) -> Result<ExitStatus, CliError> {
    if args.note.is_some() {
        return Err(UsageError::NoteOnApplied.into());
    }
    // Stdin carries the apply, not a plan whose progress could be shown.
    let show_progress = false;
    let mut loaded = context.load(show_progress)?.loaded;
    let (review_file, marks) = context.restore_marks(&mut loaded)?;
    let mut ids = loaded.select(&context.query, MatchMode::Literal).ids;
    ids.retain(|id| loaded.plan()[*id].needs_review() && was_applied(&loaded.plan()[*id], piped));
    let approvals = review::approvals(&marks, loaded.analysis.mark_context(), &ids);
    let spent: Vec<_> = approvals.values().map(Mark::ended).collect();
    let mut summary = format!("spent {}", plural(spent.len(), "approval"));
    if !spent.is_empty() {
        review_file.save(spent)?;
    }

    // A rejection is cleared once the reviewed plan no longer has its change and the object has
    // changed since. Otherwise it would block an unrelated change to that address for ever.
    let is_complete = piped.is_none_or(|piped| piped.applied && !piped.failed_afterwards);
    if is_complete && marks.values().any(|mark| mark.verdict == Verdict::Rejected) {
        let reviewed = args
            .against
            .as_deref()
            .map(|path| context.loader.load_all_reviewed(path))
            .transpose()?;
        let outdated = review::clear_outdated_rejections(
            &marks,
            reviewed.as_ref().unwrap_or(&loaded).analysis.mark_context(),
        );
        if !outdated.is_empty() {
            summary += &format!(", and {} cleared", plural(outdated.len(), "old rejection"));
            review_file.save(outdated)?;
        }
    }
    if is_complete {
        print_stderr(summary);
        Ok(ExitStatus::Success)
    } else {
        print_stderr(format!("the apply failed, and {summary}. Plan again to see what is left"));
        Ok(ExitStatus::Failure)
    }
}

/// Whether the approval of `change` is used up. That includes a replacement that got as far as its
/// destroy, since what is left of it is another change.
fn was_applied(change: &Change, piped: Option<&PipedOutput>) -> bool {
    match piped {
        None => change
            .outcome
            .is_none_or(|outcome| matches!(outcome, Outcome::Applied | Outcome::NotRecreated)),
        Some(piped) => {
            piped.applied
                || piped.changed.contains(&change.address)
                || piped.apply_began && change.may_be_unreported()
        }
    }
}
