//! Renders a multi-line string: the edited lines, a few lines of context, and the rest folded.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::row::DiffOptions;
use super::syntax::{self, Token};
use super::values::{EditedRanges, Quoting, StyledValue, tone_of};
use crate::diff::{Edit, TextLine};
use crate::render::symbols::Symbol;
use crate::render::{Line, Tone};

/// How many unchanged lines are shown on each side of an edit or a search hit.
const CONTEXT_LINES: usize = 2;

/// A removed line is compared with this many added ones, to find what it became.
const LOOKAHEAD: usize = 4;

/// After this long, no more changed words are highlighted.
const TIMEOUT: Duration = Duration::from_millis(200);

/// One row of a multi-line string.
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

/// Guesses the language of the new text.
pub fn language(lines: &[TextLine]) -> Option<syntax::Language> {
    syntax::language(new_text_lines(lines))
}

/// The lines of the text after the change: all but the removed ones.
fn new_text_lines(lines: &[TextLine]) -> impl Iterator<Item = &str> {
    lines.iter().filter(|line| line.edit != Edit::Removed).map(|line| &*line.text)
}

/// The rows of a multi-line string. `is_open` tells whether the user has unfolded the gap that
/// begins at a line.
pub fn rows(
    lines: &[TextLine],
    options: &DiffOptions,
    is_open: impl Fn(usize) -> bool,
) -> Vec<TextRow> {
    let is_edited_or_hit = |line: &TextLine| {
        line.edit != Edit::Same || !options.highlighter.hits_in_value(&line.text).is_empty()
    };
    // A text without an edit or a search hit is shown whole.
    let mut shown =
        vec![options.show_unchanged || !lines.iter().any(is_edited_or_hit); lines.len()];
    for (at, _) in lines.iter().enumerate().filter(|(_, line)| is_edited_or_hit(line)) {
        shown[at.saturating_sub(CONTEXT_LINES)..lines.len().min(at + CONTEXT_LINES + 1)].fill(true);
    }
    let (edited, tokens) = (edited_ranges(lines), syntax_tokens(lines, options));
    let mut rows = Vec::new();
    let mut start = 0;
    for chunk in shown.chunk_by(bool::eq) {
        let (is_shown, count, end) = (chunk[0], chunk.len(), start + chunk.len());
        // A single line is not folded, since the gap would take a row too.
        if !is_shown && count > 1 {
            rows.push(TextRow::Gap { start, count });
        }
        if is_shown || count == 1 || is_open(start) {
            rows.extend(
                (start..end)
                    .map(|at| line_row(&lines[at], &edited[at], tokens[at].as_deref(), options)),
            );
        }
        start = end;
    }
    rows
}

/// The syntax tokens of each line. Only lines that the diff does not colour get any: unchanged
/// lines, and those of a text that is entirely new.
fn syntax_tokens(lines: &[TextLine], options: &DiffOptions) -> Vec<Option<Vec<Token>>> {
    let is_all_added = lines.iter().all(|line| line.edit == Edit::Added);
    let language = options.syntax.then(|| language(lines)).flatten();
    let mut tokens = language
        .map(|language| syntax::tokens(language, new_text_lines(lines)))
        .unwrap_or_default()
        .into_iter();
    let line_tokens = |line: &TextLine| {
        (line.edit != Edit::Removed)
            .then(|| tokens.next())?
            .filter(|_| is_all_added || line.edit == Edit::Same)
    };
    lines.iter().map(line_tokens).collect()
}

/// For each line, the bytes in which it differs from the line that it most likely was or became.
fn edited_ranges(lines: &[TextLine]) -> Vec<Vec<Range<usize>>> {
    let deadline = Instant::now() + TIMEOUT;
    let mut edited = vec![Vec::new(); lines.len()];
    let mut start = 0;
    for hunk in lines.chunk_by(|a, b| (a.edit == Edit::Same) == (b.edit == Edit::Same)) {
        let indexes_with =
            |edit| (start..start + hunk.len()).filter(move |at| lines[*at].edit == edit);
        let added: Vec<_> = indexes_with(Edit::Added).collect();
        let mut candidates = &added[..];
        for old in indexes_with(Edit::Removed).take_while(|_| Instant::now() < deadline) {
            let compared = candidates
                .iter()
                .take(LOOKAHEAD)
                .map(|new| EditedRanges::between(&lines[old].text, &lines[*new].text));
            // The ranges are empty if two lines have too little in common.
            let similar = compared.enumerate().filter(|(_, ranges)| !ranges.old.is_empty());
            if let Some((at, ranges)) = similar.min_by_key(|(_, ranges)| ranges.byte_count()) {
                (edited[old], edited[candidates[at]]) = (ranges.old, ranges.new);
                // Pairs keep their order, so later lines are matched only with later ones.
                candidates = &candidates[at + 1..];
            }
        }
        start += hunk.len();
    }
    edited
}

/// Renders one line after its edit symbol, with the `edited` bytes highlighted.
fn line_row(
    line: &TextLine,
    edited: &[Range<usize>],
    tokens: Option<&[Token]>,
    options: &DiffOptions,
) -> TextRow {
    // A line end is shown, as `\n` or `\r\n`, only where it is part of the edit.
    let content_len = line.text.trim_end_matches(['\r', '\n']).len();
    let is_line_end_edited =
        edited.last().is_some_and(|range| range.end > content_len && !range.is_empty());
    let text = if is_line_end_edited { &line.text } else { &line.text[..content_len] };
    let tone = if tokens.is_some() { Tone::Plain } else { tone_of(line.edit) };
    let value = StyledValue {
        text,
        edited,
        tokens: tokens.unwrap_or_default(),
        tone,
        quoting: Quoting::Bare,
    };
    let symbol = Symbol::from_edit(line.edit);
    TextRow::Line {
        edit: line.edit,
        line: Line::styled(symbol.text, symbol.tone)
            .with(" ", Tone::Plain)
            .then(value.line(options)),
    }
}
