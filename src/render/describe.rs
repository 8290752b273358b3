//! Says in words what a change, a diagnostic or a part of the tree is.

use super::outline::{self, OutlineRow};
use super::symbols::{Symbol, counts_in_words, plural};
use super::{Line, Tone};
use crate::analysis::{Analysis, Findings, Item, Leaf, Outline, Problem, Section};

use crate::plan::{
    Action, Change, ChangeId, Moment, Outcome, Plan, Reason, Replacement, Severity, Subject,
};
use crate::review::{Mark, Verdict};

/// A summary lists no more changes than this. The tree has the rest.
const MOST_LISTED: usize = 200;

/// What will happen and why, a fact a line.
pub fn change_heading(analysis: &Analysis, id: ChangeId) -> Vec<Line> {
    let (findings, change) = (&analysis.findings, &analysis.plan()[id]);
    let mut what = Line::of(&outcome(change), Symbol::of_change(change).tone);
    let own = findings.facts(id);
    match &change.reason {
        None | Some(Reason::CannotUpdate) if own.is_forced => {
            what.push(&format!(": {} cannot change in place", own.headline), Tone::Plain);
        }
        Some(reason) => what.push(&format!(": {}", reason.meaning()), Tone::Plain),
        None => {}
    }

    let mut facts = Vec::new();
    facts.extend(change.moved_from.iter().map(|old| format!("moved from {old}")));
    let import_id = change.import.as_ref().and_then(|import| import.id.as_deref());
    facts.extend(import_id.map(|id| format!("imported from \"{}\"", *findings.secrets.mask(id))));
    if change.import.is_some() && import_id.is_none() && change.action != Action::NoOp {
        facts.push("imported first".to_owned());
    }
    if change.deposed.is_some() {
        facts.push("a deposed object, left over from a replacement that failed".to_owned());
    }
    let moment = |change: &Change| match change.trigger.as_ref().map(|trigger| trigger.moment) {
        Some(Moment::Before) => "before",
        _ => "after",
    };
    facts.extend(
        change.trigger.iter().map(|t| format!("{} {} changes", moment(change), t.resource)),
    );
    for invocation in findings.invocations_of(id).iter().map(|id| &findings.plan[*id]) {
        facts.push(format!("invokes {} {} the change", invocation.address, moment(invocation)));
    }
    let drift = findings.drift_of(id).filter(|drift| *drift != id);
    match drift.map(|drift| (&findings.plan[drift].action, findings.facts_at_hand(drift))) {
        Some((Action::Delete, _)) => facts.push("it was deleted outside the engine".to_owned()),
        Some((_, Some(drift))) if !drift.headline.is_empty() => {
            facts.push(format!("changed outside the engine: {}", drift.headline));
        }
        _ => {}
    }
    if change.action == Action::Update && own.shows_no_difference {
        facts.push("the plan shows no difference in its values".to_owned());
    }
    let mut lines = vec![what];
    lines.extend(super::insight::about(findings, id));
    lines.extend(change.outcome.map(|outcome| {
        let text = match outcome {
            Outcome::Applied => "the apply finished this",
            Outcome::Failed => "! the apply failed at this",
            Outcome::Lost => "! the old object is destroyed, and the new one was not completed",
            Outcome::Running => "! still running where the log ends",
            Outcome::NotStarted => "the apply did not get to this",
        };
        Line::of(text, outline::outcome_tone(outcome))
    }));
    let errors = findings.problems_of(Some(findings.plan.stack_of(id))).filter(|(_, problem)| {
        problem.diagnostic.severity == Severity::Error
            && problem.diagnostic.address.as_ref() == Some(&change.address)
    });
    lines.extend(errors.map(|(_, problem)| problem_title(problem)));
    lines.extend(facts.iter().map(|fact| Line::of(fact, Tone::Muted)));
    lines.extend(review_lines(analysis, id));
    if change.import.is_some() && change.action.destroys() {
        lines.push(Line::of("! this destroys the object that it imports", Tone::Danger));
    }
    lines
}

fn review_lines(analysis: &Analysis, id: ChangeId) -> Vec<Line> {
    let mut lines = Vec::new();
    let decision = analysis.review.decision(id);
    if let Some(restored) = decision
        .and_then(|decision| decision.restored.as_deref())
        .filter(|r| r.mark.verdict != Verdict::Unreviewed)
    {
        let Mark { verdict, by, at, .. } = &restored.mark;
        let made = format!("{} by {by} on {}", verdict.name(), at.get(..10).unwrap_or(at));
        lines.push(match &restored.why_stale {
            Some(why) => Line::of(&format!("≠ stale: {made}, but {why}"), Tone::Warning),
            None => Line::of(&made, Tone::Muted),
        });
    }
    let note = decision.and_then(|decision| decision.note.as_deref());
    lines.extend(note.map(|note| {
        Line::of("note: ", Tone::Accent).with(&analysis.findings.secrets.mask(note), Tone::Plain)
    }));
    lines.extend(analysis.pulled.get(&id).map(|because| {
        Line::of(&format!("↳ pulled in by what is approved: {because}"), Tone::Warning)
    }));
    lines
}

/// A change on one line, outside the tree.
pub fn change_line(analysis: &Analysis, id: ChangeId) -> Line {
    let change = &analysis.plan()[id];
    let symbol = Symbol::of_change(change);
    let mut line = Line::of(&format!("  {:>3} ", symbol.text), symbol.tone.bold())
        .with(change.address.as_str(), Tone::Plain);
    line.append_apart("  ", outline::danger(&analysis.findings, id));
    line.append_apart(
        "  ",
        Line::of(
            if analysis.review.was_rejected(id) { "rejected" } else { "" },
            Tone::Danger.bold(),
        ),
    );
    line
}

fn outcome(change: &Change) -> String {
    let outcome = match (&change.action, change.subject) {
        (Action::Delete, Subject::Drift) => "deleted outside the engine",
        (Action::NoOp, Subject::Drift) => "moved",
        (_, Subject::Drift) => "changed outside the engine",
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

pub fn problem_title(problem: &Problem) -> Line {
    let Symbol { text, tone } = Symbol::of_severity(problem.diagnostic.severity);
    Line::of(&format!("{text}: "), tone.bold()).with(&problem.diagnostic.summary, Tone::Plain)
}

/// All of a diagnostic but its title.
pub fn problem(problem: &Problem) -> Vec<Line> {
    let diagnostic = &problem.diagnostic;
    let named =
        diagnostic.address.iter().filter(|address| !diagnostic.source.contains(address.as_str()));
    let mut source: Vec<_> =
        named.map(|address| Line::of(&format!("  with {address}"), Tone::Muted)).collect();
    source.extend(Line::each_of(&diagnostic.source, Tone::Muted));
    let detail = Line::each_of(&diagnostic.detail, Tone::Plain).collect();
    let parts: Vec<Vec<_>> =
        [detail, source].into_iter().filter(|p: &Vec<_>| !p.is_empty()).collect();
    parts.join(&Line::default())
}

/// What is below a node of the tree, with what destroys first.
pub fn summary(analysis: &Analysis, tree: &Outline, node: usize, width: usize) -> Vec<Line> {
    let plan = analysis.plan();
    let changes = tree.changes(tree.span(node));
    let mut lines = vec![match tree[node].item {
        Item::Section(_, section) => Line::of(explanation(section), Tone::Muted),
        _ if changes.clone().next().is_none() => Line::of("no changes", Tone::Muted),
        _ => counts_in_words(plan.count(changes.clone())),
    }];
    let progress = analysis.review.progress(changes);
    lines.extend((progress.total() > 0).then(|| outline::progress(progress)));
    lines.push(Line::default());

    let leaves = tree.span(node).filter(|below| {
        matches!(tree[*below].item, Item::Leaf(Leaf::Change(_) | Leaf::Problem(_)))
            || tree[node].item.address(&analysis.findings).is_some() && !tree.has_children(*below)
    });
    let urgency = |below: &usize| match tree[*below].item {
        Item::Leaf(Leaf::Change(id)) if !analysis.findings.is_high_risk(id) => {
            1 + u8::from(!plan[id].action.destroys())
        }
        _ => 0,
    };
    let by_urgency = (0..3).flat_map(|level| leaves.clone().filter(move |at| urgency(at) == level));
    let label_start = tree[node].item.address(&analysis.findings).map_or(0, str::len);
    for below in by_urgency.take(MOST_LISTED) {
        let row = OutlineRow { label_start, ..OutlineRow::new(analysis, tree, below) };
        lines.push(row.fitted(0, width));
    }
    let more = leaves.count().saturating_sub(MOST_LISTED);
    lines.extend(
        (more > 0).then(|| Line::of(&format!("  ⋯ {}", plural(more, "other")), Tone::Muted)),
    );
    lines
}

fn explanation(section: Section) -> &'static str {
    match section {
        Section::Of(Subject::Drift) => "These changed outside the engine. They need no approval.",
        Section::Of(Subject::Output) => "Outputs follow from the changes. They need no approval.",
        Section::Lost => {
            "The apply destroyed these to replace them, and stopped before the new ones were made."
        }
        Section::Of(Subject::Step) => {
            "The log lacks the plan, so it cannot tell what never started."
        }
        Section::Of(Subject::Deferred) => "The engine has put these off to a later plan.",
        Section::Of(_) => "An action that a change sets off is approved with that change.",
        Section::Warnings => "These did not stop the engine.",
    }
}

/// What to say of a plan that lists no change. Only a whole plan can say that there is none.
pub fn nothing_planned(plan: &Plan) -> &'static str {
    if plan.stacks().any(|(_, stack)| stack.errored || stack.incomplete) {
        "No change is listed."
    } else if plan.changes().next().is_some() {
        "No resource changes."
    } else {
        "No changes."
    }
}

/// A warning that the input is not a whole and successful plan, if it is not.
pub fn trouble(findings: &Findings) -> Option<Line> {
    let plan = &findings.plan;
    let (id, stack) = plan.stacks().find(|(_, stack)| stack.incomplete || stack.errored)?;
    let several = plan.stacks().len() > 1;
    let place =
        if several { format!(" in {}", outline::stack_name(plan, id)) } else { String::new() };
    let (word, tone, severity) = match stack.errored {
        true => ("Failed", Tone::Danger, Severity::Error),
        false => ("Incomplete", Tone::Warning, Severity::Note),
    };
    let problems = findings.problems_of(Some(id)).map(|(_, problem)| &problem.diagnostic);
    let cause = problems.min_by_key(|diagnostic| diagnostic.severity != severity);
    let cause = cause.map_or("the input does not say why", |diagnostic| &diagnostic.summary);
    Some(Line::of(&format!("! {word}{place}: "), tone.bold()).with(cause, tone))
}
