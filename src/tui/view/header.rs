//! The first line of the screen, and the caption on the rule below it.

use std::time::Duration;

use crate::analysis::{Analysis, Arrangement};
use crate::render::{self, Line, Tone};
use crate::tui::explorer::Explorer;
use crate::tui::parts::choice;
use crate::tui::parts::filter::Filter;

/// Below this width the counts are set closer together.
const ROOMY: usize = 100;

/// The plan's name, age, counts and progress. If they do not fit, the age is dropped first, and
/// then the name is shortened.
pub fn header(explorer: &Explorer, width: usize) -> Line {
    let (analysis, settings) = (explorer.analysis(), &explorer.settings);
    let counts = render::counts(
        analysis.plan().count(analysis.all_ids()),
        if width < ROOMY { " " } else { "  " },
    );
    let (counts, progress) = (Line::joined([counts, risks(analysis)], "  "), progress(analysis));
    let workspace = workspace(analysis);
    let others = Line::joined([workspace.clone(), counts.clone(), progress.clone()], "   ");
    let room = width.saturating_sub(others.width() + 3);

    let title = Line::of(&settings.title, Tone::Plain.bold());
    let planned_at = analysis.plan().stacks().filter_map(|(_, stack)| stack.planned_at).min();
    let age = settings.now.zip(planned_at).and_then(|(now, then)| now.duration_since(then).ok());
    let age = age.map(old).filter(|age| title.width() + 2 + age.width() <= room);
    let mut line = Line::joined([title.abridged(room), workspace, age.unwrap_or_default()], "  ");
    line.append_apart("   ", counts);
    line.pad_to(width.saturating_sub(progress.width()).max(line.width() + 1));
    line.then(progress)
}

fn risks(analysis: &Analysis) -> Line {
    if analysis.findings.insights_so_far().is_none() {
        return Line::of("analysing…", Tone::Muted);
    }
    match analysis.all_ids().filter(|id| analysis.findings.is_high_risk(*id)).count() {
        0 => Line::default(),
        count => Line::of(&format!("{count} high risk"), Tone::Danger.bold()),
    }
}

/// The progress of the review. For the log of an apply, the outcomes are shown instead until
/// something is marked.
fn progress(analysis: &Analysis) -> Line {
    let reviewed = analysis.review.progress(analysis.all_ids());
    let outcomes = render::outcomes(analysis.plan(), analysis.all_ids(), "  ");
    if reviewed.left == reviewed.total() && !outcomes.is_empty() {
        outcomes
    } else {
        render::progress(reviewed, "  ")
    }
}

fn workspace(analysis: &Analysis) -> Line {
    let names: Vec<_> =
        analysis.plan().stacks().map(|(_, stack)| stack.workspace.as_deref()).collect();
    match names[..] {
        [Some(name)] if name != "default" => Line::of(name, Tone::Accent.bold()),
        _ => Line::default(),
    }
}

fn old(age: Duration) -> Line {
    let (text, tone) = match age.as_secs() / 60 {
        0 => ("just made".to_owned(), Tone::Muted),
        minutes @ 1..120 => (format!("{minutes} min old"), Tone::Muted),
        minutes @ 120..2880 => (format!("{} hours old", minutes / 60), Tone::Muted),
        minutes => (format!("{} days old", minutes / 1440), Tone::Warning),
    };
    Line::of(&text, tone)
}

/// The caption: the view and the filter in force, what the filter hides, and what the approvals
/// pull in.
pub fn caption(explorer: &Explorer, width: usize) -> Line {
    let (analysis, filter) = (explorer.analysis(), &explorer.filter);
    if let Some(error) = &filter.error {
        return Line::of(&error.to_string(), Tone::Warning);
    }
    let effects = Line::joined([hidden(filter), pulled_in(analysis)], "  ");
    let terms = terms(filter, explorer.mode.is_searching())
        .truncated(width.saturating_sub(effects.width() + 2));
    Line::joined([terms, effects], "  ")
}

/// The view and the filter in words. The query is left out while it is in the search line.
fn terms(filter: &Filter, is_searching: bool) -> Line {
    let mut terms = Vec::new();
    if filter.arrangement != Arrangement::Module {
        terms.push(format!("by {}", choice::name(&filter.arrangement).replace('-', " ")));
    }
    if !is_searching && !filter.query.is_empty() {
        terms.push(format!("/{}", filter.input.value().trim()));
    }
    terms.extend(filter.hidden_classes.iter().map(|class| format!("no {}", class.name())));
    Line::of(&terms.join(", "), Tone::Accent.bold())
}

fn hidden(filter: &Filter) -> Line {
    let fuzzy = if filter.selection.highlighter.is_fuzzy() { "fuzzy  " } else { "" };
    let line = Line::of(fuzzy, Tone::Warning);
    match filter.hidden.total() {
        _ if filter.pending => line.with("searching…", Tone::Warning),
        _ if !filter.is_active() => Line::default(),
        0 => line.with("hides no change", Tone::Muted),
        _ => line.with("hides ", Tone::Plain).then(render::counts(filter.hidden, " ")),
    }
}

/// The counts of the pulled-in changes, including those that the filter hides.
fn pulled_in(analysis: &Analysis) -> Line {
    let Some(pulled) = analysis.pulled.as_ref().filter(|pulled| !pulled.is_empty()) else {
        return Line::default();
    };
    let counts = analysis.plan().count(pulled.keys().copied());
    Line::of("↳ pulled in ", Tone::Warning).then(render::counts(counts, " "))
}
