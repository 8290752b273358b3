//! `tfsift mark applied`: records an apply in the review file, so that its approvals cannot be used
//! again.

use super::Answer;
use crate::cli::args::MarkArgs;
use crate::cli::failure::{Failure, Usage};
use crate::cli::job::Context;
use crate::cli::output::remark;
use crate::plan::{Action, Change, Outcome};
use crate::query::Looseness;
use crate::read::Piped;
use crate::render::plural;
use crate::review::{self, Verdict};

/// `piped` is the output of the apply. Without it, the user's word is taken that the plan was
/// applied.
pub fn run(job: &Context, args: &MarkArgs, piped: Option<&Piped>) -> Result<Answer, Failure> {
    if args.note.is_some() {
        return Err(Usage::NoteOnApplied.into());
    }
    let mut analysis = job.load(false)?.analysis;
    let (store, marks) = job.restore(&mut analysis)?;
    let mut ids = analysis.select(&job.query, Looseness::Literal).ids;
    ids.retain(|id| {
        analysis.plan()[*id].needs_review() && was_applied(&analysis.plan()[*id], piped)
    });
    let spent = review::spent(&marks, analysis.findings.marker(), &ids);
    let mut outcome = format!("spent {}", plural(spent.len(), "approval"));
    if !spent.is_empty() {
        store.save(spent)?;
    }

    let is_complete = piped.is_none_or(|piped| piped.applied && !piped.failed_afterwards);
    if is_complete && marks.values().any(|mark| mark.verdict == Verdict::Rejected) {
        let reviewed =
            args.against.as_deref().map(|path| job.loader.load_all_reviewed(path)).transpose()?;
        let lapsed =
            review::lapsed(&marks, reviewed.as_ref().unwrap_or(&analysis).findings.marker());
        if !lapsed.is_empty() {
            outcome += &format!(", and {} lapsed", plural(lapsed.len(), "old rejection"));
            store.save(lapsed)?;
        }
    }
    if is_complete {
        remark(outcome);
        Ok(Answer::Yes)
    } else {
        remark(format!("the apply failed, and {outcome}. Plan again to see what is left"));
        Ok(Answer::No)
    }
}

fn was_applied(change: &Change, piped: Option<&Piped>) -> bool {
    match piped {
        None => change.outcome.is_none_or(|end| matches!(end, Outcome::Applied | Outcome::Lost)),
        Some(piped) => {
            // An apply reports no move and no forget, so these may be done as soon as it has begun.
            let is_silent = matches!(change.action, Action::NoOp | Action::Forget);
            piped.applied || piped.changed.contains(&change.address) || piped.began && is_silent
        }
    }
}
