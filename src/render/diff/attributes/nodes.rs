//! Renders one attribute or list element: a scalar on one row, or a collection with its children.

use super::{Writer, is_kept_secret};
use crate::diff::{Edit, Label, Node, Remark, Shape};
use crate::render::diff::labels::{annotated, has_moved, identity, is_short, name, outline};
use crate::render::diff::row::Part;
use crate::render::diff::text::{self, TextRow};
use crate::render::diff::values::{self, inline};
use crate::render::words::plural;
use crate::render::{Line, Tone};

impl Writer<'_> {
    pub(super) fn child(&mut self, parent: &Node, at: usize) {
        let child = &parent.children()[at];
        let neighbour = parent.children().get(if at == 0 { 1 } else { at - 1 });
        self.at(&[at], |writer| writer.named(child, &name(child), 0, neighbour));
    }

    /// Adds the rows of `node`, with its value aligned at `column`. `neighbour` is another element
    /// of the list that `node` is in, if any.
    pub(super) fn named(
        &mut self,
        node: &Node,
        name: &str,
        column: usize,
        neighbour: Option<&Node>,
    ) {
        self.at_secret = node.children().is_empty() && node.is_sensitive();
        let label = Line::of(name, if node.edit == Edit::Same { Tone::Muted } else { Tone::Plain });
        let is_plain_element = matches!(node.label, Label::Element { moved: false, .. });
        let lead = if is_plain_element && !name.contains('.') && column == 0 {
            Line::default()
        } else {
            label.clone()
        };
        let null = || Line::of("null", Tone::Muted);
        match (&node.shape, inline(node, self.view)) {
            (Shape::Scalar { before, after }, _)
                if node.edit == Edit::Changed && before == after =>
            {
                let [_, value] = values::both(before, after, self.view);
                let verdict = if node.remark.is_some() { "" } else { "  changes" };
                self.leaf(node, node.edit, lead, column, value.with(verdict, Tone::Changed));
            }
            (Shape::Scalar { before, after }, _) if node.edit == Edit::Changed => {
                self.edited(node, lead, column, values::both(before, after, self.view));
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

    fn leaf(&mut self, node: &Node, edit: Edit, mut lead: Line, column: usize, value: Line) {
        lead.pad_to(column);
        lead.append_apart("  ", value);
        self.push(edit, annotated(lead, node), Part::Node, None);
    }

    /// Adds an old and a new value: on one row if they fit, or else one above the other.
    fn edited(&mut self, node: &Node, lead: Line, column: usize, [old, new]: [Line; 2]) {
        let width = self.indent + column.max(lead.width()) + old.width() + new.width() + 7;
        if self.view.side_by_side {
            self.leaf(
                &Node { forces_replacement: false, ..node.clone() },
                Edit::Removed,
                lead.clone(),
                column,
                old,
            );
            self.leaf(node, Edit::Added, lead, column, new);
        } else if width <= self.view.width || node.becomes_unknown() {
            self.leaf(node, Edit::Changed, lead, column, old.with(" → ", Tone::Muted).then(new));
        } else {
            let lead = if lead.is_empty() { Line::of(&name(node), Tone::Plain) } else { lead };
            self.push(Edit::Changed, annotated(lead, node), Part::Node, None);
            self.indented(|writer| {
                writer.push(Edit::Removed, old, Part::Node, None);
                writer.push(Edit::Added, new, Part::Node, None);
            });
        }
    }

    fn container(&mut self, node: &Node, mut line: Line, column: usize, neighbour: Option<&Node>) {
        let only_order = node.remark == Some(Remark::Reordered)
            && !is_short(node)
            && !node.children().iter().any(Node::matters);
        let only_moves = node.edit == Edit::Same && has_moved(node);
        let slight = only_order
            || only_moves && !identity(node, neighbour, self.view).is_empty()
            || matches!(node.remark, Some(Remark::OnlyFormatting | Remark::OnlyLineEnds));
        let at_first = !(slight || only_moves || node.becomes_unknown())
            || self.view.unchanged
            || self.has_hit(node);
        let open = self.is_open(Part::Node, at_first);
        if let Shape::Swap(sides) = &node.shape {
            match [&sides[0], &sides[1]].map(|side| inline(side, self.view)) {
                [Some(old), Some(new)] => return self.edited(node, line, column, [old, new]),
                [old, new] if !open => {
                    let [old, new] = [
                        old.unwrap_or_else(|| outline(&sides[0])),
                        new.unwrap_or_else(|| outline(&sides[1])),
                    ];
                    line.pad_to(column);
                    line.append_apart("  ", old.with(" → ", Tone::Muted).then(new));
                    return self.push(node.edit, annotated(line, node), Part::Node, Some(false));
                }
                _ => {}
            }
        }
        line.append_apart("  ", identity(node, neighbour, self.view));
        let nameless = line.is_empty() && !self.path.is_empty() && node.encodings.is_empty();
        if !open && !slight || nameless {
            line.append_apart("  ", outline(node));
        }
        let line = annotated(line, node);
        if line.is_empty() && self.path.is_empty() {
            return self.content(node);
        }
        self.push(shown_edit(node), line, Part::Node, Some(open));
        if open {
            self.indented(|writer| writer.content(node));
        }
    }

    fn content(&mut self, node: &Node) {
        match &node.shape {
            Shape::Map(_) => self.map(node),
            Shape::List(_) => self.list(node),
            Shape::Swap(_) => {
                self.child(node, 0);
                self.child(node, 1);
            }
            Shape::Lines(lines) => {
                for row in
                    text::rows(lines, self.view, |at| self.is_open(Part::Unchanged(at), false))
                {
                    match row {
                        TextRow::Gap { start, count } => {
                            self.gap(
                                Part::Unchanged(start),
                                &plural(count, "unchanged line"),
                                true,
                            );
                        }
                        TextRow::Line { edit, line } => {
                            self.push_bare(
                                Line::spaces(self.indent).then(line),
                                edit,
                                Part::Node,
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
fn shown_edit(node: &Node) -> Edit {
    if node.edit == Edit::Same && has_moved(node) { Edit::Changed } else { node.edit }
}
