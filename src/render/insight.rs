//! Renders what `insight` has found about a change or a group: risk, causes, renames and
//! variations.

use super::symbols::Symbol;
use super::{Line, Row, Tone, View, plural};
use crate::analysis::{Findings, Heading};
use crate::diff::Diff;
use crate::insight::{self, Causes, Level, Risk};
use crate::plan::{Action, ChangeId};
use crate::query::Since;

/// Of an attribute that varies within a group, this many values are listed.
const MOST_VARIANTS: usize = 3;

fn risk_tone(level: Level) -> Tone {
    match level {
        Level::High => Tone::Danger,
        Level::Medium => Tone::Warning,
        Level::Low => Tone::Muted,
    }
}

/// The reasons for a change's risk if that is known to be high, and otherwise an empty line.
pub fn danger(findings: &Findings, id: ChangeId) -> Line {
    if findings.risk_if_ready(id) == Some(Level::High) {
        Line::of(&format!("! {}", reasons(&findings.facts(id).risk)), Tone::Danger)
    } else {
        Line::default()
    }
}

pub fn reasons(risk: &Risk) -> String {
    risk.reasons().collect::<Vec<_>>().join(", ")
}

/// Lines on a change's risk, causes and effects, as far as those have been computed.
pub fn about(findings: &Findings, id: ChangeId) -> Vec<Line> {
    let (plan, facts) = (&findings.plan, findings.facts(id));
    let mut lines = Vec::new();
    if facts.risk.is_by_rule() {
        let level = facts.risk.level;
        lines.push(Line::of(
            &format!("! {} risk: {}", level.name(), reasons(&facts.risk)),
            risk_tone(level),
        ));
    }
    lines.extend(facts.since.map(|since| match since {
        Since::New => Line::of("new since the older plan", Tone::Warning),
        Since::Different => Line::of("different from the older plan", Tone::Warning),
        Since::Same => Line::of("the same as in the older plan", Tone::Muted),
    }));
    let Some(insights) = findings.insights_so_far() else { return lines };
    let causes: Vec<_> =
        insights.causes.of(id).iter().map(|cause| plan[*cause].address.as_str()).collect();
    if !causes.is_empty() {
        lines.push(Line::of("caused by ", Tone::Plain).with(&causes.join(", "), Tone::Accent));
    }
    let consequences = insights.causes.consequences(id);
    if consequences > 0 {
        let counted = consequences.min(Causes::MOST_COUNTED);
        let over = if consequences > counted { "over " } else { "" };
        lines.push(Line::of(
            &format!("causes {over}{}", plural(counted, "replacement")),
            Tone::Warning,
        ));
    }
    if let Some(block) = moved_block(findings, id) {
        lines.push(Line::of("probably a rename. This keeps the object:", Tone::Warning));
        lines.extend(Line::each_of(&block, Tone::Accent));
    }
    lines
}

/// The `moved` block for either end of a probable rename.
pub fn moved_block(findings: &Findings, id: ChangeId) -> Option<String> {
    let (own, other) =
        (&findings.plan[id], &findings.plan[findings.insights_so_far()?.renames.partner(id)?]);
    let (from, to) = if own.action == Action::Delete { (own, other) } else { (other, own) };
    Some(insight::moved_block(&from.address, &to.address))
}

/// The diff between a change and its counterpart in the older plan, if they differ.
pub fn since(findings: &Findings, id: ChangeId, view: &View) -> Vec<Row> {
    let older = findings.older.as_ref().and_then(|older| older.counterpart(id));
    let Some(older) = older.filter(|_| findings.facts(id).since == Some(Since::Different)) else {
        return Vec::new();
    };
    let change = &findings.plan[id];
    let was = if older.action == change.action {
        String::new()
    } else {
        format!(", whose action was {}", older.action.name())
    };
    let heading = Line::of(&format!("Against the older plan{was}:"), Tone::Plain.bold());
    let rows = super::diff(
        &Diff::between(older, change, &findings.secrets),
        &View { toggled: Default::default(), side_by_side: false, ..view.clone() },
    );
    [Line::default(), heading]
        .into_iter()
        .chain(rows.into_iter().map(|row| row.line))
        .map(Row::from)
        .collect()
}

pub fn heading(findings: &Findings, heading: Heading, count: usize) -> Line {
    match heading {
        Heading::Action(kind) => Line::of(kind.name(), Symbol::of_kind(kind).tone.bold()),
        Heading::Risk(level) => {
            Line::of(&format!("{} risk", level.name()), risk_tone(level).bold())
        }
        Heading::Type(id) => {
            Line::of(findings.plan[id].address.resource_type(), Tone::Plain.bold())
        }
        Heading::Edit(id) => Line::of(&format!("{count} × "), Tone::Plain.bold())
            .with(&edit(findings, id), Tone::Plain),
    }
}

/// What a group's changes have in common, in a few words.
pub fn edit(findings: &Findings, id: ChangeId) -> String {
    let change = &findings.plan[id];
    let gist = match change.action {
        Action::Update | Action::Replace(_) if findings.is_light(id) => {
            insight::gist(&findings.diff(id), findings.insights().groups.members(id))
        }
        Action::Update | Action::Replace(_) => findings.facts(id).headline.to_string(),
        _ => String::new(),
    };
    if gist.is_empty() {
        format!("{} {}", change.kind().map_or("", |kind| kind.name()), change.address.resource())
    } else {
        gist
    }
}

/// What differs between the members of a group, rare values first.
pub fn variations(
    findings: &Findings,
    ids: impl Iterator<Item = ChangeId>,
    width: usize,
) -> Vec<Row> {
    let variations = insight::variations(ids.map(|id| findings.diff(id)));
    let heading = if variations.is_empty() {
        "The edit is the same in every one."
    } else {
        "What varies, rare values first:"
    };
    let mut lines = vec![Line::default(), Line::of(heading, Tone::Plain.bold())];
    for variation in variations {
        lines.push(
            Line::of(&variation.path, Tone::Plain)
                .with(&format!("  {}", plural(variation.values.len(), "value")), Tone::Muted),
        );
        let variant = |count, text: &str| {
            Line::of(&format!("{count:>7} × "), Tone::Muted)
                .with(text, Tone::Plain)
                .truncated(width)
        };
        lines.extend(
            variation
                .values
                .iter()
                .take(MOST_VARIANTS)
                .map(|value| variant(value.count, &value.text)),
        );
    }
    lines.into_iter().map(Row::from).collect()
}
