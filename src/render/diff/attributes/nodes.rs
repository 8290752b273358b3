//! Renders one attribute or list element: a scalar on one row, or a collection with its children.

use super::{RowBuilder, SYMBOL_WIDTH, is_unchanged_secret};
use crate::diff::{DiffNode, Edit, EditDetail, Label, Shape};
use crate::render::diff::labels::{
    self, annotated, identifying_values, is_reordered, is_short_list, name, placeholder,
};
use crate::render::diff::row::RowRole;
use crate::render::diff::text::{self, TextRow};
use crate::render::diff::values::{self, EditedRanges, inline};
use crate::render::words::plural;
use crate::render::{Line, Tone};

/// The columns that `~ name  old → new` needs besides the name and the values: the symbol, the two
/// spaces and the arrow with its spaces.
const PUNCTUATION_WIDTH: usize = SYMBOL_WIDTH + 2 + 3;

impl RowBuilder<'_> {
    /// Adds the rows of one element of a list, or of one side of a type change.
    pub(super) fn push_child(&mut self, parent: &DiffNode, index: usize) {
        let child = &parent.children()[index];
        let neighbour = parent.children().get(if index == 0 { 1 } else { index - 1 });
        self.with_path(&[index], |builder| builder.push_node(child, &name(child), 0, neighbour));
    }

    /// Adds the rows of `node`, with its value aligned at `column`, or not aligned if that is 0.
    /// `neighbour` is another element of the list that `node` is in, if any.
    pub(super) fn push_node(
        &mut self,
        node: &DiffNode,
        name: &str,
        column: usize,
        neighbour: Option<&DiffNode>,
    ) {
        self.is_on_secret = node.children().is_empty() && node.is_sensitive();
        let styled_name =
            Line::styled(name, if node.edit == Edit::Same { Tone::Muted } else { Tone::Plain });
        let is_element_in_order = matches!(node.label, Label::Element { moved: false, .. });
        // A list element is shown without its index, unless it is reordered. But `name` may be
        // that of a map entry, such as `spec.selector`, which leads to the only element of a list.
        let prefix = if is_element_in_order && name == labels::name(node) {
            Line::default()
        } else {
            styled_name.clone()
        };
        let null = || Line::styled("null", Tone::Muted);
        match (&node.shape, inline(node, self.options)) {
            // Both sides look alike: `~ password  (sensitive value)  changes`.
            (Shape::Scalar { before, after }, _)
                if node.edit == Edit::Changed && before == after =>
            {
                let [_, value] = values::old_and_new(before, after, self.options);
                let suffix = if node.detail.is_some() { "" } else { "  changes" };
                self.push_leaf(node, node.edit, prefix, column, value.with(suffix, Tone::Changed));
            }
            // `~ url  "http://a" → "http://${aws_lb.a.dns_name}" (expected)`
            (Shape::Scalar { before, .. }, _)
                if node.edit == Edit::Changed && node.expected.is_some() =>
            {
                let pattern = node.expected.as_deref().unwrap_or_default();
                let edited = EditedRanges::between(before.text().unwrap_or_default(), pattern);
                let old = values::scalar(before, Tone::Plain, &edited.old, self.options);
                self.push_old_and_new(
                    node,
                    prefix,
                    column,
                    [old, values::expected(pattern, &edited.new, self.options)],
                );
            }
            // `~ size  1 → 2`
            (Shape::Scalar { before, after }, _) if node.edit == Edit::Changed => {
                self.push_old_and_new(
                    node,
                    prefix,
                    column,
                    values::old_and_new(before, after, self.options),
                );
            }
            // `password  (sensitive value)  unchanged`
            (_, Some(value)) if is_unchanged_secret(node) => self.push_leaf(
                node,
                node.edit,
                prefix,
                column,
                value.with("  unchanged", Tone::Muted),
            ),
            // An empty attribute is added or removed: `~ tags  null → {}`.
            (_, Some(value))
                if node.is_blank()
                    && node.edit != Edit::Same
                    && node.label.key().is_some()
                    && !self.in_added_or_removed
                    && value != null() =>
            {
                self.push_old_and_new(
                    node,
                    prefix,
                    column,
                    if node.edit == Edit::Added { [null(), value] } else { [value, null()] },
                );
            }
            // Any other value that fits on one row: `+ ports  [80, 443]`.
            (_, Some(value)) => self.push_leaf(node, shown_edit(node), prefix, column, value),
            (_, None) => self.push_container(node, styled_name, column, neighbour),
        }
        self.is_on_secret = false;
    }

    /// Adds one row: `prefix`, which is the name or empty, and then `value` at `column`.
    fn push_leaf(
        &mut self,
        node: &DiffNode,
        edit: Edit,
        mut prefix: Line,
        column: usize,
        value: Line,
    ) {
        prefix.pad_to(column);
        prefix.append_separated("  ", value);
        self.push_with_symbol(edit, annotated(prefix, node), RowRole::Node, None);
    }

    /// Adds an old and a new value: on one row if they fit, or else one above the other.
    fn push_old_and_new(
        &mut self,
        node: &DiffNode,
        prefix: Line,
        column: usize,
        [old, new]: [Line; 2],
    ) {
        let width = self.indent
            + column.max(prefix.width())
            + old.width()
            + new.width()
            + PUNCTUATION_WIDTH;
        if self.options.side_by_side {
            self.push_leaf(
                // Only the new side says `forces replacement`.
                &DiffNode { forces_replacement: false, ..node.clone() },
                Edit::Removed,
                prefix.clone(),
                column,
                old,
            );
            self.push_leaf(node, Edit::Added, prefix, column, new);
        } else if width <= self.options.width || node.becomes_unknown() && node.expected.is_none() {
            self.push_leaf(
                node,
                Edit::Changed,
                prefix,
                column,
                old.with(" → ", Tone::Muted).then(new),
            );
        } else {
            let prefix =
                if prefix.is_empty() { Line::styled(&name(node), Tone::Plain) } else { prefix };
            self.push_with_symbol(Edit::Changed, annotated(prefix, node), RowRole::Node, None);
            self.with_indent(|builder| {
                builder.push_with_symbol(Edit::Removed, old, RowRole::Node, None);
                builder.push_with_symbol(Edit::Added, new, RowRole::Node, None);
            });
        }
    }

    /// Adds a map, a list, a multi-line string or a type change: a row that can be folded, which
    /// starts with `line`, and the content below it if it is open.
    fn push_container(
        &mut self,
        node: &DiffNode,
        mut line: Line,
        column: usize,
        neighbour: Option<&DiffNode>,
    ) {
        let is_long_list_only_reordered = node.detail == Some(EditDetail::Reordered)
            && !is_short_list(node)
            && !node.children().iter().any(DiffNode::is_relevant);
        let is_only_reordered = node.edit == Edit::Same && is_reordered(node);
        // The row alone says what happens, as in `only the formatting differs`, so it starts folded
        // and needs no placeholder.
        let is_explained_by_row = is_long_list_only_reordered
            || node.is_expected_to_stay()
            || is_only_reordered && !identifying_values(node, neighbour, self.options).is_empty()
            || matches!(node.detail, Some(EditDetail::OnlyFormatting | EditDetail::OnlyLineEnds));
        let open_by_default = !(is_explained_by_row || is_only_reordered || node.becomes_unknown())
            || self.options.show_unchanged
            || self.has_hit(node);
        let open = self.is_open(RowRole::Node, open_by_default);
        if let Shape::TypeChange(sides) = &node.shape {
            match [&sides[0], &sides[1]].map(|side| inline(side, self.options)) {
                // Both sides fit on a row: `~ ports  "80" → [80]`.
                [Some(old), Some(new)] => {
                    return self.push_old_and_new(node, line, column, [old, new]);
                }
                // Folded, a side that does not fit is a placeholder:
                // `~ rule  {⋯} → (known after apply)`.
                [old, new] if !open => {
                    let [old, new] = [
                        old.unwrap_or_else(|| placeholder(&sides[0])),
                        new.unwrap_or_else(|| placeholder(&sides[1])),
                    ];
                    line.pad_to(column);
                    line.append_separated("  ", old.with(" → ", Tone::Muted).then(new));
                    return self.push_with_symbol(
                        node.edit,
                        annotated(line, node),
                        RowRole::Node,
                        Some(open),
                    );
                }
                _ => {}
            }
        }
        line.append_separated("  ", identifying_values(node, neighbour, self.options));
        let is_row_blank = line.is_empty() && !self.path.is_empty() && node.encodings.is_empty();
        if !open && !is_explained_by_row || is_row_blank {
            line.append_separated("  ", placeholder(node));
        }
        let line = annotated(line, node);
        // The root has no name, so with nothing else to say it gets no row.
        if line.is_empty() && self.path.is_empty() {
            return self.push_content(node);
        }
        self.push_with_symbol(shown_edit(node), line, RowRole::Node, Some(open));
        if open {
            self.with_indent(|builder| builder.push_content(node));
        }
    }

    /// Adds the rows below the row of a container.
    fn push_content(&mut self, node: &DiffNode) {
        match &node.shape {
            Shape::Map(_) => self.push_map(node),
            Shape::List(_) => self.push_list(node),
            Shape::TypeChange(_) => {
                // The removed value, then the added one.
                self.push_child(node, 0);
                self.push_child(node, 1);
            }
            Shape::Lines(lines) => {
                for row in
                    text::rows(lines, self.options, |at| self.is_unfolded(RowRole::Unchanged(at)))
                {
                    match row {
                        TextRow::Gap { start, count } => {
                            self.push_fold_row(
                                RowRole::Unchanged(start),
                                &plural(count, "unchanged line"),
                                /* can_open */ true,
                            );
                        }
                        TextRow::Line { edit, line } => {
                            self.push_row(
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

/// The edit to show for `node`. An element that is only reordered is still shown as changed.
fn shown_edit(node: &DiffNode) -> Edit {
    if node.edit == Edit::Same && is_reordered(node) { Edit::Changed } else { node.edit }
}
