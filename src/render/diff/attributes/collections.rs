//! Which entries of a map and elements of a list are shown, and in what order.

use super::{Writer, is_kept_secret};
use crate::diff::{Edit, Label, Node, Shape};
use crate::render::diff::labels::name;
use crate::render::diff::row::Part;
use crate::render::{Line, Tone};

/// More values than this that merely become unknown are folded into one row.
const FEW_UNKNOWN: usize = 3;

/// A list with no more unchanged scalars than this shows them.
const FEW_UNCHANGED: usize = 3;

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
    pub(super) fn map(&mut self, map: &Node) {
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
        if !folds_unknown {
            first.extend(&unknown);
        }
        if self.view.unchanged || map.edit == Edit::Same && !self.path.is_empty() {
            first.extend(&unchanged);
        }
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

    pub(super) fn list(&mut self, list: &Node) {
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
                for at in present {
                    self.child(list, at);
                }
            }
            start = range.end;
        }
    }

    fn rank(&self, node: &Node, in_whole_value: bool) -> Rank {
        if node.any(&|node| node.forces_replacement) {
            Rank::Forces
        } else if self.has_hit(node) {
            Rank::Edited
        } else if is_kept_secret(node) {
            Rank::Slight
        } else if node.edit == Edit::Same || in_whole_value && node.is_blank() {
            Rank::Unchanged
        } else if node.becomes_unknown() {
            Rank::Unknown
        } else if node.is_blank() {
            Rank::Slight
        } else {
            Rank::Edited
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
}

fn elided(nodes: &[Node]) -> usize {
    let count = |node: &Node| if let Shape::Elided(count) = node.shape { count } else { 0 };
    nodes.iter().map(count).fold(0, usize::saturating_add)
}
