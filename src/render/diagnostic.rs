//! Renders a diagnostic: an error, a warning or a note.

use super::symbols::Symbol;
use super::{Line, Tone};
use crate::analysis::MaskedDiagnostic;

/// The width at which Terraform wrapped a message is not known, so its longest line stands in for
/// it. That is taken to be at least this, or a message of short lines would be joined into one.
const MIN_WRAP_WIDTH: usize = 60;

/// The severity and the summary, such as `Error: Invalid reference`.
pub fn diagnostic_title(masked: &MaskedDiagnostic) -> Line {
    let Symbol { text, tone } = Symbol::from_severity(masked.diagnostic.severity);
    Line::styled(&format!("{text}: "), tone.bold()).with(&masked.diagnostic.summary, Tone::Plain)
}

/// The detail and the source of a diagnostic, without its title.
pub fn diagnostic(masked: &MaskedDiagnostic) -> Vec<Line> {
    with_source(masked, &masked.diagnostic.detail)
}

/// Like `diagnostic`, but with Terraform's line wrapping undone, for a pane that wraps the text
/// again.
pub fn diagnostic_unwrapped(masked: &MaskedDiagnostic) -> Vec<Line> {
    with_source(masked, &unwrapped(&masked.diagnostic.detail))
}

/// The lines of `detail`, followed by the address and the source snippet of the diagnostic.
fn with_source(masked: &MaskedDiagnostic, detail: &str) -> Vec<Line> {
    let diagnostic = &masked.diagnostic;
    let mut source: Vec<_> = Line::from_lines(&diagnostic.source, Tone::Muted).collect();
    if let Some(address) = &diagnostic.address
        && !diagnostic.source.contains(address.as_str())
    {
        source.insert(0, Line::styled(&format!("  with {address}"), Tone::Muted));
    }
    let mut lines: Vec<_> = Line::from_lines(detail, Tone::Plain).collect();
    if !lines.is_empty() && !source.is_empty() {
        lines.push(Line::default());
    }
    lines.extend(source);
    lines
}

/// Undoes line wrapping: a line is joined to the one before if its first word would not have fitted
/// there.
fn unwrapped(text: &str) -> String {
    let widest = text.lines().map(str::len).max().unwrap_or(0);
    let mut lines = text.lines().peekable();
    let mut joined = String::new();
    while let Some(line) = lines.next() {
        let next_word = lines.peek().and_then(|next| next.split(' ').next()).unwrap_or_default();
        // Indented lines, blank lines and list items keep their line breaks.
        let was_wrapped = line.len() + 1 + next_word.len() > widest.max(MIN_WRAP_WIDTH)
            && !line.starts_with(char::is_whitespace)
            && !next_word.starts_with(char::is_whitespace)
            && !matches!(next_word, "" | "-" | "*");
        joined.extend([line, if was_wrapped { " " } else { "\n" }]);
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::unwrapped;

    #[test]
    fn only_the_engines_wrapping_is_undone() {
        let full = "The provider has produced a value for this attribute that is not valid in any";
        assert_eq!(unwrapped(&format!("{full}\nregion.")), format!("{full} region.\n"));
        for kept in [
            "status: 400\nrequest: 7\n".to_owned(),
            format!("{full}\n  a.b\n"),
            format!("{full}\n- a\n"),
            format!("{full}\n\nNext.\n"),
        ] {
            assert_eq!(unwrapped(&kept), kept);
        }
    }
}
