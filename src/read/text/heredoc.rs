//! Reads the multi-line strings of plan text. Their lines can imitate any other line, `EOT`
//! included, so only indentation tells where they end.

use super::lines::{Lines, indent};
use super::literal::Marker;

pub fn opens_heredoc(text: &str) -> bool {
    text.ends_with("<<-EOT") || text.ends_with("<<~EOT")
}

/// The text between `<<-EOT` and `EOT`.
pub struct Heredoc<'a> {
    content: &'a str,
    /// The column of the closing `EOT`. Zero where the indentation was lost.
    column: usize,
    /// Whether spaces were added to the ends of lines, as in a copy from a terminal.
    is_padded: bool,
    /// What follows the closing `EOT`. `None` if there is none.
    pub end: Option<&'a str>,
}

impl<'a> Heredoc<'a> {
    /// Reads from the line after `opening` to the closing line.
    pub fn read(opening: &str, lines: &mut Lines<'a>) -> Self {
        let column = opening.len() - Marker::split(opening).1.len();
        let indented = column > 2;
        let is_padded = opening.ends_with(' ');
        let start = lines.clone();
        loop {
            let content = lines.since(&start);
            let inside = |line: &'a str| {
                let text = line.trim_ascii_start();
                let outdented = indented && indent(line) < column && !text.is_empty();
                let moved_marker = line.starts_with(['+', '-', '~', '!'])
                    && line.len() - Marker::split(line).1.len() >= column;
                !outdented || moved_marker
            };
            let Some(line) = lines.next_if(inside) else {
                return Self { content, column, is_padded, end: None };
            };
            let end = line.trim_ascii().strip_prefix("EOT").filter(|rest| {
                matches!(*rest, "" | ",") || rest.starts_with(" -> ") || rest.starts_with(" # ")
            });
            if end.is_some() && (!indented || indent(line) == column) {
                return Self { content, column: indent(line), is_padded, end };
            }
        }
    }

    /// Each line of the string with its diff symbol. Only a string that is `edited` has symbols.
    pub fn lines(&self, edited: bool) -> impl Iterator<Item = (Marker, String)> {
        Lines::new(self.content).map(move |line| {
            let line = if self.is_padded { line.trim_end_matches(' ') } else { line };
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
                // A pull-request comment that is coloured as a diff also moves a dash of the
                // content to the first column.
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
