//! Renders why a change happens: its causes, and the way back to them from each attribute.

use super::hcl::highlighted;
use super::{Line, Link, PaneRow, Tone, plural};
use crate::analysis::{Analysis, CauseRef};
use crate::cause::{self, Cause, CauseKind, Expression, Trail, TrailEnd};
use crate::plan::{Action, ChangeId, Location};

/// The heading of a change names no more causes, or changes that it follows from, than this.
const MAX_IN_HEADING: usize = 3;

/// A longer expression is cut after this many lines.
const MAX_EXPRESSION_LINES: usize = 6;

/// No more dependents than this are listed.
const MAX_DEPENDENTS: usize = 20;

const INDENT: usize = 2;

pub fn title(cause: &Cause) -> Line {
    let tone = match cause.kind {
        CauseKind::Drift | CauseKind::Unknown => Tone::Warning,
        _ => Tone::Plain,
    };
    Line::styled(&cause.title, tone.bold())
}

/// Where a cause is, and whether it is only inferred, such as `main.tf:5, inferred`.
fn cause_place(cause: &Cause) -> String {
    let parts = [
        cause.location.as_ref().map(Location::to_string),
        cause.is_inferred.then(|| "inferred".to_owned()),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

/// The `title` of a cause, and its place at the right edge of `width` columns if that fits.
pub fn with_place(cause: &Cause, title: Line, width: usize) -> Line {
    // That a cause is only inferred is always said.
    let least = if cause.is_inferred { "inferred" } else { "" };
    let fits = |place: &String| title.width() + 2 + place.len() <= width;
    let place = Some(cause_place(cause)).filter(fits).unwrap_or_else(|| least.to_owned());
    let place = Line::styled(&place, Tone::Muted);
    let mut line =
        title.truncated(width.saturating_sub(if place.is_empty() { 0 } else { place.width() + 2 }));
    line.pad_to(width.saturating_sub(place.width()));
    line.then(place).truncated(width)
}

pub fn cause_line(cause: &Cause) -> Line {
    Line::joined(
        [Line::styled(&cause.title, Tone::Plain), Line::styled(&cause_place(cause), Tone::Muted)],
        "  ",
    )
}

/// The lines below the title of a cause in the pane.
pub fn cause_remarks(analysis: &Analysis, id: CauseRef) -> Vec<Line> {
    let cause = analysis.cause(id);
    let remark = match cause.kind {
        _ if cause.is_mine => "an edit since the base",
        _ if cause.is_inferred && analysis.knows_edits() => {
            "inferred from the values. It is no edit since the base"
        }
        _ if cause.is_inferred => "inferred from the values; --base makes it certain",
        CauseKind::Unknown => "tfsift cannot tell what causes these",
        CauseKind::Drift => {
            "these objects were changed outside the configuration, and the plan puts them back"
        }
        _ => "",
    };
    let place = cause.location.as_ref().map(|at| Line::styled(&at.to_string(), Tone::Accent));
    let line = Line::joined(place.into_iter().chain([Line::styled(remark, Tone::Muted)]), "  ");
    let details = cause.details.iter().map(|detail| Line::spaces(INDENT).with(detail, Tone::Plain));
    details.chain((!line.is_empty()).then_some(line)).collect()
}

/// The lines of a change's heading on its block, its causes and its provisioners. Empty until the
/// causes are found.
pub fn heading_lines(analysis: &Analysis, id: ChangeId) -> Vec<Line> {
    if !analysis.are_causes_ready() {
        return Vec::new();
    }
    let (plan, causes) = (&analysis.plan, analysis.causes_in_stack_of(id));
    let graph = analysis.source_graph(plan.stack_of(id));
    let mut lines = Vec::new();
    // Without a source, most causes are unknown, and the reason says the rest.
    let has_source = graph.is_some() && plan[plan.stack_of(id)].format.is_plan_file();
    let all: Vec<_> =
        causes.of(id).filter(|cause| has_source || cause.kind == CauseKind::Drift).collect();
    lines.extend(
        all.iter()
            .take(MAX_IN_HEADING)
            .map(|cause| Line::styled("cause: ", Tone::Muted).then(cause_line(cause))),
    );
    if let more @ 1.. = all.len().saturating_sub(MAX_IN_HEADING) {
        lines.push(Line::styled(&format!("and {}", plural(more, "more cause")), Tone::Muted));
    }
    let followed = causes.caused_by(id);
    if !followed.is_empty() && !has_source {
        let names = Vec::from_iter(followed.iter().map(|id| plan[*id].address.as_str()));
        lines.push(Line::styled("caused by ", Tone::Plain).with(&names.join(", "), Tone::Accent));
    }
    if let kinds @ [_, ..] =
        &graph.map(|graph| cause::provisioners(graph, &plan[id])).unwrap_or_default()[..]
    {
        let text = format!("{}: {}", plural(kinds.len(), "provisioner"), kinds.join(", "));
        lines.push(Line::styled(&text, Tone::Warning));
    }
    let place = graph.and_then(|graph| cause::location(graph, &plan[id]));
    lines.extend(place.map(|at| Line::styled(&format!("in {at}"), Tone::Muted)));
    lines
}

/// The rows below a diff: the way back from each attribute. Empty until the causes are found.
pub fn why(analysis: &Analysis, id: ChangeId) -> Vec<PaneRow> {
    let stack = analysis.plan.stack_of(id);
    let explanation = analysis.explanation_if_ready(id).filter(|_| {
        analysis.plan[stack].format.is_plan_file() && analysis.plan[stack].has_source()
    });
    // The heading has the causes of the change as a whole.
    let adds_something = |trail: &&Trail| {
        trail.attribute.is_some()
            || !trail.steps.is_empty()
            || matches!(trail.end, TrailEnd::Change(..))
    };
    let mut trails: Vec<_> =
        explanation.iter().flat_map(|each| &each.trails).filter(adds_something).collect();
    let line_of = |trail: &Trail| Some(trail.expression.as_ref()?.location.as_ref()?.line);
    trails.sort_by_key(|trail| (line_of(trail), &trail.attribute));
    let mut rows = Vec::new();
    for same in
        trails.chunk_by(|a, b| (&a.attribute, &a.expression) == (&b.attribute, &b.expression))
    {
        let link = Some(link(analysis, id, &same[0].end));
        match (&same[0].expression, &same[0].attribute) {
            (Some(expression), _) => rows.extend(expression_rows(expression, link)),
            (None, Some(name)) => {
                rows.push(PaneRow { link, ..indented(1, Line::styled(name, Tone::Name)) })
            }
            (None, None) => {}
        }
        rows.extend(same.iter().map(|trail| trail_row(analysis, id, trail)));
    }
    section("Why", rows)
}

/// The rows that list what refers to a change.
pub fn dependents(analysis: &Analysis, id: ChangeId) -> Vec<PaneRow> {
    let all = analysis.dependents(id);
    let more = all.len().saturating_sub(MAX_DEPENDENTS);
    let listed = all.iter().take(MAX_DEPENDENTS).map(|address| Line::styled(address, Tone::Plain));
    let rest =
        (more > 0).then(|| Line::styled(&format!("⋯ {}", plural(more, "other")), Tone::Muted));
    section("Dependents", listed.chain(rest).map(|line| indented(1, line)).collect())
}

/// Where the `b` key leads from the end of a trail of the change `id`.
pub fn link(analysis: &Analysis, id: ChangeId, end: &TrailEnd) -> Link {
    match *end {
        TrailEnd::Change(other, _) => Link::Change(other),
        TrailEnd::Cause(cause) => {
            Link::Cause(CauseRef { stack: analysis.plan.stack_of(id), id: cause })
        }
    }
}

pub(super) fn section(heading: &str, rows: Vec<PaneRow>) -> Vec<PaneRow> {
    let heading = [Line::default(), Line::styled(heading, Tone::Plain.bold())].map(PaneRow::from);
    if rows.is_empty() { rows } else { heading.into_iter().chain(rows).collect() }
}

pub(super) fn indented(levels: usize, line: Line) -> PaneRow {
    PaneRow {
        hanging_indent: (levels + 1) * INDENT,
        ..Line::spaces(levels * INDENT).then(line).into()
    }
}

fn expression_rows(Expression { text, location }: &Expression, link: Option<Link>) -> Vec<PaneRow> {
    // The first line has lost its indentation, which the last one is likely to share.
    let margin = text
        .lines()
        .skip(1)
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start().len())
        .min();
    let unindented = |(at, line): (usize, &str)| match at {
        // The arguments of a block are aligned with spaces.
        0 => line
            .split_once(" = ")
            .map_or(line.to_owned(), |(name, value)| format!("{} = {value}", name.trim_end())),
        _ => line.get(margin.unwrap_or(0)..).unwrap_or(line).replace('\t', "  "),
    };
    let mut lines: Vec<_> = text
        .lines()
        .enumerate()
        .map(unindented)
        .filter(|line| !line.trim().is_empty())
        .map(|line| highlighted(&line))
        .collect();
    if lines.len() > MAX_EXPRESSION_LINES + 1 {
        let hidden = lines.drain(MAX_EXPRESSION_LINES..).count();
        lines.push(Line::styled(&format!("⋯ {}", plural(hidden, "line")), Tone::Muted));
    }
    lines
        .into_iter()
        .map(|line| PaneRow { link, location: location.clone(), ..indented(1, line) })
        .collect()
}

/// `← var.subnet_id ← aws_subnet.a.id, which is replaced`
fn trail_row(analysis: &Analysis, id: ChangeId, trail: &Trail) -> PaneRow {
    let (plan, mut steps) = (&analysis.plan, &trail.steps[..]);
    let (end, location) = match &trail.end {
        TrailEnd::Cause(cause) => {
            let cause = &analysis.causes_in_stack_of(id)[*cause];
            // The title begins with the name of the last step.
            if let [others @ .., last] = steps
                && cause
                    .title
                    .strip_prefix(&**last)
                    .is_some_and(|rest| rest.starts_with([' ', ':']))
            {
                steps = others;
            }
            (cause_line(cause), cause.location.as_ref())
        }
        TrailEnd::Change(other, attribute) => {
            let change = &plan[*other];
            let name = attribute
                .as_ref()
                .map_or(change.address.to_string(), |name| format!("{}.{name}", change.address));
            let fate = match change.action {
                Action::Replace(_) => "is replaced",
                Action::Create => "is created",
                Action::Read => "is read during apply",
                Action::Delete => "is destroyed",
                _ => "changes",
            };
            let line =
                Line::styled(&name, Tone::Accent).with(&format!(", which {fate}"), Tone::Plain);
            (line, cause::location(analysis.graph(plan.stack_of(id)), change))
        }
    };
    let arrow = |line| Line::styled("← ", Tone::Muted).then(line);
    let parts = steps.iter().map(|step| Line::styled(step, Tone::Plain)).chain([end]).map(arrow);
    let (link, location) = (Some(link(analysis, id, &trail.end)), location.cloned());
    PaneRow {
        link,
        location,
        ..indented(1 + usize::from(trail.attribute.is_some()), Line::joined(parts, " "))
    }
}
