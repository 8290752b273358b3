//! From bytes to a plan. The form is recognised from the content, never from a name.

mod anchor;
mod error;
mod folder;
mod guess;
mod json;
mod log;
mod run;
mod saved;
pub mod source;
mod stream;
mod text;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

pub use error::ReadError;

use crate::plan::{Excerpt, Stack};

/// The most that one input may hold, after unzipping.
const SIZE_LIMIT: u64 = 1 << 30;

/// Reads a file, or every plan in a folder.
pub fn path(path: &Path) -> Result<Vec<Stack>, ReadError> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() { folder::stacks(path) } else { read(file, metadata.len(), Some(path)) }
}

pub fn stacks(input: impl Read) -> Result<Vec<Stack>, ReadError> {
    read(input, 0, None)
}

/// `size` is the input's length, as far as that is known beforehand.
fn read(mut input: impl Read, size: u64, path: Option<&Path>) -> Result<Vec<Stack>, ReadError> {
    within_limit(size)?;
    let mut start = Vec::new();
    input.by_ref().take(4).read_to_end(&mut start)?;
    let input = start.chain(input);
    if start == saved::SIGNATURE {
        return Ok(vec![saved::stack(read_bytes(input, size)?, path)?]);
    }
    let text = Excerpt::from(decode(input, size)?);
    match text.trim_start().bytes().next() {
        None => Err(ReadError::Empty),
        // JSON that is not a plan and nothing else may still be a log, or have one around it.
        Some(b'{') => match json::stacks(&text) {
            Ok(stacks) => Ok(run::merge(stacks.into_iter().map(run::Run::whole).collect())),
            Err(error @ (ReadError::NotAPlan | ReadError::BadJson { .. })) => {
                log::stacks(text).map_err(|_| error)
            }
            Err(error) => Err(error),
        },
        Some(_) => log::stacks(text),
    }
}

fn decode(input: impl Read, size: u64) -> Result<String, ReadError> {
    let mut text = String::with_capacity(size as usize);
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build_with_buffer(input, vec![0; 1 << 16])?
        .take(SIZE_LIMIT + 1)
        .read_to_string(&mut text)?;
    within_limit(text.len() as u64).map(|()| text)
}

fn read_bytes(input: impl Read, size: u64) -> Result<Vec<u8>, ReadError> {
    within_limit(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    input.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)?;
    within_limit(bytes.len() as u64).map(|()| bytes)
}

fn within_limit(size: u64) -> Result<(), ReadError> {
    if size > SIZE_LIMIT { Err(ReadError::TooLarge) } else { Ok(()) }
}

/// The major and minor numbers of a version.
fn version(text: &str) -> Option<[u32; 2]> {
    let mut numbers = text.split('.').map(str::parse);
    Some([numbers.next()?.ok()?, numbers.next()?.ok()?])
}

#[cfg(test)]
mod tests;
