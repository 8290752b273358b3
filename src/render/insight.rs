//! Renders what `insight` has found about a change or a group: risk, causes, renames and
//! variations.

use super::symbols::Symbol;
use super::{DiffOptions, DiffRow, Line, Tone, plural};
use crate::analysis::{Analysis, GroupHeading};
use crate::diff::Diff;
use crate::insight::{self, Chains, Risk, RiskLevel};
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
    if analysis.risk_if_ready(id) == Some(RiskLevel::High) {
        Line::styled(&format!("! {}", risk_reasons(&analysis.facts(id).risk)), Tone::Danger)
    } else {
        Line::default()
    }
}

/// The reasons for a risk, separated by commas.
pub fn risk_reasons(risk: &Risk) -> String {
    risk.reasons().collect::<Vec<_>>().join(", ")
}

/// Lines on a change's risk, causes and effects, as far as those have been computed.
pub fn insight_lines(analysis: &Analysis, id: ChangeId) -> Vec<Line> {
    let facts = analysis.facts(id);
    let mut lines = Vec::new();
    if facts.risk.is_by_rule() {
        let level = facts.risk.level;
        lines.push(Line::styled(
            &format!("! {} risk: {}", level.name(), risk_reasons(&facts.risk)),
            risk_tone(level),
        ));
    }
    lines.extend(facts.since.map(|since| match since {
        Since::New => Line::styled("new since the older plan", Tone::Warning),
        Since::Different => Line::styled("different from the older plan", Tone::Warning),
        Since::Same => Line::styled("the same as in the older plan", Tone::Muted),
    }));
    lines.extend(super::cause::heading_lines(analysis, id));
    let Some(insights) = analysis.insights_if_ready() else { return lines };
    let consequences = insights.chains.effect_count(id);
    if consequences > 0 {
        let counted = consequences.min(Chains::MAX_COUNTED);
        let over = if consequences > counted { "over " } else { "" };
        lines.push(Line::styled(
            &format!("causes {over}{}", plural(counted, "replacement")),
            Tone::Warning,
        ));
    }
    if let Some(block) = moved_block(analysis, id) {
        lines.push(Line::styled("probably a rename. This keeps the object:", Tone::Warning));
        lines.extend(Line::from_lines(&block, Tone::Accent));
    }
    lines
}

/// The `moved` block for the probable rename of which `id` is the delete or the create. `None` if
/// there is none, or if the insights are not ready.
pub fn moved_block(analysis: &Analysis, id: ChangeId) -> Option<String> {
    let (this, other) =
        (&analysis.plan[id], &analysis.plan[analysis.insights_if_ready()?.renames.partner(id)?]);
    let (from, to) = if this.action == Action::Delete { (this, other) } else { (other, this) };
    Some(insight::moved_block(&from.address, &to.address))
}

/// The diff between a change and its counterpart in the older plan, if they differ.
pub fn baseline_diff(analysis: &Analysis, id: ChangeId, options: &DiffOptions) -> Vec<DiffRow> {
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
        .map(DiffRow::from)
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
) -> Vec<DiffRow> {
    let variations = insight::variations(ids.map(|id| analysis.diff(id)));
    let heading = if variations.is_empty() {
        "The edit is the same in every one."
    } else {
        "What varies, rare values first:"
    };
    let mut lines = vec![Line::default(), Line::styled(heading, Tone::Plain.bold())];
    for variation in variations {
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
    lines.into_iter().map(DiffRow::from).collect()
}
