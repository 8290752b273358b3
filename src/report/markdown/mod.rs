//! `show --format markdown`: a report for a pull request.

mod fitting;
mod markup;

use rayon::prelude::*;

use self::fitting::{Importance, Part, fitted};
use self::markup::{code, fenced, folded, html};
use crate::analysis::{Analysis, Arrangement, Chapter, Problem};
use crate::diff::Edit;
use crate::escape::visible;
use crate::insight::Level;
use crate::plan::{ChangeId, Outcome, Severity, Subject};
use crate::render::{self, Line, Tone, View};

const WIDTH: usize = 100;
const MOST_MEMBERS: usize = 20;
const LONGEST_TITLE: usize = 200;

#[derive(Clone, Copy, Default)]
pub struct MarkdownOptions {
    /// Whether to leave the diffs out.
    pub summary: bool,
    pub max_bytes: Option<usize>,
}

pub fn report(analysis: &Analysis, ids: &[ChangeId], options: MarkdownOptions) -> String {
    let (findings, plan) = (&analysis.findings, analysis.plan());
    // Rendering shows only the insights that are ready.
    findings.insights();
    let listed = ids.iter().filter(|id| !findings.is_trivial_drift(**id));
    let (planned, others): (Vec<_>, Vec<_>) = listed.partition(|id| plan[**id].is_planned());
    let chapters = Arrangement::SameEdit.chapters(findings, &planned);

    let mut parts = unfinished(analysis, ids);
    parts.extend(problems(analysis));
    let dangerous: Vec<_> =
        chapters.iter().filter(|chapter| findings.is_high_risk(chapter.ids[0])).collect();
    if !dangerous.is_empty() {
        parts.push(Part::essential("#### High risk\n".to_owned()));
        parts.extend(dangerous.into_iter().map(|chapter| Part::essential(risk(analysis, chapter))));
    }
    if !chapters.is_empty() {
        parts.push(Part::essential("#### Changes\n".to_owned()));
        parts.par_extend(chapters.par_iter().map(|chapter| group(analysis, chapter)));
    }
    for ids in others.chunk_by(|a, b| plan[*a].subject == plan[*b].subject) {
        parts.push(aside(analysis, ids));
    }
    if options.summary {
        for part in &mut parts {
            part.full = None;
        }
    }
    fitted(&heading(analysis, &planned), parts, options.max_bytes.unwrap_or(usize::MAX))
}

fn heading(analysis: &Analysis, shown: &[ChangeId]) -> String {
    let plan = analysis.plan();
    let counts = plan.count(analysis.all_ids());
    let title = if counts.total() == 0 {
        render::nothing_planned(plan).to_owned()
    } else {
        format!("Plan: {}", render::counts_in_words(counts))
    };
    let progress = analysis.review.progress(analysis.all_ids());
    let outcomes = render::outcomes(plan, analysis.all_ids(), ", ");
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
fn unfinished(analysis: &Analysis, ids: &[ChangeId]) -> Vec<Part> {
    let mut parts = Vec::new();
    for (outcome, heading) in [
        (Outcome::Lost, "Destroyed and not created again"),
        (Outcome::Destroyed, "Destroyed, and perhaps to be created again"),
        (Outcome::Deposed, "Created, with the old object not destroyed"),
        (Outcome::Failed, "Failed"),
        (Outcome::Running, "Still running where the log ends"),
    ] {
        let own: Vec<_> =
            ids.iter().filter(|id| analysis.plan()[**id].outcome == Some(outcome)).collect();
        if !own.is_empty() {
            parts.push(Part::essential(format!("#### {heading}\n")));
        }
        let entry = |id: &ChangeId| {
            format!("- {} {}\n", action(analysis, *id), code(&place(analysis, *id)))
        };
        parts.extend(own.into_iter().map(entry).map(Part::essential));
    }
    parts
}

fn problems(analysis: &Analysis) -> Vec<Part> {
    let stacks = std::iter::once(None).chain(analysis.plan().stacks().map(|(id, _)| Some(id)));
    let part = |(_, problem): (_, &Problem)| {
        let stack = problem
            .stack
            .and_then(|stack| analysis.plan().stack_key(stack))
            .map(|name| format!("{name}: "));
        let title = format!("{}{}", stack.unwrap_or_default(), render::problem_title(problem));
        let detail = fenced("", render::problem(problem).iter().map(Line::to_string));
        let importance = if problem.diagnostic.severity == Severity::Warning {
            Importance::Minor
        } else {
            Importance::Essential
        };
        Part {
            importance,
            full: Some(folded(&html(&title), &detail)),
            brief: Some(format!("- {}\n", code(&title))),
        }
    };
    stacks.flat_map(|stack| analysis.findings.problems_of(stack)).map(part).collect()
}

fn risk(analysis: &Analysis, Chapter { ids, .. }: &Chapter) -> String {
    let more =
        if ids.len() > 1 { format!(" and {} like it", ids.len() - 1) } else { String::new() };
    let reasons = render::reasons(&analysis.findings.facts(ids[0]).risk);
    format!("- {} {}{more}: {reasons}\n", action(analysis, ids[0]), code(&place(analysis, ids[0])))
}

fn group(analysis: &Analysis, Chapter { ids, .. }: &Chapter) -> Part {
    let (findings, first) = (&analysis.findings, ids[0]);
    let heading = render::change_heading(analysis, first);
    let mut body =
        fenced("diff", heading.iter().map(|line| format!("# {line}")).chain(diff(analysis, first)));
    let mut title = place(analysis, first);
    if ids.len() > 1 {
        let resource_type = findings.plan[first].address.resource_type();
        title = format!("{} × {resource_type}: {}", ids.len(), render::edit(findings, first));
        let rows = render::variations(findings, ids.iter().copied(), WIDTH);
        body += &fenced("", rows.iter().skip(1).map(|row| row.line.to_string()));
        body += &members(analysis, ids);
    }
    let title = Line::of(&title, Tone::Plain).truncated(LONGEST_TITLE).to_string();

    let level = findings.facts(first).risk.level;
    let importance = match level {
        Level::High => Importance::Essential,
        Level::Medium => Importance::Ordinary,
        Level::Low => Importance::Minor,
    };
    let progress = analysis.review.progress(ids.iter().copied());
    let review =
        if progress.has_marks() { render::progress(progress, ", ") } else { Line::default() };
    let state =
        Line::joined([render::outcomes(&findings.plan, ids.iter().copied(), ", "), review], ", ");
    let mut tail = format!(", {} risk", level.name());
    if !state.is_empty() {
        tail += &format!(" ({state})");
    }
    let action = action(analysis, first);
    Part {
        importance,
        full: Some(folded(&format!("{action} {}{tail}", html(&title)), &body)),
        brief: Some(format!("- {action} {}{tail}\n", code(&title))),
    }
}

/// Lists the members of a group. Those with a note or a rejection come first, so that they are not
/// cut off.
fn members(analysis: &Analysis, ids: &[ChangeId]) -> String {
    let review = &analysis.review;
    let (marked, plain): (Vec<_>, Vec<_>) =
        ids.iter().partition(|id| analysis.note(**id).is_some() || review.was_rejected(**id));
    let mut list = String::new();
    for id in marked.into_iter().chain(plain).take(MOST_MEMBERS) {
        let verdict = review.verdict(id).unwrap_or_default();
        list += &format!("- {} {}", code(&place(analysis, id)), verdict.name());
        if let Some(outcome) = analysis.plan()[id].outcome {
            list += &format!(", {}", outcome.name());
        }
        if let Some(note) = analysis.note(id) {
            list += &format!(" {}", code(&note));
        }
        list.push('\n');
    }
    if ids.len() > MOST_MEMBERS {
        list += &format!("- and {} more\n", ids.len() - MOST_MEMBERS);
    }
    list
}

/// The part for entries that are not planned changes, such as outputs or drift. All `ids` are of
/// one section.
fn aside(analysis: &Analysis, ids: &[ChangeId]) -> Part {
    let subject = analysis.plan()[ids[0]].subject;
    let title = format!("{}: {}", render::subject_name(subject), ids.len());
    let mut lines = Vec::new();
    for &id in ids {
        let place = place(analysis, id);
        match analysis.plan()[id].outcome {
            Some(outcome) => lines.push(format!(
                "{} {}: {}",
                action(analysis, id),
                visible(&place),
                outcome.name()
            )),
            None => {
                lines.push(format!("# {}", visible(&place)));
                lines.extend(diff(analysis, id));
            }
        }
    }
    let importance =
        if subject == Subject::Deferred { Importance::Ordinary } else { Importance::Minor };
    Part {
        importance,
        full: Some(folded(&title, &fenced("diff", lines.into_iter()))),
        brief: Some(format!("- {title}\n")),
    }
}

/// The diff of a change with each sign moved to the first column, where a `diff` code block colours
/// by it.
fn diff(analysis: &Analysis, id: ChangeId) -> impl Iterator<Item = String> {
    let rows = render::diff(&analysis.findings.diff(id), &View { width: WIDTH, ..View::default() });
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

fn action(analysis: &Analysis, id: ChangeId) -> &'static str {
    analysis.plan()[id].kind().map_or("", |kind| kind.name())
}

/// The address of a change, after the name of its stack if there are several.
fn place(analysis: &Analysis, id: ChangeId) -> String {
    let plan = analysis.plan();
    let stack = plan
        .stack_key(plan.stack_of(id))
        .filter(|_| plan.stacks().len() > 1)
        .map(|name| format!("{name}: "));
    format!("{}{}", stack.unwrap_or_default(), plan[id].address)
}
