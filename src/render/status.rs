//! Renders the overall state of a plan, of its review and of its apply.

use super::{Line, Tone};
use crate::analysis::Analysis;
use crate::plan::{ChangeId, Outcome, Plan, PlanMode, Severity, StackId};
use crate::review::ReviewProgress;

/// The progress of a review, such as `7 approved  2 rejected  14 left  3 stale`. The numbers add up
/// to all changes.
pub fn progress(
    ReviewProgress { approved, rejected, stale, undecided: left }: ReviewProgress,
    separator: &str,
) -> Line {
    let part = |count: usize, word, tone| {
        (count > 0).then(|| Line::styled(&format!("{count} {word}"), tone))
    };
    let parts = [
        part(approved, "approved", Tone::Approved),
        part(rejected, "rejected", Tone::Danger),
        part(left - stale, "left", Tone::Plain),
        part(stale, "stale", Tone::Warning),
    ];
    Line::joined(parts.into_iter().flatten(), separator)
}

/// A bar of `width` cells and its text, such as `▰▰▱▱▱ 7 of 26 reviewed, 2 rejected`.
pub fn progress_bar(progress: ReviewProgress, width: usize) -> Line {
    let ReviewProgress { approved, rejected, stale, undecided } = progress;
    let (reviewed, total) = (approved + rejected, progress.total());
    if total == 0 {
        return Line::default();
    }
    // The bar is full only when all is reviewed, and a rejection always shows.
    let filled = (reviewed * width).div_ceil(total).min(width.saturating_sub(undecided.min(1)));
    let red = (rejected * width).div_ceil(total).min(filled);
    let mut line = Line::styled(&"▰".repeat(filled - red), Tone::Approved)
        .with(&"▰".repeat(red), Tone::Danger)
        .with(&"▱".repeat(width - filled), Tone::Muted);
    line.append_separated(
        " ",
        Line::styled(&format!("{reviewed} of {total} reviewed"), Tone::Plain),
    );
    line.append_separated(
        ", ",
        self::progress(ReviewProgress { approved: 0, rejected, stale, undecided: stale }, ", "),
    );
    line
}

/// One column for some verdicts: `✓` all approved, `✗` all rejected, `●` all decided but mixed, `◐`
/// some decided, and `≠` none decided and some stale.
pub fn review_symbol(progress: ReviewProgress) -> Line {
    match progress {
        ReviewProgress { approved: 0, rejected: 0, stale: 1.., .. } => {
            Line::styled("≠", Tone::Warning.bold())
        }
        ReviewProgress { approved: 0, rejected: 0, .. } => Line::spaces(1),
        ReviewProgress { rejected: 0, undecided: 0, .. } => {
            Line::styled("✓", Tone::Approved.bold())
        }
        ReviewProgress { approved: 0, undecided: 0, .. } => Line::styled("✗", Tone::Danger.bold()),
        ReviewProgress { undecided: 0, .. } => Line::styled("●", Tone::Plain),
        _ => Line::styled("◐", Tone::Plain),
    }
}

/// The outcomes of an apply, such as `5 applied  1 failed`. Empty unless the input holds the log of
/// one.
pub fn outcomes(plan: &Plan, ids: impl Iterator<Item = ChangeId>, separator: &str) -> Line {
    let outcomes: Vec<_> = ids.filter_map(|id| plan.outcome(id)).collect();
    let count = |outcome| {
        let count = outcomes.iter().filter(|other| **other == outcome).count();
        (count > 0)
            .then(|| Line::styled(&format!("{count} {}", outcome.name()), outcome_tone(outcome)))
    };
    let order = [
        Outcome::Applied,
        Outcome::NotRecreated,
        Outcome::Destroyed,
        Outcome::Deposed,
        Outcome::Failed,
        Outcome::Running,
        Outcome::NotStarted,
    ];
    Line::joined(order.into_iter().filter_map(count), separator)
}

pub fn outcome_tone(outcome: Outcome) -> Tone {
    match outcome {
        Outcome::Applied => Tone::Approved,
        Outcome::Failed | Outcome::NotRecreated => Tone::Danger,
        Outcome::Destroyed | Outcome::Deposed | Outcome::Running | Outcome::NotStarted => {
            Tone::Warning
        }
    }
}

/// The name of a stack, or `Plan 2` for a second stack that has none.
pub fn stack_name(plan: &Plan, id: StackId) -> String {
    plan[id].name.clone().unwrap_or_else(|| format!("Plan {}", id.index() + 1))
}

/// `[name] `, to begin a line about a stack. Empty for a single stack without a name.
pub fn stack_prefix(plan: &Plan, id: StackId) -> Line {
    let name = plan.stack_key(id).map(|name| format!("[{name}] "));
    Line::styled(&name.unwrap_or_default(), Tone::Accent)
}

/// The message for a plan that lists no change. Only a complete plan can be said to have none.
pub fn nothing_planned(plan: &Plan) -> &'static str {
    if plan.stacks().any(|(_, stack)| stack.was_applied()) {
        "The steps of an apply, without its plan."
    } else if plan.stacks().any(|(_, stack)| !stack.status.is_ok()) {
        "No change is listed."
    } else if plan.changes().any(|(id, _)| plan[plan.stack_of(id)].mode == PlanMode::RefreshOnly) {
        "No resource changes. Applying this -refresh-only plan changes the state."
    } else if plan.changes().next().is_some() {
        "No resource changes."
    } else {
        "No changes."
    }
}

/// The banner for a plan that has failed or is incomplete. `None` if all is well.
pub fn error_banner(analysis: &Analysis) -> Option<Line> {
    let plan = &analysis.plan;
    let (id, stack) = plan.stacks().find(|(_, stack)| !stack.status.is_ok())?;
    let has_several_stacks = plan.stacks().len() > 1;
    let in_stack =
        if has_several_stacks { format!(" in {}", stack_name(plan, id)) } else { String::new() };
    let (word, tone, severity) = if stack.status.errored {
        ("Failed", Tone::Danger, Severity::Error)
    } else {
        ("Incomplete", Tone::Warning, Severity::Note)
    };
    let diagnostics =
        analysis.diagnostics_of(Some(id)).map(|(_, diagnostic)| &diagnostic.diagnostic);
    // The first diagnostic of that severity, or else the first of any.
    let reason = diagnostics.min_by_key(|diagnostic| diagnostic.severity != severity);
    let reason = reason.map_or("the input does not say why", |diagnostic| &diagnostic.summary);
    Some(Line::styled(&format!("! {word}{in_stack}: "), tone.bold()).with(reason, tone))
}
