//! Parses the tokens of plan text: diff symbols, names and scalar values.

use crate::plan::{Value, closing_quote};

/// What CI systems put in place of a secret.
const CI_MASKS: [&str; 2] = ["***", "[MASKED]"];

/// The symbol in front of an attribute, an element or a line of a heredoc.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffSymbol {
    Added,
    Removed,
    Changed,
    Same,
}

impl DiffSymbol {
    /// Splits a line into its symbol and the rest, without the indentation.
    pub fn split(line: &str) -> (Self, &str) {
        let text = line.trim_ascii_start();
        let symbol = match text.as_bytes() {
            [b'+', b' ', ..] => Self::Added,
            [b'-', b' ', ..] => Self::Removed,
            // Pull-request comments that are coloured as a diff have `!` for `~`.
            [b'~' | b'!', b' ', ..] => Self::Changed,
            _ => return (Self::Same, text),
        };
        (symbol, text[2..].trim_ascii_start())
    }
}

/// Whether a CI system has masked a part of `text`.
pub fn has_ci_mask(text: &str) -> bool {
    CI_MASKS.iter().any(|mask| text.contains(mask))
}

/// Parses the name of an attribute, quoted or bare, and returns the rest of `text` too.
pub fn name(text: &str) -> Option<(String, &str)> {
    quoted(text).or_else(|| {
        let end = text.find([' ', '=', '{', '[', '(', ',']).unwrap_or(text.len());
        (end > 0).then(|| (text[..end].to_owned(), &text[end..]))
    })
}

/// Parses a value on one line, and returns the rest of `text` too. A hidden value holds
/// `NotPrinted(None)`.
pub fn scalar(text: &str) -> Option<(Value, &str)> {
    if text.starts_with('"') {
        return quoted(text).map(|(text, rest)| (Value::String(text), rest));
    }
    if let Some(inside) = text.strip_prefix('(') {
        let (phrase, rest) = inside.split_once(')')?;
        let unprinted = Box::new(Value::NotPrinted(None));
        let value = match phrase {
            "known after apply" => Value::Unknown,
            _ if phrase.starts_with("sensitive") => Value::Sensitive(unprinted),
            _ if phrase.starts_with("write-only") || phrase.starts_with("ephemeral") => {
                Value::PossiblySensitive(unprinted)
            }
            _ => return None,
        };
        return Some((value, rest));
    }
    let (word, rest) = text.split_at(text.find([' ', ',']).unwrap_or(text.len()));
    let value = match word {
        "null" => Value::Null,
        "true" => Value::Bool(true),
        "false" => Value::Bool(false),
        _ if CI_MASKS.contains(&word) => Value::String(word.to_owned()),
        _ => word.parse::<f64>().ok().map(|_| Value::Number(word.to_owned()))?,
    };
    Some((value, rest))
}

/// Parses a string in Go's quoting, and returns the rest of `text` too.
pub fn quoted(text: &str) -> Option<(String, &str)> {
    let inside = text.strip_prefix('"')?;
    let end = closing_quote(inside)?;
    Some((unescape(&inside[..end]), &inside[end + 1..]))
}

/// Decodes Go's escapes. A backslash that begins none is kept.
pub fn unescape(mut text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    while let Some((before, escape)) = text.split_once('\\') {
        plain.push_str(before);
        let (c, length) = decode_escape(escape).unwrap_or(('\\', 0));
        plain.push(c);
        text = &escape[length..];
    }
    plain + text
}

/// Decodes the text after a backslash into its character, and the number of bytes that it takes.
fn decode_escape(escape: &str) -> Option<(char, usize)> {
    let hex = |digits: usize| {
        let code = u32::from_str_radix(escape.get(1..=digits)?, 16).ok()?;
        Some((char::from_u32(code)?, digits + 1))
    };
    let c = match escape.chars().next()? {
        'x' => return hex(2),
        'u' => return hex(4),
        'U' => return hex(8),
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'v' => '\x0b',
        c @ ('"' | '\'' | '\\') => c,
        _ => return None,
    };
    Some((c, 1))
}
