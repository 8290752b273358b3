//! Escapes control characters, so that text from a plan cannot act on a terminal.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Escapes each character that a terminal would obey or that a reader could not see.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_invisible) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        let _ = match c {
            '\n' | '\r' | '\t' => write!(shown, "{}", c.escape_default()),
            _ if !is_invisible(c) => shown.write_char(c),
            '\0'..='\u{ffff}' => write!(shown, "\\u{:04x}", u32::from(c)),
            _ => write!(shown, "\\U{:08x}", u32::from(c)),
        };
    }
    shown.into()
}

fn is_invisible(c: char) -> bool {
    // Soft hyphen, fillers, zero-width characters, direction marks and tags.
    let formatting = matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{3164}'
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
        | '\u{feff}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}');
    !matches!(c, ' '..='~') && (c.is_control() || c.is_whitespace() || formatting)
}

/// Escapes DEL and the C1 controls in `json`. JSON allows them raw, and a terminal obeys them.
pub fn in_json(json: &str) -> Cow<'_, str> {
    static UNESCAPED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\x7f-\x9f]").unwrap());
    UNESCAPED.replace_all(json, |found: &Captures| visible(&found[0]).into_owned())
}
