//! A tree of differences as rows: what changes, with just enough around it to place it.

use super::labels::{annotated, identity, name, outline};
use super::row::{Part, Row, Spot, View};
use super::symbols::{Symbol, plural};
use super::text::{self, TextRow};
use super::values::{self, inline};
use super::{Line, Tone};
use crate::diff::{Edit, Label, Node, Remark, Scalar, Shape};

/// More values than this that merely become unknown are folded into one row.
const FEW_UNKNOWN: usize = 3;

/// A list with no more unchanged scalars than this shows them.
const FEW_UNCHANGED: usize = 3;

pub fn rows(root: &Node, view: &View) -> Vec<Row> {
    let mut writer = Writer {
        view,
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
        _ => writer.node(root, 0),
    }
    writer.rows
}

struct Writer<'a> {
    view: &'a View,
    rows: Vec<Row>,
    path: Vec<usize>,
    indent: usize,
    /// Whether the current node is part of something that is added or removed as a whole.
    in_whole_value: bool,
    at_secret: bool,
}

/// Attributes are listed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Forces,
    Edited,
    /// Null against empty, or a secret that stays as it is.
    Slight,
    Unknown,
    Unchanged,
}

/// A node reached through ancestors in which nothing else changes, with their names joined.
struct Chain<'n> {
    name: String,
    steps: Vec<usize>,
    end: &'n Node,
}

impl Writer<'_> {
    fn spot(&self, part: Part) -> Spot {
        Spot { path: self.path.clone(), part }
    }

    fn is_open(&self, part: Part, at_first: bool) -> bool {
        at_first != (!self.view.toggled.is_empty() && self.view.toggled.contains(&self.spot(part)))
    }

    fn push(&mut self, edit: Edit, line: Line, part: Part, open: Option<bool>) {
        let symbol = Symbol::of_edit(edit);
        let start = Line::spaces(self.indent).with(symbol.text, symbol.tone).with(" ", Tone::Plain);
        self.push_bare(start.then(line), edit, part, open);
    }

    fn push_bare(&mut self, line: Line, edit: Edit, part: Part, open: Option<bool>) {
        let (hang, spot) = (self.indent + 4, Some(self.spot(part)));
        self.rows.push(Row { line, hang, edit: Some(edit), is_secret: self.at_secret, spot, open });
    }

    /// Writes the row for something left out, and returns whether it has been unfolded.
    fn gap(&mut self, start: usize, text: &str, can_open: bool) -> bool {
        let open = can_open.then(|| self.is_open(Part::Unchanged(start), false));
        let sign = if open == Some(true) { "▾" } else { "⋯" };
        let line = Line::spaces(self.indent).with(&format!("{sign} {text}"), Tone::Muted);
        self.push_bare(line, Edit::Same, Part::Unchanged(start), open);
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

    fn has_hit(&self, node: &Node) -> bool {
        let highlighter = &self.view.highlighter;
        let found = |text: Option<&str>| text.is_some_and(|t| !highlighter.in_value(t).is_empty());
        highlighter.seeks_values()
            && node.any(&|node| match &node.shape {
                Shape::Scalar { before, after } => found(before.text()) || found(after.text()),
                Shape::Lines(lines) => lines.iter().any(|line| found(Some(&line.text))),
                _ => false,
            })
    }

    fn rank(&self, node: &Node, in_whole_value: bool) -> Rank {
        match () {
            () if node.any(&|node| node.forces_replacement) => Rank::Forces,
            () if self.has_hit(node) => Rank::Edited,
            () if is_kept_secret(node) => Rank::Slight,
            () if node.edit == Edit::Same || in_whole_value && node.is_blank() => Rank::Unchanged,
            () if node.becomes_unknown() => Rank::Unknown,
            () if node.is_blank() => Rank::Slight,
            () => Rank::Edited,
        }
    }

    fn map(&mut self, map: &Node) {
        let children = map.children();
        let whole = matches!(map.edit, Edit::Added | Edit::Removed);
        self.in_whole_value = whole;
        let mut ranked: Vec<_> = children.iter().map(|c| self.rank(c, whole)).zip(0..).collect();
        ranked.sort_unstable();
        let having = |ranks: &[Rank]| -> Vec<usize> {
            let wanted = |(rank, at): &&(Rank, usize)| {
                ranks.contains(rank) && children[*at].label != Label::None
            };
            ranked.iter().filter(wanted).map(|(_, at)| *at).collect()
        };
        let (unknown, unchanged) = (having(&[Rank::Unknown]), having(&[Rank::Unchanged]));
        let mut first = having(&[Rank::Forces, Rank::Edited, Rank::Slight]);
        let folds_unknown = unknown.len() > FEW_UNKNOWN && !self.view.unchanged;
        first.extend(unknown.iter().filter(|_| !folds_unknown));
        first.extend(
            unchanged
                .iter()
                .filter(|_| self.view.unchanged || map.edit == Edit::Same && !self.path.is_empty()),
        );
        self.entries(map, &first);
        if folds_unknown {
            self.unknown_entries(map, &unknown);
        }
        let elided = elided(children);
        let hidden = if first.ends_with(&unchanged) { &[][..] } else { &unchanged };
        let word = if whole { "empty" } else { "unchanged" };
        let wanted = self.path.is_empty() || self.view.unchanged || first.is_empty();
        if wanted && !hidden.is_empty() {
            if self.gap(0, &format!("{} {word}", hidden.len() + elided), true) {
                self.entries(map, hidden);
            }
        } else if wanted && elided > 0 {
            self.gap(0, &format!("{elided} {word}, which the text leaves out"), false);
        }
    }

    fn entries(&mut self, map: &Node, which: &[usize]) {
        let chains: Vec<_> = which.iter().map(|at| self.chain(&map.children()[*at], *at)).collect();
        let widths =
            chains.iter().filter(|c| c.end.children().len() < 3).map(|c| c.name.chars().count());
        let column = widths.filter(|width| *width <= self.view.width / 3).max().unwrap_or(0);
        let in_whole_value = self.in_whole_value;
        for Chain { name, steps, end } in chains {
            self.at(&steps, |writer| writer.named(end, &name, column));
            self.in_whole_value = in_whole_value;
        }
    }

    fn unknown_entries(&mut self, map: &Node, which: &[usize]) {
        let open = self.is_open(Part::Unknown, false);
        let names: Vec<_> = which.iter().filter_map(|at| map.children()[*at].label.key()).collect();
        let mut line = Line::of(&format!("{} known after apply", which.len()), Tone::Plain);
        if !open {
            line.push(&format!("  {}", names.join(", ")), Tone::Muted);
            line = line.truncated(self.view.width.saturating_sub(self.indent + 2).max(24));
        }
        let edit = if map.edit == Edit::Added { Edit::Added } else { Edit::Changed };
        self.push(edit, line, Part::Unknown, Some(open));
        if open {
            self.indented(|writer| writer.entries(map, which));
        }
    }

    fn chain<'n>(&self, start: &'n Node, at: usize) -> Chain<'n> {
        let mut chain = Chain { name: name(start), steps: vec![at], end: start };
        loop {
            let end = chain.end;
            let plain = end.encodings.is_empty() && end.remark.is_none() && !end.forces_replacement;
            let mut shown = end
                .children()
                .iter()
                .enumerate()
                .filter(|(_, c)| c.matters() || is_kept_secret(c) || self.has_hit(c));
            let (at, child) = match (&end.shape, shown.next(), shown.next()) {
                _ if !plain => return chain,
                // A lone block is a list of one, and its index says nothing.
                (Shape::List(lone), ..)
                    if matches!(lone[..], [Node { shape: Shape::Map(_), .. }]) =>
                {
                    (0, &lone[0])
                }
                (Shape::Map(_), Some(only), None)
                    if end.edit == Edit::Changed && !self.view.unchanged =>
                {
                    chain.name = format!("{}.{}", chain.name, name(only.1));
                    only
                }
                _ => return chain,
            };
            chain.steps.push(at);
            chain.end = child;
        }
    }

    fn list(&mut self, list: &Node) {
        let elements = list.children();
        let same = elements.iter().filter(|element| element.edit == Edit::Same);
        let few =
            same.clone().count() <= FEW_UNCHANGED && same.clone().all(|e| e.children().is_empty());
        let all = self.view.unchanged || list.edit == Edit::Same || few;
        let is_shown = |e: &Node| {
            !matches!(e.shape, Shape::Elided(_)) && (all || e.matters() || self.has_hit(e))
        };
        let shown: Vec<_> = elements.iter().map(is_shown).collect();
        let mut start = 0;
        for run in shown.chunk_by(bool::eq) {
            let range = start..start + run.len();
            let present =
                range.clone().filter(|at| !matches!(elements[*at].shape, Shape::Elided(_)));
            let left_out = present.clone().count();
            let count = left_out + elided(&elements[range.clone()]);
            if run[0] || self.gap(start, &format!("{count} unchanged"), left_out > 0) {
                present.for_each(|at| self.at(&[at], |writer| writer.node(&elements[at], 0)));
            }
            start = range.end;
        }
    }

    fn node(&mut self, node: &Node, column: usize) {
        self.named(node, &name(node), column);
    }

    fn named(&mut self, node: &Node, name: &str, column: usize) {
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
            (_, Some(value)) => self.leaf(node, node.edit, lead, column, value),
            (_, None) => self.container(node, label, column),
        }
        self.at_secret = false;
    }

    fn leaf(&mut self, node: &Node, edit: Edit, mut lead: Line, column: usize, value: Line) {
        lead.pad_to(column);
        lead.append_apart("  ", value);
        self.push(edit, annotated(lead, node), Part::Node, None);
    }

    /// An old and a new value: on one row if they fit, or else one above the other.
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

    fn container(&mut self, node: &Node, mut line: Line, column: usize) {
        let only_order =
            node.remark == Some(Remark::Reordered) && !node.children().iter().any(Node::matters);
        let slight = only_order
            || matches!(node.remark, Some(Remark::OnlyFormatting | Remark::OnlyLineEnds));
        let at_first =
            !(slight || node.becomes_unknown()) || self.view.unchanged || self.has_hit(node);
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
        line.append_apart("  ", identity(node, self.view));
        let nameless = line.is_empty() && !self.path.is_empty() && node.encodings.is_empty();
        if !open && !slight || nameless {
            line.append_apart("  ", outline(node));
        }
        let line = annotated(line, node);
        if line.is_empty() && self.path.is_empty() {
            return self.content(node);
        }
        self.push(node.edit, line, Part::Node, Some(open));
        if open {
            self.indented(|writer| writer.content(node));
        }
    }

    fn content(&mut self, node: &Node) {
        match &node.shape {
            Shape::Map(_) => self.map(node),
            Shape::List(_) => self.list(node),
            Shape::Swap(sides) => {
                (0..2).for_each(|at| self.at(&[at], |writer| writer.node(&sides[at], 0)));
            }
            Shape::Lines(lines) => {
                for row in
                    text::rows(lines, self.view, |at| self.is_open(Part::Unchanged(at), false))
                {
                    match row {
                        TextRow::Gap { start, count } => {
                            self.gap(start, &plural(count, "unchanged line"), true);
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

/// Whether a secret changes is all that can be said of it, so it is said either way.
fn is_kept_secret(node: &Node) -> bool {
    node.edit == Edit::Same && matches!(node.shape, Shape::Scalar { after: Scalar::Secret, .. })
}

fn elided(nodes: &[Node]) -> usize {
    let count = |node: &Node| if let Shape::Elided(count) = node.shape { count } else { 0 };
    nodes.iter().map(count).fold(0, usize::saturating_add)
}
