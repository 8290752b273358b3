//! Renders what `insight` has found about a change or a group: risk, causes, renames and
//! variations.

use super::symbols::Symbol;
use super::{AccessCells, DiffOptions, Line, PaneRow, Tone, plural};
use crate::analysis::{Analysis, GroupHeading};
use crate::diff::Diff;
use crate::insight::{self, Chains, Rename, RiskLevel};
use crate::plan::{Action, ChangeId};
use crate::query::Since;

/// How many values are listed for an attribute that varies within a group.
const MAX_VALUES_LISTED: usize = 3;

fn risk_tone(level: RiskLevel) -> Tone {
    match level {
        RiskLevel::High => Tone::Danger,
        RiskLevel::Medium => Tone::Warning,
        RiskLevel::Low => Tone::Muted,
    }
}

/// The reasons for a change's risk if that is known to be high, and otherwise an empty line.
pub fn high_risk_line(analysis: &Analysis, id: ChangeId) -> Line {
    if analysis.is_known_high_risk(id) {
        Line::styled(&format!("! {}", analysis.current_assessment(id).risk), Tone::Danger)
    } else {
        Line::default()
    }
}

/// The level and the reasons of a change's risk, if a rule applies.
pub fn risk_line(analysis: &Analysis, id: ChangeId) -> Option<Line> {
    let risk = &analysis.current_assessment(id).risk;
    let undone = if analysis.is_undone(id) { ". The plan undoes this" } else { "" };
    let text = format!("! {} risk: {risk}{undone}", risk.level.name());
    risk.is_by_rule().then(|| Line::styled(&text, risk_tone(risk.level)))
}

/// Lines on how a change relates to others and to the older plan, as far as that has been computed.
pub fn insight_lines(analysis: &Analysis, id: ChangeId) -> Vec<Line> {
    let (facts, mut lines) = (analysis.facts(id), Vec::new());
    lines.extend(facts.since.map(|since| match since {
        Since::New => Line::styled("new since the older plan", Tone::Warning),
        Since::Different => Line::styled("different from the older plan", Tone::Warning),
        Since::Same => Line::styled("the same as in the older plan", Tone::Muted),
    }));
    let Some(insights) = analysis.insights_if_ready() else { return lines };
    let consequences = analysis.chains().effect_count(id);
    if consequences > 0 {
        let counted = consequences.min(Chains::MAX_COUNTED);
        let over = if consequences > counted { "over " } else { "" };
        lines.push(Line::styled(
            &format!("causes {over}{}", plural(counted, "replacement")),
            Tone::Warning,
        ));
    }
    if let Some(Rename { from, to, is_sure }) = insights.renames.of(id) {
        let (word, other) = if id == from { ("to", to) } else { ("from", from) };
        let text = format!("{} renamed {word} ", if is_sure { "probably" } else { "perhaps" });
        let address = analysis.plan[other].address.as_str();
        lines.push(Line::styled(&text, Tone::Warning).with(address, Tone::Accent));
    }
    if insights.shifts.contains(id) {
        let effect = match insights.shifts.takes_from(id) {
            Some(other) => format!("this takes the values of {}", analysis.plan[other].address),
            None => "another instance takes the values of this one".to_owned(),
        };
        let text = format!(
            "the list shifted under count: {effect}. With for_each, the objects would stay"
        );
        lines.push(Line::styled(&text, Tone::Warning));
    }
    lines
}

/// The lines that the row of a rename has after the heading of its delete. `remedy` says how to
/// get the `moved` blocks.
pub fn rename_heading(analysis: &Analysis, to: ChangeId, remedy: &str) -> Vec<Line> {
    let risk = &analysis.current_assessment(to).risk;
    let of_create = risk.is_by_rule().then(|| {
        Line::styled(
            &format!("! {} risk of the new object: {risk}", risk.level.name()),
            risk_tone(risk.level),
        )
    });
    let text =
        format!("as planned, it is destroyed and created anew. A moved block keeps it: {remedy}");
    of_create.into_iter().chain([Line::styled(&text, Tone::Warning)]).collect()
}

/// The diff between a change and its counterpart in the older plan, if they differ.
pub fn baseline_diff(analysis: &Analysis, id: ChangeId, options: &DiffOptions) -> Vec<PaneRow> {
    let baseline = analysis.baseline.as_ref().and_then(|baseline| baseline.matching_change(id));
    let Some(older) = baseline.filter(|_| analysis.facts(id).since == Some(Since::Different))
    else {
        return Vec::new();
    };
    let change = &analysis.plan[id];
    let old_action = if older.action == change.action {
        String::new()
    } else {
        format!(", whose action was {}", older.action.name())
    };
    let heading = Line::styled(&format!("Against the older plan{old_action}:"), Tone::Plain.bold());
    let rows = super::diff(
        &Diff::between(older, change, &analysis.secrets),
        &DiffOptions { toggled_folds: Default::default(), side_by_side: false, ..options.clone() },
    );
    [Line::default(), heading]
        .into_iter()
        .chain(rows.into_iter().map(|row| row.line))
        .map(PaneRow::from)
        .collect()
}

/// The label of a group of `count` changes in the tree.
pub fn group_heading(analysis: &Analysis, heading: GroupHeading, count: usize) -> Line {
    match heading {
        GroupHeading::Action(kind) => {
            Line::styled(kind.name(), Symbol::from_kind(kind).tone.bold())
        }
        GroupHeading::Risk(level) => {
            Line::styled(&format!("{} risk", level.name()), risk_tone(level).bold())
        }
        GroupHeading::Type(id) => {
            Line::styled(analysis.plan[id].address.resource_type(), Tone::Plain.bold())
        }
        GroupHeading::Cause(cause) => super::cause::title(analysis.cause(cause)),
        GroupHeading::Access(id, index) => AccessCells::new(analysis, id, index).sentence(),
        GroupHeading::NoAccess => Line::styled("no change of access is known", Tone::Muted),
        GroupHeading::Edit(id) => Line::styled(&format!("{count} × "), Tone::Plain.bold())
            .with(&edit_summary(analysis, id), Tone::Plain),
    }
}

/// What the changes in the same-edit group of `id` have in common, in a few words.
pub fn edit_summary(analysis: &Analysis, id: ChangeId) -> String {
    let change = &analysis.plan[id];
    let summary = match change.action {
        Action::Update | Action::Replace(_) if analysis.is_cheap_to_diff(id) => {
            insight::summary(&analysis.diff(id), analysis.insights().groups.member_values(id))
        }
        Action::Update | Action::Replace(_) => analysis.facts(id).main_attributes.to_string(),
        _ => String::new(),
    };
    if summary.is_empty() {
        format!("{} {}", change.kind().map_or("", |kind| kind.name()), change.address.resource())
    } else {
        summary
    }
}

/// What differs between the members of a group, rare values first.
pub fn variations(
    analysis: &Analysis,
    ids: impl Iterator<Item = ChangeId>,
    width: usize,
) -> Vec<PaneRow> {
    let ids = Vec::from_iter(ids);
    if ids.len() < 2 {
        return Vec::new();
    }
    let variations = insight::variations(ids.iter().map(|id| analysis.diff(*id)));
    let heading = match (variations.varying.is_empty(), variations.has_hidden_values) {
        (true, false) => "The edit is the same in every one.",
        (true, true) => {
            "What the plan shows is alike. The values that are unknown or secret may differ."
        }
        (false, _) => "What varies, rare values first:",
    };
    let mut lines = vec![Line::default(), Line::styled(heading, Tone::Plain.bold())];
    for variation in variations.varying {
        lines.push(
            Line::styled(&variation.path, Tone::Plain)
                .with(&format!("  {}", plural(variation.values.len(), "value")), Tone::Muted),
        );
        let value_line = |count, text: &str| {
            Line::styled(&format!("{count:>7} × "), Tone::Muted)
                .with(text, Tone::Plain)
                .truncated(width)
        };
        lines.extend(
            variation
                .values
                .iter()
                .take(MAX_VALUES_LISTED)
                .map(|value| value_line(value.count, &value.text)),
        );
    }
    lines.into_iter().map(PaneRow::from).collect()
}
