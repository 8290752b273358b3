//! Normalizes a change, so that it hashes alike in every input format.

use std::collections::{BTreeMap, BTreeSet};

use super::Reviewed;
use crate::diff::{Secrets, sensitivity};
use crate::plan::{Action, Change, Map, Moment, Sides, Value};

/// JSON within JSON strings is parsed only to this depth.
pub const DEPTH_LIMIT: usize = 200;

/// How much detail of a change a hash covers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grain {
    /// What every input format shows, plan text included.
    Common,
    /// Also empty objects, places in lists, and which object is replaced.
    Fine,
    /// The values exactly as they are.
    Exact,
}

impl Grain {
    /// The highest precision that the format of `change` allows.
    pub fn finest(change: &Change) -> Self {
        if change.is_from_text() { Self::Common } else { Self::Exact }
    }
}

/// A change reduced to what its fingerprint covers at one precision.
pub struct Specimen<'a> {
    /// Everything that counts besides the values: the action, a move, an import and invocations.
    pub heading: String,
    pub before: Value,
    pub after: Value,
    /// For each action that the change invokes, by its address: when it runs, and its
    /// configuration.
    pub arguments: Value,
    pub secrets: &'a Secrets,
    pub grain: Grain,
    pub replaces: bool,
}

impl<'a> Specimen<'a> {
    pub fn new(reviewed: Reviewed<'a>, sides: Sides, grain: Grain) -> Self {
        let Reviewed { change, invocations, secrets, .. } = reviewed;
        let Sides { mut before, mut after, caveat, .. } = sides;
        let mut heading = heading(change, invocations, secrets, grain);
        // A change that was not read in full matches only the very same text.
        if caveat.is_some() {
            let original = change.body.expose().original().unwrap_or("");
            heading += &format!("partial {}\n", *secrets.mask(original));
        }
        sensitivity::spread(&mut before, &mut after, Value::withhold);
        let normaliser = Normaliser { secrets, grain };
        let (before, after) = (normaliser.object(before), normaliser.object(after));
        let arguments = normaliser.object(arguments(invocations));
        let (before, after) = match change.action {
            Action::Delete | Action::Forget => (only_id(&before), Value::Null),
            Action::NoOp if change.import.is_some() => (Value::Null, only_id(&after)),
            _ => (before, after),
        };
        let replaces = matches!(change.action, Action::Replace(_));
        Self { heading, before, after, arguments, secrets, grain, replaces }
    }

    /// The object as it was before `change`, in the shape of a create. `None` unless the input
    /// holds all of it.
    pub fn of_old_values(change: &Change, secrets: &'a Secrets) -> Option<Self> {
        let Sides { mut before, mut after, caveat, .. } = change.body.expose().sides();
        sensitivity::spread(&mut before, &mut after, Value::withhold);
        let grain = Grain::Common;
        (caveat.is_none() && !change.is_from_text()).then(|| Self {
            heading: String::new(),
            before: Value::Null,
            after: Normaliser { secrets, grain }.object(before),
            arguments: Value::Null,
            secrets,
            grain,
            replaces: false,
        })
    }
}

fn arguments(invocations: &[&Change]) -> Value {
    let mut by_address: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for invocation in invocations {
        let is_before = invocation.trigger.as_ref().is_some_and(|own| own.moment == Moment::Before);
        let moment = Value::String(if is_before { "before" } else { "after" }.to_owned());
        let entries = [
            ("config".to_owned(), invocation.body.expose().sides().after),
            ("when".to_owned(), moment),
        ];
        by_address
            .entry(invocation.address.to_string())
            .or_default()
            .push(Value::from_iter(entries));
    }
    by_address.into_iter().map(|(address, each)| (address, Value::List(each))).collect()
}

fn heading(change: &Change, invocations: &[&Change], secrets: &Secrets, grain: Grain) -> String {
    let action = change.action.name();
    let (creates_first, keeps_old) = match change.action {
        Action::Replace(how) => (how.creates_first(), how.keeps_old_object()),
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
    let tells_import_id = change.action != Action::NoOp || grain > Grain::Common;
    if tells_import_id
        && let Some(id) = change.import.as_ref().and_then(|import| secrets.mask_import_id(import))
    {
        heading += &format!("from {}\n", *id);
    }
    heading
}

fn only_id(object: &Value) -> Value {
    Value::from_iter(entry(object, "id").map(|id| ("id".to_owned(), id.clone())))
}

pub fn entry<'v>(value: &'v Value, key: &str) -> Option<&'v Value> {
    if let Value::Map(map) = unmarked(value) { map.entries.get(key) } else { None }
}

/// The keys that any of the maps among `values` has.
pub fn keys_of<'v>(values: &[&'v Value]) -> BTreeSet<&'v String> {
    let maps = values.iter().filter_map(|value| match unmarked(value) {
        Value::Map(map) => Some(map),
        _ => None,
    });
    maps.flat_map(|map| map.entries.keys()).collect()
}

/// `value` without any `Sensitive` or `PossiblySensitive` wrapper around it.
pub fn unmarked(value: &Value) -> &Value {
    if let Value::Secret(inner) | Value::Withheld(inner) = value { unmarked(inner) } else { value }
}

/// Makes every scalar a string and every empty value null, and parses strings that hold JSON.
struct Normaliser<'a> {
    secrets: &'a Secrets,
    grain: Grain,
}

impl Normaliser<'_> {
    fn object(&self, mut object: Value) -> Value {
        self.secrets.maps.conceal_in_attributes(&mut object);
        if self.grain == Grain::Exact { object } else { self.value(object, 0) }
    }

    fn value(&self, value: Value, depth: usize) -> Value {
        match value {
            Value::Bool(flag) => Value::String(flag.to_string()),
            Value::Number(digits) => Value::String(digits),
            Value::String(text) => self.string(text, depth),
            Value::List(elements) => self.list(elements, depth),
            Value::Map(map) => self.map(map, depth),
            Value::Encoded { document, .. } => self.value(*document, depth + 1),
            Value::Secret(inner) | Value::Withheld(inner) => {
                // With its keys masked, a sensitive map would seem unchanged when only they change.
                let within = Self { secrets: self.secrets.only_marked(), ..*self };
                match within.value(*inner, depth + 1) {
                    Value::Null => Value::Null,
                    inner => Value::Withheld(Box::new(inner)),
                }
            }
            other => other,
        }
    }

    fn string(&self, text: String, depth: usize) -> Value {
        if depth < DEPTH_LIMIT
            && text.starts_with(['{', '['])
            && let Ok(mut document) = Value::from_json(&text)
        {
            let is_safe = self.secrets.survive_in(&text, &document);
            self.secrets.maps.conceal_copies(&mut document);
            let document = self.value(document, depth + 1);
            if is_safe { document } else { Value::Withheld(Box::new(document)) }
        } else if text.is_empty() {
            Value::Null
        } else if text.contains('\n') {
            Value::String(text.replace("\r\n", "\n").trim().to_owned())
        } else {
            Value::String(text)
        }
    }

    fn list(&self, elements: Vec<Value>, depth: usize) -> Value {
        let mut elements: Vec<_> =
            elements.into_iter().map(|element| self.value(element, depth + 1)).collect();
        match elements[..] {
            [] => Value::Null,
            // Plan text shows a single block without the list around it.
            [Value::Map(_) | Value::Null] => elements.remove(0),
            _ => Value::List(elements),
        }
    }

    fn map(&self, map: Map, depth: usize) -> Value {
        let entries: BTreeMap<_, _> = map
            .entries
            .into_iter()
            .map(|(key, value)| {
                (self.secrets.redact(&key).unwrap_or(key), self.value(value, depth + 1))
            })
            .filter(|(_, value)| *value != Value::Null)
            .collect();
        if !entries.is_empty() {
            Value::Map(Map { entries, elided: 0 })
        } else if self.grain == Grain::Fine && depth > 0 {
            // An empty object is kept, since an empty rule or selector often matches everything.
            Value::String("{}".to_owned())
        } else {
            Value::Null
        }
    }
}
