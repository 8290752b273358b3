//! Encodes a normalized change as the text that is hashed: one line for each value that changes.
//! Each key and string is preceded by its length, so that none can pass for punctuation.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use super::hash_input::HashInput;
use super::normalize::{NormalizedChange, Precision, entry, keys_of, unwrapped};
use super::redacted::{KeyPath, RedactedPaths};
use crate::diff::{Secrets, sensitivity};
use crate::plan::Value;

/// Encodes `normalized`, leaving out the values at the `redacted` paths. An update of `memory`
/// gives its heading, and then the lines `6:memory from 3:512` and `6:memory to 4:1024`.
pub fn hash_input(normalized: &NormalizedChange, redacted: &RedactedPaths) -> HashInput {
    let mut encoder = NormalizedEncoder {
        redacted,
        secrets: normalized.secrets,
        precision: normalized.precision,
        path: KeyPath::new(),
        text: HashInput { all: normalized.heading.clone(), ..HashInput::default() },
    };
    encoder.write_changes(&normalized.before, &normalized.after);
    encoder.write_changes(&Value::Null, &normalized.arguments);
    // The old `id` says which object is replaced.
    if normalized.replaces
        && normalized.precision == Precision::Fine
        && let Some(id) = entry(&normalized.before, "id")
    {
        encoder.path.push("id".to_owned());
        encoder.write_line("of", id);
    }
    encoder.text
}

/// Walks the values of a normalized change and writes a line for each that differs.
struct NormalizedEncoder<'a> {
    redacted: &'a RedactedPaths,
    secrets: &'a Secrets,
    precision: Precision,
    path: KeyPath,
    text: HashInput,
}

impl NormalizedEncoder<'_> {
    fn is_redacted(&self, value: &Value) -> bool {
        self.redacted.covers(&self.path, value)
    }

    fn write_changes(&mut self, before: &Value, after: &Value) {
        use Value::{List, Map, Null, Unknown};
        match (unwrapped(before), unwrapped(after)) {
            (old, new) if equal_ignoring_sensitivity(old, new) => {}
            _ if self.is_redacted(before) || self.is_redacted(after) => {
                self.write_line("hidden", &Null)
            }
            // The old value does not count if the new one is unknown.
            (_, Unknown) => self.write_line("unknown", &Null),
            (old @ (Map(_) | Null), new @ (Map(_) | Null)) => self.write_entries(old, new),
            // Normalizing unwraps a list of one block, so a map may stand for such a list.
            (old @ (Map(_) | List(_) | Null), new @ (Map(_) | List(_) | Null)) => {
                self.write_elements(old, new)
            }
            _ => {
                self.write_line("from", before);
                self.write_line("to", after);
            }
        }
    }

    fn write_entries(&mut self, before: &Value, after: &Value) {
        for key in keys_of(&[before, after]) {
            let [old, new] = [before, after].map(|side| entry(side, key).unwrap_or(&Value::Null));
            self.path.push(key.clone());
            self.write_changes(old, new);
            self.path.pop();
        }
    }

    /// Encodes two lists. Equal elements are dropped, since plan text leaves them out, and the
    /// others are encoded whole.
    fn write_elements(&mut self, before: &Value, after: &Value) {
        let (old, new) = (elements_of(before), elements_of(after));
        let old_indexes = matching_old_indexes(&old, &new);
        // Where each new element came from. Plan text does not show that.
        if self.precision == Precision::Fine {
            let _ = writeln!(self.text.all, "from {old_indexes:?}");
        }
        let kept: BTreeSet<_> = old_indexes.iter().flatten().collect();
        let reordered = !old_indexes.iter().flatten().is_sorted();
        let removed = (0..old.len()).filter(|at| !kept.contains(at));
        let added = (0..new.len()).filter(|at| reordered || old_indexes[*at].is_none());
        let removed: Vec<_> = removed.map(|at| old[at]).collect();
        let added: Vec<_> = added.map(|at| new[at]).collect();
        // One added or removed block is encoded entry by entry, as it is without a list around it.
        match (&removed[..], &added[..]) {
            ([], [only @ Value::Map(_)]) => self.write_changes(&Value::Null, only),
            ([only @ Value::Map(_)], []) => self.write_changes(only, &Value::Null),
            _ => {
                for element in removed {
                    self.write_line("without", element);
                }
                for element in added {
                    self.write_line("with", element);
                }
            }
        }
    }

    /// Writes the current path, `verb` and `value` as one line.
    fn write_line(&mut self, verb: &str, value: &Value) {
        let start = self.text.all.len();
        for key in &self.path {
            let _ = write!(self.text.all, "{}:{key}", key.len());
        }
        let _ = write!(self.text.all, " {verb} ");
        self.write_value(value);
        self.text.all.push('\n');
        self.text.copy_to_attribute(self.path.first(), start);
    }

    fn write_value(&mut self, value: &Value) {
        match unwrapped(value) {
            Value::Null => {}
            _ if self.is_redacted(value) => self.text.all.push('*'),
            Value::String(text) => {
                let is_partly_hidden = self.redacted.partly_hidden.contains(&self.path);
                let redacted = if is_partly_hidden { self.secrets.redact(text) } else { None };
                let text = redacted.as_ref().unwrap_or(text);
                let _ = write!(self.text.all, "{}:{text}", text.len());
            }
            Value::List(elements) => {
                self.text.all.push('[');
                for element in elements {
                    self.write_value(element);
                    self.text.all.push(',');
                }
                self.text.all.push(']');
            }
            Value::Map(map) => {
                self.text.all.push('{');
                for (key, inner) in &map.entries {
                    let _ = write!(self.text.all, "{}:{key}=", key.len());
                    self.path.push(key.clone());
                    self.write_value(inner);
                    self.path.pop();
                }
                self.text.all.push('}');
            }
            Value::Unknown => self.text.all.push('?'),
            _ => self.text.all.push('…'),
        }
    }
}

/// Whether two values are equal once their `Sensitive` and `PossiblySensitive` wrappers are
/// removed.
pub fn equal_ignoring_sensitivity(one: &Value, other: &Value) -> bool {
    match (unwrapped(one), unwrapped(other)) {
        (Value::Map(one), Value::Map(other)) => {
            one.entries.keys().eq(other.entries.keys())
                && one
                    .entries
                    .values()
                    .zip(other.entries.values())
                    .all(|(a, b)| equal_ignoring_sensitivity(a, b))
        }
        (Value::List(one), Value::List(other)) => {
            one.len() == other.len()
                && one.iter().zip(other).all(|(a, b)| equal_ignoring_sensitivity(a, b))
        }
        (one, other) => one == other,
    }
}

/// The elements of a list, without the elided ones. Null has none, and any other value is one.
fn elements_of(value: &Value) -> Vec<&Value> {
    match value {
        Value::List(elements) => {
            elements.iter().filter(|e| !matches!(e, Value::Elided(_))).collect()
        }
        Value::Null => Vec::new(),
        single => vec![single],
    }
}

/// For each new element, the index of the first equal old one that is not yet matched.
pub fn matching_old_indexes(old: &[&Value], new: &[&Value]) -> Vec<Option<usize>> {
    let mut indexes_by_value: HashMap<Value, Vec<usize>> = HashMap::new();
    for (at, &element) in old.iter().enumerate().rev() {
        indexes_by_value.entry(sensitivity::stripped(element.clone())).or_default().push(at);
    }
    new.iter()
        .map(|&element| indexes_by_value.get_mut(&sensitivity::stripped(element.clone()))?.pop())
        .collect()
}
