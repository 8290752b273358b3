//! Turns a tree of differences into rows: what changes, with just enough context to place it.

mod collections;
mod nodes;

use super::labels::name;
use super::row::{DiffOptions, DiffRow, NodePath, RowRole};
use crate::diff::{DiffNode, Edit, Scalar, Shape};
use crate::render::symbols::Symbol;
use crate::render::{Line, Tone};

/// If more values than this only change between null and empty, they are folded, so that the real
/// edits stand out.
const MAX_EMPTY_ROWS: usize = 3;

pub fn rows(root: &DiffNode, options: &DiffOptions) -> Vec<DiffRow> {
    let mut slight = 0;
    if root.edit == Edit::Changed {
        root.for_each_leaf(&mut |leaf| slight += usize::from(leaf.is_trivial()));
    }
    let mut writer = RowBuilder {
        options,
        folds_empty: slight > MAX_EMPTY_ROWS && !options.unchanged,
        rows: Vec::new(),
        path: Vec::new(),
        indent: 0,
        in_whole_value: false,
        at_secret: false,
    };
    match &root.shape {
        Shape::Map(_) if root.encodings.is_empty() && !root.children().is_empty() => {
            writer.map(root)
        }
        _ => writer.named(root, &name(root), 0, None),
    }
    writer.rows
}

/// Collects the rows of a diff while walking its tree. `collections` and `nodes` add its methods.
struct RowBuilder<'a> {
    options: &'a DiffOptions,
    /// Whether edits between null and empty are folded.
    folds_empty: bool,
    rows: Vec<DiffRow>,
    /// The index of each child on the way from the root to the current node.
    path: Vec<usize>,
    indent: usize,
    /// Whether the current node is part of something that is added or removed as a whole.
    in_whole_value: bool,
    /// Whether the current node is a hidden value that the user could reveal.
    at_secret: bool,
}

impl RowBuilder<'_> {
    fn node_path(&self, part: RowRole) -> NodePath {
        NodePath { path: self.path.clone(), part }
    }

    /// Whether a fold at the current node is open. `at_first` is its state until the user toggles
    /// it.
    fn is_open(&self, part: RowRole, at_first: bool) -> bool {
        at_first
            != (!self.options.toggled.is_empty()
                && self.options.toggled.contains(&self.node_path(part)))
    }

    fn push(&mut self, edit: Edit, line: Line, part: RowRole, open: Option<bool>) {
        let symbol = Symbol::of_edit(edit);
        let start = Line::spaces(self.indent).with(symbol.text, symbol.tone).with(" ", Tone::Plain);
        self.push_bare(start.then(line), edit, part, open);
    }

    fn push_bare(&mut self, line: Line, edit: Edit, part: RowRole, open: Option<bool>) {
        let (hang, node_path) = (self.indent + 4, Some(self.node_path(part)));
        self.rows.push(DiffRow {
            line,
            hang,
            edit: Some(edit),
            is_secret: self.at_secret,
            path: node_path,
            open,
        });
    }

    /// Adds the row that stands for something folded, and returns whether the user has unfolded it.
    fn gap(&mut self, part: RowRole, text: &str, can_open: bool) -> bool {
        let open = can_open.then(|| self.is_open(part, false));
        let sign = if open == Some(true) { "▾" } else { "⋯" };
        let line = Line::spaces(self.indent).with(&format!("{sign} {text}"), Tone::Muted);
        self.push_bare(line, Edit::Same, part, open);
        open == Some(true)
    }

    fn at(&mut self, steps: &[usize], write: impl FnOnce(&mut Self)) {
        self.path.extend(steps);
        write(self);
        self.path.truncate(self.path.len() - steps.len());
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += 2;
        write(self);
        self.indent -= 2;
    }

    fn has_hit(&self, node: &DiffNode) -> bool {
        let highlighter = &self.options.highlighter;
        let found = |text: Option<&str>| text.is_some_and(|t| !highlighter.in_value(t).is_empty());
        highlighter.seeks_values()
            && node.any(&|node| match &node.shape {
                Shape::Scalar { before, after } => found(before.text()) || found(after.text()),
                Shape::Lines(lines) => lines.iter().any(|line| found(Some(&line.text))),
                _ => false,
            })
    }
}

/// Whether `node` is a sensitive value that stays the same. That is shown, since whether a secret
/// changes is all that can be said about it.
fn is_kept_secret(node: &DiffNode) -> bool {
    node.edit == Edit::Same && matches!(node.shape, Shape::Scalar { after: Scalar::Sensitive, .. })
}
