//! Handles mouse clicks and the wheel.

use ratatui::layout::{Position, Rect};

use super::{Explorer, Mode};
use crate::tui::components::layout::{Focus, inner_width};
use crate::tui::components::tabs::Tabs;
use crate::tui::input::{KeyCommand, Motion, RowCommand};

/// The column of the `▸` that folds a row at the top level.
const SIGN_COLUMN: usize = 5;

impl Explorer {
    pub(super) fn click(&mut self, at: Position) {
        self.end_confirmation();
        self.just_rejected.clear();
        self.message = None;
        if matches!(self.mode, Mode::Dialog(_) | Mode::Note(_)) || self.progress_list.is_some() {
            return;
        }
        let y_in = |area: Rect| area.contains(at).then(|| usize::from(at.y - area.y));
        if let Some(&row) = y_in(self.areas.tree).and_then(|y| self.tree.visible().get(y)) {
            let again = self.focus == Focus::Tree && self.tree.current() == Some(row);
            let sign = SIGN_COLUMN + 2 * self.tree.outline[row].depth;
            if again || usize::from(at.x).abs_diff(sign) <= 1 {
                self.tree.set_open(row, !self.tree.is_open(row));
            }
            self.focus = Focus::Tree;
            self.tree.go_near(row);
        } else if let Some(y) = y_in(self.areas.diff) {
            self.focus = Focus::Diff;
            let at = self.pane.scroll.window().start + y;
            self.pane.scroll.go_to(at);
            // In a diff, a click on a row that names another change should not leave it.
            match self.pane.is_list() {
                _ if at >= self.pane.rows.len() => {}
                true => self.open_pane_row(),
                false => self.pane.toggle_fold(),
            }
        } else if self.areas.top_rule.contains(at) && at.x < self.areas.tree.right() {
            let tabs = Tabs::new(self.filter.group_by, inner_width(self.areas.tree));
            if let Some(view) = tabs.at(at.x.saturating_sub(1).into()) {
                self.show_view(view);
            }
        }
    }

    pub(super) fn wheel(&mut self, at: Position, motion: Motion) {
        self.end_confirmation();
        self.just_rejected.clear();
        match &mut self.mode {
            Mode::Dialog(dialog) => dialog.scroll.move_window(motion),
            Mode::Note(_) => {}
            _ if self.progress_list.is_some() => {
                self.run_in_progress_list(KeyCommand::Row(RowCommand::Move(motion)))
            }
            _ if self.areas.diff.contains(at) => self.pane.scroll.move_window(motion),
            _ => self.tree.scroll.move_cursor(motion),
        }
    }
}
