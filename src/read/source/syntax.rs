//! Parses a configuration file in the syntax that its name implies.

use std::path::Path;

use super::block::Block;
use super::{hcl, json};

/// The blocks in `text`, which is the content of `file`. `None` if it is malformed.
pub fn blocks(file: impl AsRef<Path>, text: &str) -> Option<Vec<Block>> {
    let file = file.as_ref();
    let is_json = file.extension().is_some_and(|extension| extension == "json");
    if is_json { json::blocks(file, text) } else { hcl::blocks(file, text) }
}

/// Decodes a text file, with or without a byte order mark.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Whether the file called `name` has a block of this `kind`, or is malformed and so may have one.
pub fn may_have(kind: &str, name: &str, text: &str) -> bool {
    text.contains(kind)
        && blocks(name, text).is_none_or(|blocks| blocks.iter().any(|block| block.kind == kind))
}
