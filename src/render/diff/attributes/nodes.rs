//! Renders one attribute or list element: a scalar on one row, or a collection with its children.

use super::{RowBuilder, is_kept_secret};
use crate::diff::{DiffNode, Edit, EditDetail, Label, Shape};
use crate::render::diff::labels::{annotated, has_moved, identity, is_short, name, placeholder};
use crate::render::diff::row::RowRole;
use crate::render::diff::text::{self, TextRow};
use crate::render::diff::values::{self, inline};
use crate::render::words::plural;
use crate::render::{Line, Tone};

impl RowBuilder<'_> {
    pub(super) fn child(&mut self, parent: &DiffNode, at: usize) {
        let child = &parent.children()[at];
        let neighbour = parent.children().get(if at == 0 { 1 } else { at - 1 });
        self.at(&[at], |writer| writer.named(child, &name(child), 0, neighbour));
    }

    /// Adds the rows of `node`, with its value aligned at `column`. `neighbour` is another element
    /// of the list that `node` is in, if any.
    pub(super) fn named(
        &mut self,
        node: &DiffNode,
        name: &str,
        column: usize,
        neighbour: Option<&DiffNode>,
    ) {
        self.at_secret = node.children().is_empty() && node.is_sensitive();
        let label =
            Line::styled(name, if node.edit == Edit::Same { Tone::Muted } else { Tone::Plain });
        let is_plain_element = matches!(node.label, Label::Element { moved: false, .. });
        let lead = if is_plain_element && !name.contains('.') && column == 0 {
            Line::default()
        } else {
            label.clone()
        };
        let null = || Line::styled("null", Tone::Muted);
        match (&node.shape, inline(node, self.options)) {
            (Shape::Scalar { before, after }, _)
                if node.edit == Edit::Changed && before == after =>
            {
                let [_, value] = values::both(before, after, self.options);
                let verdict = if node.detail.is_some() { "" } else { "  changes" };
                self.leaf(node, node.edit, lead, column, value.with(verdict, Tone::Changed));
            }
            (Shape::Scalar { before, after }, _) if node.edit == Edit::Changed => {
                self.edited(node, lead, column, values::both(before, after, self.options));
            }
            (_, Some(value)) if is_kept_secret(node) => {
                self.leaf(node, node.edit, lead, column, value.with("  unchanged", Tone::Muted))
            }
            (_, Some(value))
                if node.is_blank()
                    && node.edit != Edit::Same
                    && node.label.key().is_some()
                    && !self.in_whole_value
                    && value != null() =>
            {
                self.edited(
                    node,
                    lead,
                    column,
                    if node.edit == Edit::Added { [null(), value] } else { [value, null()] },
                );
            }
            (_, Some(value)) => self.leaf(node, shown_edit(node), lead, column, value),
            (_, None) => self.container(node, label, column, neighbour),
        }
        self.at_secret = false;
    }

    fn leaf(&mut self, node: &DiffNode, edit: Edit, mut lead: Line, column: usize, value: Line) {
        lead.pad_to(column);
        lead.append_apart("  ", value);
        self.push(edit, annotated(lead, node), RowRole::Node, None);
    }

    /// Adds an old and a new value: on one row if they fit, or else one above the other.
    fn edited(&mut self, node: &DiffNode, lead: Line, column: usize, [old, new]: [Line; 2]) {
        let width = self.indent + column.max(lead.width()) + old.width() + new.width() + 7;
        if self.options.side_by_side {
            self.leaf(
                &DiffNode { forces_replacement: false, ..node.clone() },
                Edit::Removed,
                lead.clone(),
                column,
                old,
            );
            self.leaf(node, Edit::Added, lead, column, new);
        } else if width <= self.options.width || node.becomes_unknown() {
            self.leaf(node, Edit::Changed, lead, column, old.with(" → ", Tone::Muted).then(new));
        } else {
            let lead = if lead.is_empty() { Line::styled(&name(node), Tone::Plain) } else { lead };
            self.push(Edit::Changed, annotated(lead, node), RowRole::Node, None);
            self.indented(|writer| {
                writer.push(Edit::Removed, old, RowRole::Node, None);
                writer.push(Edit::Added, new, RowRole::Node, None);
            });
        }
    }

    fn container(
        &mut self,
        node: &DiffNode,
        mut line: Line,
        column: usize,
        neighbour: Option<&DiffNode>,
    ) {
        let only_order = node.detail == Some(EditDetail::Reordered)
            && !is_short(node)
            && !node.children().iter().any(DiffNode::is_relevant);
        let only_moves = node.edit == Edit::Same && has_moved(node);
        let slight = only_order
            || only_moves && !identity(node, neighbour, self.options).is_empty()
            || matches!(node.detail, Some(EditDetail::OnlyFormatting | EditDetail::OnlyLineEnds));
        let at_first = !(slight || only_moves || node.becomes_unknown())
            || self.options.unchanged
            || self.has_hit(node);
        let open = self.is_open(RowRole::Node, at_first);
        if let Shape::TypeChange(sides) = &node.shape {
            match [&sides[0], &sides[1]].map(|side| inline(side, self.options)) {
                [Some(old), Some(new)] => return self.edited(node, line, column, [old, new]),
                [old, new] if !open => {
                    let [old, new] = [
                        old.unwrap_or_else(|| placeholder(&sides[0])),
                        new.unwrap_or_else(|| placeholder(&sides[1])),
                    ];
                    line.pad_to(column);
                    line.append_apart("  ", old.with(" → ", Tone::Muted).then(new));
                    return self.push(node.edit, annotated(line, node), RowRole::Node, Some(false));
                }
                _ => {}
            }
        }
        line.append_apart("  ", identity(node, neighbour, self.options));
        let nameless = line.is_empty() && !self.path.is_empty() && node.encodings.is_empty();
        if !open && !slight || nameless {
            line.append_apart("  ", placeholder(node));
        }
        let line = annotated(line, node);
        if line.is_empty() && self.path.is_empty() {
            return self.content(node);
        }
        self.push(shown_edit(node), line, RowRole::Node, Some(open));
        if open {
            self.indented(|writer| writer.content(node));
        }
    }

    fn content(&mut self, node: &DiffNode) {
        match &node.shape {
            Shape::Map(_) => self.map(node),
            Shape::List(_) => self.list(node),
            Shape::TypeChange(_) => {
                self.child(node, 0);
                self.child(node, 1);
            }
            Shape::Lines(lines) => {
                for row in text::rows(lines, self.options, |at| {
                    self.is_open(RowRole::Unchanged(at), false)
                }) {
                    match row {
                        TextRow::Gap { start, count } => {
                            self.gap(
                                RowRole::Unchanged(start),
                                &plural(count, "unchanged line"),
                                true,
                            );
                        }
                        TextRow::Line { edit, line } => {
                            self.push_bare(
                                Line::spaces(self.indent).then(line),
                                edit,
                                RowRole::Node,
                                None,
                            );
                        }
                    }
                }
            }
            Shape::Scalar { .. } | Shape::Elided(_) => {}
        }
    }
}

/// The edit to show for `node`. An element that only moves is still shown as changed.
fn shown_edit(node: &DiffNode) -> Edit {
    if node.edit == Edit::Same && has_moved(node) { Edit::Changed } else { node.edit }
}
