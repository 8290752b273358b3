//! Evens out what the forms of a plan spell differently, so that they hash alike.

use std::collections::BTreeMap;

use crate::diff::{Secrets, sensitivity};
use crate::plan::{Action, Change, Map, Sides, Value};

/// JSON within JSON is opened only so deep.
const DEPTH_LIMIT: usize = 200;

/// How closely a change is looked at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grain {
    /// What every form of a plan tells.
    Common,
    /// Also empty objects, places in lists, and which object is replaced.
    Fine,
}

impl Grain {
    /// The finest that the form of `change` allows.
    pub fn finest(change: &Change) -> Self {
        if change.body.original().is_some() { Self::Common } else { Self::Fine }
    }
}

/// A change made ready to have its fingerprint taken.
pub struct Specimen<'a> {
    /// All that counts besides the values.
    pub heading: String,
    pub before: Value,
    pub after: Value,
    pub secrets: &'a Secrets,
    pub grain: Grain,
    pub replaces: bool,
}

impl<'a> Specimen<'a> {
    pub fn new(
        change: &Change,
        sides: Sides,
        invocations: &[&Change],
        secrets: &'a Secrets,
        grain: Grain,
    ) -> Self {
        let Sides { mut before, mut after, caveat, .. } = sides;
        let mut heading = heading(change, invocations, secrets, grain);
        // What was not read in full matches only the very same text.
        if caveat.is_some() {
            let original = change.body.original().unwrap_or("");
            heading += &format!("partial {}\n", *secrets.mask(original));
        }
        sensitivity::spread(&mut before, &mut after, Value::withhold);
        let normaliser = Normaliser { secrets, grain };
        let (before, after) = (normaliser.value(before, 0), normaliser.value(after, 0));
        let (before, after) = match change.action {
            Action::Delete | Action::Forget => (only_id(&before), Value::Null),
            Action::NoOp if change.import.is_some() => (Value::Null, only_id(&after)),
            _ => (before, after),
        };
        let replaces = matches!(change.action, Action::Replace(_));
        Self { heading, before, after, secrets, grain, replaces }
    }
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
    // Of an import that changes nothing, text tells only the `id` attribute.
    let tells_import_id = change.action != Action::NoOp || grain == Grain::Fine;
    if tells_import_id
        && let Some(id) = change.import.as_ref().and_then(|import| import.id.as_ref())
    {
        heading += &format!("from {}\n", *secrets.mask(id));
    }
    heading
}

fn only_id(object: &Value) -> Value {
    Value::from_iter(entry(object, "id").map(|id| ("id".to_owned(), id.clone())))
}

pub fn entry<'v>(value: &'v Value, key: &str) -> Option<&'v Value> {
    if let Value::Map(map) = unmarked(value) { map.entries.get(key) } else { None }
}

/// In a specimen, all that is hidden is `Withheld`.
pub fn unmarked(value: &Value) -> &Value {
    if let Value::Withheld(inner) = value { unmarked(inner) } else { value }
}

/// Makes every scalar a string and every empty value null, and opens JSON in strings.
struct Normaliser<'a> {
    secrets: &'a Secrets,
    grain: Grain,
}

impl Normaliser<'_> {
    fn value(&self, value: Value, depth: usize) -> Value {
        match value {
            Value::Bool(flag) => Value::String(flag.to_string()),
            Value::Number(digits) => Value::String(digits),
            Value::String(text) => self.string(text, depth),
            Value::List(elements) => self.list(elements, depth),
            Value::Map(map) => self.map(map, depth),
            Value::Encoded { document, .. } => self.value(*document, depth + 1),
            Value::Secret(inner) | Value::Withheld(inner) => match self.value(*inner, depth + 1) {
                Value::Null => Value::Null,
                inner => Value::Withheld(Box::new(inner)),
            },
            other => other,
        }
    }

    fn string(&self, text: String, depth: usize) -> Value {
        if depth < DEPTH_LIMIT
            && text.starts_with(['{', '['])
            && let Ok(document) = Value::from_json(&text)
        {
            let is_safe = self.secrets.survive_in(&text, &document);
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
            // Text shows a lone block without its list.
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
            // An empty rule or selector often matches everything.
            Value::String("{}".to_owned())
        } else {
            Value::Null
        }
    }
}
