//! `tfsift mark`: approves, rejects or clears the changes that a filter matches.

use super::{Answer, applied};
use crate::analysis::{Approval, Findings, OnRejected};
use crate::cli::args::{Decision, MarkArgs};
use crate::cli::failure::{Failure, Usage};
use crate::cli::job::Context;
use crate::cli::output::remark;
use crate::query::Looseness;
use crate::read::Piped;
use crate::render::plural;
use crate::review::Verdict;

pub fn run(job: &Context, args: &MarkArgs, piped: Option<&Piped>) -> Result<Answer, Failure> {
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
    let mut analysis = job.load(job.on_terminal)?.analysis;
    let (store, _) = job.restore(&mut analysis)?;
    let mut ids = analysis.select(&job.query, Looseness::Literal).ids;
    ids.retain(|id| analysis.plan()[*id].needs_review());
    if ids.is_empty() {
        remark("no change that needs a review matches");
        return Ok(Answer::No);
    }
    let mut outcome = format!("{done} {}", plural(ids.len(), "change"));
    if verdict == Verdict::Approved {
        let approval = Approval::new(&analysis, ids, OnRejected::Override);
        outcome.extend(concerns(&approval, &analysis.findings));
        approval.apply(&mut analysis.review, args.note.as_deref());
    } else {
        analysis.review.set(&ids, verdict, args.note.as_deref());
    }
    store.save(analysis.findings.marker().marks(&analysis.review.take_unsaved()))?;
    remark(outcome);
    Ok(Answer::Yes)
}

/// Counts what a query may have matched without its author meaning it.
fn concerns(approval: &Approval, findings: &Findings) -> impl Iterator<Item = String> + use<> {
    let counts = [
        (approval.overridden, "rejected until now"),
        (approval.destroys, "with a destroy"),
        (approval.high_risk(findings), "with a high risk"),
    ];
    counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!(", {count} of them {what}"))
}
