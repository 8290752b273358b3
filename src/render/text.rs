//! The lines of a multi-line string: the edits, a little around them, and the rest folded.

use super::symbols::Symbol;
use super::values::{Edited, Spelling, Words, tone_of};
use super::{Line, View};
use crate::diff::{Edit, Line as TextLine};

const CONTEXT: usize = 2;

/// Beyond this many changed lines, words are not compared.
const MOST_COMPARED: usize = 2000;

pub enum TextRow {
    Line {
        edit: Edit,
        line: Line,
    },
    /// Unchanged lines that are left out, from the line at `start`.
    Gap {
        start: usize,
        count: usize,
    },
}

/// `is_open` tells whether the gap that begins at a line has been unfolded.
pub fn rows(lines: &[TextLine], view: &View, is_open: impl Fn(usize) -> bool) -> Vec<TextRow> {
    let wanted = |line: &TextLine| {
        line.edit != Edit::Same || !view.highlighter.in_value(&line.text).is_empty()
    };
    let mut shown = vec![view.unchanged || !lines.iter().any(wanted); lines.len()];
    for (at, _) in lines.iter().enumerate().filter(|(_, line)| wanted(line)) {
        shown[at.saturating_sub(CONTEXT)..lines.len().min(at + CONTEXT + 1)].fill(true);
    }
    let compare = lines.iter().filter(|line| line.edit != Edit::Same).count() <= MOST_COMPARED;
    let mut rows = Vec::new();
    let mut start = 0;
    for run in shown.chunk_by(bool::eq) {
        let (count, end) = (run.len(), start + run.len());
        if !run[0] && count > 1 {
            rows.push(TextRow::Gap { start, count });
        }
        if run[0] || count == 1 || is_open(start) {
            let together =
                |a: &TextLine, b: &TextLine| (a.edit == Edit::Same) == (b.edit == Edit::Same);
            for block in lines[start..end].chunk_by(together) {
                rows.extend(block_rows(block, compare, view));
            }
        }
        start = end;
    }
    rows
}

/// Each removed line is compared with the added line that faces it.
fn block_rows(block: &[TextLine], compare: bool, view: &View) -> Vec<TextRow> {
    let having = |edit| (0..block.len()).filter(move |at| block[*at].edit == edit && compare);
    let mut edited = vec![Vec::new(); block.len()];
    for (old, new) in having(Edit::Removed).zip(having(Edit::Added)) {
        Edited { old: edited[old], new: edited[new] } =
            Edited::between(&block[old].text, &block[new].text);
    }
    let row = |(line, mut edited): (&TextLine, Vec<std::ops::Range<usize>>)| {
        // A line end is spelt out only where it is the edit.
        let body = line.text.trim_end_matches(['\r', '\n']).len();
        let ending_edited =
            edited.last().is_some_and(|range| range.end > body && !range.is_empty());
        let text = if ending_edited { &line.text } else { &line.text[..body] };
        edited.retain(|range| range.end <= text.len());
        let words =
            Words { text, edited: &edited, tone: tone_of(line.edit), spelling: Spelling::Bare };
        let symbol = Symbol::of_edit(line.edit);
        let drawn =
            Line::of(symbol.text, symbol.tone).with(" ", symbol.tone).then(words.line(view));
        TextRow::Line { edit: line.edit, line: drawn }
    };
    block.iter().zip(edited).map(row).collect()
}
