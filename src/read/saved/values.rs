//! Decodes the values of one change in a saved plan, and hides those that are or may be sensitive.

use super::msgpack;
use super::proto::{self, DynamicValue};
use crate::plan::{
    Action, Annotations, AttributePath, BeforeAfter, LazyValues, Value, ValueProblem,
};
use crate::read::heuristic::SecretHeuristic;

/// The encoded values of one change.
#[derive(Default)]
pub struct SavedValues {
    pub before: SavedSide,
    pub after: SavedSide,
    pub replace_paths: Vec<AttributePath>,
    /// Hides attributes by their names on the before side, whose sensitive paths may be incomplete.
    pub heuristic: Option<SecretHeuristic>,
    /// Whether all values are hidden, because none of the sensitive paths can be relied on.
    pub hides_all: bool,
}

/// The old or the new value of a change, with its sensitive paths.
#[derive(Clone, Default)]
pub struct SavedSide {
    pub value: Option<DynamicValue>,
    pub sensitive_paths: Vec<AttributePath>,
    /// If `sensitive_paths` may be incomplete: the other sides of the same object, whose paths are
    /// complete.
    pub inherits_from: Option<Vec<SavedSide>>,
}

impl SavedValues {
    pub fn new(change: &proto::Change, action: &Action) -> Self {
        // A change stores the old and the new value, or only one if that is all its action needs.
        let (first, last) = (change.values.first().cloned(), change.values.last().cloned());
        let (before, after) = match action {
            Action::Create => (None, last),
            Action::Delete | Action::Forget => (first, None),
            _ => (first, last),
        };
        let side = |value, paths: &[proto::Path]| SavedSide {
            value,
            sensitive_paths: paths.iter().map(msgpack::path).collect(),
            inherits_from: None,
        };
        Self {
            before: side(before, &change.sensitive_before),
            after: side(after, &change.sensitive_after),
            ..Self::default()
        }
    }
}

impl SavedSide {
    /// Decodes the value, ignoring its sensitivity. `None` if it is damaged.
    pub fn decode(&self) -> Option<Value> {
        self.value.as_ref().map_or(Some(Value::Null), msgpack::value)
    }

    /// The sensitive paths of this side, and those that it inherits.
    fn all_sensitive_paths(&self) -> impl Iterator<Item = &AttributePath> {
        self.sensitive_paths
            .iter()
            .chain(self.inherits_from.iter().flatten().flat_map(|side| &side.sensitive_paths))
    }

    /// Decodes the value, and hides what is or may be sensitive. `None` if it is damaged.
    fn with_sensitivity(&self) -> Option<Value> {
        let mut value = self.decode()?;
        for path in self.all_sensitive_paths() {
            if let Some(flagged) = value.get_mut(path) {
                flagged.set_sensitive();
            }
        }
        if let Some(reliable) = &self.inherits_from {
            let reliable: Vec<_> = reliable.iter().filter_map(Self::decode).collect();
            hide_new_maps(&mut value, &reliable.iter().collect::<Vec<_>>());
        }
        Some(value)
    }
}

/// Hides each block of `value` that none of the `reliable` sides has, since it may hold a secret
/// that no path flags.
fn hide_new_maps(value: &mut Value, reliable: &[&Value]) {
    match value {
        Value::Map(map) if map.entries.is_empty() => {}
        Value::Map(map) if reliable.iter().any(|other| matches!(other, Value::Map(_))) => {
            for (key, entry) in &mut map.entries {
                let counterparts = reliable.iter().filter_map(|other| match other {
                    Value::Map(other) => other.entries.get(key),
                    _ => None,
                });
                hide_new_maps(entry, &counterparts.collect::<Vec<_>>());
            }
        }
        Value::Map(_) => hide_content(value),
        Value::List(elements) => {
            for (at, element) in elements.iter_mut().enumerate() {
                let counterparts = reliable.iter().filter_map(|other| match other {
                    Value::List(other) => other.get(at),
                    _ => None,
                });
                hide_new_maps(element, &counterparts.collect::<Vec<_>>());
            }
        }
        _ => {}
    }
}

/// Hides `value`. The keys of a map stay visible.
fn hide_content(value: &mut Value) {
    match value {
        Value::Map(map) => {
            for entry in map.entries.values_mut() {
                entry.set_possibly_sensitive();
            }
        }
        other => other.set_possibly_sensitive(),
    }
}

impl LazyValues for SavedValues {
    fn parse(&self) -> BeforeAfter {
        let (before, after) = (self.before.with_sensitivity(), self.after.with_sensitivity());
        let problem = (before.is_none() || after.is_none()).then_some(ValueProblem::Unreadable);
        let (mut before, mut after) = (before.unwrap_or_default(), after.unwrap_or_default());
        if let Some(heuristic) = self.heuristic {
            heuristic.hide(&mut before, Value::set_possibly_sensitive);
        }
        if self.hides_all {
            hide_content(&mut before);
            hide_content(&mut after);
        }
        BeforeAfter {
            before,
            after,
            annotations: Annotations::from_replace_paths(self.replace_paths.clone()),
            problem,
        }
    }

    fn may_hold_secrets(&self) -> bool {
        self.before.all_sensitive_paths().chain(self.after.all_sensitive_paths()).next().is_some()
    }

    fn raw(&self) -> [&[u8]; 2] {
        [&self.before, &self.after].map(|side| side.value.as_ref().map_or(&[][..], |v| &v.bytes))
    }
}
