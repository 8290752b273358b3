//! The outline as it is browsed: which rows are unfolded, and where the cursor is.

use std::collections::HashMap;

use super::scroll::Scroll;
use crate::analysis::{Findings, Heading, Item, Leaf, Node, Outline, Section};
use crate::tui::input::Direction;

/// So few rows tell too little, so one more level opens even if it does not fit.
const TOO_FEW_ROWS: usize = 4;

#[derive(Default)]
pub struct Tree {
    pub outline: Outline,
    open: Vec<bool>,
    /// The nodes that no folded node hides.
    rows: Vec<usize>,
    pub scroll: Scroll,
}

/// Which rows were open, in terms that hold for another outline of the same plan.
pub type Folds = HashMap<FoldKey, bool>;

#[derive(PartialEq, Eq, Hash)]
pub enum FoldKey {
    Branch { root: Option<Item>, address: String },
    Other(Item),
}

impl Tree {
    /// Unfolds as deep as fits. Sections stay folded while there are changes to see.
    pub fn new(outline: Outline, height: usize) -> Self {
        let nodes = outline.nodes();
        let in_section = |at: usize| {
            let mut line = outline.ancestors(at);
            line.any(|above| is_aside(outline[above].item))
        };
        let is_main = |at: usize| nodes[at].item.change().is_some() && !in_section(at);
        let sections_open = !(0..nodes.len()).any(is_main);
        let mut per_depth: Vec<usize> = Vec::new();
        for (_, node) in
            nodes.iter().enumerate().filter(|(at, _)| sections_open || !in_section(*at))
        {
            per_depth.resize(per_depth.len().max(node.depth + 1), 0);
            per_depth[node.depth] += 1;
        }
        let mut shown = 0;
        let fits = |count: &&usize| {
            let too_few = shown < TOO_FEW_ROWS;
            shown += *count;
            too_few || shown <= height
        };
        let levels = per_depth.iter().take_while(fits).count();
        let opens = |node: &Node| {
            !matches!(node.item, Item::Heading(Heading::Edit(_)))
                && node.depth + 1 < levels
                && (sections_open || !is_aside(node.item))
        };
        let mut tree = Self { open: nodes.iter().map(opens).collect(), outline, ..Self::default() };
        tree.scroll.set_height(height);
        tree.list_rows();
        tree
    }

    pub fn current(&self) -> Option<usize> {
        self.rows.get(self.scroll.cursor()).copied()
    }

    pub fn current_item(&self) -> Option<Item> {
        self.current().map(|node| self.outline[node].item)
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn visible(&self) -> &[usize] {
        &self.rows[self.scroll.window()]
    }

    pub fn is_open(&self, node: usize) -> bool {
        self.open[node] && self.outline.has_children(node)
    }

    pub fn set_open(&mut self, node: usize, open: bool) {
        self.open[node] = open;
        self.list_rows();
    }

    pub fn set_all_open(&mut self, open: bool) {
        let current = self.current();
        self.open.fill(open);
        self.list_rows();
        if let Some(node) = current {
            self.go_near(node);
        }
    }

    /// Puts the cursor on `node`, unfolding what hides it.
    pub fn reveal(&mut self, node: usize) {
        if self.rows.binary_search(&node).is_err() {
            for above in self.outline.ancestors(node) {
                self.open[above] = true;
            }
            self.list_rows();
        }
        self.go_near(node);
    }

    /// Puts the cursor on `node`, or on the folded row that hides it.
    pub fn go_near(&mut self, node: usize) {
        self.scroll.go_to(self.rows.partition_point(|row| *row <= node).saturating_sub(1));
    }

    pub fn go_to_parent(&mut self) {
        if let Some(parent) = self.current().and_then(|node| self.outline[node].parent) {
            self.go_near(parent);
        }
    }

    /// Puts the cursor on the first node that is `wanted`, if there is one.
    pub fn reveal_first(&mut self, wanted: impl Fn(Item) -> bool) {
        if let Some(node) = self.find(wanted) {
            self.reveal(node);
        }
    }

    /// Moves on past the current row and all below it, unless that is the end.
    pub fn step_over(&mut self) {
        let next = self.current().map(|node| self.outline[node].end);
        if let Some(next) = next.filter(|next| *next < self.open.len()) {
            self.go_near(next);
        }
    }

    /// The nearest leaf in that direction that is `wanted`, going round the end.
    pub fn seek(&self, direction: Direction, wanted: impl Fn(Leaf) -> bool) -> Option<usize> {
        let (from, count) = (self.current()?, self.open.len());
        let at = |step| match direction {
            Direction::Forward => (from + step) % count,
            Direction::Backward => (from + count - step) % count,
        };
        (1..=count).map(at).find(|at| matches!(self.outline[*at].item, Item::Leaf(l) if wanted(l)))
    }

    pub fn find(&self, wanted: impl Fn(Item) -> bool) -> Option<usize> {
        self.outline.nodes().iter().position(|node| wanted(node.item))
    }

    pub fn folds(&self, findings: &Findings) -> Folds {
        let branches = (0..self.open.len()).filter(|node| self.outline.has_children(*node));
        branches.map(|node| (self.fold_key(findings, node), self.open[node])).collect()
    }

    pub fn restore_folds(&mut self, findings: &Findings, folds: &Folds) {
        for node in (0..self.open.len()).filter(|node| self.outline.has_children(*node)) {
            self.open[node] =
                *folds.get(&self.fold_key(findings, node)).unwrap_or(&self.open[node]);
        }
        self.list_rows();
    }

    fn fold_key(&self, findings: &Findings, node: usize) -> FoldKey {
        let item = self.outline[node].item;
        let Some(address) = item.address(findings) else { return FoldKey::Other(item) };
        let mut above = self.outline.ancestors(node).map(|above| self.outline[above].item);
        let root = above.find(|item| !matches!(item, Item::Branch { .. }));
        FoldKey::Branch { root, address: address.to_owned() }
    }

    fn list_rows(&mut self) {
        self.rows.clear();
        let mut node = 0;
        while node < self.open.len() {
            self.rows.push(node);
            node = if self.open[node] { node + 1 } else { self.outline[node].end };
        }
        self.scroll.set_length(self.rows.len());
    }
}

fn is_aside(item: Item) -> bool {
    matches!(item, Item::Section(_, section) if section != Section::Lost)
}
