//! Parses the values of one change in plan JSON.
//!
//! Beside `before` and `after`, the JSON has masks with the same shape, in which `true` flags a
//! value: `after_unknown`, `before_sensitive` and `after_sensitive`. They are merged into the
//! values here.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::schema;
use crate::plan::{
    Annotations, AttributePath, BeforeAfter, LazyValues, Map, PathStep, SharedStr, Value,
    ValueProblem,
};
use crate::read::heuristic::SecretHeuristic;

/// What the changes of one JSON document share.
pub struct DocumentContext<'a> {
    pub text: &'a SharedStr,
    /// Whether the Terraform that wrote the document was too old to flag sensitive values.
    pub unmarked: bool,
}

/// The unparsed values and masks of one change. A mask is kept only if it flags something.
pub struct JsonValues {
    before: Option<SharedStr>,
    after: Option<SharedStr>,
    unknown: Option<SharedStr>,
    before_sensitive: Option<SharedStr>,
    after_sensitive: Option<SharedStr>,
    replace_paths: Option<SharedStr>,
    /// Takes the place of the sensitivity masks in a document that has none.
    guess: Option<SecretHeuristic>,
}

impl JsonValues {
    pub fn of_change(change: &schema::Change, origin: &DocumentContext, name: &str) -> Self {
        let text = origin.text;
        Self {
            before: share(change.before, text),
            after: share(change.after, text),
            unknown: share_mask(change.after_unknown, text),
            before_sensitive: share_mask(change.before_sensitive, text),
            after_sensitive: share_mask(change.after_sensitive, text),
            replace_paths: share(change.replace_paths, text),
            guess: origin.unmarked.then(|| SecretHeuristic::new(name)),
        }
    }

    /// The values of an action invocation. It has only a configuration, which goes on the after
    /// side.
    pub fn of_invocation(invocation: &schema::Invocation, origin: &DocumentContext) -> Self {
        let text = origin.text;
        Self {
            before: None,
            after: share(invocation.config_values, text),
            unknown: share_mask(invocation.config_unknown, text),
            before_sensitive: None,
            after_sensitive: share_mask(invocation.config_sensitive, text),
            replace_paths: None,
            guess: None,
        }
    }
}

fn share(raw: Option<&RawValue>, text: &SharedStr) -> Option<SharedStr> {
    raw.map(|raw| text.slice_ref(raw.get()))
}

fn share_mask(raw: Option<&RawValue>, text: &SharedStr) -> Option<SharedStr> {
    share(raw.filter(|raw| raw.get().contains("true")), text)
}

impl LazyValues for JsonValues {
    fn parse(&self) -> BeforeAfter {
        let mut problem = None;
        let mut parse = |raw: &Option<SharedStr>| {
            let Some(raw) = raw else { return Value::Null };
            Value::from_json(raw).unwrap_or_else(|_| {
                problem = Some(ValueProblem::Unreadable);
                attribute_by_attribute(raw)
            })
        };
        let (mut before, mut after) = (parse(&self.before), parse(&self.after));
        apply(&parse(&self.unknown), &mut after, &|value| *value = Value::Unknown);
        apply(&parse(&self.before_sensitive), &mut before, &Value::set_sensitive);
        apply(&parse(&self.after_sensitive), &mut after, &Value::set_sensitive);
        if let Some(guess) = self.guess {
            guess.hide(&mut before, Value::set_sensitive);
            guess.hide(&mut after, Value::set_sensitive);
        }
        let replace_paths = self.replace_paths.as_deref().map(paths).unwrap_or_default();
        BeforeAfter {
            before,
            after,
            annotations: Annotations::from_replace_paths(replace_paths),
            problem,
        }
    }

    fn may_hold_secrets(&self) -> bool {
        self.before_sensitive.is_some() || self.after_sensitive.is_some() || self.guess.is_some()
    }

    fn raw(&self) -> [&[u8]; 2] {
        [&self.before, &self.after].map(|side| side.as_deref().unwrap_or_default().as_bytes())
    }
}

/// Parses `value` and applies its sensitivity `mask`. `None` if the mask flags nothing.
pub fn with_sensitivity(value: &RawValue, mask: &RawValue) -> Option<Value> {
    let mask = Value::from_json(Some(mask.get()).filter(|mask| mask.contains("true"))?).ok()?;
    let mut value =
        Value::from_json(value.get()).unwrap_or_else(|_| attribute_by_attribute(value.get()));
    apply(&mask, &mut value, &Value::set_sensitive);
    Some(value)
}

/// Parses each attribute separately, for an object that is too deep or holds a broken escape. Those
/// that fail are hidden.
fn attribute_by_attribute(raw: &str) -> Value {
    let withheld = |raw: &str| Value::PossiblySensitive(Box::new(Value::String(raw.to_owned())));
    let Ok(attributes) = serde_json::from_str::<BTreeMap<String, &RawValue>>(raw) else {
        return withheld(raw);
    };
    let parse = |raw: &str| Value::from_json(raw).unwrap_or_else(|_| withheld(raw));
    attributes.into_iter().map(|(name, raw)| (name, parse(raw.get()))).collect()
}

/// Calls `flag` on each part of `value` where `mask` holds `true`. An unknown key is absent from
/// the value, so it is inserted. A mask that cannot be read or does not fit flags the whole value.
fn apply(mask: &Value, value: &mut Value, mark: &impl Fn(&mut Value)) {
    let marks_something = |mask: &Value| mask.any(&|m| *m == Value::Bool(true) || m.is_hidden());
    match (mask, value) {
        (Value::Map(masks), Value::Map(map)) => {
            for (key, mask) in masks.entries.iter().filter(|(_, mask)| marks_something(mask)) {
                apply(mask, map.entries.entry(key.clone()).or_default(), mark);
            }
        }
        (Value::List(masks), Value::List(elements)) => {
            for (mask, element) in masks.iter().zip(elements) {
                apply(mask, element, mark);
            }
        }
        (Value::Map(_), value @ Value::Null) if marks_something(mask) => {
            *value = Value::Map(Map::default());
            apply(mask, value, mark);
        }
        (_, value) if marks_something(mask) => mark(value),
        _ => {}
    }
}

/// Parses `replace_paths`. A path into a set has the element itself as a step, and is cut off at
/// the set.
fn paths(raw: &str) -> Vec<AttributePath> {
    let step = |step: Json| match step {
        Json::String(key) => Some(PathStep::Key(key)),
        other => other.as_u64().map(|index| PathStep::Index(index as usize)),
    };
    let paths: Vec<Vec<Json>> = serde_json::from_str(raw).unwrap_or_default();
    paths.into_iter().map(|path| path.into_iter().map_while(step).collect()).collect()
}
