//! Renders one row of the tree: its review symbol, its action symbol, its label and its details.

use super::sections::outline_section_name;
use crate::analysis::{GroupHeading, LeafRow, LoadedPlan, Outline, OutlineSection, RowId, RowKind};
use crate::plan::ChangeId;
use crate::query::Highlighter;
use crate::render::diagnostic::diagnostic_title;
use crate::render::status::{review_symbol, stack_name, stack_prefix};
use crate::render::symbols::Symbol;
use crate::render::{Line, Style, Tone, cause, insight, plural};

/// An address is shortened to leave a high risk or an outcome this many columns, or a third of the
/// row.
const BADGE_WIDTH: usize = 13;
/// Details are left out if there are fewer columns for them than this.
const MIN_DETAILS_WIDTH: usize = 8;

/// The columns that the counts of a cause usually take at most.
const COUNTS_WIDTH: usize = 12;
/// The columns that the shortest place of a cause takes.
const PLACE_WIDTH: usize = 10;
/// The columns of the review symbol and the action symbol.
const MARGIN: usize = 6;

/// One row of an outline, with all that is needed to render it.
pub struct RowRenderer<'a> {
    pub loaded: &'a LoadedPlan,
    pub outline: &'a Outline,
    pub row: RowId,
    /// How many bytes at the start of the row's address to leave out.
    pub label_start: usize,
    /// Whether the row is unfolded.
    pub open: bool,
    /// Whether the label of a change begins with its stack.
    pub names_stack: bool,
    /// Finds the search hits in the address.
    pub highlighter: Option<&'a Highlighter>,
}

impl<'a> RowRenderer<'a> {
    pub fn new(loaded: &'a LoadedPlan, outline: &'a Outline, row: RowId) -> Self {
        let label_start = outline[row].label_start;
        Self {
            loaded,
            outline,
            row,
            label_start,
            open: true,
            names_stack: false,
            highlighter: None,
        }
    }

    /// The whole row in `width` columns, with the details at the right edge.
    pub fn fitted(&self, depth: usize, width: usize) -> Line {
        let mut line = self.review_symbol().then(Line::spaces(1 + 2 * depth)).then(self.symbol());
        let (kind, label, details) = (self.kind(), self.label(), self.details());
        let gap = if matches!(kind, RowKind::Leaf(_)) { 2 } else { 1 };
        let reserved_width = match kind {
            RowKind::Leaf(LeafRow::Change(id)) => {
                self.badge(id).width().min(BADGE_WIDTH.max(width / 3))
            }
            RowKind::Leaf(_) => 0,
            // Counts are never cut, or a destroy could hide in a folded row.
            _ => details.width(),
        };
        let label_width = width.saturating_sub(
            line.width() + if reserved_width > 0 { reserved_width + gap } else { 0 },
        );
        line.append(match kind {
            RowKind::Group(GroupHeading::Cause(id)) => {
                // Places line up, unless the counts are very long.
                let aligned =
                    label_width.saturating_sub(COUNTS_WIDTH.saturating_sub(details.width()));
                let width =
                    if label.width() + PLACE_WIDTH <= aligned { aligned } else { label_width };
                cause::with_place(self.loaded.analysis.cause(id), label, width)
            }
            RowKind::Leaf(LeafRow::Diagnostic(_)) | RowKind::Group(_) => {
                label.truncated(label_width)
            }
            _ => label.truncated_middle(label_width),
        });
        let available_width = width.saturating_sub(line.width() + gap);
        if available_width >= details.width().min(MIN_DETAILS_WIDTH) || reserved_width > 0 {
            let details = details.truncated(available_width);
            line.pad_to(width - details.width());
            line.append(details);
        }
        line
    }

    /// The columns that the row needs so that nothing but its list of attributes is cut.
    pub fn wanted_width(&self, depth: usize) -> usize {
        let details = match self.kind() {
            RowKind::Leaf(LeafRow::Change(id)) => {
                Line::joined([self.badge(id), self.status(id)], ", ").width()
            }
            _ => self.details().width(),
        };
        MARGIN + 2 * depth + self.label_with_place().width() + 2 + details
    }

    /// The label, which for a cause is followed by its place.
    pub fn label_with_place(&self) -> Line {
        match self.kind() {
            RowKind::Group(GroupHeading::Cause(id)) => {
                cause::cause_line(self.loaded.analysis.cause(id))
            }
            _ => self.label(),
        }
    }

    /// One column for the verdicts at and below this row. If there are none, `↳` is pulled in.
    pub fn review_symbol(&self) -> Line {
        let progress = self.loaded.progress_of_row(self.outline, self.row);
        if !progress.has_marks() && self.pulled_in_count() > 0 {
            Line::styled("↳", Tone::Warning.bold())
        } else {
            review_symbol(progress)
        }
    }

    /// The action symbol of a change, `!` for a diagnostic, or the fold arrow of a branch.
    pub fn symbol(&self) -> Line {
        let symbol = match self.kind() {
            _ if self.outline[self.row].renamed_to.is_some() => {
                Symbol { text: "-→+", tone: Tone::Warning }
            }
            RowKind::Leaf(LeafRow::Change(id)) => Symbol::from_change(&self.loaded.plan()[id]),
            RowKind::Leaf(LeafRow::Diagnostic(id) | LeafRow::DiagnosticInPlace(id)) => {
                let severity = self.loaded.analysis.diagnostic(id).diagnostic.severity;
                Symbol { text: "!", ..Symbol::from_severity(severity) }
            }
            _ if !self.outline.has_children(self.row) => Symbol { text: "", tone: Tone::Plain },
            _ => Symbol { text: if self.open { "▾" } else { "▸" }, tone: Tone::Muted },
        };
        let style = Style { bold: symbol.tone != Tone::Muted, ..symbol.tone.into() };
        Line::styled(&format!("{:>3} ", symbol.text), style)
    }

    /// The main text of the row: an address, a name or a title.
    pub fn label(&self) -> Line {
        let analysis = &self.loaded.analysis;
        match self.kind() {
            RowKind::Group(heading) => {
                insight::group_heading(analysis, heading, self.changes().count())
            }
            RowKind::Stack(id) => Line::styled(
                &stack_name(&analysis.plan, id)[self.label_start..],
                Tone::Accent.bold(),
            ),
            RowKind::Folder { .. } => {
                let name = self.kind().folder(analysis).unwrap_or_default();
                Line::styled(&name[self.label_start..], Tone::Accent.bold())
            }
            RowKind::Overview => Line::styled("Overview", Tone::Plain.bold()),
            RowKind::Section(_, OutlineSection::UnchangedStacks) => {
                let is_stack = |row: &RowId| matches!(self.outline[*row].kind, RowKind::Stack(_));
                let count = self.outline.subtree(self.row).filter(is_stack).count();
                Line::styled(&format!("{} without changes", plural(count, "stack")), Tone::Muted)
            }
            RowKind::Section(_, OutlineSection::NotRecreated) => Line::styled(
                outline_section_name(OutlineSection::NotRecreated),
                Tone::Danger.bold(),
            ),
            RowKind::Section(_, section) => {
                Line::styled(outline_section_name(section), Tone::Plain.bold())
            }
            RowKind::Leaf(LeafRow::DiagnosticInPlace(_)) => self.address_label(Tone::Plain.into()),
            RowKind::Leaf(LeafRow::Diagnostic(id)) => diagnostic_title(analysis.diagnostic(id)),
            RowKind::Leaf(LeafRow::Change(id)) => {
                // ` (deposed 1a2b3c4d)`, or ` (deposed)` if the key is empty.
                let deposed_suffix = analysis.plan[id]
                    .deposed
                    .as_ref()
                    .map(|key| format!(" ({})", ["deposed", key].join(" ").trim_end()));
                let stack = self
                    .names_stack
                    .then(|| stack_prefix(&analysis.plan, analysis.plan.stack_of(id)));
                stack
                    .unwrap_or_default()
                    .then(self.address_label(Tone::Plain.into()))
                    .with(&deposed_suffix.unwrap_or_default(), Tone::Muted)
                    .then(self.new_name(id))
            }
            RowKind::Branch { .. } => self.address_label(Tone::Plain.bold()),
        }
    }

    /// For the row of a rename, ` → ` and the part of the new address that differs.
    fn new_name(&self, from: ChangeId) -> Line {
        let Some(to) = self.outline[self.row].renamed_to else { return Line::default() };
        let [old, new] = [from, to].map(|id| &self.loaded.plan()[id].address);
        let shared = old.prefixes().zip(new.prefixes()).take_while(|(old, new)| old == new).last();
        let differing =
            new.as_str()[shared.map_or(0, |(prefix, _)| prefix.len())..].trim_start_matches('.');
        let resource = format!(".{}{}", old.resource(), old.key());
        let short = differing
            .strip_suffix(&resource)
            .map_or(differing.to_owned(), |module| format!("{module}…"));
        Line::styled(" → ", Tone::Warning)
            .with(if short.is_empty() { new.as_str() } else { &short }, Tone::Accent)
    }

    /// How many of the changes at and below this row are pulled in.
    pub(super) fn pulled_in_count(&self) -> usize {
        let pull_ins = self.loaded.pull_ins.as_ref().filter(|pull_ins| !pull_ins.is_empty());
        pull_ins.map_or(0, |pull_ins| self.changes().filter(|id| pull_ins.contains_key(id)).count())
    }

    pub(super) fn kind(&self) -> RowKind {
        self.outline[self.row].kind
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = ChangeId> {
        self.outline.changes(self.row)
    }

    /// The row's address from `label_start` on, with the search hits highlighted.
    fn address_label(&self, style: Style) -> Line {
        let analysis = &self.loaded.analysis;
        let address = self.kind().address(analysis).unwrap_or_default();
        // An instance without a key, listed among instances that have one, would have an empty
        // label.
        let start = if self.label_start < address.len() { self.label_start } else { 0 };
        let label = address[start..].trim_start_matches('.');
        let start = address.len() - label.len();
        // A fuzzy hit spans a whole address, and a branch has only the start of one. So the address
        // of its first leaf is searched.
        let searched = match self.kind() {
            RowKind::Branch { first, .. } => {
                RowKind::Leaf(first).address(analysis).unwrap_or_default()
            }
            _ => address,
        };
        let hits = self.highlighter.map(|h| h.hits_in_address(searched)).unwrap_or_default();
        let relative_to_label = |hit: std::ops::Range<usize>| {
            hit.start.saturating_sub(start)..hit.end.saturating_sub(start)
        };
        let mut line = Line::default();
        line.push_with_hits(
            label,
            style,
            &hits.into_iter().map(relative_to_label).collect::<Vec<_>>(),
        );
        line
    }
}
