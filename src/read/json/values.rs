//! Parses the values of one change in plan JSON.
//!
//! Beside `before` and `after`, the JSON has trees of flags with the same shape, in which `true`
//! flags a value: `after_unknown`, `before_sensitive` and `after_sensitive`. They are merged into
//! the values here.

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
    /// The text that holds the document. Unparsed values are slices of it.
    pub text: &'a SharedStr,
    /// Whether the Terraform that wrote the document was too old to flag sensitive values.
    pub lacks_sensitivity: bool,
}

/// The unparsed values and flags of one change. A tree of flags is kept only if it has a `true`.
pub struct JsonValues {
    before: Option<SharedStr>,
    after: Option<SharedStr>,
    unknown: Option<SharedStr>,
    before_sensitive: Option<SharedStr>,
    after_sensitive: Option<SharedStr>,
    replace_paths: Option<SharedStr>,
    /// Takes the place of the sensitivity flags in a document that has none.
    heuristic: Option<SecretHeuristic>,
}

impl JsonValues {
    /// The values of a resource or an output. `name` is its address, from which secrets are guessed
    /// if the document flags none.
    pub fn from_change(change: &schema::Change, context: &DocumentContext, name: &str) -> Self {
        let text = context.text;
        Self {
            before: shared_slice(change.before, text),
            after: shared_slice(change.after, text),
            unknown: shared_flags(change.after_unknown, text),
            before_sensitive: shared_flags(change.before_sensitive, text),
            after_sensitive: shared_flags(change.after_sensitive, text),
            replace_paths: shared_slice(change.replace_paths, text),
            heuristic: context.lacks_sensitivity.then(|| SecretHeuristic::new(name)),
        }
    }

    /// The values of an action invocation. It has only a configuration, which goes on the after
    /// side.
    pub fn from_invocation(invocation: &schema::Invocation, context: &DocumentContext) -> Self {
        let text = context.text;
        Self {
            before: None,
            after: shared_slice(invocation.config_values, text),
            unknown: shared_flags(invocation.config_unknown, text),
            before_sensitive: None,
            after_sensitive: shared_flags(invocation.config_sensitive, text),
            replace_paths: None,
            heuristic: None,
        }
    }
}

/// The slice of `text` that `raw` borrows, without a copy.
fn shared_slice(raw: Option<&RawValue>, text: &SharedStr) -> Option<SharedStr> {
    raw.map(|raw| text.slice_ref(raw.get()))
}

/// Like `shared_slice`, but `None` for flags that are all false.
fn shared_flags(raw: Option<&RawValue>, text: &SharedStr) -> Option<SharedStr> {
    shared_slice(raw.filter(|raw| raw.get().contains("true")), text)
}

impl LazyValues for JsonValues {
    fn parse(&self) -> BeforeAfter {
        let mut problem = None;
        let mut parse = |raw: &Option<SharedStr>| {
            let Some(raw) = raw else { return Value::Null };
            Value::from_json(raw).unwrap_or_else(|_| {
                problem = Some(ValueProblem::Unreadable);
                parse_each_attribute(raw)
            })
        };
        let (mut before, mut after) = (parse(&self.before), parse(&self.after));
        apply_flags(&parse(&self.unknown), &mut after, &|value| *value = Value::Unknown);
        apply_flags(&parse(&self.before_sensitive), &mut before, &Value::set_sensitive);
        apply_flags(&parse(&self.after_sensitive), &mut after, &Value::set_sensitive);
        if let Some(heuristic) = self.heuristic {
            heuristic.hide(&mut before, Value::set_sensitive);
            heuristic.hide(&mut after, Value::set_sensitive);
        }
        let replace_paths = self.replace_paths.as_deref().map(parse_paths).unwrap_or_default();
        BeforeAfter {
            before,
            after,
            annotations: Annotations::from_replace_paths(replace_paths),
            problem,
        }
    }

    fn may_hold_secrets(&self) -> bool {
        self.before_sensitive.is_some()
            || self.after_sensitive.is_some()
            || self.heuristic.is_some()
    }

    fn raw(&self) -> [&[u8]; 2] {
        [&self.before, &self.after].map(|side| side.as_deref().unwrap_or_default().as_bytes())
    }
}

/// Parses `value` and applies its sensitivity `flags`. `None` if they flag nothing.
pub fn with_sensitivity(value: &RawValue, flags: &RawValue) -> Option<Value> {
    let flags = Value::from_json(Some(flags.get()).filter(|flags| flags.contains("true"))?).ok()?;
    let mut value =
        Value::from_json(value.get()).unwrap_or_else(|_| parse_each_attribute(value.get()));
    apply_flags(&flags, &mut value, &Value::set_sensitive);
    Some(value)
}

/// Parses each attribute separately, for an object that is too deep or holds a broken escape. Those
/// that fail are hidden.
fn parse_each_attribute(raw: &str) -> Value {
    let hidden = |raw: &str| Value::PossiblySensitive(Box::new(Value::String(raw.to_owned())));
    let Ok(attributes) = serde_json::from_str::<BTreeMap<String, &RawValue>>(raw) else {
        return hidden(raw);
    };
    let parse = |raw: &str| Value::from_json(raw).unwrap_or_else(|_| hidden(raw));
    attributes.into_iter().map(|(name, raw)| (name, parse(raw.get()))).collect()
}

/// Calls `set_flag` on each part of `value` where `flags` holds `true`. An unknown key is absent
/// from the value, so it is inserted. Flags that cannot be read or do not fit apply to the whole
/// value.
fn apply_flags(flags: &Value, value: &mut Value, set_flag: &impl Fn(&mut Value)) {
    let flags_something =
        |flags: &Value| flags.any(&|flag| *flag == Value::Bool(true) || flag.is_hidden());
    match (flags, value) {
        (Value::Map(inner_flags), Value::Map(map)) => {
            for (key, flags) in
                inner_flags.entries.iter().filter(|(_, flags)| flags_something(flags))
            {
                apply_flags(flags, map.entries.entry(key.clone()).or_default(), set_flag);
            }
        }
        (Value::List(inner_flags), Value::List(elements)) => {
            for (flags, element) in inner_flags.iter().zip(elements) {
                apply_flags(flags, element, set_flag);
            }
        }
        // An object whose attributes are all unknown is absent too.
        (Value::Map(_), value @ Value::Null) if flags_something(flags) => {
            *value = Value::Map(Map::default());
            apply_flags(flags, value, set_flag);
        }
        (_, value) if flags_something(flags) => set_flag(value),
        _ => {}
    }
}

/// Parses `replace_paths`. A path into a set has the element itself as a step, and is cut off at
/// the set.
fn parse_paths(raw: &str) -> Vec<AttributePath> {
    let step = |step: Json| match step {
        Json::String(key) => Some(PathStep::Key(key)),
        other => other.as_u64().map(|index| PathStep::Index(index as usize)),
    };
    let paths: Vec<Vec<Json>> = serde_json::from_str(raw).unwrap_or_default();
    paths.into_iter().map(|path| path.into_iter().map_while(step).collect()).collect()
}
