//! From bytes to a plan. The form is recognised from the content, never from a name.

mod error;
mod json;
mod text;

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

pub use error::ReadError;

use crate::plan::{Excerpt, Stack};

/// The most that one input may hold.
pub const SIZE_LIMIT: u64 = 1 << 30;

/// Reads every stack in `input`. `size` is its length, where that is known beforehand.
pub fn stacks(input: impl Read, size: Option<u64>) -> Result<Vec<Stack>, ReadError> {
    let text = Excerpt::from(decode(input, size)?);
    match text.trim_start().bytes().next() {
        None => Err(ReadError::Empty),
        Some(b'{') => json::stacks(&text),
        Some(_) => text::stacks(text),
    }
}

fn decode(input: impl Read, size: Option<u64>) -> Result<String, ReadError> {
    let size = size.unwrap_or(0);
    if size > SIZE_LIMIT {
        return Err(ReadError::TooLarge);
    }
    let mut text = String::with_capacity(size as usize);
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build_with_buffer(input, vec![0; 1 << 16])?
        .take(SIZE_LIMIT + 1)
        .read_to_string(&mut text)?;
    if text.len() as u64 > SIZE_LIMIT { Err(ReadError::TooLarge) } else { Ok(text) }
}
