//! The paths at which a change holds secrets. A stored hash must not depend on the values there, or
//! a secret could be guessed from the review file.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::normalize::NormalizedChange;
use crate::diff::{REDACTED, Secrets};
use crate::plan::Value;

/// The keys that lead to a value, without indexes.
pub type KeyPath = Vec<String>;

/// The paths that a fingerprint leaves out. They are stored with it, and a later plan is hashed
/// with the same ones, because input formats differ in what they hide. The field names are keys in
/// the review file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RedactedPaths {
    /// The paths at which only the fact of a change counts, not its values.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub hidden: BTreeSet<KeyPath>,
    /// The paths at which only some values, or parts of them, are secret. Each plan hides its own
    /// secrets there.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub partly_hidden: BTreeSet<KeyPath>,
}

impl RedactedPaths {
    /// Finds the paths at which `normalized` holds secrets.
    pub fn new(normalized: &NormalizedChange) -> Self {
        let NormalizedChange { before, after, arguments, secrets, .. } = normalized;
        let values = [before, after, arguments];
        if secrets.is_empty() && !values.iter().any(|value| value.any(&Value::is_hidden)) {
            return Self::default();
        }
        let mut collector = PathCollector::default();
        values.into_iter().for_each(|value| collector.visit(value, secrets));
        let PathCollector { visible, hidden, mut partly_hidden, .. } = collector;
        // A path is fully hidden only if all of its values are. If one element of a list is secret,
        // the others still count.
        let is_mixed = |path: &KeyPath| visible.contains(path) || partly_hidden.contains(path);
        let (mixed, hidden): (BTreeSet<_>, _) = hidden.into_iter().partition(is_mixed);
        partly_hidden.extend(mixed);
        Self { hidden, partly_hidden }
    }

    /// Whether `value`, which is at `path`, is left out of the hash.
    pub fn covers(&self, path: &KeyPath, value: &Value) -> bool {
        self.hidden.contains(path) || value.is_hidden() && self.partly_hidden.contains(path)
    }

    /// Whether anything at or below `path` is hidden.
    pub fn has_any_within(&self, path: &KeyPath) -> bool {
        let sets = [&self.hidden, &self.partly_hidden];
        sets.iter()
            .filter_map(|set| set.range::<KeyPath, _>(path..).next())
            .any(|first| first.starts_with(path))
    }

    /// Adds every path of `other` as fully hidden, also those that it hides only in part.
    pub fn hide_fully(&mut self, other: Self) {
        self.hidden.extend(other.hidden);
        self.hidden.extend(other.partly_hidden);
    }
}

/// Sorts the paths of a change by whether their values are visible. Both sides and all elements of
/// a list share a path, so it may be in several sets.
#[derive(Default)]
struct PathCollector {
    path: KeyPath,
    visible: BTreeSet<KeyPath>,
    hidden: BTreeSet<KeyPath>,
    partly_hidden: BTreeSet<KeyPath>,
}

impl PathCollector {
    fn visit(&mut self, value: &Value, secrets: &Secrets) {
        let paths = match value {
            Value::Null | Value::Unknown => return,
            Value::List(elements) => {
                for element in elements {
                    self.visit(element, secrets);
                }
                return;
            }
            Value::Map(map) => {
                for (key, inner) in &map.entries {
                    self.path.push(key.clone());
                    self.visit(inner, secrets);
                    self.path.pop();
                }
                &mut self.visible
            }
            Value::String(text) => match secrets.redact(text).as_deref() {
                None => &mut self.visible,
                Some(REDACTED) => &mut self.hidden,
                Some(_) => &mut self.partly_hidden,
            },
            Value::Sensitive(_) | Value::PossiblySensitive(_) => &mut self.hidden,
            _ => &mut self.visible,
        };
        paths.insert(self.path.clone());
    }
}
