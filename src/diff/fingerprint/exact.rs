//! Encodes the changed values exactly, for version 2 of the fingerprint: `false` is not `"false"`,
//! null is not absent, and every byte of a string counts.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::blinds::{Blinds, Keys};
use super::specimen::{DEPTH_LIMIT, Specimen, entry, keys_of, unmarked};
use super::text::Text;
use super::writer::{partners, same};
use crate::diff::{REDACTED, Secrets};
use crate::plan::Value;

/// Appends the exact values to `text`. Fractions are written as if they were strings, and their
/// offsets are returned, to be hashed apart.
pub fn write(specimen: &Specimen, blinds: &Blinds, text: &mut Text) -> String {
    let Specimen { before, after, arguments, secrets, replaces, .. } = specimen;
    let mut writer = Writer { blinds, secrets, path: Keys::new(), text, fractions: String::new() };
    // A new object is given all of its values, also those that the old one had.
    writer.attributes(if *replaces { &Value::Null } else { before }, after);
    writer.attributes(&Value::Null, arguments);
    writer.fractions
}

/// Walks the values of a change and writes a line for each that differs.
struct Writer<'a> {
    blinds: &'a Blinds,
    secrets: &'a Secrets,
    path: Keys,
    text: &'a mut Text,
    fractions: String,
}

impl Writer<'_> {
    /// Encodes the attributes of a resource. An absent attribute counts as null, since only some
    /// formats list nulls.
    fn attributes(&mut self, before: &Value, after: &Value) {
        if self.is_blind_to(before) || self.is_blind_to(after) {
            return;
        }
        for key in keys_of(&[before, after]) {
            let [old, new] = [before, after].map(|side| entry(side, key).unwrap_or(&Value::Null));
            self.below(key, |writer| writer.changes(old, new));
        }
    }

    fn changes(&mut self, before: &Value, after: &Value) {
        match (unmarked(before), unmarked(after)) {
            // The normalized encoding already has a line for a value that is hidden or unknown.
            (old, new) if same(old, new) || *new == Value::Unknown => {}
            _ if self.is_blind_to(before) || self.is_blind_to(after) => {}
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
        remark: &str,
        old: impl IntoIterator<Item = &'v Value>,
        new: impl IntoIterator<Item = &'v Value>,
    ) {
        let start = self.text.whole.len();
        self.path.clone().iter().for_each(|key| self.string(key));
        self.text.whole.push_str(remark);
        old.into_iter().for_each(|value| self.value(value));
        self.text.whole.push('>');
        new.into_iter().for_each(|value| self.value(value));
        self.text.whole.push('\n');
        self.text.credit(self.path.first(), start);
    }

    fn value(&mut self, value: &Value) {
        match unmarked(value) {
            Value::Null => self.text.whole.push('-'),
            _ if self.is_blind_to(value) => self.text.whole.push('*'),
            Value::Bool(flag) => self.text.whole.push(if *flag { 't' } else { 'f' }),
            Value::Number(digits) => {
                if digits.parse::<i64>().is_ok() {
                    self.text.whole.push('#');
                } else {
                    let _ = write!(self.fractions, "{},", self.text.whole.len());
                }
                self.text_of(digits);
            }
            Value::String(text) => self.text_of(text),
            Value::List(elements) => {
                self.text.whole.push('[');
                elements.iter().for_each(|element| self.value(element));
                self.text.whole.push(']');
            }
            Value::Map(map) => {
                self.text.whole.push('{');
                for (key, inner) in &map.entries {
                    self.below(key, |writer| {
                        writer.string(&writer.path[writer.path.len() - 1].clone());
                        writer.value(inner);
                    });
                }
                self.text.whole.push('}');
            }
            _ => self.text.whole.push('?'),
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
                if !self.secrets.survive_in(text, &document) {
                    document.withhold();
                }
                self.secrets.maps.conceal_copies(&mut document);
                self.text.whole.push('j');
                self.value(&document);
            }
            _ => self.string(&self.secrets.mask(text)),
        }
    }

    fn string(&mut self, text: &str) {
        let _ = write!(self.text.whole, "{}:{text}", text.len());
    }

    fn below(&mut self, key: &str, write: impl FnOnce(&mut Self)) {
        self.path.push(self.secrets.mask(key).to_string());
        write(self);
        self.path.pop();
    }

    /// Whether there may be a secret at or below the current path. Secret keys are all masked
    /// alike, so below one the redacted paths cannot be relied on.
    fn may_hold_secrets(&self) -> bool {
        self.blinds.reach_into(&self.path) || self.path.iter().any(|key| key.contains(REDACTED))
    }

    fn is_blind_to(&self, value: &Value) -> bool {
        self.blinds.cover(&self.path, value)
            || value.is_hidden() && self.path.iter().any(|key| key.contains(REDACTED))
    }
}
