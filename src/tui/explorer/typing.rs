//! Keys that go into a query or a note.

use super::Explorer;
use crate::analysis::{Item, Outline};
use crate::tui::keys::Key;
use crate::tui::scroll::Motion;
use crate::tui::tree::Tree;
use tui_input::InputRequest;

impl Explorer {
    pub(super) fn type_note(&mut self, key: Key) {
        match (key, self.note.take()) {
            (Key::Enter, Some(note)) => {
                self.analysis.review.annotate(&self.row_changes(), note.value().trim())
            }
            (Key::Esc, _) | (_, None) => {}
            (_, Some(mut note)) => {
                key.edit().map(|request| note.handle(request));
                self.note = Some(note);
            }
        }
    }

    pub(super) fn type_query(&mut self, key: Key) {
        match key {
            Key::Enter => self.filter.editing = self.filter.error.is_some(),
            Key::Esc => self.clear_query(),
            Key::Backspace if self.filter.input.value().is_empty() => self.clear_query(),
            Key::Up => self.tree.scroll.move_cursor(Motion::Rows(-1)),
            Key::Down => self.tree.scroll.move_cursor(Motion::Rows(1)),
            _ => self.edit_query(key.edit()),
        }
    }

    pub(super) fn edit_query(&mut self, requests: impl IntoIterator<Item = InputRequest>) {
        if self.filter.edit(requests) {
            self.refilter();
            let first_hit = self.tree.find(|item| item.change().is_some());
            first_hit
                .filter(|_| !self.filter.query.is_empty())
                .inspect(|hit| self.tree.go_near(*hit));
        }
    }

    pub(super) fn clear_query(&mut self) {
        self.filter.editing = false;
        self.filter.set_text("");
        self.refilter();
    }

    /// Builds the tree anew, with the cursor on the same change or on the next one that is left.
    pub(super) fn refilter(&mut self) {
        self.filter.apply(&self.analysis);
        if self.filter.pending {
            return;
        }
        let findings = &self.analysis.findings;
        let (current, was_leaf) =
            (self.tree.current(), matches!(self.tree.current_item(), Some(Item::Leaf(_))));
        let anchor = current.and_then(|node| {
            self.tree.outline.changes(node..self.tree.outline.nodes().len()).next()
        });
        let folds = self.folds.take().unwrap_or_else(|| self.tree.folds(findings));
        let outline = Outline::new(
            findings,
            &self.filter.selection.ids,
            self.filter.is_active(),
            self.filter.arrangement,
        );
        let height = self.areas_for(usize::MAX).tree.height;
        self.tree = Tree::new(outline, height.into());
        if self.filter.query.is_empty() {
            self.tree.restore_folds(findings, &folds);
        } else {
            self.folds = Some(folds);
        }
        let same = |anchor| self.tree.find(|item| item.change() == Some(anchor));
        match anchor.and_then(|anchor| {
            same(anchor).or_else(|| self.tree.find(|item| item.change() > Some(anchor)))
        }) {
            Some(node) if was_leaf && !self.filter.editing => self.tree.reveal(node),
            Some(node) => self.tree.go_near(node),
            None if anchor.is_some() => self.tree.scroll.move_cursor(Motion::Last),
            None => {}
        }
        if self.pane.view.highlighter != self.filter.selection.highlighter {
            self.pane.view.highlighter = self.filter.selection.highlighter.clone();
            self.pane.forget_place();
        }
    }
}
