//! Decides which entries of a map and which elements of a list are shown or folded, and in what
//! order.

use super::{RowBuilder, SYMBOL_WIDTH, is_unchanged_secret};
use crate::diff::{DiffNode, Edit, EditDetail, Label, Shape};
use crate::render::diff::labels::{is_reordered, is_short_list, name};
use crate::render::diff::row::RowRole;
use crate::render::{Line, Tone};

/// If more values than this only become unknown, they are folded into one row.
const MAX_UNKNOWN_ROWS: usize = 3;

/// A list with at most this many unchanged scalars shows them.
const MAX_UNCHANGED_SHOWN: usize = 3;

/// A longer unchanged string is not shown beside an edit.
const MAX_CONTEXT_LEN: usize = 120;

/// An entry with more children than this does not count when the values of a map are aligned.
const MAX_ALIGNED_CHILDREN: usize = 2;

/// The row that names the unknown values is never cut to fewer columns than this.
const MIN_UNKNOWN_ROW_WIDTH: usize = 24;

/// If there are more mirrors than this, their row counts them and does not name them.
const MAX_MIRRORS_NAMED: usize = 3;

/// If a destroyed object has more other attributes than this, they are folded.
const MAX_DESTROYED_ROWS: usize = 4;

/// The attributes by which people know an object, in the order in which a destroy lists them. `*_name`
/// stands for those that end in `_name` or `_identifier`.
#[rustfmt::skip]
const IDENTITY: &[&str] = &[
    "name", "bucket", "identifier", "*_name", "filename", "email", "cidr_block", "id", "arn", "self_link",
    "namespace", "project", "location", "description", "input", "metadata", "tags", "labels",
];

const ONLY_EMPTY: &str = "with only null vs empty";

/// The kinds of entry in a map. Those that force a replacement are listed first, and then the
/// edited ones. Each other kind may be folded into one row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// The attribute forces a replacement.
    ForcesReplacement,
    /// The attribute has this index in `IDENTITY`, and its object is destroyed.
    Identity(usize),
    /// The value changes, or matches the search.
    Edited,
    /// The value only changes between null and empty.
    Empty,
    /// A sensitive value that does not change.
    UnchangedSecret,
    /// The attribute repeats the edit of another, as `tags_all` does.
    Mirrored,
    /// The config file mutes the attribute.
    Muted,
    /// The value becomes known only after apply.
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
    /// The index of each child on the way from the map to `end`.
    steps: Vec<usize>,
    end: &'n DiffNode,
}

impl RowBuilder<'_> {
    /// Adds the entries of a map that are listed one by one, and then a row for each kind that is
    /// folded.
    pub(super) fn push_map(&mut self, map: &DiffNode) {
        let children = map.children();
        let is_added_or_removed = matches!(map.edit, Edit::Added | Edit::Removed);
        self.in_added_or_removed = is_added_or_removed;
        let is_destroyed = map.edit == Edit::Removed && self.path.is_empty();
        let rank = |child| match self.rank(child, is_added_or_removed) {
            Rank::Edited if is_destroyed => identity(child).map_or(Rank::Edited, Rank::Identity),
            rank => rank,
        };
        let mut ranked: Vec<_> = children.iter().map(rank).zip(0..).collect();
        ranked.sort_unstable();
        let indexes_with = |ranks: &[Rank]| -> Vec<usize> {
            let has_rank = |(rank, at): &&(Rank, usize)| {
                ranks.contains(rank) && children[*at].label != Label::None
            };
            ranked.iter().filter(has_rank).map(|(_, at)| *at).collect()
        };
        let (unknown, unchanged) =
            (indexes_with(&[Rank::Unknown]), indexes_with(&[Rank::Unchanged]));
        let (empty, secrets) =
            (indexes_with(&[Rank::Empty]), indexes_with(&[Rank::UnchangedSecret]));
        let mirrored = indexes_with(&[Rank::Mirrored]);
        let folds_unknown = unknown.len() > MAX_UNKNOWN_ROWS && !self.options.show_unchanged;
        let folds_secrets = secrets.len() > 1 && !self.options.show_unchanged;
        let is_identity =
            |(rank, at): &(Rank, usize)| matches!(rank, Rank::Identity(_)).then_some(*at);
        let mut listed: Vec<_> = ranked.iter().filter_map(is_identity).collect();
        let edited = indexes_with(&[Rank::ForcesReplacement, Rank::Edited]);
        let folds_destroyed = self.options.folds_deletes
            && !self.options.show_unchanged
            && !listed.is_empty()
            && edited.len() > MAX_DESTROYED_ROWS
            && !self.has_hit(map);
        listed.extend(edited.iter().filter(|_| !folds_destroyed));
        for (entries, folds) in
            [(&empty, self.folds_empty), (&secrets, folds_secrets), (&unknown, folds_unknown)]
        {
            listed.extend(entries.iter().filter(|_| !folds));
        }
        if self.options.show_unchanged || map.edit == Edit::Same && !self.path.is_empty() {
            listed.extend(&unchanged);
        }
        self.push_entries(map, &listed);
        if folds_destroyed {
            let text = format!("{} other attributes", edited.len());
            self.push_folded_entries(map, &edited, RowRole::Destroyed, &text);
        }
        if let muted @ [_, ..] = &indexes_with(&[Rank::Muted])[..] {
            self.push_folded_entries(map, muted, RowRole::Muted, &format!("{} muted", muted.len()));
        }
        if folds_unknown {
            self.push_unknown_entries(map, &unknown);
        }
        if !mirrored.is_empty() {
            self.push_folded_entries(
                map,
                &mirrored,
                RowRole::Mirrored,
                &mirror_summary(map, &mirrored),
            );
        }
        if self.folds_empty && !empty.is_empty() {
            self.push_folded_entries(
                map,
                &empty,
                RowRole::Empty(0),
                &format!("{} {ONLY_EMPTY}", empty.len()),
            );
        }
        if folds_secrets {
            let text = format!("{} sensitive values, unchanged", secrets.len());
            self.push_folded_entries(map, &secrets, RowRole::UnchangedSecrets, &text);
        }
        let elided = elided_count(children);
        // The unchanged entries, unless they have been listed above.
        let unlisted = if listed.ends_with(&unchanged) { &[][..] } else { &unchanged };
        let word = if is_added_or_removed { "empty" } else { "unchanged" };
        // A nested map leaves its unchanged entries out silently, unless they are asked for or it
        // would have no row.
        let counts_unchanged =
            self.path.is_empty() || self.options.show_unchanged || listed.is_empty();
        if counts_unchanged && !unlisted.is_empty() {
            let text = format!("{} {word}", unlisted.len() + elided);
            self.push_folded_entries(map, unlisted, RowRole::Unchanged(0), &text);
        } else if counts_unchanged && elided > 0 {
            self.push_fold_row(
                RowRole::Unchanged(0),
                &format!("{elided} {word}, which the text leaves out"),
                /* can_open */ false,
            );
        }
    }

    /// Adds the elements of a list in order. Consecutive elements that are not shown are folded
    /// into one row.
    pub(super) fn push_list(&mut self, list: &DiffNode) {
        let elements = list.children();
        let unchanged = elements.iter().filter(|element| element.edit == Edit::Same);
        let has_few_unchanged = unchanged.clone().count() <= MAX_UNCHANGED_SHOWN
            && unchanged.clone().all(fits_as_context);
        let shows_reordering = list.detail == Some(EditDetail::Reordered) && is_short_list(list);
        let shows_all = self.options.show_unchanged
            || list.edit == Edit::Same
            || has_few_unchanged
            || shows_reordering && unchanged.clone().all(fits_as_context);
        let display = |element: &DiffNode| match element.shape {
            Shape::Elided(_) => ElementDisplay::FoldedAsUnchanged,
            _ if self.has_hit(element) || shows_reordering && is_reordered(element) => {
                ElementDisplay::Shown
            }
            _ if self.folds_empty && !is_reordered(element) && is_only_null_vs_empty(element) => {
                ElementDisplay::FoldedAsEmpty
            }
            _ if shows_all || element.is_relevant() => ElementDisplay::Shown,
            _ => ElementDisplay::FoldedAsUnchanged,
        };
        let displays: Vec<_> = elements.iter().map(display).collect();
        let mut start = 0;
        for chunk in displays.chunk_by(ElementDisplay::eq) {
            let range = start..start + chunk.len();
            // Elided elements are counted, but the input does not hold them, so they cannot be
            // unfolded.
            let present =
                range.clone().filter(|at| !matches!(elements[*at].shape, Shape::Elided(_)));
            let present_count = present.clone().count();
            let count = present_count + elided_count(&elements[range.clone()]);
            let is_open = match chunk[0] {
                ElementDisplay::Shown => true,
                ElementDisplay::FoldedAsEmpty => {
                    self.push_fold_row(
                        RowRole::Empty(start),
                        &format!("{count} {ONLY_EMPTY}"),
                        /* can_open */ true,
                    )
                }
                ElementDisplay::FoldedAsUnchanged => self.push_fold_row(
                    RowRole::Unchanged(start),
                    &format!("{count} unchanged"),
                    present_count > 0,
                ),
            };
            if is_open {
                // What the user has unfolded is not folded again further down.
                let folds_empty = self.folds_empty;
                self.folds_empty &= chunk[0] == ElementDisplay::Shown;
                present.for_each(|at| self.push_child(list, at));
                self.folds_empty = folds_empty;
            }
            start = range.end;
        }
    }

    /// Adds one row that stands for the entries of `map` at `indexes`, and the entries too if the
    /// user has unfolded it.
    fn push_folded_entries(
        &mut self,
        map: &DiffNode,
        indexes: &[usize],
        role: RowRole,
        text: &str,
    ) {
        if self.push_fold_row(role, text, /* can_open */ true) {
            // What the user has unfolded is not folded again further down.
            let folded = (std::mem::take(&mut self.folds_empty), std::mem::take(&mut self.muted));
            self.push_entries(map, indexes);
            (self.folds_empty, self.muted) = folded;
        }
    }

    fn rank(&self, node: &DiffNode, in_added_or_removed: bool) -> Rank {
        if node.any(&|node| node.forces_replacement) {
            Rank::ForcesReplacement
        } else if self.has_hit(node) {
            Rank::Edited
        } else if is_unchanged_secret(node) {
            Rank::UnchangedSecret
        } else if node.edit == Edit::Same || in_added_or_removed && node.is_blank() {
            Rank::Unchanged
        } else if self.muted.contains(node) {
            Rank::Muted
        } else if node.mirrors.is_some() && !self.options.show_unchanged {
            Rank::Mirrored
        } else if node.becomes_unknown() && node.expected.is_none() {
            Rank::Unknown
        } else if node.is_blank()
            || self.folds_empty && !in_added_or_removed && is_only_null_vs_empty(node)
        {
            Rank::Empty
        } else {
            Rank::Edited
        }
    }

    /// Adds the entries of `map` at `indexes`, with their values aligned.
    fn push_entries(&mut self, map: &DiffNode, indexes: &[usize]) {
        let paths: Vec<_> =
            indexes.iter().map(|at| self.joined_path(&map.children()[*at], *at)).collect();
        let widths = paths
            .iter()
            .filter(|path| path.end.children().len() <= MAX_ALIGNED_CHILDREN)
            .map(|path| path.name.chars().count());
        // A name that takes over a third of the width would push all values too far right.
        let column = widths.filter(|width| *width <= self.options.width / 3).max().unwrap_or(0);
        let in_added_or_removed = self.in_added_or_removed;
        for JoinedPath { name, steps, end } in paths {
            self.with_path(&steps, |builder| builder.push_node(end, &name, column, None));
            // `push_map` overwrites this for a nested map.
            self.in_added_or_removed = in_added_or_removed;
        }
    }

    /// Adds a row such as `4 known after apply  arn, id, …`, and the entries below it if it is
    /// unfolded.
    fn push_unknown_entries(&mut self, map: &DiffNode, indexes: &[usize]) {
        let open = self.is_unfolded(RowRole::Unknown);
        let names: Vec<_> =
            indexes.iter().filter_map(|at| map.children()[*at].label.key()).collect();
        let mut line = Line::styled(&format!("{} known after apply", indexes.len()), Tone::Plain);
        if !open {
            line.push(&format!("  {}", names.join(", ")), Tone::Muted);
            line = line.truncated(
                self.options
                    .width
                    .saturating_sub(self.indent + SYMBOL_WIDTH)
                    .max(MIN_UNKNOWN_ROW_WIDTH),
            );
        }
        let edit = if map.edit == Edit::Added { Edit::Added } else { Edit::Changed };
        self.push_with_symbol(edit, line, RowRole::Unknown, Some(open));
        if open {
            self.with_indent(|builder| builder.push_entries(map, indexes));
        }
    }

    /// Follows `start`, the entry at index `at` of its map, down for as long as only one child is
    /// to be shown.
    fn joined_path<'n>(&self, start: &'n DiffNode, at: usize) -> JoinedPath<'n> {
        let mut path = JoinedPath { name: name(start), steps: vec![at], end: start };
        loop {
            let end = path.end;
            let is_annotated =
                !end.encodings.is_empty() || end.detail.is_some() || end.forces_replacement;
            let mut shown = end
                .children()
                .iter()
                .enumerate()
                .filter(|(_, c)| c.is_relevant() || is_unchanged_secret(c) || self.has_hit(c));
            let (at, child) = match (&end.shape, shown.next(), shown.next()) {
                // An annotation such as `json` needs the row of its own node.
                _ if is_annotated => return path,
                // A single block is a list of one, and its index says nothing.
                (Shape::List(elements), ..)
                    if matches!(elements[..], [DiffNode { shape: Shape::Map(_), .. }]) =>
                {
                    (0, &elements[0])
                }
                (Shape::Map(_), Some(only_child), None)
                    if end.edit == Edit::Changed && !self.options.show_unchanged =>
                {
                    path.name = format!("{}.{}", path.name, name(only_child.1));
                    only_child
                }
                _ => return path,
            };
            path.steps.push(at);
            path.end = child;
        }
    }
}

/// The index of an attribute in `IDENTITY`.
fn identity(attribute: &DiffNode) -> Option<usize> {
    let name = attribute.label.key()?;
    let is_name = ["_name", "_identifier"].iter().any(|end| name.ends_with(end))
        && !["_domain_name", "dns_name"].iter().any(|end| name.ends_with(end));
    IDENTITY.iter().position(|known| *known == if is_name { "*_name" } else { name })
}

/// Whether an element is short enough to show as context.
fn fits_as_context(node: &DiffNode) -> bool {
    match &node.shape {
        Shape::Scalar { after, .. } => {
            after.text().is_none_or(|text| text.len() <= MAX_CONTEXT_LEN)
        }
        Shape::Lines(_) => false,
        _ => node.children().is_empty(),
    }
}

/// Whether `node` changes only between null and empty, and forces no replacement.
fn is_only_null_vs_empty(node: &DiffNode) -> bool {
    node.edit != Edit::Same
        && !node.changes_substantially()
        && !node.any(&|below| below.forces_replacement)
}

/// The text for folded mirrors, such as `tags_all as in tags`.
fn mirror_summary(map: &DiffNode, indexes: &[usize]) -> String {
    let entries = || indexes.iter().map(|at| &map.children()[*at]);
    let mut sources: Vec<_> = entries().filter_map(|entry| entry.mirrors).collect();
    sources.sort_unstable();
    sources.dedup();
    let what = match indexes.len() {
        ..=MAX_MIRRORS_NAMED => entries().map(name).collect::<Vec<_>>().join(", "),
        count => format!("{count} more"),
    };
    format!("{what} as in {}", sources.join(" and "))
}

/// How many unchanged values among `nodes` plan text has left out.
fn elided_count(nodes: &[DiffNode]) -> usize {
    let count = |node: &DiffNode| if let Shape::Elided(count) = node.shape { count } else { 0 };
    nodes.iter().map(count).fold(0, usize::saturating_add)
}
