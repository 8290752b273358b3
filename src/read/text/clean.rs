//! Removes what a terminal would not have shown as text.

use crate::plan::Excerpt;

/// `text` without its colour codes.
pub fn plain(text: Excerpt) -> Excerpt {
    if memchr::memchr(0x1b, text.as_bytes()).is_none() {
        return text;
    }
    anstream::adapter::strip_str(&text).collect::<String>().into()
}
