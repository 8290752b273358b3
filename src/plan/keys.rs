//! Finds the instance keys in an address. A quoted key may hold brackets, dots and escaped quotes,
//! so splitting at those characters is not enough.

/// Removes the instance keys from an address or a reference: `a.b["k"].c` becomes `a.b.c`.
pub fn without_keys(mut text: &str) -> String {
    let mut bare = String::with_capacity(text.len());
    while let Some(at) = text.find('[') {
        bare.push_str(&text[..at]);
        text = &text[at + key_length(&text[at..]).unwrap_or(1)..];
    }
    bare + text
}

/// The length of the `[0]`, `[*]` or `["key"]` that `text` begins with.
pub(super) fn key_length(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('[')?;
    let rest = match inside.strip_prefix('"') {
        Some(quoted) => &quoted[closing_quote(quoted)? + 1..],
        None => inside.trim_start_matches(|c: char| c.is_ascii_digit() || c == '*'),
    };
    Some(text.len() - rest.strip_prefix(']')?.len())
}

/// The offset of the closing quote in `quoted`, which is the text after an opening quote.
pub fn closing_quote(quoted: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + memchr::memchr2(b'"', b'\\', quoted.as_bytes().get(from..)?)?;
        if quoted.as_bytes()[at] == b'"' {
            return Some(at);
        }
        // Skips the backslash and the character that it escapes.
        from = at + 2;
    }
}
