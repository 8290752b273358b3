//! Renders single values, with the words that differ highlighted.

use std::ops::Range;

use super::row::DiffOptions;
use super::syntax::Token;
use crate::diff::{DiffNode, Edit, Scalar, Shape, word_edits};
use crate::render::{Line, Style, Tone};

/// How many unchanged bytes stay on each side of an edit in a very long line.
const CONTEXT_BYTES: usize = 40;

/// Unchanged text beside an edit is shortened only if it has more bytes than this.
const MAX_UNCHANGED_BYTES: usize = 4 * CONTEXT_BYTES;

/// A list is shown on one line if it has at most this many elements, and stays below this width.
const MAX_INLINE_ELEMENTS: usize = 8;
const INLINE_WIDTH_LIMIT: usize = 60;

/// The bytes that differ in the old text and in the new.
#[derive(Default)]
pub struct EditedRanges {
    pub old: Vec<Range<usize>>,
    pub new: Vec<Range<usize>>,
}

impl EditedRanges {
    /// Compares two texts by words. Nothing is highlighted if they have too little in common for
    /// that to help.
    pub fn between(old: &str, new: &str) -> Self {
        let edits = word_edits(old, new);
        let differing: usize = edits.iter().map(|edit| edit.old.len() + edit.new.len()).sum();
        let only_spacing = old.trim() == new.trim();
        // Too little is in common if more than three quarters of the bytes differ.
        if differing * 4 > (old.len() + new.len()) * 3 && !only_spacing {
            return Self::default();
        }
        let (old, new) = edits.into_iter().map(|edit| (edit.old, edit.new)).unzip();
        Self { old, new }
    }

    /// How many bytes differ, in both texts together.
    pub fn byte_count(&self) -> usize {
        self.old.iter().chain(&self.new).map(Range::len).sum()
    }
}

/// How the characters of a text are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// Within double quotes.
    Quoted,
    /// Without quotes: a number, a boolean, or a line of a multi-line string.
    Bare,
}

/// A text to be drawn, with the bytes in it that are edited.
pub struct StyledValue<'a> {
    pub text: &'a str,
    pub edited: &'a [Range<usize>],
    /// The syntax highlighting, which overrides `tone`.
    pub tokens: &'a [Token],
    pub tone: Tone,
    pub quoting: Quoting,
}

impl StyledValue<'_> {
    /// Renders the text. It is split wherever an edit, a search hit or a token begins or ends, so
    /// that each segment has one style.
    pub fn line(&self, options: &DiffOptions) -> Line {
        let hits = options.highlighter.hits_in_value(self.text);
        let mut boundaries = vec![0, self.text.len()];
        let ranges =
            self.edited.iter().chain(&hits).chain(self.tokens.iter().map(|token| &token.bytes));
        boundaries.extend(
            ranges.flat_map(|range| [range.start, range.end]).filter(|at| *at < self.text.len()),
        );
        boundaries.sort_unstable();
        boundaries.dedup();
        let quote = if self.quoting == Quoting::Quoted { "\"" } else { "" };
        let mut line = Line::styled(quote, self.tone);
        for segment in boundaries.windows(2) {
            let edited = covers(self.edited, segment[0]);
            let tone = self
                .tokens
                .iter()
                .find(|token| token.bytes.contains(&segment[0]))
                .map_or(self.tone, |token| token.tone);
            let style = Style { edited, hit: covers(&hits, segment[0]), ..tone.into() };
            let text = &self.text[segment[0]..segment[1]];
            let may_shorten =
                !(self.edited.is_empty() || edited || style.hit || options.show_unchanged);
            let (after_edit, before_edit) = (segment[0] > 0, segment[1] < self.text.len());
            match context_ends(text, after_edit, before_edit).filter(|_| may_shorten) {
                Some([head, tail]) => {
                    self.push_escaped(head, style, &mut line);
                    line.push("⋯", Tone::Muted);
                    self.push_escaped(tail, style, &mut line);
                }
                None => self.push_escaped(text, style, &mut line),
            }
        }
        line.with(quote, self.tone)
    }

    fn push_escaped(&self, text: &str, style: Style, line: &mut Line) {
        match self.quoting {
            Quoting::Quoted if text.contains(['\\', '"']) => {
                line.push(&text.replace('\\', r"\\").replace('"', "\\\""), style);
            }
            // An edit of nothing but spaces would be invisible.
            Quoting::Bare if style.edited && text.trim().is_empty() => {
                line.push(&text.replace(' ', "·"), style);
            }
            // An edited tab is left for `Line` to escape as `\t`.
            Quoting::Bare if !style.edited => line.push(&text.replace('\t', "    "), style),
            _ => line.push(text, style),
        }
    }
}

/// Whether one of the `sorted` ranges contains `at`.
fn covers(sorted: &[Range<usize>], at: usize) -> bool {
    sorted.get(sorted.partition_point(|range| range.end <= at)).is_some_and(|r| r.start <= at)
}

/// The start and the end of a long unchanged `text`, as context for the edits beside it. `None` if
/// `text` is short enough to show whole.
fn context_ends(text: &str, after_edit: bool, before_edit: bool) -> Option<[&str; 2]> {
    (text.len() > MAX_UNCHANGED_BYTES).then(|| {
        let head = if after_edit { text.floor_char_boundary(CONTEXT_BYTES) } else { 0 };
        let tail = if before_edit { text.len() - CONTEXT_BYTES } else { text.len() };
        [&text[..head], &text[text.ceil_char_boundary(tail)..]]
    })
}

/// Renders one scalar, with the `edited` bytes highlighted.
pub fn scalar(value: &Scalar, tone: Tone, edited: &[Range<usize>], options: &DiffOptions) -> Line {
    let styled =
        |text, quoting| StyledValue { text, edited, tokens: &[], tone, quoting }.line(options);
    match value {
        Scalar::Text(text) | Scalar::Redacted(text) => styled(text, Quoting::Quoted),
        Scalar::Bool(_) | Scalar::Number(_) => styled(value.text().unwrap_or(""), Quoting::Bare),
        Scalar::Null => Line::styled("null", Tone::Muted),
        Scalar::Unknown => Line::styled("(known after apply)", Tone::Muted),
        Scalar::Sensitive => Line::styled("(sensitive value)", Tone::Accent),
        Scalar::UnknownSensitive => Line::styled("(sensitive, known after apply)", Tone::Accent),
        Scalar::PossiblySensitive => Line::styled("(not shown)", Tone::Accent),
    }
}

/// Renders what is known of an unknown value, with the `edited` bytes highlighted.
pub fn expected(pattern: &str, edited: &[Range<usize>], options: &DiffOptions) -> Line {
    let value = StyledValue {
        text: pattern,
        edited,
        tokens: &[],
        tone: Tone::Added,
        quoting: Quoting::Quoted,
    };
    value.line(options).with(" (expected)", Tone::Muted)
}

/// Renders the old and the new value of a changed scalar.
pub fn old_and_new(before: &Scalar, after: &Scalar, options: &DiffOptions) -> [Line; 2] {
    let edited = match (before, after) {
        (Scalar::Text(old) | Scalar::Redacted(old), Scalar::Text(new) | Scalar::Redacted(new)) => {
            EditedRanges::between(old, new)
        }
        _ => EditedRanges::default(),
    };
    // A value that becomes unknown may well stay the same, so it is not shown as removed.
    let old_tone = if after.is_unknown() { Tone::Plain } else { Tone::Removed };
    [
        scalar(before, old_tone, &edited.old, options),
        scalar(after, Tone::Added, &edited.new, options),
    ]
}

pub fn tone_of(edit: Edit) -> Tone {
    match edit {
        Edit::Added => Tone::Added,
        Edit::Removed => Tone::Removed,
        Edit::Same | Edit::Changed => Tone::Plain,
    }
}

/// Renders an added, removed or unchanged value, if it is small enough for one line.
pub fn inline(node: &DiffNode, options: &DiffOptions) -> Option<Line> {
    let tone = tone_of(node.edit);
    match &node.shape {
        _ if node.edit == Edit::Changed => None,
        _ if node.expected.is_some() => {
            node.expected.as_ref().map(|pattern| expected(pattern, &[], options))
        }
        Shape::Scalar { before, after } => Some(scalar(
            if node.edit == Edit::Removed { before } else { after },
            tone,
            &[],
            options,
        )),
        Shape::Map(children) if children.is_empty() => Some(Line::styled("{}", tone)),
        Shape::List(elements) if elements.len() <= MAX_INLINE_ELEMENTS => {
            let mut line = Line::styled("[", tone);
            for (n, element) in elements.iter().enumerate() {
                line.push(if n > 0 { ", " } else { "" }, tone);
                // An element that forces a replacement needs a row of its own to say so.
                line.append(inline(element, options).filter(|_| !element.forces_replacement)?);
            }
            (line.width() < INLINE_WIDTH_LIMIT).then(|| line.with("]", tone))
        }
        _ => None,
    }
}
