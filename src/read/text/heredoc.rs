//! Reads the multi-line strings of plan text. Their lines can imitate any other line, `EOT`
//! included, so only indentation tells where they end.

use super::lines::{Lines, indent};
use super::literal::DiffSymbol;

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
        let column = opening.len() - DiffSymbol::split(opening).1.len();
        let indented = column > 2;
        let is_padded = opening.ends_with(' ');
        let start = lines.clone();
        loop {
            let content = lines.since(&start);
            let inside = |line: &'a str| {
                let text = line.trim_ascii_start();
                let outdented = indented && indent(line) < column && !text.is_empty();
                let moved_symbol = line.starts_with(['+', '-', '~', '!'])
                    && line.len() - DiffSymbol::split(line).1.len() >= column;
                !outdented || moved_symbol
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
    pub fn lines(&self, edited: bool) -> impl Iterator<Item = (DiffSymbol, String)> {
        Lines::new(self.content).map(move |line| {
            let line = if self.is_padded { line.trim_end_matches(' ') } else { line };
            let margin = if self.column == 0 { 0 } else { self.column + 4 };
            let (gutter, text) = line.split_at_checked(margin).unwrap_or((line, ""));
            let (symbol, text) = match (gutter.trim(), edited) {
                ("", true) if margin == 0 => match text.split_once(' ').unwrap_or((text, "")) {
                    ("+", rest) => (DiffSymbol::Added, rest),
                    ("-", rest) => (DiffSymbol::Removed, rest),
                    _ => (DiffSymbol::Same, text),
                },
                ("", _) => (DiffSymbol::Same, text),
                ("+", _) if edited || !line.starts_with('+') => (DiffSymbol::Added, text),
                ("-", _) if edited || !line.starts_with('-') => (DiffSymbol::Removed, text),
                // A pull-request comment that is coloured as a diff also moves a dash of the
                // content to the first column.
                (dash @ ("+" | "-"), _) => {
                    let (spaces, rest) = text.split_at(indent(text));
                    let spaces = spaces.get(2..).unwrap_or("");
                    return (DiffSymbol::Same, format!("{spaces}{dash} {rest}"));
                }
                _ => (DiffSymbol::Same, line.trim_start()),
            };
            (symbol, text.to_owned())
        })
    }
}
