//! The folded entries of the report: causes, changes with their diffs, and outputs and drift.

use super::fitting::{Importance, ReportPart};
use super::markup::{code, fenced, folded, html_code};
use super::{action_name, since_counts, stacks};
use crate::analysis::{Group, GroupHeading, LoadedPlan};
use crate::diff::Edit;
use crate::escape::visible;
use crate::insight::RiskLevel;
use crate::plan::{ChangeId, Section};
use crate::query::Since;
use crate::render::{self, DiffOptions, Line, PaneRow, Tone};
use crate::review::Verdict;

/// How many of a group's changes are listed by address.
const MAX_MEMBERS: usize = 20;
/// The title of a cause or a group counts its stacks if it has more than this.
const MAX_STACKS_NAMED: usize = 3;
/// A group's title is cut to this many columns.
const MAX_TITLE_LEN: usize = 200;

/// The part for one cause, which lists its changes.
pub fn cause_part(loaded: &LoadedPlan, Group { heading, ids }: &Group) -> Option<ReportPart> {
    let GroupHeading::Cause(cause) = *heading else { return None };
    let cause = loaded.analysis.cause(cause);
    let high_risk = ids.iter().filter(|id| loaded.analysis.is_high_risk(**id)).count();
    let summary = |code: fn(&str) -> String| {
        let place = cause.location.as_ref().map(|at| format!(" at {}", code(&at.to_string())));
        let inferred = if cause.is_inferred { ", inferred" } else { "" };
        let counts = render::counts_in_words(loaded.plan().count(ids.iter().copied()));
        let risk =
            if high_risk > 0 { format!(", {high_risk} of high risk") } else { String::new() };
        let stacks = stacks::names(loaded.plan(), ids, MAX_STACKS_NAMED, code);
        format!(
            "{}{}{inferred}: {counts}{risk}{stacks}",
            code(&cause.title),
            place.unwrap_or_default()
        )
    };
    Some(ReportPart {
        importance: Importance::Ordinary,
        full: Some(folded(&summary(html_code), &member_list(loaded, ids))),
        short: Some(format!("- {}\n", summary(code))),
    })
}

/// The part for a group of changes with the same edit. Only the first has its diff shown.
pub fn group_part(
    loaded: &LoadedPlan,
    Group { ids, .. }: &Group,
    options: &DiffOptions,
) -> ReportPart {
    let (analysis, first) = (&loaded.analysis, ids[0]);
    let diff_below = |heading: Vec<Line>| {
        let heading = heading.into_iter().map(|line| format!("# {line}"));
        heading.chain(diff_lines(render::diff(&analysis.diff(first), options)))
    };
    let (title, body) = if ids.len() == 1 {
        let older = diff_lines(render::baseline_diff(analysis, first, options));
        let lines = diff_below(render::change_heading(loaded, first)).chain(older);
        (render::qualified_address(loaded.plan(), first), fenced("diff", lines))
    } else {
        let mut types = ids.iter().map(|id| analysis.plan[*id].address.resource_type());
        let resource_type = types.next().filter(|first| types.all(|other| other == *first));
        let summary = render::edit_summary(analysis, first);
        // The entry begins with the action already.
        let action = format!("{} ", action_name(loaded, first));
        let summary = summary.strip_prefix(&action).unwrap_or(&summary);
        let of_type = resource_type
            .filter(|name| !summary.contains(name))
            .map(|name| format!("{name}: "))
            .unwrap_or_default();
        let mut heading = render::edit_heading(analysis, first);
        let example = format!("such as {}", render::qualified_address(loaded.plan(), first));
        heading.push(Line::styled(&example, Tone::Plain));
        let variations = render::variations(analysis, ids.iter().copied(), options.width);
        // The first row of the variations is blank.
        let body = fenced("diff", diff_below(heading))
            + &fenced("", variations.iter().skip(1).map(|row| row.line.to_string()))
            + &member_list(loaded, ids);
        (format!("{} × {of_type}{summary}", ids.len()), body)
    };
    let title = Line::styled(&title, Tone::Plain).truncated(MAX_TITLE_LEN).to_string();

    let level = analysis.assessment(first).risk.level;
    let importance = match level {
        RiskLevel::High => Importance::Essential,
        RiskLevel::Medium => Importance::Ordinary,
        RiskLevel::Low => Importance::Minor,
    };
    let progress = loaded.review.progress(ids.iter().copied());
    let review =
        if progress.has_marks() { render::progress(progress, ", ") } else { Line::default() };
    let outcomes = render::outcomes(&analysis.plan, ids.iter().copied(), ", ");
    let since =
        Line::styled(&since_counts(loaded, ids, &[Since::New, Since::Different]), Tone::Plain);
    let state = Line::joined([since, outcomes, review], ", ");
    let stacks_of = |code| {
        if ids.len() > 1 {
            stacks::names(loaded.plan(), ids, MAX_STACKS_NAMED, code)
        } else {
            String::new()
        }
    };
    let mut suffix = format!(", {} risk", level.name());
    if !state.is_empty() {
        suffix += &format!(" ({state})");
    }
    let action = action_name(loaded, first);
    ReportPart {
        importance,
        full: Some(folded(
            &format!("{action} {}{}{suffix}", html_code(&title), stacks_of(html_code)),
            &body,
        )),
        short: Some(format!("- {action} {}{}{suffix}\n", code(&title), stacks_of(code))),
    }
}

/// Lists the members of a group. Those with a note or a rejection, and those that the older plan
/// lacks, come first, so that they are not cut off.
fn member_list(loaded: &LoadedPlan, ids: &[ChangeId]) -> String {
    let review = &loaded.review;
    let since = |id| loaded.analysis.facts(id).new_or_different();
    let (notable, others): (Vec<_>, Vec<_>) = ids.iter().partition(|id| {
        loaded.note(**id).is_some() || review.was_rejected(**id) || since(**id).is_some()
    });
    let mut list = String::new();
    for id in notable.into_iter().chain(others).take(MAX_MEMBERS) {
        list += &format!("- {}", code(&render::qualified_address(loaded.plan(), id)));
        if let Some(verdict) = review.verdict(id).filter(|it| *it != Verdict::Unreviewed) {
            list += &format!(" {}", verdict.name());
        }
        if let Some(since) = since(id) {
            list += &format!(", {}", since.name());
        }
        if let Some(outcome) = loaded.plan()[id].outcome {
            list += &format!(", {}", outcome.name());
        }
        if let Some(note) = loaded.note(id) {
            list += &format!(" {}", code(&note));
        }
        list.push('\n');
    }
    if ids.len() > MAX_MEMBERS {
        list += &format!("- and {} more\n", ids.len() - MAX_MEMBERS);
    }
    list
}

/// The part for entries that are not planned changes, such as outputs or drift. All `ids` are of
/// one section.
pub fn section_part(loaded: &LoadedPlan, ids: &[ChangeId], options: &DiffOptions) -> ReportPart {
    let section = loaded.plan()[ids[0]].section;
    let title = format!("{}: {}", render::section_name(section), ids.len());
    let mut lines = Vec::new();
    for &id in ids {
        let address = render::qualified_address(loaded.plan(), id);
        match loaded.plan()[id].outcome {
            Some(outcome) => lines.push(format!(
                "{} {}: {}",
                action_name(loaded, id),
                visible(&address),
                outcome.name()
            )),
            None => {
                lines.push(format!("# {}", visible(&address)));
                lines.extend(diff_lines(render::diff(&loaded.analysis.diff(id), options)));
            }
        }
    }
    let importance =
        if section == Section::Deferred { Importance::Ordinary } else { Importance::Minor };
    ReportPart {
        importance,
        full: Some(folded(&title, &fenced("diff", lines.into_iter()))),
        short: Some(format!("- {title}\n")),
    }
}

/// The rows of a diff with each edit symbol moved to the first column, by which a `diff` code
/// block is coloured. `~` becomes `!`, which such a block knows.
fn diff_lines(rows: Vec<PaneRow>) -> impl Iterator<Item = String> {
    rows.into_iter().map(|row| {
        let (text, indent) = (row.line.to_string(), row.line.indentation());
        match row.edit {
            Some(Edit::Added | Edit::Removed) => {
                format!("{}{}{}", &text[indent..=indent], &text[..indent], &text[indent + 1..])
            }
            Some(Edit::Changed) => format!("!{}{}", &text[..indent], &text[indent + 1..]),
            _ => text,
        }
    })
}
