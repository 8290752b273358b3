//! The last line of the screen: the text being typed, a message, or the most useful keys.

use crate::analysis::RowKind;
use crate::render::{Line, Tone};
use crate::tui::components::dialog::{Dialog, DialogContent};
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
        for (command, word) in hints(explorer) {
            let hint = hint(explorer, command, word);
            if line.width() + 2 + hint.width() <= room {
                line.append_separated("  ", hint);
            }
        }
    }
    line = line.truncated(room);
    line.pad_to(width.saturating_sub(help.width()));
    Footer { line: line.then(help), cursor }
}

/// A command, and a word or two for what it does here.
type Hint = (KeyCommand, &'static str);

const ENTER: KeyCommand = KeyCommand::Row(RowCommand::Enter);
const DOWN: KeyCommand = KeyCommand::Row(RowCommand::Move(Motion::Rows(1)));

/// The key hints, the most useful first, since the last may not fit.
fn hints(explorer: &Explorer) -> Vec<Hint> {
    let (output, quit) = ((KeyCommand::Output, "output"), (KeyCommand::Quit, "quit"));
    match explorer.mode.dialog() {
        Some(dialog) => dialog_hints(dialog),
        None if explorer.is_applying() => vec![output, (KeyCommand::Interrupt, "stop")],
        None if explorer.progress_list.is_some() => vec![output, quit],
        None if explorer.focus == Focus::Diff => pane_hints(explorer),
        None if explorer.model.applier.is_some()
            && explorer.loaded().all_ids().next().is_none() =>
        {
            vec![(KeyCommand::Reload, "plan again"), output, quit]
        }
        None => tree_hints(explorer),
    }
}

fn dialog_hints(dialog: &Dialog) -> Vec<Hint> {
    let back = (KeyCommand::Back, "back");
    if dialog.menu.is_empty() {
        return vec![(DOWN, "scroll"), (KeyCommand::Back, "close")];
    } else if dialog.is_in_rows {
        return vec![
            (ENTER, "open the change"),
            (DOWN, "down"),
            (KeyCommand::SwitchPane, "choices"),
            back,
        ];
    }
    let mut hints =
        vec![(ENTER, "choose"), (DOWN, "down"), (KeyCommand::SwitchPane, "changes"), back];
    if matches!(dialog.content, DialogContent::Export(_)) {
        hints.push((KeyCommand::InExport(ExportCommand::NextShell), "shell"));
    }
    hints
}

fn pane_hints(explorer: &Explorer) -> Vec<Hint> {
    let (row, is_diff) = (explorer.pane.current(), !explorer.pane.is_list());
    offered([
        (row.is_some_and(|row| row.link.is_some()), (ENTER, "go there")),
        (row.is_some_and(|row| row.open == Some(false)), (ENTER, "unfold")),
        (row.is_some_and(|row| row.open == Some(true)), (ENTER, "fold")),
        (row.is_some_and(|row| row.is_secret), (KeyCommand::Reveal, "reveal")),
        (row.is_some_and(|row| row.location.is_some()), (KeyCommand::Edit, "edit")),
        (true, (KeyCommand::SwitchPane, "tree")),
        (is_diff, (KeyCommand::Unchanged, "unchanged")),
        (is_diff, (KeyCommand::SideBySide, "side by side")),
        (true, (KeyCommand::Zoom, "zoom")),
    ])
}

fn tree_hints(explorer: &Explorer) -> Vec<Hint> {
    let (tree, loaded) = (&explorer.tree, explorer.loaded());
    let (row, kind) = (tree.current(), tree.current_kind());
    let change = kind.and_then(RowKind::change);
    let marks =
        row.map(|row| loaded.review.progress(tree.outline.changes(row))).unwrap_or_default();
    let all = loaded.review.progress(loaded.all_ids());
    let (takes_marks, is_overview) = (marks.total() > 0, kind == Some(RowKind::Overview));
    let is_branch = row.is_some_and(|row| tree.outline.has_children(row));
    let (is_filtered, can_apply) = (explorer.filter.is_active(), explorer.model.applier.is_some());
    let has_source = loaded.analysis.has_source();
    let finish =
        if can_apply { (KeyCommand::Apply, "apply") } else { (KeyCommand::Export, "export") };
    let approve = if marks.approved == marks.total() { "clear" } else { "approve" };
    let reject = if marks.rejected == marks.total() { "clear" } else { "reject" };
    offered([
        (is_overview, (DOWN, "changes")),
        (is_overview, (ENTER, "open")),
        (takes_marks, (KeyCommand::Row(RowCommand::Approve), approve)),
        (takes_marks, (KeyCommand::Row(RowCommand::Reject), reject)),
        (
            all.undecided > 0,
            (
                KeyCommand::ApproveAll,
                if all.has_marks() && !is_filtered { "approve the rest" } else { "approve all" },
            ),
        ),
        (all.approved > 0 || can_apply, finish),
        (is_filtered, (KeyCommand::Back, "clear the filter")),
        (
            row.is_some_and(|row| tree.outline[row].renamed_to.is_some()),
            (KeyCommand::Write, "write moved.tf"),
        ),
        (
            is_branch,
            (ENTER, if row.is_some_and(|row| tree.is_open(row)) { "fold" } else { "unfold" }),
        ),
        (true, (KeyCommand::Search, "search")),
        (true, (KeyCommand::NextView, "view")),
        (all.undecided > 0, (KeyCommand::Unreviewed(Direction::Forward), "next unreviewed")),
        (takes_marks && has_source && change.is_some(), (KeyCommand::Cause, "cause")),
        (
            !is_overview && kind.is_some(),
            (KeyCommand::SwitchPane, if change.is_some() { "diff" } else { "pane" }),
        ),
        (marks.rejected > 0, (KeyCommand::Note, "note")),
        (can_apply, (KeyCommand::Reload, "plan again")),
        (true, (KeyCommand::Quit, "quit")),
    ])
}

/// The hints whose condition holds.
fn offered<const N: usize>(hints: [(bool, Hint); N]) -> Vec<Hint> {
    hints.into_iter().filter_map(|(makes_sense, hint)| makes_sense.then_some(hint)).collect()
}

fn hint(explorer: &Explorer, command: KeyCommand, word: &str) -> Line {
    Line::styled(&explorer.key(command), Tone::Accent.bold())
        .with(" ", Tone::Plain)
        .with(word, Tone::Muted)
}
