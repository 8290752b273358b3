//! The text that a fingerprint hashes, and the hash function.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

/// The hex digits of 128 bits.
const FULL_HASH_DIGITS: usize = 32;

/// The encoding of one change.
#[derive(Default)]
pub struct HashInput {
    /// The whole text.
    pub all: String,
    /// The lines of `all` again, grouped by the top-level attribute that they encode.
    pub by_attribute: BTreeMap<String, String>,
}

impl HashInput {
    /// Adds the text of `all` from offset `start` on to the lines of `attribute`, if there is one.
    pub fn copy_to_attribute(&mut self, attribute: Option<&String>, start: usize) {
        if let Some(attribute) = attribute {
            self.by_attribute.entry(attribute.clone()).or_default().push_str(&self.all[start..]);
        }
    }

    pub fn text_of(&self, attribute: &str) -> &str {
        self.by_attribute.get(attribute).map_or("", String::as_str)
    }

    pub fn into_attribute_names(self) -> Vec<String> {
        self.by_attribute.into_keys().collect()
    }
}

/// The first 128 bits of the SHA-256, in hex.
pub fn hash(text: &str) -> String {
    short_hash(text, FULL_HASH_DIGITS)
}

/// The first hex `digits` of the SHA-256, at most `FULL_HASH_DIGITS`.
pub fn short_hash(text: &str, digits: usize) -> String {
    let sha = Sha256::digest(text);
    let first_half = u128::from_be_bytes(*sha.first_chunk().expect("SHA-256 has 256 bits"));
    format!("{first_half:032x}")[..digits].to_owned()
}
