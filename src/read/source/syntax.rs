//! Parses a configuration file in the syntax that its name implies.

use super::block::Block;
use super::{hcl, json};

/// The blocks of the file `name`. `None` if it is malformed.
pub fn blocks(name: &str, text: &str) -> Option<Vec<Block>> {
    if name.ends_with(".json") { json::blocks(text) } else { hcl::blocks(text) }
}

/// Decodes a text file, with or without a byte order mark.
pub fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Whether a file has a block of this `kind`, or is malformed and so may have one.
pub fn may_have(kind: &str, name: &str, text: &str) -> bool {
    text.contains(kind)
        && blocks(name, text).is_none_or(|blocks| blocks.iter().any(|block| block.kind == kind))
}
