//! A report for a pull request. Text from the plan stands only in code, where it cannot become
//! markup or mention anyone.

use crate::analysis::{Analysis, Arrangement, Chapter, Problem};
use crate::diff::Edit;
use crate::insight::Level;
use crate::parallel::in_parallel;
use crate::plan::{ChangeId, Severity, Subject};
use crate::render::{self, Line, Tone, View};

const WIDTH: usize = 100;
const MOST_MEMBERS: usize = 20;

/// Room for the line that says what was dropped.
const FOOTNOTE: usize = 120;

/// One thing to tell, at length and in brief.
struct Part {
    /// Parts of low importance are shortened, and then dropped, first.
    importance: Level,
    full: Option<String>,
    brief: Option<String>,
}

pub fn report(analysis: &Analysis, ids: &[ChangeId], max_bytes: Option<usize>) -> String {
    let (findings, plan) = (&analysis.findings, analysis.plan());
    findings.insights();
    let (planned, others): (Vec<_>, Vec<_>) = ids.iter().partition(|id| plan[**id].is_planned());
    let chapters = Arrangement::SameEdit.chapters(findings, &planned);

    let mut parts = problems(analysis);
    let dangerous: Vec<_> =
        chapters.iter().filter(|chapter| findings.is_high_risk(chapter.ids[0])).collect();
    parts.extend((!dangerous.is_empty()).then(|| Part::fixed("#### High risk\n".to_owned())));
    parts.extend(dangerous.into_iter().map(|chapter| Part::fixed(risk(analysis, chapter))));
    parts.extend((!chapters.is_empty()).then(|| Part::fixed("#### Changes\n".to_owned())));
    parts.extend(in_parallel(&chapters.iter().collect::<Vec<_>>(), |chapter| {
        group(analysis, chapter)
    }));
    parts.extend(
        others
            .chunk_by(|a, b| plan[*a].subject == plan[*b].subject)
            .map(|ids| aside(analysis, ids)),
    );
    fitted(&heading(analysis, &planned), parts, max_bytes.unwrap_or(usize::MAX))
}

impl Part {
    fn fixed(text: String) -> Self {
        Self { importance: Level::High, full: None, brief: Some(text) }
    }

    fn text(&self) -> Option<&String> {
        self.full.as_ref().or(self.brief.as_ref())
    }

    fn size(&self) -> usize {
        self.text().map_or(0, |text| text.len() + 1)
    }
}

fn fitted(heading: &str, mut parts: Vec<Part>, max_bytes: usize) -> String {
    let mut size = heading.len() + parts.iter().map(Part::size).sum::<usize>();
    let budget = if size > max_bytes { max_bytes.saturating_sub(FOOTNOTE) } else { max_bytes };
    let mut order: Vec<_> = (0..parts.len()).rev().collect();
    order.sort_by_key(|at| parts[*at].importance);
    let (mut details, mut entries) = (0, 0);
    for (drops, at) in
        [false, true].into_iter().flat_map(|drops| order.iter().map(move |at| (drops, *at)))
    {
        if size > budget {
            size -= parts[at].size();
            details += usize::from(parts[at].full.take().is_some());
            entries += usize::from(drops && parts[at].brief.take().is_some());
            size += parts[at].size();
        }
    }
    let mut report = heading.to_owned();
    report.extend(parts.iter().filter_map(Part::text).flat_map(|text| ["\n", text]));
    if details + entries > 0 {
        report += &format!(
            "\n_To fit {max_bytes} bytes, this leaves out the details of {details} entries, and {entries} entries altogether._\n"
        );
    }
    report.truncate(report.floor_char_boundary(max_bytes));
    report
}

fn heading(analysis: &Analysis, shown: &[ChangeId]) -> String {
    let plan = analysis.plan();
    let counts = plan.count(analysis.all_ids());
    let title = if counts.total() == 0 {
        render::nothing_planned(plan).to_owned()
    } else {
        format!("Plan: {}", render::counts_in_words(counts))
    };
    let (progress, hidden) =
        (analysis.review.progress(analysis.all_ids()), counts.total() - shown.len());
    let remarks = [
        plan.stacks().any(|(_, stack)| stack.errored).then(|| "**The engine failed.**".to_owned()),
        plan.stacks()
            .any(|(_, stack)| stack.incomplete)
            .then(|| "**The input is incomplete.**".to_owned()),
        progress.has_marks().then(|| {
            format!("Review: {}.", render::progress(progress).to_string().replace("  ", ", "))
        }),
        (hidden > 0).then(|| format!("A filter hides {hidden} of these changes.")),
    ];
    format!(
        "### {title}\n{}",
        remarks.into_iter().flatten().map(|remark| format!("\n{remark}\n")).collect::<String>()
    )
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
        let importance =
            if problem.diagnostic.severity == Severity::Warning { Level::Low } else { Level::High };
        Part {
            importance,
            full: Some(folded(&html(&title), &detail)),
            brief: Some(format!("- {}\n", code(&title))),
        }
    };
    stacks.flat_map(|stack| analysis.findings.problems_of(stack)).map(part).collect()
}

fn risk(analysis: &Analysis, Chapter { ids, .. }: &Chapter) -> String {
    let more = if ids.len() > 1 {
        format!(" and {} like it", render::number(ids.len() - 1))
    } else {
        String::new()
    };
    let reasons = render::reasons(&analysis.findings.facts(ids[0]).risk);
    format!("- {} {}{more}: {reasons}\n", action(analysis, ids[0]), code(&place(analysis, ids[0])))
}

fn group(analysis: &Analysis, Chapter { ids, .. }: &Chapter) -> Part {
    let (findings, first) = (&analysis.findings, ids[0]);
    let title = match ids.len() {
        1 => place(analysis, first),
        count => format!(
            "{} × {}: {}",
            render::number(count),
            findings.plan[first].address.resource_type(),
            render::edit(findings, first)
        ),
    };
    let title = Line::of(&title, Tone::Plain).truncated(200).to_string();
    let (importance, progress) =
        (findings.facts(first).risk.level, analysis.review.progress(ids.iter().copied()));
    let marks = if progress.has_marks() {
        format!(" ({})", render::progress(progress))
    } else {
        String::new()
    };
    let tail = format!(", {} risk{marks}", importance.name());

    let mut body = fenced(
        "diff",
        render::change_heading(analysis, first)
            .iter()
            .map(|line| format!("# {line}"))
            .chain(diff(analysis, first)),
    );
    if ids.len() > 1 {
        let rows = render::variations(findings, ids, WIDTH);
        body += &fenced("", rows.iter().skip(1).map(|row| row.line.to_string()));
    }
    let is_marked = |id: &&ChangeId| {
        analysis.review.decision(**id).is_some_and(|d| d.note.is_some())
            || analysis.review.was_rejected(**id)
    };
    for id in ids
        .iter()
        .filter(is_marked)
        .chain(ids.iter().filter(|id| !is_marked(id)))
        .take(MOST_MEMBERS)
        .filter(|_| ids.len() > 1)
    {
        let decision = analysis.review.decision(*id).cloned().unwrap_or_default();
        let note = decision.note.map(|note| format!(" {}", code(&findings.secrets.mask(&note))));
        body += &format!(
            "- {} {}{}\n",
            code(&place(analysis, *id)),
            decision.verdict.name(),
            note.unwrap_or_default()
        );
    }
    body.extend(
        (ids.len() > MOST_MEMBERS)
            .then(|| format!("- and {} more\n", render::number(ids.len() - MOST_MEMBERS))),
    );
    let action = action(analysis, first);
    Part {
        importance,
        full: Some(folded(&format!("{action} {}{tail}", html(&title)), &body)),
        brief: Some(format!("- {action} {}{tail}\n", code(&title))),
    }
}

/// Outputs, drift and the like.
fn aside(analysis: &Analysis, ids: &[ChangeId]) -> Part {
    let subject = analysis.plan()[ids[0]].subject;
    let title = format!("{}: {}", render::subject_name(subject), ids.len());
    let lines = ids.iter().flat_map(|id| {
        std::iter::once(format!("# {}", Line::of(&place(analysis, *id), Tone::Plain)))
            .chain(diff(analysis, *id))
    });
    let importance = if subject == Subject::Deferred { Level::Medium } else { Level::Low };
    Part {
        importance,
        full: Some(folded(&title, &fenced("diff", lines))),
        brief: Some(format!("- {title}\n")),
    }
}

/// With each sign in the first column, where a `diff` block colours by it.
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

fn place(analysis: &Analysis, id: ChangeId) -> String {
    let plan = analysis.plan();
    let stack = plan
        .stack_key(plan.stack_of(id))
        .filter(|_| plan.stacks().len() > 1)
        .map(|name| format!("{name}: "));
    format!("{}{}", stack.unwrap_or_default(), plan[id].address)
}

fn folded(summary: &str, body: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{body}\n</details>\n")
}

/// More backticks than `text` has in a row.
fn ticks(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}

fn fenced(language: &str, lines: impl Iterator<Item = String>) -> String {
    let text: String = lines.map(|line| line + "\n").collect();
    format!("{0}{language}\n{text}{0}\n", ticks(&text, 3))
}

fn code(text: &str) -> String {
    let text = Line::of(text, Tone::Plain).to_string();
    let padding = if text.contains('`') { " " } else { "" };
    format!("{0}{padding}{text}{padding}{0}", ticks(&text, 1))
}

fn html(text: &str) -> String {
    let text = Line::of(text, Tone::Plain).to_string();
    format!(
        "<code>{}</code>",
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('@', "&#64;")
    )
}
