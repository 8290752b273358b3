//! Turns a tree of differences into rows: what changes, with just enough context to place it.

mod collections;
mod muted;
mod nodes;

use self::muted::Muted;
use super::labels::name;
use super::row::{DiffOptions, NodePath, PaneRow, RowRole};
use crate::diff::{DiffNode, Edit, Scalar, Shape};
use crate::render::symbols::Symbol;
use crate::render::{Line, Tone};

/// If more values than this only change between null and empty, they are folded, so that the real
/// edits stand out.
const MAX_EMPTY_ROWS: usize = 3;

/// The columns by which each level of nesting is indented.
const INDENT: usize = 2;

/// The columns of an edit symbol and the space after it.
const SYMBOL_WIDTH: usize = 2;

/// The rows of the diff whose tree is `root`.
pub fn rows(root: &DiffNode, options: &DiffOptions) -> Vec<PaneRow> {
    let mut null_vs_empty_count = 0;
    if root.edit == Edit::Changed {
        root.for_each_leaf(&mut |leaf| null_vs_empty_count += usize::from(leaf.is_trivial()));
    }
    let mut builder = RowBuilder {
        options,
        folds_empty: null_vs_empty_count > MAX_EMPTY_ROWS && !options.show_unchanged,
        muted: if options.show_unchanged {
            Muted::default()
        } else {
            Muted::new(root, &options.muted)
        },
        rows: Vec::new(),
        path: Vec::new(),
        indent: 0,
        in_added_or_removed: false,
        is_on_secret: false,
    };
    match &root.shape {
        // The attributes of a resource need no row above them. An output may be any value.
        Shape::Map(_) if root.encodings.is_empty() && !root.children().is_empty() => {
            builder.push_map(root)
        }
        _ => builder.push_node(root, &name(root), 0, None),
    }
    builder.rows
}

/// Collects the rows of a diff while walking its tree. `collections` and `nodes` add its methods.
struct RowBuilder<'a> {
    options: &'a DiffOptions,
    /// Whether edits between null and empty are folded.
    folds_empty: bool,
    muted: Muted,
    rows: Vec<PaneRow>,
    /// The index of each child on the way from the root to the current node.
    path: Vec<usize>,
    indent: usize,
    /// Whether the current node is part of something that is added or removed as a whole.
    in_added_or_removed: bool,
    /// Whether the current node is a hidden value that the user could reveal.
    is_on_secret: bool,
}

impl RowBuilder<'_> {
    fn node_path(&self, role: RowRole) -> NodePath {
        NodePath { child_indices: self.path.clone(), role }
    }

    /// Whether a fold at the current node is open. It is `open_by_default` until the user toggles
    /// it.
    fn is_open(&self, role: RowRole, open_by_default: bool) -> bool {
        open_by_default
            != (!self.options.toggled_folds.is_empty()
                && self.options.toggled_folds.contains(&self.node_path(role)))
    }

    /// Whether the user has opened a fold that is closed by default.
    fn is_unfolded(&self, role: RowRole) -> bool {
        self.is_open(role, false)
    }

    /// Adds `line` as a row, after the indentation and the symbol of `edit`.
    fn push_with_symbol(&mut self, edit: Edit, line: Line, role: RowRole, open: Option<bool>) {
        let symbol = Symbol::from_edit(edit);
        let start = Line::spaces(self.indent).with(symbol.text, symbol.tone).with(" ", Tone::Plain);
        self.push_row(start.then(line), edit, role, open);
    }

    /// Adds `line` as a row, as it is. `open` is `None` for a row that cannot be folded.
    fn push_row(&mut self, line: Line, edit: Edit, role: RowRole, open: Option<bool>) {
        let (hang, node_path) = (self.indent + SYMBOL_WIDTH + INDENT, Some(self.node_path(role)));
        self.rows.push(PaneRow {
            line,
            hanging_indent: hang,
            edit: Some(edit),
            is_secret: self.is_on_secret,
            path: node_path,
            open,
            ..PaneRow::default()
        });
    }

    /// Adds a row that stands for folded rows, such as `⋯ 3 unchanged`, and returns whether the
    /// user has unfolded it. `can_open` is false if the input does not hold what the row stands
    /// for.
    fn push_fold_row(&mut self, role: RowRole, text: &str, can_open: bool) -> bool {
        let open = can_open.then(|| self.is_unfolded(role));
        let arrow = if open == Some(true) { "▾" } else { "⋯" };
        let line = Line::spaces(self.indent).with(&format!("{arrow} {text}"), Tone::Muted);
        self.push_row(line, Edit::Same, role, open);
        open == Some(true)
    }

    /// Calls `push_rows` with the current node moved down by the child indexes in `steps`.
    fn with_path(&mut self, steps: &[usize], push_rows: impl FnOnce(&mut Self)) {
        self.path.extend(steps);
        push_rows(self);
        self.path.truncate(self.path.len() - steps.len());
    }

    fn with_indent(&mut self, push_rows: impl FnOnce(&mut Self)) {
        self.indent += INDENT;
        push_rows(self);
        self.indent -= INDENT;
    }

    /// Whether a value in or below `node` matches the search.
    fn has_hit(&self, node: &DiffNode) -> bool {
        let highlighter = &self.options.highlighter;
        let matches_search =
            |text: Option<&str>| text.is_some_and(|t| !highlighter.hits_in_value(t).is_empty());
        highlighter.has_value_patterns()
            && node.any(&|node| match &node.shape {
                Shape::Scalar { before, after } => {
                    matches_search(before.text()) || matches_search(after.text())
                }
                Shape::Lines(lines) => lines.iter().any(|line| matches_search(Some(&line.text))),
                _ => false,
            })
    }
}

/// Whether `node` is a sensitive value that stays the same. That is shown, since whether a secret
/// changes is all that can be said about it.
fn is_unchanged_secret(node: &DiffNode) -> bool {
    node.edit == Edit::Same && matches!(node.shape, Shape::Scalar { after: Scalar::Sensitive, .. })
}
