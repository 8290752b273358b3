//! Renders one row of the tree: its mark, its symbol, its label and its details.

use super::sections::section_name;
use crate::analysis::{Analysis, Item, Leaf, Outline, RowId, Section};
use crate::plan::ChangeId;
use crate::query::Highlighter;
use crate::render::problem::problem_title;
use crate::render::status::stack_name;
use crate::render::symbols::Symbol;
use crate::render::{Line, Style, Tone, insight};
use crate::review::Progress;

/// An address is shortened to leave this many columns for a high risk or an outcome.
const ALARM_WIDTH: usize = 13;
/// Details are left out if there are fewer columns for them than this.
const LEAST_DETAILS: usize = 8;

/// One row of an outline, with all that is needed to render it.
pub struct OutlineRow<'a> {
    pub analysis: &'a Analysis,
    pub outline: &'a Outline,
    pub node: RowId,
    /// How many bytes at the start of the row's address to leave out.
    pub label_start: usize,
    pub open: bool,
    pub highlighter: Option<&'a Highlighter>,
}

impl<'a> OutlineRow<'a> {
    pub fn new(analysis: &'a Analysis, outline: &'a Outline, node: RowId) -> Self {
        let label_start = outline[node].label_start;
        Self { analysis, outline, node, label_start, open: true, highlighter: None }
    }

    /// The whole row in `width` columns, with the details at the right edge.
    pub fn fitted(&self, depth: usize, width: usize) -> Line {
        let mut line = self.mark().then(Line::spaces(1 + 2 * depth)).then(self.symbol());
        let (item, label, details) = (self.item(), self.label(), self.details());
        let gap = if matches!(item, Item::Leaf(_)) { 2 } else { 1 };
        let reserved = match item {
            Item::Leaf(Leaf::Change(id)) => self.alarm(id).width().min(ALARM_WIDTH),
            Item::Leaf(_) => 0,
            // Counts are never cut, or a destroy could hide in a folded row.
            _ => details.width(),
        };
        let room =
            width.saturating_sub(line.width() + if reserved > 0 { reserved + gap } else { 0 });
        let is_text = matches!(item, Item::Leaf(Leaf::Problem(_)) | Item::Heading(_));
        line.append(if is_text { label.truncated(room) } else { label.abridged(room) });
        let left = width.saturating_sub(line.width() + gap);
        if left >= details.width().min(LEAST_DETAILS) || reserved > 0 {
            let details = details.truncated(left);
            line.pad_to(width - details.width());
            line.append(details);
        }
        line
    }

    pub fn mark(&self) -> Line {
        let progress = self.analysis.review.progress(self.changes());
        match progress {
            Progress { approved: 0, rejected: 0, stale: 0, .. } if self.pulled_in() > 0 => {
                Line::of("↳", Tone::Warning.bold())
            }
            Progress { approved: 0, rejected: 0, stale: 1.., .. } => {
                Line::of("≠", Tone::Warning.bold())
            }
            Progress { approved: 0, rejected: 0, .. } => Line::spaces(1),
            Progress { rejected: 0, left: 0, .. } => Line::of("✓", Tone::Approved.bold()),
            Progress { approved: 0, left: 0, .. } => Line::of("✗", Tone::Danger.bold()),
            Progress { left: 0, .. } => Line::of("●", Tone::Plain),
            _ => Line::of("◐", Tone::Plain),
        }
    }

    pub fn symbol(&self) -> Line {
        let symbol = match self.item() {
            Item::Leaf(Leaf::Change(id)) => Symbol::of_change(&self.analysis.plan()[id]),
            Item::Leaf(Leaf::Problem(id) | Leaf::ProblemInPlace(id)) => {
                let severity = self.analysis.findings.problem(id).diagnostic.severity;
                Symbol { text: "!", ..Symbol::of_severity(severity) }
            }
            _ if !self.outline.has_children(self.node) => Symbol { text: "", tone: Tone::Plain },
            _ => Symbol { text: if self.open { "▾" } else { "▸" }, tone: Tone::Muted },
        };
        let style = Style { bold: symbol.tone != Tone::Muted, ..symbol.tone.into() };
        Line::of(&format!("{:>3} ", symbol.text), style)
    }

    pub fn label(&self) -> Line {
        let findings = &self.analysis.findings;
        match self.item() {
            Item::Heading(heading) => insight::heading(findings, heading, self.changes().count()),
            Item::Stack(id) => Line::of(&stack_name(&findings.plan, id), Tone::Accent.bold()),
            Item::Section(_, Section::Lost) => {
                Line::of(section_name(Section::Lost), Tone::Danger.bold())
            }
            Item::Section(_, section) => Line::of(section_name(section), Tone::Plain.bold()),
            Item::Leaf(Leaf::ProblemInPlace(_)) => self.address(Tone::Plain.into()),
            Item::Leaf(Leaf::Problem(id)) => problem_title(findings.problem(id)),
            Item::Leaf(Leaf::Change(id)) => {
                let key = findings.plan[id]
                    .deposed
                    .as_ref()
                    .map(|key| format!(" ({})", ["deposed", key].join(" ").trim_end()));
                self.address(Tone::Plain.into()).with(&key.unwrap_or_default(), Tone::Muted)
            }
            Item::Branch { .. } => self.address(Tone::Plain.bold()),
        }
    }

    pub(super) fn pulled_in(&self) -> usize {
        let pulled = self.analysis.pulled.as_ref().filter(|pulled| !pulled.is_empty());
        pulled.map_or(0, |pulled| self.changes().filter(|id| pulled.contains_key(id)).count())
    }

    pub(super) fn item(&self) -> Item {
        self.outline[self.node].item
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = ChangeId> {
        self.outline.changes(self.node)
    }

    fn address(&self, style: Style) -> Line {
        let findings = &self.analysis.findings;
        let address = self.item().address(findings).unwrap_or_default();
        // An instance without a key, listed among instances that have one, would have an empty
        // label.
        let start = if self.label_start < address.len() { self.label_start } else { 0 };
        let label = address[start..].trim_start_matches('.');
        let start = address.len() - label.len();
        // A fuzzy hit runs through a whole address, of which a branch has only the start.
        let whole = match self.item() {
            Item::Branch { first, .. } => Item::Leaf(first).address(findings).unwrap_or_default(),
            _ => address,
        };
        let hits = self.highlighter.map(|h| h.in_address(whole)).unwrap_or_default();
        let within = |hit: std::ops::Range<usize>| {
            hit.start.saturating_sub(start)..hit.end.saturating_sub(start)
        };
        let mut line = Line::default();
        line.push_with_hits(label, style, &hits.into_iter().map(within).collect::<Vec<_>>());
        line
    }
}
