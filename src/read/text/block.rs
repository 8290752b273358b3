//! Finds where a block ends without parsing its values.

use super::header::{Header, Opener};
use super::lines::{Lines, indent};
use super::literal::Marker;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Whole, but with lines that have no indentation among some that have, as wrapping leaves.
    Ragged,
    /// Someone has put `...` for a part of it.
    Elided,
    CutOff,
}

/// Passes the next line and all that it opens. A block that is cut off ends with its last indented
/// line, since what follows may be anything, secrets included.
pub fn skip(lines: &mut Lines) -> Extent {
    let start = lines.clone();
    let extent = skip_to_bracket(lines);
    if extent == Extent::CutOff {
        let passed = Lines::new(lines.since(&start));
        let is_own =
            |line: &str| line.trim().is_empty() || Marker::split(line).1.len() + 4 <= line.len();
        let own = passed.skip(1).take_while(|line| is_own(line)).count();
        if own > 0 {
            *lines = start;
            lines.nth(own);
        }
    }
    extent
}

fn skip_to_bracket(lines: &mut Lines) -> Extent {
    let mut extent = Extent::Whole;
    let mut depth = 0_usize;
    let mut previous = None;
    while let Some(line) = lines.next_as(|l| (previous.is_none() || !interrupts(l)).then_some(l)) {
        let (_, text) = Marker::split(line);
        let after_indented = previous.replace(line).is_some_and(|before| indent(before) > 4);
        if is_ellipsis(text) {
            extent = Extent::Elided;
            continue;
        } else if after_indented && text.len() == line.len() && !matches!(text, "" | "}") {
            extent = if extent == Extent::Whole { Extent::Ragged } else { extent };
        }
        if text.starts_with('#') {
            continue;
        } else if text.starts_with(['}', ']', ')']) {
            depth = depth.saturating_sub(1);
        }
        let mut last = without_comment(text);
        while opens_heredoc(last) {
            let Some(end) = Heredoc::read(line, lines).end else { return Extent::CutOff };
            last = without_comment(end);
        }
        depth += usize::from(last.ends_with(['{', '[', '(']));
        if depth == 0 {
            return extent;
        }
    }
    Extent::CutOff
}

fn is_ellipsis(text: &str) -> bool {
    text.starts_with(['.', '…', '[', '(', '<', '#'])
        && matches!(
            text.trim_matches(['[', ']', '(', ')', '<', '>', '#', '.', ' ']),
            "…" | "snip" | "truncated"
        )
        || text.len() < 12 && text.contains("...") && !text.contains('"')
}

/// Whether the line belongs to something else, so that the block before it was cut off.
fn interrupts(line: &str) -> bool {
    let text = line.trim_ascii();
    text.starts_with("Plan: ")
        || text.starts_with("```")
        || text.starts_with("{\"")
        || text.starts_with('#') && Header::parse(text).is_some()
        || text.ends_with("\" {") && Opener::parse(text).is_some()
}

fn without_comment(text: &str) -> &str {
    let text = text.trim_ascii_end();
    if !text.ends_with(['t', 's']) {
        return text;
    }
    match text.rfind(" # ") {
        Some(at) if !text[at..].contains('"') => text[..at].trim_ascii_end(),
        _ => text,
    }
}

pub fn opens_heredoc(text: &str) -> bool {
    text.ends_with("<<-EOT") || text.ends_with("<<~EOT")
}

/// The lines of a multi-line string. They can imitate any other line, `EOT` included, so only
/// their indentation sets them apart.
pub struct Heredoc<'a> {
    content: &'a str,
    /// The column of the closing `EOT`. Zero where the indentation was lost.
    column: usize,
    /// What follows the closing `EOT`. `None` if there is none.
    pub end: Option<&'a str>,
}

impl<'a> Heredoc<'a> {
    /// Reads from the line after `opening` to the closing line.
    pub fn read(opening: &str, lines: &mut Lines<'a>) -> Self {
        let column = opening.len() - Marker::split(opening).1.len();
        let indented = column > 2;
        let start = lines.clone();
        loop {
            let content = lines.since(&start);
            let inside = |line: &'a str| {
                let text = line.trim_ascii_start();
                let outdented = indented && indent(line) < column && !text.is_empty();
                let moved_marker = line.starts_with(['+', '-', '~', '!'])
                    && line.len() - Marker::split(line).1.len() >= column;
                (!outdented || moved_marker).then_some(line)
            };
            let Some(line) = lines.next_as(inside) else {
                return Self { content, column, end: None };
            };
            let end = line.trim_ascii().strip_prefix("EOT").filter(|rest| {
                matches!(*rest, "" | ",") || rest.starts_with(" -> ") || rest.starts_with(" # ")
            });
            if end.is_some() && (!indented || indent(line) == column) {
                return Self { content, column: indent(line), end };
            }
        }
    }

    /// Each line with its marker. Only a string that is edited has markers.
    pub fn lines(&self, edited: bool) -> impl Iterator<Item = (Marker, String)> {
        Lines::new(self.content).map(move |line| {
            let margin = if self.column == 0 { 0 } else { self.column + 4 };
            let (gutter, text) = line.split_at_checked(margin).unwrap_or((line, ""));
            let (marker, text) = match (gutter.trim(), edited) {
                ("", true) if margin == 0 => match text.split_once(' ').unwrap_or((text, "")) {
                    ("+", rest) => (Marker::Added, rest),
                    ("-", rest) => (Marker::Removed, rest),
                    _ => (Marker::Same, text),
                },
                ("", _) => (Marker::Same, text),
                ("+", _) if edited || !line.starts_with('+') => (Marker::Added, text),
                ("-", _) if edited || !line.starts_with('-') => (Marker::Removed, text),
                // A comment that is coloured as a diff also moves a dash of the content to the
                // first column.
                (dash @ ("+" | "-"), _) => {
                    let (spaces, rest) = text.split_at(indent(text));
                    let spaces = spaces.get(2..).unwrap_or("");
                    return (Marker::Same, format!("{spaces}{dash} {rest}"));
                }
                _ => (Marker::Same, line.trim_start()),
            };
            (marker, text.to_owned())
        })
    }
}
