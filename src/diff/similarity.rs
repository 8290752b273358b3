//! Measures how similar two elements of a list are, to tell an edited element from a removed and an
//! added one.

use std::collections::HashMap;

use crate::hash::hash;
use crate::plan::Value;

/// Attributes that identify an object in a list.
pub const IDENTIFYING: &[&str] = &["name", "Name", "Sid", "key", "id"];

/// The similarity from which one element counts as an edit of the other.
pub const MIN_SIMILARITY: f32 = 0.5;

/// A longer text is compared by its words, since a small edit leaves most of them.
const LONG_TEXT: usize = 64;

/// Only this many features are kept: the lowest hashes, which are a fair sample.
const MAX_FEATURES: usize = 128;

/// The hashed parts of an element: an object's leaves with their paths, or a string's words.
pub struct Features {
    sorted: Vec<u64>,
    /// The hash of the element's `IDENTIFYING` attribute.
    identity: Option<u64>,
    /// The hashed names of an object's attributes that hold text, and of those that hold an unknown
    /// value.
    filled: Vec<u64>,
    unknown: Vec<u64>,
}

impl Features {
    pub fn new(value: &Value) -> Self {
        let mut sorted = Vec::new();
        match value {
            Value::String(text) => sorted.extend(words(text).map(hash)),
            _ => leaves(value, 0, &mut sorted),
        }
        sorted.sort_unstable();
        sorted.dedup();
        sorted.truncate(MAX_FEATURES);
        let attributes = |holding: fn(&Value) -> bool| match value {
            Value::Map(map) => {
                let entries = map.entries.iter().filter(|(_, inner)| inner.any(&holding));
                entries.map(|(key, _)| hash(key)).take(MAX_FEATURES).collect()
            }
            _ => Vec::new(),
        };
        let filled = attributes(|part| matches!(part, Value::String(text) if !text.is_empty()));
        let unknown = attributes(|part| *part == Value::Unknown);
        Self { sorted, identity: identity(value).map(hash), filled, unknown }
    }

    /// Drops the words that more than two of `strings` have, such as a common prefix. They cannot
    /// tell which two belong together.
    pub fn drop_common(strings: Vec<&mut Self>) {
        let mut counts: HashMap<u64, usize> = HashMap::new();
        for word in strings.iter().flat_map(|features| &features.sorted) {
            *counts.entry(*word).or_default() += 1;
        }
        for features in strings {
            features.sorted.retain(|word| counts[word] <= 2);
        }
    }

    /// The share of features that this element has in common with the newer `other`. It is raised
    /// if their identities are equal, and lowered if those differ. An unknown value counts as a
    /// possible match.
    pub fn similarity(&self, other: &Self) -> f32 {
        let equal = self.sorted.iter().filter(|t| other.sorted.binary_search(t).is_ok()).count();
        let possible = other.unknown.iter().filter(|key| self.filled.contains(key)).count();
        let all = self.sorted.len() + other.sorted.len() + possible;
        let share = (2 * equal + possible) as f32 / all.max(1) as f32;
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
        (Value::String(old), Value::String(new)) => old.len().min(new.len()) > LONG_TEXT,
        _ => false,
    }
}

fn leaves(value: &Value, path: u64, found: &mut Vec<u64>) {
    match value {
        Value::Null | Value::Unknown => {}
        Value::String(text) if text.is_empty() => {}
        Value::String(text) if text.len() > LONG_TEXT => {
            found.extend(words(text).map(|word| hash((path, word))))
        }
        Value::Map(map) => {
            for (key, inner) in &map.entries {
                leaves(inner, hash((path, key)), found);
            }
        }
        Value::List(_) | Value::JsonEncoded { .. } => {
            for inner in value.children() {
                leaves(inner, path, found);
            }
        }
        leaf => found.push(hash((path, leaf))),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn identity(value: &Value) -> Option<&Value> {
    let Value::Map(map) = value else { return None };
    let is_name = |value: &&Value| matches!(value, Value::String(name) if !name.is_empty());
    IDENTIFYING.iter().find_map(|key| map.entries.get(*key).filter(is_name))
}
