//! Normalizes a change, so that it hashes alike in every input format.

use std::collections::{BTreeMap, BTreeSet};

use super::FingerprintInput;
use crate::diff::{Secrets, sensitivity};
use crate::plan::{Action, BeforeAfter, Change, Map, TriggerTiming, Value};

/// JSON within JSON strings is parsed only to this depth.
pub const DEPTH_LIMIT: usize = 200;

/// How much detail of a change a hash covers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// What every input format shows, plan text included.
    Common,
    /// Also empty objects, positions in lists, and which object is replaced.
    Fine,
    /// The values exactly as they are.
    Exact,
}

impl Precision {
    /// The highest precision that the format of `change` allows.
    pub fn highest(change: &Change) -> Self {
        if change.is_from_text() { Self::Common } else { Self::Exact }
    }
}

/// A change reduced to what its fingerprint covers at one precision.
pub struct NormalizedChange<'a> {
    /// Everything that counts besides the values: the action, a move, an import and invocations.
    pub heading: String,
    pub before: Value,
    pub after: Value,
    /// For each `action` block that the change invokes, by its address: when it runs, and its
    /// configuration.
    pub arguments: Value,
    pub secrets: &'a Secrets,
    pub precision: Precision,
    pub replaces: bool,
}

impl<'a> NormalizedChange<'a> {
    pub fn new(input: FingerprintInput<'a>, sides: BeforeAfter, precision: Precision) -> Self {
        let FingerprintInput { change, invocations, secrets, .. } = input;
        let BeforeAfter { mut before, mut after, problem, .. } = sides;
        let mut heading = heading(change, invocations, secrets, precision);
        // A change that was not read in full matches only the very same text.
        if problem.is_some() {
            let original = change.values.expose().original_text().unwrap_or("");
            heading += &format!("partial {}\n", *secrets.mask(original));
        }
        sensitivity::propagate(&mut before, &mut after, Value::set_possibly_sensitive);
        let normalizer = Normalizer { secrets, precision };
        let (before, after) =
            (normalizer.normalize_object(before), normalizer.normalize_object(after));
        let arguments = normalizer.normalize_object(invocation_arguments(invocations));
        // To remove or only import an object, all that counts is which object it is.
        let (before, after) = match change.action {
            Action::Delete | Action::Forget => (only_id(&before), Value::Null),
            Action::NoOp if change.import.is_some() => (Value::Null, only_id(&after)),
            _ => (before, after),
        };
        let replaces = matches!(change.action, Action::Replace(_));
        Self { heading, before, after, arguments, secrets, precision, replaces }
    }

    /// The object as it was before `change`, in the shape of a create. `None` unless the input
    /// holds all of it.
    pub fn from_old_values(change: &Change, secrets: &'a Secrets) -> Option<Self> {
        let BeforeAfter { mut before, mut after, problem, .. } = change.values.expose().parse();
        sensitivity::propagate(&mut before, &mut after, Value::set_possibly_sensitive);
        let precision = Precision::Common;
        (problem.is_none() && !change.is_from_text()).then(|| Self {
            heading: String::new(),
            before: Value::Null,
            after: Normalizer { secrets, precision }.normalize_object(before),
            arguments: Value::Null,
            secrets,
            precision,
            replaces: false,
        })
    }
}

/// The value of `NormalizedChange::arguments`.
fn invocation_arguments(invocations: &[&Change]) -> Value {
    let mut by_address: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for invocation in invocations {
        let is_before = invocation
            .trigger
            .as_ref()
            .is_some_and(|trigger| trigger.timing == TriggerTiming::Before);
        let timing = Value::String(if is_before { "before" } else { "after" }.to_owned());
        let entries = [
            ("config".to_owned(), invocation.values.expose().parse().after),
            ("when".to_owned(), timing),
        ];
        by_address
            .entry(invocation.address.to_string())
            .or_default()
            .push(Value::from_iter(entries));
    }
    by_address.into_iter().map(|(address, calls)| (address, Value::List(calls))).collect()
}

/// The value of `NormalizedChange::heading`.
fn heading(
    change: &Change,
    invocations: &[&Change],
    secrets: &Secrets,
    precision: Precision,
) -> String {
    let action = change.action.name();
    let (creates_first, keeps_old) = match change.action {
        Action::Replace(order) => (order.creates_first(), order.keeps_old_object()),
        _ => (false, false),
    };
    let imports = change.import.is_some();
    let moved_from = change.moved_from.as_ref().map_or("", |old| old.as_str());
    let mut heading = format!("{action} {creates_first} {keeps_old} {imports} {moved_from}\n");
    for invocation in invocations {
        heading += &format!("invokes {}\n", invocation.address);
    }
    // For an import that changes nothing, plan text shows only the `id` attribute, not the import's
    // own id.
    let hashes_import_id = change.action != Action::NoOp || precision > Precision::Common;
    if hashes_import_id
        && let Some(id) = change.import.as_ref().and_then(|import| secrets.mask_import_id(import))
    {
        heading += &format!("from {}\n", *id);
    }
    heading
}

/// `object` with no attribute but `id`.
fn only_id(object: &Value) -> Value {
    Value::from_iter(entry(object, "id").map(|id| ("id".to_owned(), id.clone())))
}

/// The entry `key` of a map, also of a hidden one.
pub fn entry<'v>(value: &'v Value, key: &str) -> Option<&'v Value> {
    if let Value::Map(map) = unwrapped(value) { map.entries.get(key) } else { None }
}

/// The keys that any of the maps among `values` has.
pub fn keys_of<'v>(values: &[&'v Value]) -> BTreeSet<&'v String> {
    let maps = values.iter().filter_map(|value| match unwrapped(value) {
        Value::Map(map) => Some(map),
        _ => None,
    });
    maps.flat_map(|map| map.entries.keys()).collect()
}

/// `value` without any `Sensitive` or `PossiblySensitive` wrapper around it.
pub fn unwrapped(value: &Value) -> &Value {
    if let Value::Sensitive(inner) | Value::PossiblySensitive(inner) = value {
        unwrapped(inner)
    } else {
        value
    }
}

/// Makes every scalar a string and every empty value null, and parses strings that hold JSON.
struct Normalizer<'a> {
    secrets: &'a Secrets,
    precision: Precision,
}

impl Normalizer<'_> {
    fn normalize_object(&self, mut object: Value) -> Value {
        self.secrets.maps.hide_in_attributes(&mut object);
        if self.precision == Precision::Exact { object } else { self.normalize_value(object, 0) }
    }

    fn normalize_value(&self, value: Value, depth: usize) -> Value {
        match value {
            Value::Bool(flag) => Value::String(flag.to_string()),
            Value::Number(digits) => Value::String(digits),
            Value::String(text) => self.normalize_string(text, depth),
            Value::List(elements) => self.normalize_list(elements, depth),
            Value::Map(map) => self.normalize_map(map, depth),
            Value::JsonEncoded { document, .. } => self.normalize_value(*document, depth + 1),
            Value::Sensitive(inner) | Value::PossiblySensitive(inner) => {
                // The full index would mask the keys of a sensitive map, and a change of only those
                // keys would be lost.
                let inner_normalizer = Self { secrets: self.secrets.flagged_only(), ..*self };
                match inner_normalizer.normalize_value(*inner, depth + 1) {
                    Value::Null => Value::Null,
                    inner => Value::PossiblySensitive(Box::new(inner)),
                }
            }
            other => other,
        }
    }

    fn normalize_string(&self, text: String, depth: usize) -> Value {
        if depth < DEPTH_LIMIT
            && text.starts_with(['{', '['])
            && let Ok(mut document) = Value::from_json(&text)
        {
            let secrets_are_findable = self.secrets.are_findable_in(&text, &document);
            self.secrets.maps.hide_copies(&mut document);
            let document = self.normalize_value(document, depth + 1);
            if secrets_are_findable {
                document
            } else {
                Value::PossiblySensitive(Box::new(document))
            }
        } else if text.is_empty() {
            Value::Null
        } else if text.contains('\n') {
            // A heredoc in plan text does not keep line ends or the whitespace around the text.
            Value::String(text.replace("\r\n", "\n").trim().to_owned())
        } else {
            Value::String(text)
        }
    }

    fn normalize_list(&self, elements: Vec<Value>, depth: usize) -> Value {
        let mut elements: Vec<_> =
            elements.into_iter().map(|element| self.normalize_value(element, depth + 1)).collect();
        match elements[..] {
            [] => Value::Null,
            // Plan text shows a single block without the list around it.
            [Value::Map(_) | Value::Null] => elements.remove(0),
            _ => Value::List(elements),
        }
    }

    fn normalize_map(&self, map: Map, depth: usize) -> Value {
        let entries: BTreeMap<_, _> = map
            .entries
            .into_iter()
            .map(|(key, value)| {
                (self.secrets.redact(&key).unwrap_or(key), self.normalize_value(value, depth + 1))
            })
            .filter(|(_, value)| *value != Value::Null)
            .collect();
        if !entries.is_empty() {
            Value::Map(Map { entries, elided: 0 })
        } else if self.precision == Precision::Fine && depth > 0 {
            // An empty object is kept, since an empty rule or selector often matches everything.
            Value::String("{}".to_owned())
        } else {
            Value::Null
        }
    }
}
