//! Decides which entries of a map and which elements of a list are shown or folded, and in what
//! order.

use super::{RowBuilder, is_kept_secret};
use crate::diff::{DiffNode, Edit, EditDetail, Label, Shape};
use crate::render::diff::labels::{has_moved, is_short, name};
use crate::render::diff::row::RowRole;
use crate::render::{Line, Tone};

/// If more values than this only become unknown, they are folded into one row.
const MAX_UNKNOWN_ROWS: usize = 3;

/// A list with at most this many unchanged scalars shows them.
const MAX_UNCHANGED_SHOWN: usize = 3;

/// A longer unchanged string is not shown beside an edit.
const MAX_NEIGHBOUR_LEN: usize = 120;

const ONLY_EMPTY: &str = "with only null vs empty";

/// The kinds of attribute in a map, in the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// The attribute forces a replacement.
    Forces,
    Edited,
    /// The value only changes between null and empty.
    Empty,
    /// A sensitive value that does not change.
    KeptSecret,
    /// The attribute repeats the edit of another, as `tags_all` does.
    Mirrored,
    Unknown,
    Unchanged,
}

/// Whether an element of a list is shown, or into which row it is folded.
#[derive(Clone, Copy, PartialEq)]
enum ElementDisplay {
    Shown,
    FoldedAsEmpty,
    FoldedAsUnchanged,
}

/// A path such as `spec.template.image` that is shown on one row, because nothing else changes
/// along it.
struct JoinedPath<'n> {
    name: String,
    steps: Vec<usize>,
    end: &'n DiffNode,
}

impl RowBuilder<'_> {
    pub(super) fn map(&mut self, map: &DiffNode) {
        let children = map.children();
        let is_added_or_removed = matches!(map.edit, Edit::Added | Edit::Removed);
        self.in_whole_value = is_added_or_removed;
        let mut ranked: Vec<_> =
            children.iter().map(|c| self.rank(c, is_added_or_removed)).zip(0..).collect();
        ranked.sort_unstable();
        let having = |ranks: &[Rank]| -> Vec<usize> {
            let wanted = |(rank, at): &&(Rank, usize)| {
                ranks.contains(rank) && children[*at].label != Label::None
            };
            ranked.iter().filter(wanted).map(|(_, at)| *at).collect()
        };
        let (unknown, unchanged) = (having(&[Rank::Unknown]), having(&[Rank::Unchanged]));
        let (empty, secrets) = (having(&[Rank::Empty]), having(&[Rank::KeptSecret]));
        let mirrored = having(&[Rank::Mirrored]);
        let folds_unknown = unknown.len() > MAX_UNKNOWN_ROWS && !self.options.unchanged;
        let folds_secrets = secrets.len() > 1 && !self.options.unchanged;
        let mut first = having(&[Rank::Forces, Rank::Edited]);
        for (entries, folds) in
            [(&empty, self.folds_empty), (&secrets, folds_secrets), (&unknown, folds_unknown)]
        {
            first.extend(entries.iter().filter(|_| !folds));
        }
        if self.options.unchanged || map.edit == Edit::Same && !self.path.is_empty() {
            first.extend(&unchanged);
        }
        self.entries(map, &first);
        if folds_unknown {
            self.unknown_entries(map, &unknown);
        }
        if !mirrored.is_empty() {
            self.folded(map, &mirrored, RowRole::Mirrored, &mirror_summary(map, &mirrored));
        }
        if self.folds_empty && !empty.is_empty() {
            self.folded(map, &empty, RowRole::Empty(0), &format!("{} {ONLY_EMPTY}", empty.len()));
        }
        if folds_secrets {
            let text = format!("{} sensitive values, unchanged", secrets.len());
            self.folded(map, &secrets, RowRole::KeptSecrets, &text);
        }
        let elided = elided(children);
        let hidden = if first.ends_with(&unchanged) { &[][..] } else { &unchanged };
        let word = if is_added_or_removed { "empty" } else { "unchanged" };
        let wanted = self.path.is_empty() || self.options.unchanged || first.is_empty();
        if wanted && !hidden.is_empty() {
            let text = format!("{} {word}", hidden.len() + elided);
            self.folded(map, hidden, RowRole::Unchanged(0), &text);
        } else if wanted && elided > 0 {
            self.gap(
                RowRole::Unchanged(0),
                &format!("{elided} {word}, which the text leaves out"),
                false,
            );
        }
    }

    pub(super) fn list(&mut self, list: &DiffNode) {
        let elements = list.children();
        let same = elements.iter().filter(|element| element.edit == Edit::Same);
        let few = same.clone().count() <= MAX_UNCHANGED_SHOWN && same.clone().all(fits_as_context);
        let shows_moves = list.detail == Some(EditDetail::Reordered) && is_short(list);
        let all = self.options.unchanged
            || list.edit == Edit::Same
            || few
            || shows_moves && same.clone().all(fits_as_context);
        let display = |e: &DiffNode| match e.shape {
            Shape::Elided(_) => ElementDisplay::FoldedAsUnchanged,
            _ if self.has_hit(e) || shows_moves && has_moved(e) => ElementDisplay::Shown,
            _ if self.folds_empty && !has_moved(e) && swaps_only_empty(e) => {
                ElementDisplay::FoldedAsEmpty
            }
            _ if all || e.is_relevant() => ElementDisplay::Shown,
            _ => ElementDisplay::FoldedAsUnchanged,
        };
        let displays: Vec<_> = elements.iter().map(display).collect();
        let mut start = 0;
        for run in displays.chunk_by(ElementDisplay::eq) {
            let range = start..start + run.len();
            let present =
                range.clone().filter(|at| !matches!(elements[*at].shape, Shape::Elided(_)));
            let left_out = present.clone().count();
            let count = left_out + elided(&elements[range.clone()]);
            let is_open = match run[0] {
                ElementDisplay::Shown => true,
                ElementDisplay::FoldedAsEmpty => {
                    self.gap(RowRole::Empty(start), &format!("{count} {ONLY_EMPTY}"), true)
                }
                ElementDisplay::FoldedAsUnchanged => {
                    self.gap(RowRole::Unchanged(start), &format!("{count} unchanged"), left_out > 0)
                }
            };
            if is_open {
                let folds_empty = self.folds_empty;
                self.folds_empty &= run[0] == ElementDisplay::Shown;
                present.for_each(|at| self.child(list, at));
                self.folds_empty = folds_empty;
            }
            start = range.end;
        }
    }

    /// Adds one row that stands for the entries `which` of `map`, and the entries too if the user
    /// has unfolded it.
    fn folded(&mut self, map: &DiffNode, which: &[usize], part: RowRole, text: &str) {
        if self.gap(part, text, true) {
            let folds_empty = std::mem::take(&mut self.folds_empty);
            self.entries(map, which);
            self.folds_empty = folds_empty;
        }
    }

    fn rank(&self, node: &DiffNode, in_whole_value: bool) -> Rank {
        if node.any(&|node| node.forces_replacement) {
            Rank::Forces
        } else if self.has_hit(node) {
            Rank::Edited
        } else if is_kept_secret(node) {
            Rank::KeptSecret
        } else if node.edit == Edit::Same || in_whole_value && node.is_blank() {
            Rank::Unchanged
        } else if node.mirrors.is_some() && !self.options.unchanged {
            Rank::Mirrored
        } else if node.becomes_unknown() {
            Rank::Unknown
        } else if node.is_blank() || self.folds_empty && !in_whole_value && swaps_only_empty(node) {
            Rank::Empty
        } else {
            Rank::Edited
        }
    }

    fn entries(&mut self, map: &DiffNode, which: &[usize]) {
        let chains: Vec<_> = which.iter().map(|at| self.chain(&map.children()[*at], *at)).collect();
        let widths =
            chains.iter().filter(|c| c.end.children().len() < 3).map(|c| c.name.chars().count());
        let column = widths.filter(|width| *width <= self.options.width / 3).max().unwrap_or(0);
        let in_whole_value = self.in_whole_value;
        for JoinedPath { name, steps, end } in chains {
            self.at(&steps, |writer| writer.named(end, &name, column, None));
            self.in_whole_value = in_whole_value;
        }
    }

    fn unknown_entries(&mut self, map: &DiffNode, which: &[usize]) {
        let open = self.is_open(RowRole::Unknown, false);
        let names: Vec<_> = which.iter().filter_map(|at| map.children()[*at].label.key()).collect();
        let mut line = Line::styled(&format!("{} known after apply", which.len()), Tone::Plain);
        if !open {
            line.push(&format!("  {}", names.join(", ")), Tone::Muted);
            line = line.truncated(self.options.width.saturating_sub(self.indent + 2).max(24));
        }
        let edit = if map.edit == Edit::Added { Edit::Added } else { Edit::Changed };
        self.push(edit, line, RowRole::Unknown, Some(open));
        if open {
            self.indented(|writer| writer.entries(map, which));
        }
    }

    fn chain<'n>(&self, start: &'n DiffNode, at: usize) -> JoinedPath<'n> {
        let mut chain = JoinedPath { name: name(start), steps: vec![at], end: start };
        loop {
            let end = chain.end;
            let plain = end.encodings.is_empty() && end.detail.is_none() && !end.forces_replacement;
            let mut shown = end
                .children()
                .iter()
                .enumerate()
                .filter(|(_, c)| c.is_relevant() || is_kept_secret(c) || self.has_hit(c));
            let (at, child) = match (&end.shape, shown.next(), shown.next()) {
                _ if !plain => return chain,
                // A single block is a list of one, and its index says nothing.
                (Shape::List(elements), ..)
                    if matches!(elements[..], [DiffNode { shape: Shape::Map(_), .. }]) =>
                {
                    (0, &elements[0])
                }
                (Shape::Map(_), Some(only), None)
                    if end.edit == Edit::Changed && !self.options.unchanged =>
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

/// Whether an element is short enough to show as context.
fn fits_as_context(node: &DiffNode) -> bool {
    match &node.shape {
        Shape::Scalar { after, .. } => {
            after.text().is_none_or(|text| text.len() <= MAX_NEIGHBOUR_LEN)
        }
        Shape::Lines(_) => false,
        _ => node.children().is_empty(),
    }
}

fn swaps_only_empty(node: &DiffNode) -> bool {
    node.edit != Edit::Same
        && !node.changes_substantially()
        && !node.any(&|below| below.forces_replacement)
}

/// The text for folded mirrors, such as `tags_all as in tags`.
fn mirror_summary(map: &DiffNode, which: &[usize]) -> String {
    let entries = || which.iter().map(|at| &map.children()[*at]);
    let mut sources: Vec<_> = entries().filter_map(|entry| entry.mirrors).collect();
    sources.sort_unstable();
    sources.dedup();
    let what = match which.len() {
        ..=3 => entries().map(name).collect::<Vec<_>>().join(", "),
        count => format!("{count} more"),
    };
    format!("{what} as in {}", sources.join(" and "))
}

fn elided(nodes: &[DiffNode]) -> usize {
    let count = |node: &DiffNode| if let Shape::Elided(count) = node.shape { count } else { 0 };
    nodes.iter().map(count).fold(0, usize::saturating_add)
}
