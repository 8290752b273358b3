//! The lines above a change's diff, which say in words what will happen to the object and why.

use super::diagnostic::diagnostic_title;
use super::status::outcome_tone;
use super::symbols::Symbol;
use super::{Line, Tone, insight};
use crate::analysis::{Analysis, LoadedPlan};
use crate::plan::{
    Action, Change, ChangeId, Engine, Outcome, Reason, ReplaceOrder, Section, Severity,
    TriggerTiming,
};
use crate::review::{Mark, Verdict};

/// The heading of a change, one fact a line: its action, risk, outcome, errors and review.
pub fn change_heading(loaded: &LoadedPlan, id: ChangeId) -> Vec<Line> {
    let (analysis, change) = (&loaded.analysis, &loaded.plan()[id]);
    let mut lines = vec![action_and_reason(analysis, id)];
    lines.extend(insight::about(analysis, id));
    lines.extend(change.outcome.map(outcome));
    for (_, problem) in analysis.diagnostics_of(Some(analysis.plan.stack_of(id))) {
        let diagnostic = &problem.diagnostic;
        if diagnostic.severity == Severity::Error
            && diagnostic.address.as_ref() == Some(&change.address)
        {
            lines.push(diagnostic_title(problem));
        }
    }
    lines.extend(extra_facts(analysis, id).iter().map(|fact| Line::styled(fact, Tone::Muted)));
    lines.extend(review(loaded, id));
    if change.import.is_some() && change.action.destroys() {
        lines.push(Line::styled("! this destroys the object that it imports", Tone::Danger));
    }
    lines
}

/// A change on one line, for a list outside the tree.
pub fn change_line(loaded: &LoadedPlan, id: ChangeId) -> Line {
    let change = &loaded.plan()[id];
    let symbol = Symbol::of_change(change);
    let mut line = Line::styled(&format!("  {:>3} ", symbol.text), symbol.tone.bold())
        .with(change.address.as_str(), Tone::Plain);
    line.append_apart("  ", insight::danger(&loaded.analysis, id));
    if loaded.review.was_rejected(id) {
        line.append_apart("  ", Line::styled("rejected", Tone::Danger.bold()));
    }
    notes(loaded, id).for_each(|note| line.append_apart("  ", note));
    line
}

fn action_and_reason(analysis: &Analysis, id: ChangeId) -> Line {
    let (change, facts) = (&analysis.plan[id], analysis.facts(id));
    let why = match &change.reason {
        None | Some(Reason::CannotUpdate) if facts.is_forced => {
            format!(": {} cannot change in place", facts.main_attributes)
        }
        Some(reason) => format!(": {}", reason.meaning()),
        None => String::new(),
    };
    let is_undone =
        change.outcome.is_some_and(|end| !matches!(end, Outcome::Applied | Outcome::Destroyed));
    let tense = if is_undone { "was to be " } else { "" };
    Line::styled(
        &format!("{tense}{}", action(change, analysis.plan[analysis.plan.stack_of(id)].engine)),
        Symbol::of_change(change).tone,
    )
    .with(&why, Tone::Plain)
}

fn action(change: &Change, engine: Engine) -> String {
    let outcome = match (&change.action, change.section) {
        (Action::Delete, Section::Drift) => return format!("deleted outside {engine}"),
        (Action::NoOp, Section::Drift) => "moved",
        (_, Section::Drift) => return format!("changed outside {engine}"),
        (Action::Create, Section::Output) => "a new output",
        (Action::Delete, Section::Output) => "an output that is removed",
        (_, Section::Output) => "an output that changes",
        (action, Section::Deferred) => {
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
        (Action::Replace(ReplaceOrder::DestroyFirst), _) => "replaced, destroyed first",
        (Action::Replace(ReplaceOrder::CreateFirst), _) => "replaced, created first",
        (Action::Replace(ReplaceOrder::Unknown), _) => "replaced",
        (Action::Replace(_), _) => "replaced, and the old object is kept",
    };
    outcome.to_owned()
}

fn outcome(outcome: Outcome) -> Line {
    let text = match outcome {
        Outcome::Applied => "the apply finished this",
        Outcome::Failed => "! the apply failed on this change",
        Outcome::NotRecreated => "! the old object is destroyed, and the new one was not completed",
        Outcome::Deposed => "! the new object is created, and the old one is not destroyed",
        Outcome::Destroyed => {
            "! if this was to be replaced, it was not created again. Add the plan to see"
        }
        Outcome::Running => "! still running where the log ends",
        Outcome::NotStarted => "the apply did not get to this",
    };
    Line::styled(text, outcome_tone(outcome))
}

/// Further facts about a change: its move, import, invocations and drift.
fn extra_facts(analysis: &Analysis, id: ChangeId) -> Vec<String> {
    let (plan, change) = (&analysis.plan, &analysis.plan[id]);
    let mut facts = Vec::new();
    if let Some(old) = &change.moved_from {
        facts.push(format!("moved from {old}"));
    }
    match change.import.as_ref().map(|import| analysis.secrets.mask_import_id(import)) {
        Some(Some(id)) => facts.push(format!("imported from \"{}\"", *id)),
        Some(None) if change.action != Action::NoOp => facts.push("imported first".to_owned()),
        _ => {}
    }
    if change.deposed.is_some() {
        facts.push("a deposed object, left over from a replacement that failed".to_owned());
    }
    if let Some(trigger) = &change.trigger {
        facts.push(format!("{} {} changes", timing(change), trigger.resource));
    }
    for invocation in analysis.invocations_of(id).iter().map(|id| &plan[*id]) {
        facts.push(format!("invokes {} {} the change", invocation.address, timing(invocation)));
    }
    if let Some(drift) = analysis.drift_of(id).filter(|drift| *drift != id) {
        let engine = plan[plan.stack_of(id)].engine;
        if plan[drift].action == Action::Delete {
            facts.push(format!("it was deleted outside {engine}"));
        } else if let Some(drift) =
            analysis.facts_if_cheap(drift).filter(|f| !f.main_attributes.is_empty())
        {
            facts.push(format!("changed outside {engine}: {}", drift.main_attributes));
        }
    }
    if change.action == Action::Update && analysis.facts(id).shows_no_difference {
        facts.push("the plan shows no difference in its values".to_owned());
    }
    facts
}

fn timing(invocation: &Change) -> &'static str {
    match invocation.trigger.as_ref().map(|trigger| trigger.timing) {
        Some(TriggerTiming::Before) => "before",
        _ => "after",
    }
}

fn review(loaded: &LoadedPlan, id: ChangeId) -> Vec<Line> {
    let mut lines = Vec::new();
    if let Some(restored) = loaded.review.decision(id).and_then(|d| d.restored.as_deref())
        && let mark @ Mark { verdict, by, .. } = &restored.mark
        && *verdict != Verdict::Unreviewed
    {
        let made = format!("{} by {by} on {}", verdict.name(), mark.day());
        lines.push(match &restored.why_stale {
            Some(why) => Line::styled(&format!("≠ stale: {made}, but {why}"), Tone::Warning),
            None => Line::styled(&made, Tone::Muted),
        });
    }
    lines.extend(notes(loaded, id));
    if let Some(because) = loaded.pull_in(id).map(|pull_ins| pull_ins.because(loaded.plan())) {
        lines.push(Line::styled(
            &format!("↳ pulled in by what is approved: {because}"),
            Tone::Warning,
        ));
    }
    lines
}

fn notes(loaded: &LoadedPlan, id: ChangeId) -> impl Iterator<Item = Line> {
    loaded.notes(id).into_iter().map(|note| {
        Line::styled("note: ", Tone::Accent)
            .with(&note.text, Tone::Plain)
            .with(&format!("  by {}", note.by), Tone::Muted)
    })
}
