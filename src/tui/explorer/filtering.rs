//! Brings the tree into line with the filter.

use super::Explorer;
use crate::analysis::{Item, Outline};
use crate::tui::input::Motion;
use crate::tui::parts::layout::Focus;
use crate::tui::parts::tree::Tree;

impl Explorer {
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

    /// What is typed after the query that the explorer opened with is a term of its own.
    pub(super) fn begin_query(&mut self) {
        let opening = &self.settings.filter;
        if !opening.is_empty() && self.filter.input.value() == opening {
            self.filter.set_text(&format!("{opening} "), &self.analysis);
        }
        (self.filter.editing, self.focus) = (true, Focus::Tree);
    }

    pub(super) fn clear_query(&mut self) {
        self.filter.editing = false;
        self.filter.set_text("", &self.analysis);
        self.refilter();
    }
}
