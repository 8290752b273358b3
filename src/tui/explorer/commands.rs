//! Carries out each command while no dialog is open.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Effect, Explorer, Mode};
use crate::analysis::RowKind;
use crate::render::{Link, Tone, plural};
use crate::report::moved;
use crate::tui::components::dialog::{Dialog, DialogContent};
use crate::tui::components::layout::Focus;
use crate::tui::components::marking::MarkScope;
use crate::tui::components::tabs;
use crate::tui::input::{Direction, KeyCommand, Motion, RowCommand};

impl Explorer {
    /// `confirmed` is whether the command's key has been pressed a second time.
    pub(super) fn run_command(&mut self, command: KeyCommand, confirmed: bool) {
        match command {
            KeyCommand::Search => self.begin_query(),
            KeyCommand::Toggle(class) => {
                self.filter.toggle(class);
                self.refilter();
            }
            KeyCommand::NextView => self.show_view(tabs::next(self.filter.group_by)),
            KeyCommand::Hit(direction) => self.seek_hit(direction),
            KeyCommand::Back => self.back(),

            KeyCommand::ApproveAll => {
                let target = self.mark_target(self.filter.selection.ids.clone(), MarkScope::All);
                self.mark(command, target.approve(&self.model.loaded), confirmed);
            }
            KeyCommand::Undo => self.undo(),
            KeyCommand::Note => self.begin_note(),
            KeyCommand::Unreviewed(direction) => self.seek_unreviewed(direction),
            KeyCommand::Cause => self.go_to_cause(),
            KeyCommand::Edit => self.open_editor(),
            KeyCommand::Apply | KeyCommand::Export if self.model.is_planning() => {
                self.say("Wait for the new plan", Tone::Warning)
            }
            KeyCommand::Apply => self.open_apply_prompt(),
            KeyCommand::Output => self.open_output(),
            KeyCommand::Export => self.open_export(),
            KeyCommand::Copy => self.copy_address(),
            KeyCommand::CopyMoved => self.copy_moved_blocks(),
            KeyCommand::Write => self.write_moved_blocks(),

            KeyCommand::UnfoldAll => self.tree.set_all_open(true),
            KeyCommand::FoldAll => self.tree.set_all_open(false),
            KeyCommand::SwitchPane if self.focus == Focus::Tree => self.focus_pane(),
            KeyCommand::SwitchPane => self.focus = Focus::Tree,
            KeyCommand::Zoom => self.zoomed = !self.zoomed,

            KeyCommand::ScrollDiff(motion) => self.pane.scroll.move_window(motion),
            KeyCommand::ChangedLine(direction) => {
                self.focus = Focus::Diff;
                self.pane.seek_edit(direction);
            }
            KeyCommand::Unchanged => {
                self.pane.options.show_unchanged = !self.pane.options.show_unchanged
            }
            KeyCommand::SideBySide => {
                self.pane.options.side_by_side = !self.pane.options.side_by_side
            }
            KeyCommand::Original => self.toggle_original(),
            KeyCommand::Reveal => self.reveal(),

            KeyCommand::Help => self.mode = Mode::Dialog(Dialog::new(DialogContent::Help)),
            KeyCommand::Reload => self.start_reload(),
            KeyCommand::Repaint => self.effects.push(Effect::Repaint),
            KeyCommand::Quit => self.effects.push(Effect::Leave(None)),

            KeyCommand::Row(command) if self.focus == Focus::Tree => {
                self.run_in_tree(command, confirmed)
            }
            KeyCommand::Row(command) => self.run_in_diff(command),
            // The first belongs to the export dialog, and `press` has handled the others.
            KeyCommand::InExport(_) | KeyCommand::Suspend | KeyCommand::Interrupt => {}
        }
    }

    fn run_in_tree(&mut self, command: RowCommand, confirmed: bool) {
        let Some(row) = self.tree.current() else { return };
        let (is_branch, is_open) = (self.tree.outline.has_children(row), self.tree.is_open(row));
        let is_rename = self.tree.outline[row].renamed_to.is_some();
        let target = || {
            self.mark_target(
                self.row_changes(),
                if is_branch || is_rename { MarkScope::Branch } else { MarkScope::One },
            )
        };
        match command {
            RowCommand::Approve | RowCommand::Reject
                if self.tree.outline[row].kind == RowKind::Overview =>
            {
                let [down, all] =
                    [KeyCommand::Row(RowCommand::Move(Motion::Rows(1))), KeyCommand::ApproveAll]
                        .map(|each| self.key(each));
                self.say(
                    &format!(
                        "Marks go on changes: {down} moves to them, and {all} approves them all"
                    ),
                    Tone::Plain,
                );
            }
            RowCommand::Move(motion) => self.tree.scroll.move_cursor(motion),
            RowCommand::Unfold if is_open => self.tree.scroll.move_cursor(Motion::Rows(1)),
            RowCommand::Unfold | RowCommand::Enter if is_branch => {
                self.tree.set_open(row, !is_open)
            }
            RowCommand::Unfold => {}
            RowCommand::Enter => self.focus_pane(),
            RowCommand::Fold if is_open => self.tree.set_open(row, false),
            RowCommand::Fold => self.tree.go_to_parent(),
            RowCommand::Approve => {
                self.mark(KeyCommand::Row(command), target().approve(&self.model.loaded), confirmed)
            }
            RowCommand::Reject => {
                self.mark(KeyCommand::Row(command), target().reject(&self.model.loaded), confirmed)
            }
        }
    }

    /// Gives the pane the focus. In a list, the cursor starts on the first row that leads to a change.
    fn focus_pane(&mut self) {
        self.focus = Focus::Diff;
        if self.pane.is_list() && self.pane.scroll.cursor() == 0 {
            self.pane.seek(Direction::Forward, |row| {
                row.link.is_some_and(|link| !matches!(link, Link::View(_)))
            });
        }
    }

    /// Follows the pane's row if it leads somewhere, or else folds or unfolds it.
    pub(super) fn open_pane_row(&mut self) {
        match self.pane.current().and_then(|row| row.link) {
            Some(link) => self.follow(link),
            None => self.pane.toggle_fold(),
        }
    }

    fn run_in_diff(&mut self, command: RowCommand) {
        let is_open = self.pane.current().and_then(|row| row.open);
        match command {
            RowCommand::Move(motion) => self.pane.scroll.move_cursor(motion),
            RowCommand::Unfold if is_open == Some(true) => {}
            RowCommand::Fold if is_open != Some(true) => self.focus = Focus::Tree,
            RowCommand::Unfold | RowCommand::Fold => self.pane.toggle_fold(),
            RowCommand::Enter => self.open_pane_row(),
            // Here space pages, as in a pager, and so must never approve.
            RowCommand::Approve => self.pane.scroll.move_window(Motion::HalfPages(2)),
            RowCommand::Reject => self.say("Marks are made in the tree", Tone::Plain),
        }
    }

    fn back(&mut self) {
        if self.zoomed || self.focus == Focus::Diff {
            (self.zoomed, self.focus) = (false, Focus::Tree);
        } else if self.filter.is_active() || self.filter.error.is_some() {
            if self.filter.query.is_empty() {
                self.filter.hidden_classes.clear();
            }
            self.clear_query();
        }
    }

    fn is_on_text(&self) -> bool {
        self.current_change().is_some_and(|id| self.model.loaded.plan()[id].is_from_text())
    }

    fn toggle_original(&mut self) {
        if self.pane.show_original || self.is_on_text() {
            self.pane.show_original = !self.pane.show_original;
        } else {
            self.say("Only a change that was read from text has an original", Tone::Plain);
        }
    }

    /// Reveals the secret under the cursor. Otherwise it only moves there and asks for the key
    /// again.
    fn reveal(&mut self) {
        if self.is_on_text() {
            self.say("Plan text does not hold its secrets", Tone::Plain);
        } else if self.focus == Focus::Diff && self.pane.toggle_secret() {
            // The pane shows the result, so no message is needed.
        } else if self.go_to_secret() {
            self.focus = Focus::Diff;
            self.mode = Mode::confirm(KeyCommand::Reveal, Vec::new());
            self.say(
                &format!("{} again reveals this secret", self.key(KeyCommand::Reveal)),
                Tone::Warning,
            );
        } else {
            self.say("No secret is hidden here", Tone::Plain);
        }
    }

    fn go_to_secret(&mut self) -> bool {
        self.pane.current().is_some_and(|row| row.is_secret)
            || self.pane.seek(Direction::Forward, |row| row.is_secret)
            || self.pane.seek(Direction::Backward, |row| row.is_secret)
    }

    fn copy_address(&mut self) {
        match self.tree.current_kind().and_then(|kind| kind.address(&self.model.loaded.analysis)) {
            Some(address) => self.copy(address.to_owned(), "the address"),
            None => self.say("This row has no address", Tone::Plain),
        }
    }

    fn copy_moved_blocks(&mut self) {
        let mut ids = self.row_changes();
        ids.sort();
        match moved::blocks(&self.model.loaded.analysis, &ids) {
            none if none.is_empty() => self.say("No probable rename is here", Tone::Plain),
            blocks => self.copy(blocks, "the moved blocks of this row"),
        }
    }

    fn write_moved_blocks(&mut self) {
        let analysis = &self.model.loaded.analysis;
        let stacks = analysis.plan.stacks().map(|(stack, _)| moved::append(analysis, stack));
        match stacks.filter_map(Result::transpose).collect::<Result<BTreeMap<_, _>, _>>() {
            Ok(none) if none.is_empty() => self.say("The plan has no probable rename", Tone::Plain),
            Ok(files) => {
                let has = |(path, count): (PathBuf, _)| {
                    format!("{} has {}", path.display(), plural(count, "moved block"))
                };
                let files = Vec::from_iter(files.into_iter().map(has)).join(", ");
                self.say(&format!("{files}. Plan again to see what is left"), Tone::Plain);
            }
            Err(error) => self.say(&format!("Not written: {error}"), Tone::Danger),
        }
    }
}
