//! The first line of the screen.

use std::time::Duration;

use crate::analysis::LoadedPlan;
use crate::render::{self, Line, Tone};
use crate::tui::explorer::Explorer;

/// Below this width the counts are set closer together.
const WIDE_HEADER: usize = 100;

/// The plan's name, age, counts and progress. If they do not fit, the age is dropped first, and
/// then the name is shortened.
pub fn header(explorer: &Explorer, width: usize) -> Line {
    let (loaded, settings) = (explorer.loaded(), &explorer.settings);
    let (title, workspace) = (Line::styled(&settings.title, Tone::Plain.bold()), workspace(loaded));
    // Behind the progress of an apply, the counts are out of date.
    if explorer.progress_list.is_some() {
        return Line::joined([title, workspace], "  ");
    }
    let counts = render::counts(
        loaded.plan().count(loaded.all_ids()),
        if width < WIDE_HEADER { " " } else { "  " },
    );
    let (counts, progress) = (Line::joined([counts, risks(loaded)], "  "), progress(loaded, width));
    let others = Line::joined([workspace.clone(), counts.clone(), progress.clone()], "   ");
    let room = width.saturating_sub(others.width() + 3);

    let planned_at = loaded.plan().stacks().filter_map(|(_, stack)| stack.planned_at).min();
    let age = planned_at.filter(|_| settings.show_age).and_then(|time| time.elapsed().ok());
    let age = age.map(age_label).filter(|age| title.width() + 2 + age.width() <= room);
    let mut line =
        Line::joined([title.truncated_middle(room), workspace, age.unwrap_or_default()], "  ");
    line.append_separated("   ", counts);
    line.pad_to(width.saturating_sub(progress.width()).max(line.width() + 1));
    line.then(progress)
}

fn risks(loaded: &LoadedPlan) -> Line {
    if loaded.analysis.insights_if_ready().is_none() || !loaded.analysis.are_causes_ready() {
        return Line::styled("analysing…", Tone::Muted);
    }
    match loaded.all_ids().filter(|id| loaded.analysis.is_high_risk(*id)).count() {
        0 => Line::default(),
        count => Line::styled(&format!("{count} high risk"), Tone::Danger.bold()),
    }
}

/// The progress of the review. For the log of an apply, the outcomes are shown instead until
/// something is marked.
fn progress(loaded: &LoadedPlan, width: usize) -> Line {
    let reviewed = loaded.review.progress(loaded.all_ids());
    let outcomes = render::outcomes(loaded.plan(), loaded.all_ids(), "  ");
    if reviewed.undecided == reviewed.total() && !outcomes.is_empty() {
        outcomes
    } else {
        render::progress_bar(reviewed, if width < WIDE_HEADER { 5 } else { 10 })
    }
}

fn workspace(loaded: &LoadedPlan) -> Line {
    let names: Vec<_> =
        loaded.plan().stacks().map(|(_, stack)| stack.workspace.as_deref()).collect();
    match names[..] {
        [Some(name)] if name != "default" => Line::styled(name, Tone::Accent.bold()),
        _ => Line::default(),
    }
}

fn age_label(age: Duration) -> Line {
    let (text, tone) = match age.as_secs() / 60 {
        0 => ("just made".to_owned(), Tone::Muted),
        minutes @ 1..120 => (format!("{minutes} min old"), Tone::Muted),
        minutes @ 120..2880 => (format!("{} hours old", minutes / 60), Tone::Muted),
        minutes => (format!("{} days old", minutes / 1440), Tone::Warning),
    };
    Line::styled(&text, tone)
}
