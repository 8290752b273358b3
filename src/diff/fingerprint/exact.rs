//! Encodes the changed values exactly, for version 2 of the fingerprint: `false` is not `"false"`,
//! null is not absent, and every byte of a string counts.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::encode::{partners, same};
use super::hash_input::HashInput;
use super::normalize::{DEPTH_LIMIT, NormalizedChange, entry, keys_of, unwrapped};
use super::redacted::{KeyPath, RedactedPaths};
use crate::diff::{REDACTED, Secrets};
use crate::plan::Value;

/// Appends the exact values to `text`. Fractions are written as if they were strings, and their
/// offsets are returned, to be hashed apart.
pub fn write(
    normalized: &NormalizedChange,
    redacted: &RedactedPaths,
    text: &mut HashInput,
) -> String {
    let NormalizedChange { before, after, arguments, secrets, replaces, .. } = normalized;
    let mut writer =
        ExactEncoder { redacted, secrets, path: KeyPath::new(), text, fractions: String::new() };
    // A new object is given all of its values, also those that the old one had.
    writer.attributes(if *replaces { &Value::Null } else { before }, after);
    writer.attributes(&Value::Null, arguments);
    writer.fractions
}

/// Walks the values of a change and writes a line for each that differs.
struct ExactEncoder<'a> {
    redacted: &'a RedactedPaths,
    secrets: &'a Secrets,
    path: KeyPath,
    text: &'a mut HashInput,
    fractions: String,
}

impl ExactEncoder<'_> {
    /// Encodes the attributes of a resource. An absent attribute counts as null, since only some
    /// formats list nulls.
    fn attributes(&mut self, before: &Value, after: &Value) {
        if self.is_redacted(before) || self.is_redacted(after) {
            return;
        }
        for key in keys_of(&[before, after]) {
            let [old, new] = [before, after].map(|side| entry(side, key).unwrap_or(&Value::Null));
            self.below(key, |writer| writer.changes(old, new));
        }
    }

    fn changes(&mut self, before: &Value, after: &Value) {
        match (unwrapped(before), unwrapped(after)) {
            // The normalized encoding already has a line for a value that is hidden or unknown.
            (old, new) if same(old, new) || *new == Value::Unknown => {}
            _ if self.is_redacted(before) || self.is_redacted(after) => {}
            (Value::Map(_), Value::Map(_)) => {
                for key in keys_of(&[before, after]) {
                    self.below(key, |writer| match (entry(before, key), entry(after, key)) {
                        (Some(old), Some(new)) => writer.changes(old, new),
                        (old, new) => writer.line("", old, new),
                    });
                }
            }
            (Value::List(old), Value::List(new)) => {
                let partners = partners(&Vec::from_iter(old), &Vec::from_iter(new));
                let kept: BTreeSet<_> = partners.iter().flatten().collect();
                let removed = (0..old.len()).filter(|at| !kept.contains(at)).map(|at| &old[at]);
                let added = (0..new.len()).filter(|at| partners[*at].is_none()).map(|at| &new[at]);
                self.line(&format!("{partners:?}"), removed, added);
            }
            _ => self.line("", [before], [after]),
        }
    }

    fn line<'v>(
        &mut self,
        detail: &str,
        old: impl IntoIterator<Item = &'v Value>,
        new: impl IntoIterator<Item = &'v Value>,
    ) {
        let start = self.text.all.len();
        self.path.clone().iter().for_each(|key| self.string(key));
        self.text.all.push_str(detail);
        old.into_iter().for_each(|value| self.value(value));
        self.text.all.push('>');
        new.into_iter().for_each(|value| self.value(value));
        self.text.all.push('\n');
        self.text.assign(self.path.first(), start);
    }

    fn value(&mut self, value: &Value) {
        match unwrapped(value) {
            Value::Null => self.text.all.push('-'),
            _ if self.is_redacted(value) => self.text.all.push('*'),
            Value::Bool(flag) => self.text.all.push(if *flag { 't' } else { 'f' }),
            Value::Number(digits) => {
                if digits.parse::<i64>().is_ok() {
                    self.text.all.push('#');
                } else {
                    let _ = write!(self.fractions, "{},", self.text.all.len());
                }
                self.text_of(digits);
            }
            Value::String(text) => self.text_of(text),
            Value::List(elements) => {
                self.text.all.push('[');
                elements.iter().for_each(|element| self.value(element));
                self.text.all.push(']');
            }
            Value::Map(map) => {
                self.text.all.push('{');
                for (key, inner) in &map.entries {
                    self.below(key, |writer| {
                        writer.string(&writer.path[writer.path.len() - 1].clone());
                        writer.value(inner);
                    });
                }
                self.text.all.push('}');
            }
            _ => self.text.all.push('?'),
        }
    }

    /// Encodes a string. A JSON document that holds a secret is encoded by its parts, since the
    /// redacted paths lead into it.
    fn text_of(&mut self, text: &str) {
        if !self.may_hold_secrets() {
            return self.string(text);
        }
        let is_document = text.starts_with(['{', '[']) && self.path.len() < DEPTH_LIMIT;
        match is_document.then(|| Value::from_json(text)) {
            Some(Ok(mut document)) => {
                if !self.secrets.are_findable_in(text, &document) {
                    document.set_possibly_sensitive();
                }
                self.secrets.maps.hide_copies(&mut document);
                self.text.all.push('j');
                self.value(&document);
            }
            _ => self.string(&self.secrets.mask(text)),
        }
    }

    fn string(&mut self, text: &str) {
        let _ = write!(self.text.all, "{}:{text}", text.len());
    }

    fn below(&mut self, key: &str, write: impl FnOnce(&mut Self)) {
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
