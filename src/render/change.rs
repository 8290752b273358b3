//! The lines above a change's diff, which say in words what will happen to the object and why.

use super::problem::problem_title;
use super::status::outcome_tone;
use super::symbols::Symbol;
use super::{Line, Tone, insight};
use crate::analysis::{Analysis, Findings};
use crate::plan::{
    Action, Change, ChangeId, Engine, Moment, Outcome, Reason, Replacement, Severity, Subject,
};
use crate::review::{Mark, Verdict};

/// The heading of a change, one fact a line: its action, risk, outcome, errors and review.
pub fn change_heading(analysis: &Analysis, id: ChangeId) -> Vec<Line> {
    let (findings, change) = (&analysis.findings, &analysis.plan()[id]);
    let mut lines = vec![what_and_why(findings, id)];
    lines.extend(insight::about(findings, id));
    lines.extend(change.outcome.map(outcome));
    for (_, problem) in findings.problems_of(Some(findings.plan.stack_of(id))) {
        let diagnostic = &problem.diagnostic;
        if diagnostic.severity == Severity::Error
            && diagnostic.address.as_ref() == Some(&change.address)
        {
            lines.push(problem_title(problem));
        }
    }
    lines.extend(circumstances(findings, id).iter().map(|fact| Line::of(fact, Tone::Muted)));
    lines.extend(review(analysis, id));
    if change.import.is_some() && change.action.destroys() {
        lines.push(Line::of("! this destroys the object that it imports", Tone::Danger));
    }
    lines
}

/// A change on one line, for a list outside the tree.
pub fn change_line(analysis: &Analysis, id: ChangeId) -> Line {
    let change = &analysis.plan()[id];
    let symbol = Symbol::of_change(change);
    let mut line = Line::of(&format!("  {:>3} ", symbol.text), symbol.tone.bold())
        .with(change.address.as_str(), Tone::Plain);
    line.append_apart("  ", insight::danger(&analysis.findings, id));
    if analysis.review.was_rejected(id) {
        line.append_apart("  ", Line::of("rejected", Tone::Danger.bold()));
    }
    notes(analysis, id).for_each(|note| line.append_apart("  ", note));
    line
}

fn what_and_why(findings: &Findings, id: ChangeId) -> Line {
    let (change, facts) = (&findings.plan[id], findings.facts(id));
    let why = match &change.reason {
        None | Some(Reason::CannotUpdate) if facts.is_forced => {
            format!(": {} cannot change in place", facts.headline)
        }
        Some(reason) => format!(": {}", reason.meaning()),
        None => String::new(),
    };
    let is_undone =
        change.outcome.is_some_and(|end| !matches!(end, Outcome::Applied | Outcome::Destroyed));
    let tense = if is_undone { "was to be " } else { "" };
    Line::of(
        &format!("{tense}{}", action(change, findings.plan[findings.plan.stack_of(id)].engine)),
        Symbol::of_change(change).tone,
    )
    .with(&why, Tone::Plain)
}

fn action(change: &Change, engine: Engine) -> String {
    let outcome = match (&change.action, change.subject) {
        (Action::Delete, Subject::Drift) => return format!("deleted outside {engine}"),
        (Action::NoOp, Subject::Drift) => "moved",
        (_, Subject::Drift) => return format!("changed outside {engine}"),
        (Action::Create, Subject::Output) => "a new output",
        (Action::Delete, Subject::Output) => "an output that is removed",
        (_, Subject::Output) => "an output that changes",
        (action, Subject::Deferred) => {
            return format!("{} deferred to a later plan", action.name());
        }
        (Action::Other(name), _) => return format!("an action that tfsift does not know: {name}"),
        (Action::NoOp, _) if change.import.is_some() => "imported, and otherwise unchanged",
        (Action::NoOp, _) => "moved in the state, and otherwise unchanged",
        (Action::Create, _) => "created",
        (Action::Read, _) => "read during apply",
        (Action::Update, _) => "updated in place",
        (Action::Delete, _) => "destroyed",
        (Action::Forget, _) => "no longer managed, but not destroyed",
        (Action::Invoke, _) => "invoked",
        (Action::Replace(Replacement::DestroyFirst), _) => "replaced, destroyed first",
        (Action::Replace(Replacement::CreateFirst), _) => "replaced, created first",
        (Action::Replace(Replacement::Unstated), _) => "replaced",
        (Action::Replace(_), _) => "replaced, and the old object is kept",
    };
    outcome.to_owned()
}

fn outcome(outcome: Outcome) -> Line {
    let text = match outcome {
        Outcome::Applied => "the apply finished this",
        Outcome::Failed => "! the apply failed at this",
        Outcome::Lost => "! the old object is destroyed, and the new one was not completed",
        Outcome::Deposed => "! the new object is created, and the old one is not destroyed",
        Outcome::Destroyed => {
            "! if this was to be replaced, it was not created again. Add the plan to see"
        }
        Outcome::Running => "! still running where the log ends",
        Outcome::NotStarted => "the apply did not get to this",
    };
    Line::of(text, outcome_tone(outcome))
}

/// Further facts about a change: its move, import, invocations and drift.
fn circumstances(findings: &Findings, id: ChangeId) -> Vec<String> {
    let (plan, change) = (&findings.plan, &findings.plan[id]);
    let mut facts = Vec::new();
    if let Some(old) = &change.moved_from {
        facts.push(format!("moved from {old}"));
    }
    match change.import.as_ref().map(|import| findings.secrets.mask_import_id(import)) {
        Some(Some(id)) => facts.push(format!("imported from \"{}\"", *id)),
        Some(None) if change.action != Action::NoOp => facts.push("imported first".to_owned()),
        _ => {}
    }
    if change.deposed.is_some() {
        facts.push("a deposed object, left over from a replacement that failed".to_owned());
    }
    if let Some(trigger) = &change.trigger {
        facts.push(format!("{} {} changes", moment(change), trigger.resource));
    }
    for invocation in findings.invocations_of(id).iter().map(|id| &plan[*id]) {
        facts.push(format!("invokes {} {} the change", invocation.address, moment(invocation)));
    }
    if let Some(drift) = findings.drift_of(id).filter(|drift| *drift != id) {
        let engine = plan[plan.stack_of(id)].engine;
        if plan[drift].action == Action::Delete {
            facts.push(format!("it was deleted outside {engine}"));
        } else if let Some(drift) = findings.facts_at_hand(drift).filter(|f| !f.headline.is_empty())
        {
            facts.push(format!("changed outside {engine}: {}", drift.headline));
        }
    }
    if change.action == Action::Update && findings.facts(id).shows_no_difference {
        facts.push("the plan shows no difference in its values".to_owned());
    }
    facts
}

fn moment(invocation: &Change) -> &'static str {
    match invocation.trigger.as_ref().map(|trigger| trigger.moment) {
        Some(Moment::Before) => "before",
        _ => "after",
    }
}

fn review(analysis: &Analysis, id: ChangeId) -> Vec<Line> {
    let mut lines = Vec::new();
    if let Some(restored) = analysis.review.decision(id).and_then(|d| d.restored.as_deref())
        && let mark @ Mark { verdict, by, .. } = &restored.mark
        && *verdict != Verdict::Unreviewed
    {
        let made = format!("{} by {by} on {}", verdict.name(), mark.day());
        lines.push(match &restored.why_stale {
            Some(why) => Line::of(&format!("≠ stale: {made}, but {why}"), Tone::Warning),
            None => Line::of(&made, Tone::Muted),
        });
    }
    lines.extend(notes(analysis, id));
    if let Some(because) = analysis.pull_in(id).map(|pulled| pulled.because(analysis.plan())) {
        lines.push(Line::of(&format!("↳ pulled in by what is approved: {because}"), Tone::Warning));
    }
    lines
}

fn notes(analysis: &Analysis, id: ChangeId) -> impl Iterator<Item = Line> {
    analysis.notes(id).into_iter().map(|note| {
        Line::of("note: ", Tone::Accent)
            .with(&note.text, Tone::Plain)
            .with(&format!("  by {}", note.by), Tone::Muted)
    })
}
