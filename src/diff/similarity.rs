//! Measures how similar two elements of a list are, to tell an edited element from a removed and an
//! added one.

use std::collections::HashMap;

use crate::hash::hash;
use crate::plan::Value;

/// Attributes that identify an object in a list.
pub const IDENTIFYING_ATTRIBUTES: &[&str] = &["name", "Name", "Sid", "key", "id"];

/// The similarity from which one element counts as an edit of the other.
pub const MIN_SIMILARITY: f32 = 0.5;

/// A longer text is compared by its words, since a small edit leaves most of them.
const LONG_TEXT_LEN: usize = 64;

/// Only this many features are kept: the lowest hashes, which are a fair sample.
const MAX_FEATURES: usize = 128;

/// A word can pair two strings only if just those two have it.
const MAX_STRINGS_PER_WORD: usize = 2;

/// The hashed parts of an element: an object's leaves with their paths, or a string's words.
pub struct Features {
    /// The hash of each part, sorted and without duplicates.
    hashes: Vec<u64>,
    /// The hash of the element's `IDENTIFYING_ATTRIBUTES` attribute.
    identity: Option<u64>,
    /// The hashed names of an object's attributes that hold a non-empty string.
    text_attributes: Vec<u64>,
    /// The hashed names of an object's attributes that hold an unknown value.
    unknown_attributes: Vec<u64>,
}

impl Features {
    pub fn new(value: &Value) -> Self {
        let mut hashes = Vec::new();
        match value {
            Value::String(text) => hashes.extend(words(text).map(hash)),
            _ => push_leaf_hashes(value, 0, &mut hashes),
        }
        hashes.sort_unstable();
        hashes.dedup();
        hashes.truncate(MAX_FEATURES);
        let attributes_holding = |test: fn(&Value) -> bool| match value {
            Value::Map(map) => {
                let entries = map.entries.iter().filter(|(_, inner)| inner.any(&test));
                entries.map(|(key, _)| hash(key)).take(MAX_FEATURES).collect()
            }
            _ => Vec::new(),
        };
        let text_attributes =
            attributes_holding(|part| matches!(part, Value::String(text) if !text.is_empty()));
        let unknown_attributes = attributes_holding(|part| *part == Value::Unknown);
        Self { hashes, identity: identity(value).map(hash), text_attributes, unknown_attributes }
    }

    /// Drops the words that more than two of `strings` have, such as a common prefix. They cannot
    /// tell which two belong together.
    pub fn drop_common_words(strings: Vec<&mut Self>) {
        let mut counts: HashMap<u64, usize> = HashMap::new();
        for word in strings.iter().flat_map(|features| &features.hashes) {
            *counts.entry(*word).or_default() += 1;
        }
        for features in strings {
            features.hashes.retain(|word| counts[word] <= MAX_STRINGS_PER_WORD);
        }
    }

    /// The share of features that this element has in common with the newer `other`. It is raised
    /// if their identities are equal, and lowered if those differ. An unknown value counts as a
    /// possible match.
    pub fn similarity(&self, other: &Self) -> f32 {
        let shared = self
            .hashes
            .iter()
            .filter(|feature| other.hashes.binary_search(feature).is_ok())
            .count();
        let possibly_shared = other
            .unknown_attributes
            .iter()
            .filter(|key| self.text_attributes.contains(key))
            .count();
        let total = self.hashes.len() + other.hashes.len() + possibly_shared;
        // The Dice coefficient, from 0 to 1. A shared feature counts once for each element.
        let share = (2 * shared + possibly_shared) as f32 / total.max(1) as f32;
        // Equal identities always reach `MIN_SIMILARITY`. Different ones need a share of 0.75.
        match self.identity.zip(other.identity) {
            Some((a, b)) if a == b => share + MIN_SIMILARITY,
            Some(_) => share - MIN_SIMILARITY / 2.0,
            None => share,
        }
    }
}

/// Whether `new` may be an edit of `old`, however little they share.
pub fn may_be_edit(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Map(_), Value::Map(_)) => {
            identity(old).zip(identity(new)).is_none_or(|(a, b)| a == b)
        }
        (Value::List(_), Value::List(_))
        | (Value::JsonEncoded { .. }, Value::JsonEncoded { .. }) => true,
        (Value::String(old), Value::String(new)) => old.len().min(new.len()) > LONG_TEXT_LEN,
        _ => false,
    }
}

/// Adds a hash of each leaf of `value` with its path. Indexes are not part of a path.
fn push_leaf_hashes(value: &Value, path_hash: u64, hashes: &mut Vec<u64>) {
    match value {
        Value::Null | Value::Unknown => {}
        Value::String(text) if text.is_empty() => {}
        Value::String(text) if text.len() > LONG_TEXT_LEN => {
            hashes.extend(words(text).map(|word| hash((path_hash, word))))
        }
        Value::Map(map) => {
            for (key, inner) in &map.entries {
                push_leaf_hashes(inner, hash((path_hash, key)), hashes);
            }
        }
        Value::List(_) | Value::JsonEncoded { .. } => {
            for inner in value.children() {
                push_leaf_hashes(inner, path_hash, hashes);
            }
        }
        leaf => hashes.push(hash((path_hash, leaf))),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The first of an object's `IDENTIFYING_ATTRIBUTES` attributes that is a non-empty string.
fn identity(value: &Value) -> Option<&Value> {
    let Value::Map(map) = value else { return None };
    let is_name = |value: &&Value| matches!(value, Value::String(name) if !name.is_empty());
    IDENTIFYING_ATTRIBUTES.iter().find_map(|key| map.entries.get(*key).filter(is_name))
}
