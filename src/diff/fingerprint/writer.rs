//! Writes the text that is hashed: a line for each leaf that changes. Each key and string follows
//! its length, so that none can pass for punctuation.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use sha2::{Digest as _, Sha256};

use super::blinds::{Blinds, Keys};
use super::specimen::{Grain, Specimen, entry, unmarked};
use crate::diff::{Secrets, sensitivity};
use crate::plan::Value;

pub struct Digest {
    /// The first 128 bits of the text's SHA-256, in hex.
    pub hash: String,
    /// The attributes that the text has lines for.
    pub attributes: Vec<String>,
}

pub fn digest(specimen: &Specimen, blinds: &Blinds) -> Digest {
    let mut writer = Writer {
        blinds,
        secrets: specimen.secrets,
        grain: specimen.grain,
        path: Keys::new(),
        text: specimen.heading.clone(),
        attributes: Vec::new(),
    };
    writer.changes(&specimen.before, &specimen.after);
    if specimen.replaces
        && specimen.grain == Grain::Fine
        && let Some(id) = entry(&specimen.before, "id")
    {
        writer.path.push("id".to_owned());
        writer.line("of", id);
    }
    let sha = Sha256::digest(&writer.text);
    let first_half = u128::from_be_bytes(*sha.first_chunk().expect("SHA-256 has 256 bits"));
    Digest { hash: format!("{first_half:032x}"), attributes: writer.attributes }
}

struct Writer<'a> {
    blinds: &'a Blinds,
    secrets: &'a Secrets,
    grain: Grain,
    path: Keys,
    text: String,
    attributes: Vec<String>,
}

impl Writer<'_> {
    fn is_blind_to(&self, value: &Value) -> bool {
        self.blinds.hidden.contains(&self.path)
            || (value.is_hidden() && self.blinds.partly_hidden.contains(&self.path))
    }

    fn changes(&mut self, before: &Value, after: &Value) {
        use Value::{List, Map, Null, Unknown};
        match (unmarked(before), unmarked(after)) {
            (old, new) if same(old, new) => {}
            _ if self.is_blind_to(before) || self.is_blind_to(after) => self.line("hidden", &Null),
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
        let mut keys = BTreeSet::new();
        for side in [before, after] {
            if let Value::Map(map) = side {
                keys.extend(map.entries.keys());
            }
        }
        for key in keys {
            let [old, new] = [before, after].map(|side| entry(side, key).unwrap_or(&Value::Null));
            self.path.push(key.clone());
            self.changes(old, new);
            self.path.pop();
        }
    }

    /// Equal elements are dropped, since text leaves them out. The others count whole.
    fn elements(&mut self, before: &Value, after: &Value) {
        let (old, new) = (elements_of(before), elements_of(after));
        let partners = partners(&old, &new);
        if self.grain == Grain::Fine {
            let _ = writeln!(self.text, "from {partners:?}");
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
        if let Some(attribute) = self.path.first()
            && self.attributes.last() != Some(attribute)
        {
            self.attributes.push(attribute.clone());
        }
        for key in &self.path {
            let _ = write!(self.text, "{}:{key}", key.len());
        }
        let _ = write!(self.text, " {verb} ");
        self.value(value);
        self.text.push('\n');
    }

    fn value(&mut self, value: &Value) {
        match unmarked(value) {
            Value::Null => {}
            _ if self.is_blind_to(value) => self.text.push('*'),
            Value::String(text) => {
                let is_partly_hidden = self.blinds.partly_hidden.contains(&self.path);
                let redacted = if is_partly_hidden { self.secrets.redact(text) } else { None };
                let text = redacted.as_ref().unwrap_or(text);
                let _ = write!(self.text, "{}:{text}", text.len());
            }
            Value::List(elements) => {
                self.text.push('[');
                for element in elements {
                    self.value(element);
                    self.text.push(',');
                }
                self.text.push(']');
            }
            Value::Map(map) => {
                self.text.push('{');
                for (key, inner) in &map.entries {
                    let _ = write!(self.text, "{}:{key}=", key.len());
                    self.path.push(key.clone());
                    self.value(inner);
                    self.path.pop();
                }
                self.text.push('}');
            }
            Value::Unknown => self.text.push('?'),
            _ => self.text.push('…'),
        }
    }
}

/// Equal but for their marks.
fn same(one: &Value, other: &Value) -> bool {
    match (unmarked(one), unmarked(other)) {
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
        lone => vec![lone],
    }
}

/// For each new element, the place of the first equal old one that is still free.
fn partners(old: &[&Value], new: &[&Value]) -> Vec<Option<usize>> {
    let mut places: HashMap<Value, Vec<usize>> = HashMap::new();
    for (at, &element) in old.iter().enumerate().rev() {
        places.entry(sensitivity::stripped(element.clone())).or_default().push(at);
    }
    new.iter()
        .map(|&element| places.get_mut(&sensitivity::stripped(element.clone()))?.pop())
        .collect()
}
