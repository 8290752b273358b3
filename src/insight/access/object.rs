//! Reads the texts at a path of one side of a resource.

use crate::diff::REDACTED;
use crate::insight::conditions::{Conditions, Paths, UNKNOWN};
use crate::plan::Value;

/// Stands for an unchanged value that plan text leaves out.
pub const NOT_SHOWN: &str = "(not shown)";

/// A resource, or a block within it.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    resource: &'a Value,
    value: &'a Value,
}

impl<'a> Object<'a> {
    pub fn new(resource: &'a Value) -> Self {
        Self { resource, value: resource }
    }

    /// The blocks at each of `paths`, or for no paths this object.
    pub fn blocks(self, paths: &Paths) -> Vec<Self> {
        let mut found = Vec::from_iter(paths.is_empty().then_some(self.value));
        paths.iter().for_each(|path| collect(self.value, path, &mut found));
        let blocks = found.into_iter().filter(|value| matches!(value, Value::Map(_)));
        blocks.map(|value| Self { value, ..self }).collect()
    }

    /// Whether `paths` start at the resource, and so have values even where no block is to be seen.
    pub fn is_at_resource(paths: &Paths) -> bool {
        paths.iter().any(|path| path.starts_with('/'))
    }

    /// Whether the blocks at one of `paths` are unknown or secret as a whole.
    pub fn hides(self, paths: &Paths) -> bool {
        let mut found = Vec::new();
        paths.iter().for_each(|path| collect(self.value, path, &mut found));
        found.iter().any(|value| is_unreadable(value))
    }

    /// The texts at `path`. One that begins with `/` starts at the resource.
    pub fn texts_at(self, path: &str) -> Vec<String> {
        let mut found = Vec::new();
        match path.strip_prefix('/') {
            Some(path) => collect(self.resource, path, &mut found),
            None => collect(self.value, path, &mut found),
        }
        found.into_iter().flat_map(texts).collect()
    }

    /// The texts at all of `paths` that are not empty.
    pub fn all(self, paths: &Paths) -> Vec<String> {
        paths.iter().flat_map(|path| self.texts_at(path)).filter(|text| !text.is_empty()).collect()
    }

    /// The texts at the first of `paths` that has any. A known value goes before an unknown one.
    pub fn first(self, paths: &Paths) -> Vec<String> {
        let each = paths.iter().map(|path| self.texts_at(path));
        let given = each.filter(|texts| texts.iter().any(|text| !text.is_empty()));
        given.min_by_key(|texts| texts[0] == UNKNOWN).unwrap_or_default()
    }

    pub fn meets_any(self, conditions: &Conditions) -> bool {
        let mut all = conditions.0.iter();
        all.any(|each| self.all(&each.paths).iter().any(|text| each.accepts(text)))
    }

    /// Whether plan text leaves out some attributes of the block.
    pub fn is_partial(self) -> bool {
        matches!(self.value, Value::Map(map) if map.elided > 0)
    }
}

pub fn is_unreadable(value: &Value) -> bool {
    *value == Value::Unknown || value.is_hidden()
}

/// Adds the values at the dotted `path`, which goes through every element of a list.
fn collect<'a>(value: &'a Value, path: &str, found: &mut Vec<&'a Value>) {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match value {
        Value::List(elements) => elements.iter().for_each(|each| collect(each, path, found)),
        Value::Map(map) if !path.is_empty() => {
            map.entries.get(first).inspect(|child| collect(child, rest, found));
        }
        _ if path.is_empty() || is_unreadable(value) => found.push(value),
        _ => {}
    }
}

/// The scalars in `value` as text.
pub fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) | Value::Number(text) => vec![text.clone()],
        Value::Bool(flag) => vec![flag.to_string()],
        Value::Unknown => vec![UNKNOWN.to_owned()],
        Value::Sensitive(_) | Value::PossiblySensitive(_) => vec![REDACTED.to_owned()],
        Value::Elided(_) => vec![NOT_SHOWN.to_owned()],
        _ => value.children().flat_map(texts).collect(),
    }
}
