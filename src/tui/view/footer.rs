//! The last line of the screen: the text being typed, a message, or the most useful keys.

use crate::render::{Line, Tone};
use crate::tui::components::dialog::DialogContent;
use crate::tui::components::layout::Focus;
use crate::tui::explorer::{Explorer, Mode};
use crate::tui::input::{Direction, ExportCommand, KeyCommand, Motion, RowCommand};

pub struct Footer {
    pub line: Line,
    /// The column of the text cursor, while something is being typed.
    pub cursor: Option<usize>,
}

pub fn footer(explorer: &Explorer, width: usize) -> Footer {
    let help = hint(explorer, KeyCommand::Help, "help");
    let room = width.saturating_sub(help.width() + 2);
    let (mut line, mut cursor) = (Line::default(), None);
    let example = "a name, or a query: action:destroy  type:aws_iam_*  !only:tags";
    let typed = match &explorer.mode {
        Mode::Search => Some(("/", &explorer.filter.input, example)),
        Mode::Note(note) => Some((&*note.prompt, &note.input, "")),
        mode => {
            let prompt = mode.apply_prompt().filter(|prompt| prompt.is_asking());
            prompt.map(|prompt| ("Type yes to apply, or esc to go back: ", &prompt.answer, ""))
        }
    };
    if let Some(applier) = explorer
        .model
        .applier
        .as_ref()
        .filter(|a| a.is_applying() && a.driver.control.is_stopping())
    {
        let text =
            format!("Stopping: {} is finishing what it has begun", applier.driver.engine_name());
        line = Line::styled(&text, Tone::Warning.bold());
    } else if let Some(message) = &explorer.message {
        line = message.clone();
    } else if let Some((prompt, input, placeholder)) = typed {
        let prompt = Line::styled(prompt, Tone::Accent.bold()).truncated(room * 2 / 3);
        let start = prompt.width();
        let scrolled = input.visual_scroll(room.saturating_sub(start + 1));
        let shown: String = input.value().chars().skip(scrolled).collect();
        line = prompt.with(&shown, Tone::Plain);
        line.push(if shown.is_empty() { placeholder } else { "" }, Tone::Muted);
        cursor = Some(start + input.visual_cursor().saturating_sub(scrolled));
    } else {
        for hint in hints(explorer) {
            if line.width() + 2 + hint.width() <= room {
                line.append_separated("  ", hint);
            }
        }
    }
    line = line.truncated(room);
    line.pad_to(width.saturating_sub(help.width()));
    Footer { line: line.then(help), cursor }
}

/// The key hints, the most useful first, since the last may not fit.
fn hints(explorer: &Explorer) -> Vec<Line> {
    let scroll = KeyCommand::Row(RowCommand::Move(Motion::Rows(1)));
    let apply_or_export = match explorer.model.applier {
        Some(_) => (KeyCommand::Apply, "apply"),
        None => (KeyCommand::Export, "export"),
    };
    let hints: &[_] = match (explorer.mode.dialog().map(|dialog| &dialog.content), explorer.focus) {
        (Some(DialogContent::Help | DialogContent::Output { .. }), _) => {
            &[(scroll, "scroll"), (KeyCommand::Back, "close")]
        }
        (Some(DialogContent::Apply(_)), _) => &[
            (KeyCommand::Row(RowCommand::Enter), "go to the change"),
            (KeyCommand::Back, "back"),
            (scroll, "scroll"),
        ],
        (Some(DialogContent::Export(_)), _) => &[
            (KeyCommand::Row(RowCommand::Enter), "print and exit"),
            (KeyCommand::Copy, "copy"),
            (KeyCommand::Write, "write"),
            (KeyCommand::InExport(ExportCommand::NextFormat), "format"),
            (KeyCommand::Back, "back"),
            (KeyCommand::InExport(ExportCommand::NextShell), "shell"),
        ],
        (None, _) if explorer.is_applying() => {
            &[(KeyCommand::Output, "output"), (KeyCommand::Interrupt, "stop")]
        }
        (None, _) if explorer.progress_list.is_some() => {
            &[(KeyCommand::Output, "output"), (KeyCommand::Quit, "quit")]
        }
        (None, Focus::Tree)
            if explorer.model.applier.is_some() && explorer.loaded().all_ids().next().is_none() =>
        {
            &[
                (KeyCommand::Reload, "plan again"),
                (KeyCommand::Output, "output"),
                (KeyCommand::Quit, "quit"),
            ]
        }
        (None, Focus::Tree) if explorer.model.applier.is_some() && !explorer.filter.is_active() => {
            &[
                (KeyCommand::Row(RowCommand::Approve), "approve"),
                (KeyCommand::ApproveAll, "all"),
                (KeyCommand::Row(RowCommand::Reject), "reject"),
                (KeyCommand::Apply, "apply"),
                (KeyCommand::Search, "search"),
                (KeyCommand::Reload, "plan again"),
                (KeyCommand::NextView, "view"),
                (KeyCommand::Output, "output"),
                (KeyCommand::SwitchPane, "diff"),
                (KeyCommand::Quit, "quit"),
            ]
        }
        (None, Focus::Tree) if explorer.filter.is_active() => &[
            (KeyCommand::Row(RowCommand::Approve), "approve"),
            (KeyCommand::ApproveAll, "approve all"),
            (KeyCommand::Row(RowCommand::Reject), "reject"),
            (KeyCommand::Back, "clear"),
            apply_or_export,
            (KeyCommand::Search, "search"),
            (KeyCommand::NextView, "view"),
            (KeyCommand::SwitchPane, "diff"),
        ],
        (None, Focus::Tree) => &[
            (KeyCommand::Row(RowCommand::Approve), "approve"),
            (KeyCommand::Row(RowCommand::Reject), "reject"),
            (KeyCommand::Search, "search"),
            (KeyCommand::Export, "export"),
            (KeyCommand::NextView, "view"),
            (KeyCommand::Unreviewed(Direction::Forward), "next unreviewed"),
            (KeyCommand::SwitchPane, "diff"),
            (KeyCommand::Unchanged, "unchanged"),
            (KeyCommand::Quit, "quit"),
        ],
        (None, Focus::Diff) => &[
            (KeyCommand::SwitchPane, "tree"),
            (KeyCommand::Row(RowCommand::Enter), "fold"),
            (KeyCommand::Unchanged, "unchanged"),
            (KeyCommand::Zoom, "zoom"),
        ],
    };
    hints.iter().map(|(command, word)| hint(explorer, *command, word)).collect()
}

fn hint(explorer: &Explorer, command: KeyCommand, word: &str) -> Line {
    Line::styled(&explorer.key(command), Tone::Accent.bold())
        .with(" ", Tone::Plain)
        .with(word, Tone::Muted)
}
