//! Encodes a normalized change as the text that is hashed: one line for each value that changes.
//! Each key and string is preceded by its length, so that none can pass for punctuation.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use super::hash_input::HashInput;
use super::normalize::{NormalizedChange, Precision, entry, keys_of, unwrapped};
use super::redacted::{KeyPath, RedactedPaths};
use crate::diff::{Secrets, sensitivity};
use crate::plan::Value;

pub fn write(normalized: &NormalizedChange, redacted: &RedactedPaths) -> HashInput {
    let mut writer = NormalizedEncoder {
        redacted,
        secrets: normalized.secrets,
        precision: normalized.precision,
        path: KeyPath::new(),
        text: HashInput { all: normalized.heading.clone(), ..HashInput::default() },
    };
    writer.changes(&normalized.before, &normalized.after);
    writer.changes(&Value::Null, &normalized.arguments);
    if normalized.replaces
        && normalized.precision == Precision::Fine
        && let Some(id) = entry(&normalized.before, "id")
    {
        writer.path.push("id".to_owned());
        writer.line("of", id);
    }
    writer.text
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

    fn changes(&mut self, before: &Value, after: &Value) {
        use Value::{List, Map, Null, Unknown};
        match (unwrapped(before), unwrapped(after)) {
            (old, new) if same(old, new) => {}
            _ if self.is_redacted(before) || self.is_redacted(after) => self.line("hidden", &Null),
            (_, Unknown) => self.line("unknown", &Null),
            (old @ (Map(_) | Null), new @ (Map(_) | Null)) => self.entries(old, new),
            (old @ (Map(_) | List(_) | Null), new @ (Map(_) | List(_) | Null)) => {
                self.elements(old, new)
            }
            _ => {
                self.line("from", before);
                self.line("to", after);
            }
        }
    }

    fn entries(&mut self, before: &Value, after: &Value) {
        for key in keys_of(&[before, after]) {
            let [old, new] = [before, after].map(|side| entry(side, key).unwrap_or(&Value::Null));
            self.path.push(key.clone());
            self.changes(old, new);
            self.path.pop();
        }
    }

    /// Encodes two lists. Equal elements are dropped, since plan text leaves them out, and the
    /// others are encoded whole.
    fn elements(&mut self, before: &Value, after: &Value) {
        let (old, new) = (elements_of(before), elements_of(after));
        let partners = partners(&old, &new);
        if self.precision == Precision::Fine {
            let _ = writeln!(self.text.all, "from {partners:?}");
        }
        let kept: BTreeSet<_> = partners.iter().flatten().collect();
        let reordered = !partners.iter().flatten().is_sorted();
        let removed = (0..old.len()).filter(|at| !kept.contains(at));
        let added = (0..new.len()).filter(|at| reordered || partners[*at].is_none());
        let removed: Vec<_> = removed.map(|at| old[at]).collect();
        let added: Vec<_> = added.map(|at| new[at]).collect();
        match (&removed[..], &added[..]) {
            ([], [only @ Value::Map(_)]) => self.changes(&Value::Null, only),
            ([only @ Value::Map(_)], []) => self.changes(only, &Value::Null),
            _ => {
                for element in removed {
                    self.line("without", element);
                }
                for element in added {
                    self.line("with", element);
                }
            }
        }
    }

    fn line(&mut self, verb: &str, value: &Value) {
        let start = self.text.all.len();
        for key in &self.path {
            let _ = write!(self.text.all, "{}:{key}", key.len());
        }
        let _ = write!(self.text.all, " {verb} ");
        self.value(value);
        self.text.all.push('\n');
        self.text.assign(self.path.first(), start);
    }

    fn value(&mut self, value: &Value) {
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
                    self.value(element);
                    self.text.all.push(',');
                }
                self.text.all.push(']');
            }
            Value::Map(map) => {
                self.text.all.push('{');
                for (key, inner) in &map.entries {
                    let _ = write!(self.text.all, "{}:{key}=", key.len());
                    self.path.push(key.clone());
                    self.value(inner);
                    self.path.pop();
                }
                self.text.all.push('}');
            }
            Value::Unknown => self.text.all.push('?'),
            _ => self.text.all.push('…'),
        }
    }
}

/// Whether two values are equal, ignoring sensitivity.
pub fn same(one: &Value, other: &Value) -> bool {
    match (unwrapped(one), unwrapped(other)) {
        (Value::Map(one), Value::Map(other)) => {
            one.entries.keys().eq(other.entries.keys())
                && one.entries.values().zip(other.entries.values()).all(|(a, b)| same(a, b))
        }
        (Value::List(one), Value::List(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| same(a, b))
        }
        (one, other) => one == other,
    }
}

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
pub fn partners(old: &[&Value], new: &[&Value]) -> Vec<Option<usize>> {
    let mut places: HashMap<Value, Vec<usize>> = HashMap::new();
    for (at, &element) in old.iter().enumerate().rev() {
        places.entry(sensitivity::stripped(element.clone())).or_default().push(at);
    }
    new.iter()
        .map(|&element| places.get_mut(&sensitivity::stripped(element.clone()))?.pop())
        .collect()
}
