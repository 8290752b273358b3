//! Reads bytes into stacks. The input format is recognised from the content, never from a file
//! name.
//!
//! | Module | Reads |
//! | --- | --- |
//! | `saved` | The file of `plan -out` |
//! | `json` | The output of `show -json` |
//! | `text` | The output of `plan` or `apply` |
//! | `stream` | The events of `plan -json` or `apply -json` |
//! | `log` | Any of the last three inside a CI log or a comment |
//! | `folder` | A folder of any of these |
//! | `source` | The `.tf` files of a configuration |
//! | `transcript` | The events of a `plan` or `apply` that is still running |

mod anchor;
mod bounded;
mod error;
pub mod expected;
mod folder;
mod heuristic;
mod json;
mod log;
mod piped;
mod root_module;
mod run;
mod saved;
pub mod source;
mod stream;
pub mod terragrunt;
mod text;
mod transcript;
mod version;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use prost::bytes::Bytes;

pub use error::ReadError;
pub use folder::{files_below, suffixes};
pub use heuristic::is_secret_name;
pub use piped::PipedOutput;
pub use root_module::{has_configuration_files, holds_configuration, is_configuration_file};
pub use run::attach_applies_to_plans;
pub use saved::state_secrets;
pub use transcript::{Topic, Transcript, TranscriptLine};

use crate::plan::{Origin, SharedStr, Stack};

/// How the files of gzip, xz and zstd begin.
const COMPRESSION_SIGNATURES: &[&[u8]] = &[b"\x1f\x8b", b"\xfd7zX", b"\x28\xb5\x2f\xfd"];

/// Reads a file, or every plan in a folder. `variables` are the `-var` and `-var-file` options
/// that OpenTofu may need to decrypt one.
pub fn stacks_from_path(path: &Path, variables: &[String]) -> Result<Vec<Stack>, ReadError> {
    if path.is_dir() {
        return folder::stacks(path, variables);
    }
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    read(file, metadata.len(), metadata.is_file().then_some(path), variables)
}

/// Reads an input that has no path, such as stdin.
pub fn stacks(input: impl Read) -> Result<Vec<Stack>, ReadError> {
    read(input, 0, None, &[])
}

/// Reads one input. `size` is its length if that is known, and otherwise zero. `path` is set only
/// for a regular file, which `tofu` can open again to decrypt it.
fn read(
    mut input: impl Read,
    size: u64,
    path: Option<&Path>,
    variables: &[String],
) -> Result<Vec<Stack>, ReadError> {
    let mut start = Vec::new();
    input.by_ref().take(saved::SIGNATURE.len() as u64).read_to_end(&mut start)?;
    let input = start.chain(input);
    if COMPRESSION_SIGNATURES.iter().any(|signature| start.starts_with(signature)) {
        return Err(ReadError::Compressed);
    }
    let file = path.map(Path::to_owned);
    let (stacks, origin) = if start == saved::SIGNATURE {
        let bytes = Bytes::from(bounded::read_bytes(input, size)?);
        (vec![saved::read_stack(bytes.clone(), path)?], Origin::new(file, bytes))
    } else {
        let text = SharedStr::from(bounded::read_text(input, size)?);
        let stacks = match (read_text(&text), path) {
            (Err(ReadError::Encrypted), Some(path)) => {
                vec![saved::read_encrypted(path, variables)?]
            }
            (stacks, _) => stacks?,
        };
        (stacks, Origin::new(file, text))
    };
    Ok(stacks.into_iter().map(|stack| Stack { origin: Some(origin.clone()), ..stack }).collect())
}

/// Reads any input but a saved plan: plan JSON, plan text, events or a log.
fn read_text(text: &SharedStr) -> Result<Vec<Stack>, ReadError> {
    match text.trim_start().bytes().next() {
        None => Err(ReadError::Empty),
        // Text that starts with `{` but is not plan JSON may be a JSON log, or a plan with other
        // output after it.
        Some(b'{') => match json::read_stacks(text) {
            Ok(stacks) => Ok(run::merge(stacks.into_iter().map(run::Run::from_document).collect())),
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
