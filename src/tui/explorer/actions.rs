//! Carries out each command while no dialog is open.

use super::{Effect, Explorer, Mode};
use crate::render::{self, Tone};
use crate::tui::input::{Action, Direction, Motion, OnRow};
use crate::tui::parts::choice;
use crate::tui::parts::dialog::{Content, Dialog};
use crate::tui::parts::layout::Focus;
use crate::tui::parts::marking::Reach;

impl Explorer {
    /// `confirmed` is whether the command's key has been pressed a second time.
    pub(super) fn act(&mut self, action: Action, confirmed: bool) {
        match action {
            Action::Search => self.begin_query(),
            Action::Toggle(class) => {
                self.filter.toggle(class);
                self.refilter();
            }
            Action::NextView => {
                self.filter.arrangement = choice::next(self.filter.arrangement);
                self.refilter();
            }
            Action::Hit(direction) => self.seek_hit(direction),
            Action::Back => self.back(),

            Action::ApproveAll => {
                let scope = self.scope(self.filter.selection.ids.clone(), Reach::All);
                self.mark(action, scope.approve(&self.model.analysis), confirmed);
            }
            Action::Undo => self.undo(),
            Action::Note => self.begin_note(),
            Action::Unreviewed(direction) => self.seek_unreviewed(direction),
            Action::Cause => self.go_to_cause(),
            Action::Export => self.open_export(),
            Action::Copy => self.copy_address(),
            Action::CopyMoved => self.copy_moved_block(),

            Action::UnfoldAll => self.tree.set_all_open(true),
            Action::FoldAll => self.tree.set_all_open(false),
            Action::SwitchPane if self.focus == Focus::Tree => self.focus = Focus::Diff,
            Action::SwitchPane => self.focus = Focus::Tree,
            Action::Zoom => self.zoomed = !self.zoomed,

            Action::ScrollDiff(motion) => self.pane.scroll.move_window(motion),
            Action::ChangedLine(direction) => {
                self.focus = Focus::Diff;
                self.pane.seek_change(direction);
            }
            Action::Unchanged => self.pane.view.unchanged = !self.pane.view.unchanged,
            Action::SideBySide => self.pane.view.side_by_side = !self.pane.view.side_by_side,
            Action::Original => self.toggle_original(),
            Action::Reveal => self.reveal(),

            Action::Help => self.mode = Mode::Dialog(Dialog::new(Content::Help)),
            Action::Reload => self.start_reload(),
            Action::Repaint => self.effects.push(Effect::Repaint),
            Action::Quit => self.effects.push(Effect::Leave(None)),

            Action::Row(action) if self.focus == Focus::Tree => self.act_in_tree(action, confirmed),
            Action::Row(action) => self.act_in_diff(action),
            // The first two belong to the export dialog, and `press` has handled the others.
            Action::Adjust(_) | Action::Write | Action::Suspend | Action::Interrupt => {}
        }
    }

    fn act_in_tree(&mut self, action: OnRow, confirmed: bool) {
        let Some(node) = self.tree.current() else { return };
        let (is_branch, is_open) = (self.tree.outline.has_children(node), self.tree.is_open(node));
        let scope =
            || self.scope(self.row_changes(), if is_branch { Reach::Branch } else { Reach::One });
        match action {
            OnRow::Move(motion) => self.tree.scroll.move_cursor(motion),
            OnRow::Unfold if is_open => self.tree.scroll.move_cursor(Motion::Rows(1)),
            OnRow::Unfold | OnRow::Enter if is_branch => self.tree.set_open(node, !is_open),
            OnRow::Unfold => {}
            OnRow::Enter => self.focus = Focus::Diff,
            OnRow::Fold if is_open => self.tree.set_open(node, false),
            OnRow::Fold => self.tree.go_to_parent(),
            OnRow::Approve => {
                self.mark(Action::Row(action), scope().approve(&self.model.analysis), confirmed)
            }
            OnRow::Reject => {
                self.mark(Action::Row(action), scope().reject(&self.model.analysis), confirmed)
            }
        }
    }

    fn act_in_diff(&mut self, action: OnRow) {
        let is_open = self.pane.current().and_then(|row| row.open);
        match action {
            OnRow::Move(motion) => self.pane.scroll.move_cursor(motion),
            OnRow::Unfold if is_open == Some(true) => {}
            OnRow::Fold if is_open != Some(true) => self.focus = Focus::Tree,
            OnRow::Unfold | OnRow::Fold | OnRow::Enter => self.pane.toggle_fold(),
            // Here space pages, as in a pager, and so must never approve.
            OnRow::Approve => self.pane.scroll.move_window(Motion::HalfPages(2)),
            OnRow::Reject => self.say("Marks are made in the tree", Tone::Plain),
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
        self.current_change().is_some_and(|id| self.model.analysis.plan()[id].is_from_text())
    }

    fn toggle_original(&mut self) {
        if self.pane.original || self.is_on_text() {
            self.pane.original = !self.pane.original;
        } else {
            self.say("Only a change that was read from text has an original", Tone::Plain);
        }
    }

    /// Reveals the secret under the cursor. Otherwise it only moves there and asks for the key again.
    fn reveal(&mut self) {
        if self.is_on_text() {
            self.say("Plan text does not hold its secrets", Tone::Plain);
        } else if self.focus == Focus::Diff && self.pane.toggle_secret() {
            // The secret speaks for itself.
        } else if self.go_to_secret() {
            self.focus = Focus::Diff;
            self.mode = Mode::confirm(Action::Reveal);
            self.say(
                &format!("{} again reveals this secret", self.key(Action::Reveal)),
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
        match self.tree.current_item().and_then(|item| item.address(&self.model.analysis.findings))
        {
            Some(address) => self.copy(address.to_owned(), "the address"),
            None => self.say("This row has no address", Tone::Plain),
        }
    }

    fn copy_moved_block(&mut self) {
        match self
            .current_change()
            .and_then(|id| render::moved_block(&self.model.analysis.findings, id))
        {
            Some(block) => self.copy(block, "the moved block"),
            None => self.say("This is not a probable rename", Tone::Plain),
        }
    }
}
