//! Reads the multi-line strings of plan text. Their lines can imitate any other line, `EOT`
//! included, so only indentation tells where they end.
//!
//! ```text
//!   ~ script = <<-EOT
//!         a line that stays
//!       + a line that is added
//!     EOT
//! ```

use super::lines::{Lines, indent};
use super::literal::DiffSymbol;

/// The width of a diff symbol and the space after it.
const SYMBOL_WIDTH: usize = 2;

/// How much further than the closing `EOT` the lines of the string are indented.
const CONTENT_INDENT: usize = 4;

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
    /// The rest of the line after the closing `EOT`. `None` if the heredoc is cut off.
    pub after_end: Option<&'a str>,
}

impl<'a> Heredoc<'a> {
    /// Reads from the line after `opening` to the closing line.
    pub fn read(opening: &str, lines: &mut Lines<'a>) -> Self {
        // `EOT` is aligned with the text that follows the diff symbol of the opening line.
        let column = opening.len() - DiffSymbol::split(opening).1.len();
        let is_indented = column > SYMBOL_WIDTH;
        let is_padded = opening.ends_with(' ');
        let start = lines.clone();
        loop {
            let content = lines.since(&start);
            let is_inside = |line: &'a str| {
                let text = line.trim_ascii_start();
                let is_outdented = is_indented && indent(line) < column && !text.is_empty();
                // A pull-request comment that is coloured as a diff has its symbols in the first
                // column.
                let has_moved_symbol = line.starts_with(['+', '-', '~', '!'])
                    && line.len() - DiffSymbol::split(line).1.len() >= column;
                !is_outdented || has_moved_symbol
            };
            let Some(line) = lines.next_if(is_inside) else {
                return Self { content, column, is_padded, after_end: None };
            };
            let after_end = line.trim_ascii().strip_prefix("EOT").filter(|rest| {
                matches!(*rest, "" | ",") || rest.starts_with(" -> ") || rest.starts_with(" # ")
            });
            if after_end.is_some() && (!is_indented || indent(line) == column) {
                return Self { content, column: indent(line), is_padded, after_end };
            }
        }
    }

    /// Each line of the string with its diff symbol. `has_symbols` is true for a string that is
    /// edited line by line.
    pub fn lines(&self, has_symbols: bool) -> impl Iterator<Item = (DiffSymbol, String)> {
        Lines::new(self.content).map(move |line| {
            let line = if self.is_padded { line.trim_end_matches(' ') } else { line };
            let margin = if self.column == 0 { 0 } else { self.column + CONTENT_INDENT };
            let (gutter, text) = line.split_at_checked(margin).unwrap_or((line, ""));
            let (symbol, text) = match (gutter.trim(), has_symbols) {
                // The indentation was lost, so the symbol is the first word.
                ("", true) if margin == 0 => match text.split_once(' ').unwrap_or((text, "")) {
                    ("+", rest) => (DiffSymbol::Added, rest),
                    ("-", rest) => (DiffSymbol::Removed, rest),
                    _ => (DiffSymbol::Same, text),
                },
                ("", _) => (DiffSymbol::Same, text),
                ("+", _) if has_symbols || !line.starts_with('+') => (DiffSymbol::Added, text),
                ("-", _) if has_symbols || !line.starts_with('-') => (DiffSymbol::Removed, text),
                // A pull-request comment that is coloured as a diff also moves a dash of the
                // content to the first column.
                (dash @ ("+" | "-"), _) => {
                    let (spaces, rest) = text.split_at(indent(text));
                    let spaces = spaces.get(SYMBOL_WIDTH..).unwrap_or("");
                    return (DiffSymbol::Same, format!("{spaces}{dash} {rest}"));
                }
                _ => (DiffSymbol::Same, line.trim_start()),
            };
            (symbol, text.to_owned())
        })
    }
}
