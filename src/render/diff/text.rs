//! Renders a multi-line string: the edited lines, a few lines of context, and the rest folded.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::row::DiffOptions;
use super::syntax::{self, Token};
use super::values::{EditedRanges, Quoting, StyledValue, tone_of};
use crate::diff::{Edit, TextLine};
use crate::render::symbols::Symbol;
use crate::render::{Line, Tone};

const CONTEXT: usize = 2;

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

pub fn language(lines: &[TextLine]) -> Option<syntax::Language> {
    syntax::language(remaining(lines))
}

fn remaining(lines: &[TextLine]) -> impl Iterator<Item = &str> {
    lines.iter().filter(|line| line.edit != Edit::Removed).map(|line| &*line.text)
}

/// `is_open` tells whether the gap that begins at a line has been unfolded.
pub fn rows(
    lines: &[TextLine],
    options: &DiffOptions,
    is_open: impl Fn(usize) -> bool,
) -> Vec<TextRow> {
    let wanted = |line: &TextLine| {
        line.edit != Edit::Same || !options.highlighter.in_value(&line.text).is_empty()
    };
    let mut shown = vec![options.unchanged || !lines.iter().any(wanted); lines.len()];
    for (at, _) in lines.iter().enumerate().filter(|(_, line)| wanted(line)) {
        shown[at.saturating_sub(CONTEXT)..lines.len().min(at + CONTEXT + 1)].fill(true);
    }
    let (edited, tokens) = (edited_words(lines), tokens(lines, options));
    let mut rows = Vec::new();
    let mut start = 0;
    for run in shown.chunk_by(bool::eq) {
        let (count, end) = (run.len(), start + run.len());
        if !run[0] && count > 1 {
            rows.push(TextRow::Gap { start, count });
        }
        if run[0] || count == 1 || is_open(start) {
            rows.extend(
                (start..end).map(|at| row(&lines[at], &edited[at], tokens[at].as_deref(), options)),
            );
        }
        start = end;
    }
    rows
}

/// The syntax tokens of each line. Only lines that the diff does not colour get any: unchanged
/// lines, and those of a text that is entirely new.
fn tokens(lines: &[TextLine], options: &DiffOptions) -> Vec<Option<Vec<Token>>> {
    let all_new = lines.iter().all(|line| line.edit == Edit::Added);
    let language = options.syntax.then(|| language(lines)).flatten();
    let mut tokens = language
        .map(|language| syntax::tokens(language, remaining(lines)))
        .unwrap_or_default()
        .into_iter();
    let of_line = |line: &TextLine| {
        (line.edit != Edit::Removed)
            .then(|| tokens.next())?
            .filter(|_| all_new || line.edit == Edit::Same)
    };
    lines.iter().map(of_line).collect()
}

/// For each line, the bytes in which it differs from the line that it most likely was or became.
fn edited_words(lines: &[TextLine]) -> Vec<Vec<Range<usize>>> {
    let deadline = Instant::now() + TIMEOUT;
    let mut edited = vec![Vec::new(); lines.len()];
    let mut start = 0;
    for block in lines.chunk_by(|a, b| (a.edit == Edit::Same) == (b.edit == Edit::Same)) {
        let having = |edit| (start..start + block.len()).filter(move |at| lines[*at].edit == edit);
        let added: Vec<_> = having(Edit::Added).collect();
        let mut candidates = &added[..];
        for old in having(Edit::Removed).take_while(|_| Instant::now() < deadline) {
            let compared = candidates
                .iter()
                .take(LOOKAHEAD)
                .map(|new| EditedRanges::between(&lines[old].text, &lines[*new].text));
            let alike = compared.enumerate().filter(|(_, words)| !words.old.is_empty());
            if let Some((at, words)) = alike.min_by_key(|(_, words)| words.size()) {
                (edited[old], edited[candidates[at]]) = (words.old, words.new);
                candidates = &candidates[at + 1..];
            }
        }
        start += block.len();
    }
    edited
}

fn row(
    line: &TextLine,
    edited: &[Range<usize>],
    tokens: Option<&[Token]>,
    options: &DiffOptions,
) -> TextRow {
    // A line end is spelt out only where it is the edit.
    let body = line.text.trim_end_matches(['\r', '\n']).len();
    let ending_edited = edited.last().is_some_and(|range| range.end > body && !range.is_empty());
    let text = if ending_edited { &line.text } else { &line.text[..body] };
    let tone = if tokens.is_some() { Tone::Plain } else { tone_of(line.edit) };
    let words = StyledValue {
        text,
        edited,
        tokens: tokens.unwrap_or_default(),
        tone,
        spelling: Quoting::Bare,
    };
    let symbol = Symbol::of_edit(line.edit);
    TextRow::Line {
        edit: line.edit,
        line: Line::styled(symbol.text, symbol.tone)
            .with(" ", Tone::Plain)
            .then(words.line(options)),
    }
}
