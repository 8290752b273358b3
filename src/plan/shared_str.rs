//! A reference-counted slice of a string.

use std::ops::{Deref, Range};
use std::sync::Arc;

/// A slice of a shared string. Changes hold slices of the input, so that it is in memory only once
/// and a plan needs no lifetime.
#[derive(Clone)]
pub struct SharedStr {
    text: Arc<String>,
    range: Range<u32>,
}

impl SharedStr {
    /// Makes a shared slice of `part`, which must have been borrowed from `self`.
    pub fn slice_ref(&self, part: &str) -> Self {
        let start = (part.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        Self { text: Arc::clone(&self.text), range: start..start + part.len() as u32 }
    }
}

impl From<String> for SharedStr {
    fn from(text: String) -> Self {
        Self { range: 0..text.len() as u32, text: Arc::new(text) }
    }
}

impl Deref for SharedStr {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text[self.range.start as usize..self.range.end as usize]
    }
}

impl AsRef<[u8]> for SharedStr {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}
