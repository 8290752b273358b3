//! The lines above a change's diff, which say in words what will happen to the object and why.

use super::diagnostic::diagnostic_title;
use super::status::{outcome_tone, stack_name};
use super::symbols::Symbol;
use super::{Line, Tone, cause, insight};
use crate::analysis::{Analysis, LoadedPlan};
use crate::plan::{
    Action, Change, ChangeId, Engine, Outcome, Plan, Reason, ReplaceOrder, Section, Severity,
    TriggerTiming,
};
use crate::review::{Mark, Verdict};

/// The lines of a change's heading that hold for every change with the same edit.
pub fn edit_heading(analysis: &Analysis, id: ChangeId) -> Vec<Line> {
    [Some(action_and_reason(analysis, id)), insight::risk_line(analysis, id)]
        .into_iter()
        .flatten()
        .collect()
}

/// The heading of a change, one fact a line and the most important first: its action, risk, outcome,
/// errors, review and causes.
pub fn change_heading(loaded: &LoadedPlan, id: ChangeId) -> Vec<Line> {
    let (analysis, change) = (&loaded.analysis, &loaded.plan()[id]);
    let mut lines = edit_heading(analysis, id);
    if change.import.is_some() && change.action.destroys() {
        lines.push(Line::styled("! this destroys the object that it imports", Tone::Danger));
    }
    let is_not_recreated = analysis.plan.is_not_recreated(id).then_some(Outcome::NotRecreated);
    lines.extend(change.outcome.or(is_not_recreated).map(outcome_line));
    for (_, masked) in analysis.diagnostics_of(Some(analysis.plan.stack_of(id))) {
        let diagnostic = &masked.diagnostic;
        if diagnostic.severity == Severity::Error
            && diagnostic.address.as_ref() == Some(&change.address)
        {
            lines.push(diagnostic_title(masked));
        }
    }
    lines.extend(review_lines(loaded, id));
    lines.extend(insight::insight_lines(analysis, id));
    lines.extend(cause::heading_lines(analysis, id));
    lines.extend(extra_facts(analysis, id).iter().map(|fact| Line::styled(fact, Tone::Muted)));
    lines
}

/// The symbol and the address of a change, with its stack if the plan has several.
pub fn change_label(plan: &Plan, id: ChangeId) -> Line {
    let (change, symbol) = (&plan[id], Symbol::from_change(&plan[id]));
    let stack =
        (plan.stacks().len() > 1).then(|| format!("[{}] ", stack_name(plan, plan.stack_of(id))));
    Line::styled(&format!("{:>3} ", symbol.text), symbol.tone.bold())
        .with(&stack.unwrap_or_default(), Tone::Accent)
        .with(change.address.as_str(), Tone::Plain)
        .with(if change.deposed.is_some() { " (deposed)" } else { "" }, Tone::Muted)
}

/// The address of a change, after the name of its stack if there are several.
pub fn qualified_address(plan: &Plan, id: ChangeId) -> String {
    let stack = plan.stack_key(plan.stack_of(id)).filter(|_| plan.stacks().len() > 1);
    format!("{}{}", stack.map(|name| format!("{name}: ")).unwrap_or_default(), plan[id].address)
}

/// A change on one line, for a list outside the tree.
pub fn change_line(loaded: &LoadedPlan, id: ChangeId) -> Line {
    let mut line = Line::spaces(2).then(change_label(loaded.plan(), id));
    line.append_separated("  ", insight::high_risk_line(&loaded.analysis, id));
    if loaded.review.was_rejected(id) {
        line.append_separated("  ", Line::styled("rejected", Tone::Danger.bold()));
    }
    note_lines(loaded, id).for_each(|note| line.append_separated("  ", note));
    line
}

/// The first line of the heading, such as `replaced: ami cannot change in place`.
fn action_and_reason(analysis: &Analysis, id: ChangeId) -> Line {
    let (change, facts) = (&analysis.plan[id], analysis.facts(id));
    let why = match &change.reason {
        None | Some(Reason::CannotUpdate) if facts.is_forced => {
            format!(": {} cannot change in place", facts.main_attributes)
        }
        Some(reason) => format!(": {}", reason.meaning()),
        None => String::new(),
    };
    let is_unapplied = change
        .outcome
        .is_some_and(|outcome| !matches!(outcome, Outcome::Applied | Outcome::Destroyed));
    let tense = if is_unapplied { "was to be " } else { "" };
    Line::styled(
        &format!(
            "{tense}{}",
            action_text(change, analysis.plan[analysis.plan.stack_of(id)].engine)
        ),
        Symbol::from_change(change).tone,
    )
    .with(&why, Tone::Plain)
}

/// What happens to the object, such as `updated in place`.
fn action_text(change: &Change, engine: Engine) -> String {
    let text = match (&change.action, change.section) {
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
    text.to_owned()
}

fn outcome_line(outcome: Outcome) -> Line {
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
        Some(Some(import_id)) => facts.push(format!("imported from \"{}\"", *import_id)),
        // An import without an id to show. For a no-op, `action_text` already says `imported`.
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
        } else if let Some(drift_facts) =
            analysis.facts_if_cheap(drift).filter(|f| !f.main_attributes.is_empty())
        {
            facts.push(format!("changed outside {engine}: {}", drift_facts.main_attributes));
        }
    }
    if change.action == Action::Update && analysis.facts(id).shows_no_difference {
        facts.push("the plan shows no difference in its values".to_owned());
    }
    facts
}

/// Whether an invocation runs `before` or `after` the change that triggers it.
fn timing(invocation: &Change) -> &'static str {
    invocation.trigger.as_ref().map_or(TriggerTiming::After, |trigger| trigger.timing).name()
}

/// Who marked the change and when, its notes, and whether it is pulled in.
fn review_lines(loaded: &LoadedPlan, id: ChangeId) -> Vec<Line> {
    let mut lines = Vec::new();
    if let Some(restored) = loaded.review.decision(id).and_then(|d| d.restored.as_deref())
        && let mark @ Mark { verdict, by, .. } = &restored.mark
        && *verdict != Verdict::Unreviewed
    {
        let mark_text = format!("{} by {by} on {}", verdict.name(), mark.day());
        lines.push(match &restored.why_stale {
            Some(why) => Line::styled(&format!("≠ stale: {mark_text}, but {why}"), Tone::Warning),
            None => Line::styled(&mark_text, Tone::Muted),
        });
    }
    lines.extend(note_lines(loaded, id));
    if let Some(because) = loaded.pull_in(id).map(|pull_ins| pull_ins.reason_text(loaded.plan())) {
        lines.push(Line::styled(
            &format!("↳ pulled in by what is approved: {because}"),
            Tone::Warning,
        ));
    }
    lines
}

fn note_lines(loaded: &LoadedPlan, id: ChangeId) -> impl Iterator<Item = Line> {
    loaded.notes(id).into_iter().map(|note| {
        Line::styled("note: ", Tone::Accent)
            .with(&note.text, Tone::Plain)
            .with(&format!("  by {}", note.by), Tone::Muted)
    })
}
