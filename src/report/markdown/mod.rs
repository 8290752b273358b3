//! `show --format markdown`: a report for a pull request.

mod access;
mod fitting;
mod markup;

use rayon::prelude::*;

use self::fitting::{Importance, ReportPart, fitted};
use self::markup::{code, fenced, folded, html_code};
use crate::analysis::{Group, GroupBy, GroupHeading, LoadedPlan, MaskedDiagnostic};
use crate::diff::Edit;
use crate::escape::visible;
use crate::insight::RiskLevel;
use crate::plan::{ChangeId, Outcome, Section, Severity};
use crate::render::{self, DiffOptions, Line, Tone};

/// The width in columns for which diffs are rendered.
const WIDTH: usize = 100;
/// How many of a group's changes are listed by address.
const MAX_MEMBERS: usize = 20;
/// A group's title is cut to this many columns.
const MAX_TITLE_LEN: usize = 200;

/// The options of `show --format markdown`.
#[derive(Clone, Copy, Default)]
pub struct MarkdownOptions {
    /// Whether to leave the diffs out.
    pub summary: bool,
    /// The size limit of the report, if any.
    pub max_bytes: Option<usize>,
    /// Whether to list the causes before the changes.
    pub with_causes: bool,
}

/// The report on `ids`: what an apply left unfinished, diagnostics, high risks, the changes grouped
/// by their edit, and then outputs, drift and the like.
pub fn report(loaded: &LoadedPlan, ids: &[ChangeId], options: MarkdownOptions) -> String {
    let (analysis, plan) = (&loaded.analysis, loaded.plan());
    // This waits until the insights are computed. `render` leaves out any that are not ready.
    analysis.prepare_all();
    let listed = ids.iter().filter(|id| !analysis.is_trivial_drift(**id));
    let (planned, others): (Vec<_>, Vec<_>) = listed.partition(|id| plan[**id].is_planned());
    let groups = GroupBy::SameEdit.groups(analysis, &planned);

    let mut parts = unfinished_parts(loaded, ids);
    parts.extend(diagnostic_parts(loaded));
    let high_risk_groups: Vec<_> =
        groups.iter().filter(|group| analysis.is_high_risk(group.ids[0])).collect();
    if !high_risk_groups.is_empty() {
        parts.push(ReportPart::essential("#### High risk\n".to_owned()));
        parts.extend(
            high_risk_groups
                .into_iter()
                .map(|group| ReportPart::essential(high_risk_entry(loaded, group))),
        );
    }
    if options.with_causes && !planned.is_empty() {
        parts.push(ReportPart::essential("#### Causes\n".to_owned()));
        parts.extend(
            GroupBy::Cause
                .groups(analysis, &planned)
                .iter()
                .filter_map(|group| cause_part(loaded, group)),
        );
    }
    parts.extend(access::parts(loaded, &planned));
    if !groups.is_empty() {
        parts.push(ReportPart::essential("#### Changes\n".to_owned()));
        parts.par_extend(groups.par_iter().map(|group| group_part(loaded, group)));
    }
    for ids in others.chunk_by(|a, b| plan[*a].section == plan[*b].section) {
        parts.push(section_part(loaded, ids));
    }
    if options.summary {
        for part in &mut parts {
            part.full = None;
        }
    }
    fitted(&heading(loaded, &planned), parts, options.max_bytes.unwrap_or(usize::MAX))
}

/// The title and the remarks on the whole plan. `shown` are the planned changes that the filter
/// lets through.
fn heading(loaded: &LoadedPlan, shown: &[ChangeId]) -> String {
    let plan = loaded.plan();
    let counts = plan.count(loaded.all_ids());
    let title = if counts.total() == 0 {
        render::nothing_planned(plan).to_owned()
    } else {
        format!("Plan: {}", render::counts_in_words(counts))
    };
    let progress = loaded.review.progress(loaded.all_ids());
    let outcomes = render::outcomes(plan, loaded.all_ids(), ", ");
    let hidden = counts.total() - shown.len();
    let stacks = || plan.stacks().map(|(_, stack)| stack);
    let remarks = [
        stacks()
            .find(|stack| stack.status.errored)
            .map(|stack| format!("**`{}` failed.**", stack.engine)),
        stacks()
            .any(|stack| stack.status.is_incomplete())
            .then(|| "**The input is incomplete.**".to_owned()),
        (!outcomes.is_empty()).then(|| format!("Apply: {outcomes}.")),
        progress.has_marks().then(|| format!("Review: {}.", render::progress(progress, ", "))),
        (hidden > 0).then(|| format!("A filter hides {hidden} of these changes.")),
    ];
    let remarks: String = remarks.iter().flatten().map(|remark| format!("\n{remark}\n")).collect();
    format!("### {title}\n{remarks}")
}

/// Lists the changes that an apply began and did not finish.
fn unfinished_parts(loaded: &LoadedPlan, ids: &[ChangeId]) -> Vec<ReportPart> {
    let mut parts = Vec::new();
    for (outcome, heading) in [
        (Outcome::NotRecreated, "Destroyed and not created again"),
        (Outcome::Destroyed, "Destroyed, and perhaps to be created again"),
        (Outcome::Deposed, "Created, with the old object not destroyed"),
        (Outcome::Failed, "Failed"),
        (Outcome::Running, "Still running where the log ends"),
    ] {
        let matching: Vec<_> =
            ids.iter().filter(|id| loaded.plan()[**id].outcome == Some(outcome)).collect();
        if !matching.is_empty() {
            parts.push(ReportPart::essential(format!("#### {heading}\n")));
        }
        let entry = |id: &ChangeId| {
            format!(
                "- {} {}\n",
                action_name(loaded, *id),
                code(&render::qualified_address(loaded.plan(), *id))
            )
        };
        parts.extend(matching.into_iter().map(entry).map(ReportPart::essential));
    }
    parts
}

/// A part for each diagnostic. Those that belong to no stack come first.
fn diagnostic_parts(loaded: &LoadedPlan) -> Vec<ReportPart> {
    let stacks = std::iter::once(None).chain(loaded.plan().stacks().map(|(id, _)| Some(id)));
    let part = |(_, masked): (_, &MaskedDiagnostic)| {
        let stack = masked
            .stack
            .and_then(|stack| loaded.plan().stack_key(stack))
            .map(|name| format!("{name}: "));
        let title = format!("{}{}", stack.unwrap_or_default(), render::diagnostic_title(masked));
        let detail = fenced("", render::diagnostic(masked).iter().map(Line::to_string));
        let importance = if masked.diagnostic.severity == Severity::Warning {
            Importance::Minor
        } else {
            Importance::Essential
        };
        ReportPart {
            importance,
            full: Some(folded(&html_code(&title), &detail)),
            short: Some(format!("- {}\n", code(&title))),
        }
    };
    stacks.flat_map(|stack| loaded.analysis.diagnostics_of(stack)).map(part).collect()
}

/// The list item for a group of high risk, with its reasons.
fn high_risk_entry(loaded: &LoadedPlan, Group { ids, .. }: &Group) -> String {
    let more =
        if ids.len() > 1 { format!(" and {} like it", ids.len() - 1) } else { String::new() };
    let reasons = loaded.analysis.assessment(ids[0]).risk.reasons_with(code).join(", ");
    format!(
        "- {} {}{more}: {reasons}\n",
        action_name(loaded, ids[0]),
        code(&render::qualified_address(loaded.plan(), ids[0]))
    )
}

/// The part for one cause, which lists its changes.
fn cause_part(loaded: &LoadedPlan, Group { heading, ids }: &Group) -> Option<ReportPart> {
    let GroupHeading::Cause(cause) = *heading else { return None };
    let cause = loaded.analysis.cause(cause);
    let high_risk = ids.iter().filter(|id| loaded.analysis.is_high_risk(**id)).count();
    let summary = |code: fn(&str) -> String| {
        let place = cause.location.as_ref().map(|at| format!(" in {}", code(&at.to_string())));
        let inferred = if cause.is_inferred { ", inferred" } else { "" };
        let counts = render::counts_in_words(loaded.plan().count(ids.iter().copied()));
        let risk =
            if high_risk > 0 { format!(", {high_risk} of high risk") } else { String::new() };
        format!("{}{}{inferred}: {counts}{risk}", code(&cause.title), place.unwrap_or_default())
    };
    Some(ReportPart {
        importance: Importance::Ordinary,
        full: Some(folded(&summary(html_code), &member_list(loaded, ids))),
        short: Some(format!("- {}\n", summary(code))),
    })
}

/// The part for a group of changes with the same edit. Only the first has its diff shown.
fn group_part(loaded: &LoadedPlan, Group { ids, .. }: &Group) -> ReportPart {
    let (analysis, first) = (&loaded.analysis, ids[0]);
    let heading = render::change_heading(loaded, first);
    let mut body = fenced(
        "diff",
        heading.iter().map(|line| format!("# {line}")).chain(diff_lines(loaded, first)),
    );
    let mut title = render::qualified_address(loaded.plan(), first);
    if ids.len() > 1 {
        let resource_type = analysis.plan[first].address.resource_type();
        title =
            format!("{} × {resource_type}: {}", ids.len(), render::edit_summary(analysis, first));
        let rows = render::variations(analysis, ids.iter().copied(), WIDTH);
        // The first row is blank.
        body += &fenced("", rows.iter().skip(1).map(|row| row.line.to_string()));
        body += &member_list(loaded, ids);
    }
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
    let state =
        Line::joined([render::outcomes(&analysis.plan, ids.iter().copied(), ", "), review], ", ");
    let mut suffix = format!(", {} risk", level.name());
    if !state.is_empty() {
        suffix += &format!(" ({state})");
    }
    let action = action_name(loaded, first);
    ReportPart {
        importance,
        full: Some(folded(&format!("{action} {}{suffix}", html_code(&title)), &body)),
        short: Some(format!("- {action} {}{suffix}\n", code(&title))),
    }
}

/// Lists the members of a group. Those with a note or a rejection come first, so that they are not
/// cut off.
fn member_list(loaded: &LoadedPlan, ids: &[ChangeId]) -> String {
    let review = &loaded.review;
    let (noted_or_rejected, others): (Vec<_>, Vec<_>) =
        ids.iter().partition(|id| loaded.note(**id).is_some() || review.was_rejected(**id));
    let mut list = String::new();
    for id in noted_or_rejected.into_iter().chain(others).take(MAX_MEMBERS) {
        let verdict = review.verdict(id).unwrap_or_default();
        list += &format!(
            "- {} {}",
            code(&render::qualified_address(loaded.plan(), id)),
            verdict.name()
        );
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
fn section_part(loaded: &LoadedPlan, ids: &[ChangeId]) -> ReportPart {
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
                lines.extend(diff_lines(loaded, id));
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

/// The diff of a change with each edit symbol moved to the first column, by which a `diff` code
/// block is coloured. `~` becomes `!`, which such a block knows.
fn diff_lines(loaded: &LoadedPlan, id: ChangeId) -> impl Iterator<Item = String> {
    let rows = render::diff(
        &loaded.analysis.diff(id),
        &DiffOptions { width: WIDTH, ..DiffOptions::default() },
    );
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

fn action_name(loaded: &LoadedPlan, id: ChangeId) -> &'static str {
    loaded.plan()[id].kind().map_or("", |kind| kind.name())
}
