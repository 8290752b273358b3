//! The lines above and below the panes.

use std::time::Duration;

use super::dialog::Content;
use super::explorer::Explorer;
use super::export;
use super::keys::{Action, Direction};
use super::layout::{Focus, inner_width};
use super::scroll::Motion;
use crate::analysis::Arrangement;
use crate::render::{self, Line, Tone};

/// The name gives way first, then the age. Counts and progress stay.
pub fn header(explorer: &Explorer, width: usize) -> Line {
    let Explorer { analysis, settings, .. } = explorer;
    let mut counts = render::counts(
        analysis.plan().count(analysis.all_ids()),
        if width < 100 { " " } else { "  " },
    );
    let dangerous = analysis.all_ids().filter(|id| analysis.findings.is_high_risk(*id)).count();
    counts.append_apart(
        "  ",
        match analysis.findings.insights_so_far() {
            None => Line::of("analysing…", Tone::Muted),
            Some(_) if dangerous > 0 => {
                Line::of(&format!("{dangerous} high risk"), Tone::Danger.bold())
            }
            Some(_) => Line::default(),
        },
    );
    let (reviewed, outcomes) =
        (analysis.review.progress(analysis.all_ids()), render::outcomes(analysis.plan()));
    let untouched = reviewed.left == reviewed.total() && !outcomes.is_empty();
    let progress = if untouched { outcomes } else { render::progress(reviewed) };
    let planned_at = analysis.plan().stacks().filter_map(|(_, stack)| stack.planned_at).min();
    let age = settings.now.zip(planned_at).and_then(|(now, then)| now.duration_since(then).ok());
    let room = width.saturating_sub(counts.width() + progress.width() + 6);
    let mut line = Line::of(&settings.title, Tone::Plain.bold());
    let age = age.map(old).filter(|age| line.width() + 2 + age.width() <= room);
    line = line.abridged(room);
    let mut workspaces = analysis.plan().stacks().map(|(_, stack)| stack.workspace.as_deref());
    let workspace = workspaces
        .next()
        .flatten()
        .filter(|name| *name != "default" && workspaces.next().is_none());
    line.append_apart("  ", Line::of(workspace.unwrap_or_default(), Tone::Accent.bold()));
    line.append_apart("  ", age.unwrap_or_default());
    line.append_apart("   ", counts);
    line.pad_to(width.saturating_sub(progress.width()).max(line.width() + 1));
    line.then(progress)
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

/// The filter in force, and what it hides.
pub fn filter_caption(explorer: &Explorer) -> Line {
    let filter = &explorer.filter;
    if let Some(error) = &filter.error {
        return Line::of(&error.to_string(), Tone::Warning);
    }
    let view = Some(filter.arrangement)
        .filter(|view| *view != Arrangement::Module)
        .map(|view| format!("by {}", export::name(&view).replace('-', " ")));
    if !filter.is_active() && !filter.pending {
        return Line::of(&view.unwrap_or_default(), Tone::Accent.bold());
    }
    let query =
        (!filter.editing && !filter.query.is_empty()).then(|| format!("/{}", filter.input.value()));
    let classes = filter.hidden_classes.iter().map(|class| format!("no {}", class.name()));
    let terms: Vec<_> = view.into_iter().chain(query).chain(classes).collect();
    let effect = match filter.hidden.total() {
        _ if filter.pending => Line::of("searching…", Tone::Warning),
        0 => Line::of("hides no change", Tone::Muted),
        _ => Line::of("hides ", Tone::Plain).then(render::counts(filter.hidden, " ")),
    };
    let fuzzy =
        Line::of(if filter.selection.highlighter.is_fuzzy() { "fuzzy" } else { "" }, Tone::Warning);
    let room = inner_width(explorer.areas.top_rule).saturating_sub(effect.width() + 12);
    Line::joined(
        [Line::of(&terms.join(", "), Tone::Accent.bold()).truncated(room), fuzzy, effect],
        "  ",
    )
}

pub struct Footer {
    pub line: Line,
    pub cursor: Option<usize>,
}

pub fn footer(explorer: &Explorer, width: usize) -> Footer {
    let help = hint(explorer, Action::Help, "help");
    let room = width.saturating_sub(help.width() + 2);
    let (mut line, mut cursor) = (Line::default(), None);
    let example = "a name, or such as action:destroy  type:aws_iam_*  !only:tags";
    let search = explorer.filter.editing.then_some(("/", &explorer.filter.input, example));
    if let Some((prompt, input, placeholder)) =
        search.or(explorer.note.as_ref().map(|note| ("note: ", note, "")))
    {
        let scrolled = input.visual_scroll(room.saturating_sub(prompt.len() + 1));
        let shown: String = input.value().chars().skip(scrolled).collect();
        line = Line::of(prompt, Tone::Accent.bold()).with(&shown, Tone::Plain);
        line.push(if shown.is_empty() { placeholder } else { "" }, Tone::Muted);
        cursor = Some(prompt.len() + input.visual_cursor().saturating_sub(scrolled));
    } else if let Some(message) = &explorer.message {
        line = message.clone();
    } else {
        for hint in hints(explorer) {
            if line.width() + 2 + hint.width() <= room {
                line.append_apart("  ", hint);
            }
        }
    }
    line = line.truncated(room);
    line.pad_to(width.saturating_sub(help.width()));
    Footer { line: line.then(help), cursor }
}

/// The most useful first, since the last may not fit.
fn hints(explorer: &Explorer) -> Vec<Line> {
    let scroll = Action::Move(Motion::Rows(1));
    let hints: &[_] = match (explorer.dialog.as_ref().map(|dialog| &dialog.content), explorer.focus)
    {
        (Some(Content::Help), _) => &[(scroll, "scroll"), (Action::Back, "close")],
        (Some(Content::Export(_)), _) => &[
            (Action::Enter, "print and exit"),
            (Action::Copy, "copy"),
            (Action::Write, "write"),
            (Action::NextFormat, "format"),
            (Action::Back, "back"),
            (Action::NextShell, "shell"),
        ],
        (None, Focus::Tree) => &[
            (Action::Approve, "approve"),
            (Action::Reject, "reject"),
            (Action::Search, "search"),
            (Action::Export, "export"),
            (Action::NextView, "view"),
            (Action::Unreviewed(Direction::Forward), "next unreviewed"),
            (Action::SwitchPane, "diff"),
            (Action::Unchanged, "unchanged"),
            (Action::Quit, "quit"),
        ],
        (None, Focus::Diff) => &[
            (Action::SwitchPane, "tree"),
            (Action::Enter, "fold"),
            (Action::Unchanged, "unchanged"),
            (Action::Zoom, "zoom"),
        ],
    };
    hints.iter().map(|(action, word)| hint(explorer, *action, word)).collect()
}

fn hint(explorer: &Explorer, action: Action, word: &str) -> Line {
    Line::of(&explorer.settings.keymap.name(action), Tone::Accent.bold())
        .with(" ", Tone::Plain)
        .with(word, Tone::Muted)
}
