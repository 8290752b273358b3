//! Renders single values, with the words that differ highlighted.

use std::ops::Range;

use super::row::DiffOptions;
use super::syntax::Token;
use crate::diff::{DiffNode, Edit, Scalar, Shape, word_edits};
use crate::render::{Line, Style, Tone};

/// How many unchanged characters stay on each side of an edit in a very long line.
const CONTEXT: usize = 40;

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
        if differing * 4 > (old.len() + new.len()) * 3 && !only_spacing {
            return Self::default();
        }
        let (old, new) = edits.into_iter().map(|edit| (edit.old, edit.new)).unzip();
        Self { old, new }
    }

    pub fn size(&self) -> usize {
        self.old.iter().chain(&self.new).map(Range::len).sum()
    }
}

/// How the characters of a text are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// Within double quotes.
    Quoted,
    /// As a line of its own.
    Bare,
}

/// A text to be drawn, with the bytes in it that are edited.
pub struct StyledValue<'a> {
    pub text: &'a str,
    pub edited: &'a [Range<usize>],
    pub tokens: &'a [Token],
    pub tone: Tone,
    pub spelling: Quoting,
}

impl StyledValue<'_> {
    pub fn line(&self, options: &DiffOptions) -> Line {
        let hits = options.highlighter.in_value(self.text);
        let mut cuts = vec![0, self.text.len()];
        let marked =
            self.edited.iter().chain(&hits).chain(self.tokens.iter().map(|token| &token.bytes));
        cuts.extend(
            marked.flat_map(|range| [range.start, range.end]).filter(|at| *at < self.text.len()),
        );
        cuts.sort_unstable();
        cuts.dedup();
        let quote = if self.spelling == Quoting::Quoted { "\"" } else { "" };
        let mut line = Line::styled(quote, self.tone);
        for run in cuts.windows(2) {
            let edited = covers(self.edited, run[0]);
            let tone = self
                .tokens
                .iter()
                .find(|token| token.bytes.contains(&run[0]))
                .map_or(self.tone, |token| token.tone);
            let style = Style { edited, hit: covers(&hits, run[0]), ..tone.into() };
            let text = &self.text[run[0]..run[1]];
            let may_shorten = !(self.edited.is_empty() || edited || style.hit || options.unchanged);
            match ends(text, run[0] > 0, run[1] < self.text.len()).filter(|_| may_shorten) {
                Some([head, tail]) => {
                    self.push(head, style, &mut line);
                    line.push("⋯", Tone::Muted);
                    self.push(tail, style, &mut line);
                }
                None => self.push(text, style, &mut line),
            }
        }
        line.with(quote, self.tone)
    }

    fn push(&self, text: &str, style: Style, line: &mut Line) {
        match self.spelling {
            Quoting::Quoted if text.contains(['\\', '"']) => {
                line.push(&text.replace('\\', r"\\").replace('"', "\\\""), style);
            }
            Quoting::Bare if style.edited && text.trim().is_empty() => {
                line.push(&text.replace(' ', "·"), style);
            }
            Quoting::Bare if !style.edited => line.push(&text.replace('\t', "    "), style),
            _ => line.push(text, style),
        }
    }
}

fn covers(sorted: &[Range<usize>], at: usize) -> bool {
    sorted.get(sorted.partition_point(|range| range.end <= at)).is_some_and(|r| r.start <= at)
}

/// The start and the end of a long unchanged `text`, as context for the edits beside it. `None` if
/// `text` is short enough to show whole.
fn ends(text: &str, after_edit: bool, before_edit: bool) -> Option<[&str; 2]> {
    (text.len() > 4 * CONTEXT).then(|| {
        let head = if after_edit { text.floor_char_boundary(CONTEXT) } else { 0 };
        let tail = if before_edit { text.len() - CONTEXT } else { text.len() };
        [&text[..head], &text[text.ceil_char_boundary(tail)..]]
    })
}

pub fn scalar(value: &Scalar, tone: Tone, edited: &[Range<usize>], options: &DiffOptions) -> Line {
    let words =
        |text, spelling| StyledValue { text, edited, tokens: &[], tone, spelling }.line(options);
    match value {
        Scalar::Text(text) | Scalar::Redacted(text) => words(text, Quoting::Quoted),
        Scalar::Bool(_) | Scalar::Number(_) => words(value.text().unwrap_or(""), Quoting::Bare),
        Scalar::Null => Line::styled("null", Tone::Muted),
        Scalar::Unknown => Line::styled("(known after apply)", Tone::Muted),
        Scalar::Sensitive => Line::styled("(sensitive value)", Tone::Accent),
        Scalar::UnknownSensitive => Line::styled("(sensitive, known after apply)", Tone::Accent),
        Scalar::PossiblySensitive => Line::styled("(not shown)", Tone::Accent),
    }
}

/// Renders the old and the new value of a changed scalar.
pub fn both(before: &Scalar, after: &Scalar, options: &DiffOptions) -> [Line; 2] {
    let edited = match (before, after) {
        (Scalar::Text(old) | Scalar::Redacted(old), Scalar::Text(new) | Scalar::Redacted(new)) => {
            EditedRanges::between(old, new)
        }
        _ => EditedRanges::default(),
    };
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
        Shape::Scalar { before, after } => Some(scalar(
            if node.edit == Edit::Removed { before } else { after },
            tone,
            &[],
            options,
        )),
        Shape::Map(children) if children.is_empty() => Some(Line::styled("{}", tone)),
        Shape::List(elements) if elements.len() <= 8 => {
            let mut line = Line::styled("[", tone);
            for (n, element) in elements.iter().enumerate() {
                line.push(if n > 0 { ", " } else { "" }, tone);
                line.append(inline(element, options).filter(|_| !element.forces_replacement)?);
            }
            (line.width() < 60).then(|| line.with("]", tone))
        }
        _ => None,
    }
}
