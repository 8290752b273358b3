//! From bytes to a plan. The form is recognised from the content, never from a name.

mod anchor;
mod bounded;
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
mod version;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use error::ReadError;

use crate::plan::{Excerpt, Stack};

/// How the files of gzip, xz and zstd begin.
const COMPRESSED: &[&[u8]] = &[b"\x1f\x8b", b"\xfd7zX", b"\x28\xb5\x2f\xfd"];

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
    let mut start = Vec::new();
    input.by_ref().take(saved::SIGNATURE.len() as u64).read_to_end(&mut start)?;
    let input = start.chain(input);
    if start == saved::SIGNATURE {
        return Ok(vec![saved::stack(bounded::bytes(input, size)?, path)?]);
    }
    if COMPRESSED.iter().any(|signature| start.starts_with(signature)) {
        return Err(ReadError::Compressed);
    }
    let text = Excerpt::from(bounded::text(input, size)?);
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

#[cfg(test)]
mod tests;
