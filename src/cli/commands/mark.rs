//! `tfsift mark`

use super::{Answer, applied};
use crate::analysis::Analysis;
use crate::cli::args::{Decision, MarkArgs};
use crate::cli::failure::{Failure, Usage};
use crate::cli::job::Job;
use crate::cli::output::remark;
use crate::plan::ChangeId;
use crate::query::Looseness;
use crate::read::Piped;
use crate::render::plural;
use crate::review::Verdict;

pub fn run(job: &Job, args: &MarkArgs, piped: Option<&Piped>) -> Result<Answer, Failure> {
    let (verdict, done) = match args.decision {
        Decision::Applied => return applied::run(job, args, piped),
        _ if args.piped || args.against.is_some() => return Err(Usage::OnlyForApplied.into()),
        Decision::Approve => (Verdict::Approved, "approved"),
        Decision::Reject => (Verdict::Rejected, "rejected"),
        Decision::Clear => (Verdict::Unreviewed, "cleared"),
    };
    if job.query.is_empty() {
        return Err(Usage::MarkWithoutFilter.into());
    }
    let mut analysis = job.analyse(job.on_terminal)?;
    let (store, _) = job.restore(&mut analysis)?;
    let mut ids = analysis.select(&job.query, Looseness::Literal).ids;
    ids.retain(|id| analysis.plan()[*id].needs_review());
    if ids.is_empty() {
        remark("no change that needs a review matches");
        return Ok(Answer::No);
    }
    let mut outcome = format!("{done} {}", plural(ids.len(), "change"));
    if verdict == Verdict::Approved {
        outcome.extend(concerns(&analysis, &ids));
    }
    analysis.review.set(&ids, verdict, args.note.as_deref());
    store.save(analysis.findings.marker().marks(&analysis.review.take_unsaved()))?;
    remark(outcome);
    Ok(Answer::Yes)
}

/// What a query may have caught that its author did not think of.
fn concerns(analysis: &Analysis, ids: &[ChangeId]) -> impl Iterator<Item = String> {
    let count = |holds: &dyn Fn(ChangeId) -> bool| ids.iter().filter(|id| holds(**id)).count();
    let counts = [
        (count(&|id| analysis.review.was_rejected(id)), "rejected until now"),
        (count(&|id| analysis.plan()[id].action.destroys()), "with a destroy"),
    ];
    counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!(", {count} of them {what}"))
}
