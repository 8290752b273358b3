//! Handles mouse clicks and the wheel.

use ratatui::layout::{Position, Rect};

use super::{Explorer, Mode};
use crate::tui::input::Motion;
use crate::tui::parts::layout::Focus;

/// The column of the `▸` that folds a row at the top level.
const SIGN_COLUMN: usize = 5;

impl Explorer {
    pub(super) fn click(&mut self, at: Position) {
        self.end_confirmation();
        self.just_rejected.clear();
        self.message = None;
        if matches!(self.mode, Mode::Dialog(_) | Mode::Note(_)) {
            return;
        }
        let row = |area: Rect| area.contains(at).then(|| usize::from(at.y - area.y));
        if let Some(&node) = row(self.areas.tree).and_then(|row| self.tree.visible().get(row)) {
            let again = self.focus == Focus::Tree && self.tree.current() == Some(node);
            let sign = SIGN_COLUMN + 2 * self.tree.outline[node].depth;
            if again || usize::from(at.x).abs_diff(sign) <= 1 {
                self.tree.set_open(node, !self.tree.is_open(node));
            }
            self.focus = Focus::Tree;
            self.tree.go_near(node);
        } else if let Some(row) = row(self.areas.diff) {
            self.focus = Focus::Diff;
            self.pane.scroll.go_to(self.pane.scroll.window().start + row);
            self.pane.toggle_fold();
        }
    }

    pub(super) fn wheel(&mut self, at: Position, motion: Motion) {
        self.end_confirmation();
        self.just_rejected.clear();
        match &mut self.mode {
            Mode::Dialog(dialog) => dialog.scroll.move_window(motion),
            Mode::Note(_) => {}
            _ if self.areas.diff.contains(at) => self.pane.scroll.move_window(motion),
            _ => self.tree.scroll.move_cursor(motion),
        }
    }
}
