//! Reads a whole input into memory, up to a size limit. In each function, `size` is the input's
//! length if that is known, and otherwise zero.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::ReadError;

/// The most that one input may hold, after unzipping.
const SIZE_LIMIT: u64 = 1 << 30;

const BUFFER_SIZE: usize = 64 * 1024;

/// Fails if `size` is over the limit.
pub fn check_size(size: u64) -> Result<(), ReadError> {
    if size > SIZE_LIMIT { Err(ReadError::TooLarge) } else { Ok(()) }
}

pub fn read_bytes(input: impl Read, size: u64) -> Result<Vec<u8>, ReadError> {
    check_size(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    // The extra byte tells an input that is over the limit from one that is exactly at it.
    input.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

/// Decodes UTF-8, or UTF-16 if a byte order mark says so. Invalid bytes become U+FFFD.
pub fn read_text(input: impl Read, size: u64) -> Result<String, ReadError> {
    check_size(size)?;
    let mut text = String::with_capacity(size as usize);
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build_with_buffer(input, vec![0; BUFFER_SIZE])?
        .take(SIZE_LIMIT + 1)
        .read_to_string(&mut text)?;
    check_size(text.len() as u64)?;
    Ok(text)
}
