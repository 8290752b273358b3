//! Rebuilds the tree when the filter or the plan changes, and moves between the hits of a search.

use super::{Explorer, Mode};
use crate::analysis::{GroupBy, Outline, OutlineOptions};
use crate::render::Tone;
use crate::tui::components::layout::Focus;
use crate::tui::components::tree::Tree;
use crate::tui::input::{Direction, KeyCommand};

impl Explorer {
    /// Builds the tree again, with the cursor on the same change or on the next one that is left.
    pub(super) fn refilter(&mut self) {
        let loaded = &self.model.loaded;
        self.filter.apply(loaded);
        // A tree that was built before the marks are back might lack the cursor's row.
        self.filter.pending |= self.before_reload.is_some()
            && self.model.is_restoring_marks()
            && self.filter.query.asks_for_verdicts();
        if self.filter.pending {
            return;
        }
        let analysis = &loaded.analysis;
        self.tree_has_insights = analysis.insights_if_ready().is_some();
        let cursor = self.tree.cursor(analysis);
        let folds = self.folds.take().unwrap_or_else(|| self.tree.folds(analysis));
        let (group_by, filtered) = (self.filter.group_by, self.filter.is_active());
        let options = OutlineOptions { group_by, filtered, is_interactive: true };
        let outline = Outline::new(analysis, &self.filter.shown(), options);
        self.tree_width = 0;
        let height = self.areas_for(u16::MAX.into()).tree.height;
        self.tree = Tree::new(outline, height.into());
        if self.filter.query.is_empty() {
            self.tree.restore_folds(analysis, &folds);
        } else {
            self.folds = Some(folds);
        }
        if let Some(state) = self.before_reload.take() {
            self.tree.restore(analysis, &state);
        } else if let Some(cursor) = cursor {
            self.tree.go_to_change(&analysis.plan, &cursor, !self.mode.is_searching());
        }
        if self.pane.options.highlighter != self.filter.selection.highlighter {
            self.pane.options.highlighter = self.filter.selection.highlighter.clone();
            self.pane.restart_search();
        }
    }

    pub(super) fn show_view(&mut self, view: GroupBy) {
        if std::mem::replace(&mut self.filter.group_by, view) != view {
            // The folds of one view mean nothing in another, and are costly to collect.
            self.folds.get_or_insert_default();
            self.refilter();
        }
    }

    /// Whether renames have been found since the tree was built. It keeps its rows while a key is
    /// about one of them.
    pub(super) fn tree_lacks_renames(&self) -> bool {
        let insights = self.model.loaded.analysis.insights_if_ready();
        !self.tree_has_insights
            && matches!(self.mode, Mode::Browse | Mode::Search)
            && insights.is_some_and(|insights| !insights.renames.is_empty())
    }

    /// Opens the search line. After the query that the explorer opened with, a space is added, so
    /// that what is typed is a new term.
    pub(super) fn begin_query(&mut self) {
        let opening = &self.settings.filter;
        if !opening.is_empty() && self.filter.input.value() == opening {
            self.filter.set_text(&format!("{opening} "), &self.model.loaded);
        }
        (self.mode, self.focus) = (Mode::Search, Focus::Tree);
    }

    pub(super) fn clear_query(&mut self) {
        self.mode = Mode::Browse;
        self.filter.set_text("", &self.model.loaded);
        self.refilter();
    }

    /// Moves to the next hit: in the diff if that has the focus, or else the next row of the tree.
    pub(super) fn seek_hit(&mut self, direction: Direction) {
        if self.filter.query.is_empty() {
            self.say(
                &format!("No search is on: {} starts one", self.key(KeyCommand::Search)),
                Tone::Plain,
            );
            return;
        }
        let is_in_diff =
            self.focus == Focus::Diff && self.pane.seek(direction, |row| row.line.has_hit());
        if !is_in_diff && let Some(row) = self.tree.seek(direction, |_| true) {
            self.tree.reveal(row);
        }
    }
}
