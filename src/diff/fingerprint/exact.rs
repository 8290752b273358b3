//! Encodes the changed values exactly, for version 2 of the fingerprint: `false` is not `"false"`,
//! null is not absent, and every byte of a string counts.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::encode::{equal_ignoring_sensitivity, matching_old_indexes};
use super::hash_input::HashInput;
use super::normalize::{DEPTH_LIMIT, NormalizedChange, entry, keys_of, unwrapped};
use super::redacted::{KeyPath, RedactedPaths};
use crate::diff::{REDACTED, Secrets};
use crate::plan::Value;

/// Appends the exact values to `text`. A fraction such as `0.1` is written as if it were a string,
/// since a saved plan may store it as one. Returns the offsets of the fractions in `text`, which
/// are hashed separately.
pub fn append(
    normalized: &NormalizedChange,
    redacted: &RedactedPaths,
    text: &mut HashInput,
) -> String {
    let NormalizedChange { before, after, arguments, secrets, replaces, .. } = normalized;
    let mut encoder = ExactEncoder {
        redacted,
        secrets,
        path: KeyPath::new(),
        text,
        fraction_offsets: String::new(),
    };
    // A replacement is encoded as a create: the new object gets every value, changed or not.
    encoder.write_attributes(if *replaces { &Value::Null } else { before }, after);
    encoder.write_attributes(&Value::Null, arguments);
    encoder.fraction_offsets
}

/// Walks the values of a change and writes a line for each that differs.
struct ExactEncoder<'a> {
    redacted: &'a RedactedPaths,
    secrets: &'a Secrets,
    path: KeyPath,
    text: &'a mut HashInput,
    fraction_offsets: String,
}

impl ExactEncoder<'_> {
    /// Encodes the attributes of a resource. An absent attribute counts as null, since only some
    /// formats list nulls.
    fn write_attributes(&mut self, before: &Value, after: &Value) {
        if self.is_redacted(before) || self.is_redacted(after) {
            return;
        }
        for key in keys_of(&[before, after]) {
            let [old, new] = [before, after].map(|side| entry(side, key).unwrap_or(&Value::Null));
            self.with_key(key, |encoder| encoder.write_changes(old, new));
        }
    }

    fn write_changes(&mut self, before: &Value, after: &Value) {
        match (unwrapped(before), unwrapped(after)) {
            // `encode.rs` has already written a line for a value that is unknown or redacted.
            (old, new) if equal_ignoring_sensitivity(old, new) || *new == Value::Unknown => {}
            _ if self.is_redacted(before) || self.is_redacted(after) => {}
            (Value::Map(_), Value::Map(_)) => {
                for key in keys_of(&[before, after]) {
                    self.with_key(key, |encoder| match (entry(before, key), entry(after, key)) {
                        (Some(old), Some(new)) => encoder.write_changes(old, new),
                        // The key is added or removed, which counts even if its value is null.
                        (old, new) => encoder.write_line("", old, new),
                    });
                }
            }
            (Value::List(old), Value::List(new)) => {
                let old_indexes = matching_old_indexes(&Vec::from_iter(old), &Vec::from_iter(new));
                let kept: BTreeSet<_> = old_indexes.iter().flatten().collect();
                let removed = (0..old.len()).filter(|at| !kept.contains(at)).map(|at| &old[at]);
                let added =
                    (0..new.len()).filter(|at| old_indexes[*at].is_none()).map(|at| &new[at]);
                self.write_line(&format!("{old_indexes:?}"), removed, added);
            }
            _ => self.write_line("", [before], [after]),
        }
    }

    /// Writes the current path, `detail`, the `old` values, `>` and the `new` values as one line.
    fn write_line<'v>(
        &mut self,
        detail: &str,
        old: impl IntoIterator<Item = &'v Value>,
        new: impl IntoIterator<Item = &'v Value>,
    ) {
        let start = self.text.all.len();
        self.path.clone().iter().for_each(|key| self.write_string(key));
        self.text.all.push_str(detail);
        old.into_iter().for_each(|value| self.write_value(value));
        self.text.all.push('>');
        new.into_iter().for_each(|value| self.write_value(value));
        self.text.all.push('\n');
        self.text.copy_to_attribute(self.path.first(), start);
    }

    fn write_value(&mut self, value: &Value) {
        match unwrapped(value) {
            Value::Null => self.text.all.push('-'),
            _ if self.is_redacted(value) => self.text.all.push('*'),
            Value::Bool(flag) => self.text.all.push(if *flag { 't' } else { 'f' }),
            Value::Number(digits) => {
                if digits.parse::<i64>().is_ok() {
                    self.text.all.push('#');
                } else {
                    let _ = write!(self.fraction_offsets, "{},", self.text.all.len());
                }
                self.write_masked_text(digits);
            }
            Value::String(text) => self.write_masked_text(text),
            Value::List(elements) => {
                self.text.all.push('[');
                elements.iter().for_each(|element| self.write_value(element));
                self.text.all.push(']');
            }
            Value::Map(map) => {
                self.text.all.push('{');
                for (key, inner) in &map.entries {
                    self.with_key(key, |encoder| {
                        // The key is taken from the path, where it is masked.
                        encoder.write_string(&encoder.path[encoder.path.len() - 1].clone());
                        encoder.write_value(inner);
                    });
                }
                self.text.all.push('}');
            }
            _ => self.text.all.push('?'),
        }
    }

    /// Encodes a string. A JSON document that holds a secret is encoded by its parts, since the
    /// redacted paths lead into it.
    fn write_masked_text(&mut self, text: &str) {
        if !self.may_hold_secrets() {
            return self.write_string(text);
        }
        let is_document = text.starts_with(['{', '[']) && self.path.len() < DEPTH_LIMIT;
        match is_document.then(|| Value::from_json(text)) {
            Some(Ok(mut document)) => {
                if !self.secrets.are_findable_in(text, &document) {
                    document.set_possibly_sensitive();
                }
                self.secrets.maps.hide_copies(&mut document);
                self.text.all.push('j');
                self.write_value(&document);
            }
            _ => self.write_string(&self.secrets.mask(text)),
        }
    }

    /// Writes `text` after its length, as in `3:abc`.
    fn write_string(&mut self, text: &str) {
        let _ = write!(self.text.all, "{}:{text}", text.len());
    }

    /// Calls `write` with the masked `key` added to the path.
    fn with_key(&mut self, key: &str, write: impl FnOnce(&mut Self)) {
        self.path.push(self.secrets.mask(key).to_string());
        write(self);
        self.path.pop();
    }

    /// Whether there may be a secret at or below the current path. Secret keys are all masked
    /// alike, so below one the redacted paths cannot be relied on.
    fn may_hold_secrets(&self) -> bool {
        self.redacted.has_any_within(&self.path)
            || self.path.iter().any(|key| key.contains(REDACTED))
    }

    fn is_redacted(&self, value: &Value) -> bool {
        self.redacted.covers(&self.path, value)
            || value.is_hidden() && self.path.iter().any(|key| key.contains(REDACTED))
    }
}
