//! The last line of the screen: the text being typed, a message, or the most useful keys.

use crate::render::{Line, Tone};
use crate::tui::explorer::{Explorer, Mode};
use crate::tui::input::{Action, Adjustment, Direction, Motion, OnRow};
use crate::tui::parts::dialog::Content;
use crate::tui::parts::layout::Focus;

pub struct Footer {
    pub line: Line,
    /// The column of the text cursor, while something is being typed.
    pub cursor: Option<usize>,
}

pub fn footer(explorer: &Explorer, width: usize) -> Footer {
    let help = hint(explorer, Action::Help, "help");
    let room = width.saturating_sub(help.width() + 2);
    let (mut line, mut cursor) = (Line::default(), None);
    let example = "a name, or such as action:destroy  type:aws_iam_*  !only:tags";
    let typed = match &explorer.mode {
        Mode::Search => Some(("/", &explorer.filter.input, example)),
        Mode::Note(note) => Some((&*note.prompt, &note.input, "")),
        _ => None,
    };
    if let Some(message) = &explorer.message {
        line = message.clone();
    } else if let Some((prompt, input, placeholder)) = typed {
        let prompt = Line::of(prompt, Tone::Accent.bold()).truncated(room * 2 / 3);
        let start = prompt.width();
        let scrolled = input.visual_scroll(room.saturating_sub(start + 1));
        let shown: String = input.value().chars().skip(scrolled).collect();
        line = prompt.with(&shown, Tone::Plain);
        line.push(if shown.is_empty() { placeholder } else { "" }, Tone::Muted);
        cursor = Some(start + input.visual_cursor().saturating_sub(scrolled));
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

/// The key hints, the most useful first, since the last may not fit.
fn hints(explorer: &Explorer) -> Vec<Line> {
    let scroll = Action::Row(OnRow::Move(Motion::Rows(1)));
    let hints: &[_] = match (explorer.mode.dialog().map(|dialog| &dialog.content), explorer.focus) {
        (Some(Content::Help), _) => &[(scroll, "scroll"), (Action::Back, "close")],
        (Some(Content::Export(_)), _) => &[
            (Action::Row(OnRow::Enter), "print and exit"),
            (Action::Copy, "copy"),
            (Action::Write, "write"),
            (Action::Adjust(Adjustment::NextFormat), "format"),
            (Action::Back, "back"),
            (Action::Adjust(Adjustment::NextShell), "shell"),
        ],
        (None, Focus::Tree) if explorer.filter.is_active() => &[
            (Action::Row(OnRow::Approve), "approve"),
            (Action::ApproveAll, "approve all"),
            (Action::Row(OnRow::Reject), "reject"),
            (Action::Back, "clear"),
            (Action::Export, "export"),
            (Action::Search, "search"),
            (Action::NextView, "view"),
            (Action::SwitchPane, "diff"),
        ],
        (None, Focus::Tree) => &[
            (Action::Row(OnRow::Approve), "approve"),
            (Action::Row(OnRow::Reject), "reject"),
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
            (Action::Row(OnRow::Enter), "fold"),
            (Action::Unchanged, "unchanged"),
            (Action::Zoom, "zoom"),
        ],
    };
    hints.iter().map(|(action, word)| hint(explorer, *action, word)).collect()
}

fn hint(explorer: &Explorer, action: Action, word: &str) -> Line {
    Line::of(&explorer.key(action), Tone::Accent.bold())
        .with(" ", Tone::Plain)
        .with(word, Tone::Muted)
}
