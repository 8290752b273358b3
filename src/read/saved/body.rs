//! Decodes the values of one change in a saved plan, and hides those that are or may be sensitive.

use super::packed;
use super::proto::{self, Packed};
use crate::plan::{Action, Annotations, Body, Caveat, Path, Sides, Value};
use crate::read::guess::Guess;

/// The encoded values of one change.
#[derive(Default)]
pub struct SavedBody {
    pub before: Stored,
    pub after: Stored,
    pub replace_paths: Vec<Path>,
    /// Hides attributes by their names on the before side, whose sensitive paths may be incomplete.
    pub guess: Option<Guess>,
    /// Whether all values are hidden, because none of the sensitive paths can be relied on.
    pub withholds_all: bool,
}

/// The old or the new value of a change, with its sensitive paths.
#[derive(Clone, Default)]
pub struct Stored {
    pub value: Option<Packed>,
    pub marks: Vec<Path>,
    /// If `sensitive_paths` may be incomplete: the other sides of the same object, whose paths are
    /// complete.
    pub vouched_by: Option<Vec<Stored>>,
}

impl SavedBody {
    pub fn new(change: &proto::Change, action: &Action) -> Self {
        let (first, last) = (change.values.first().cloned(), change.values.last().cloned());
        let (before, after) = match action {
            Action::Create => (None, last),
            Action::Delete | Action::Forget => (first, None),
            _ => (first, last),
        };
        let stored = |value, marks: &[proto::Path]| Stored {
            value,
            marks: marks.iter().map(packed::path).collect(),
            vouched_by: None,
        };
        Self {
            before: stored(before, &change.sensitive_before),
            after: stored(after, &change.sensitive_after),
            ..Self::default()
        }
    }
}

impl Stored {
    /// Decodes the value, ignoring its sensitivity. `None` if it is damaged.
    pub fn plain(&self) -> Option<Value> {
        self.value.as_ref().map_or(Some(Value::Null), packed::value)
    }

    fn all_marks(&self) -> impl Iterator<Item = &Path> {
        self.marks.iter().chain(self.vouched_by.iter().flatten().flat_map(|trusted| &trusted.marks))
    }

    fn marked(&self) -> Option<Value> {
        let mut value = self.plain()?;
        for path in self.all_marks() {
            if let Some(marked) = value.at(path) {
                marked.conceal();
            }
        }
        if let Some(trusted) = &self.vouched_by {
            let trusted: Vec<_> = trusted.iter().filter_map(Self::plain).collect();
            withhold_new_maps(&mut value, &trusted.iter().collect::<Vec<_>>());
        }
        Some(value)
    }
}

/// Hides each block of `value` that none of the `trusted` sides has, since it may hold a secret
/// that no path flags.
fn withhold_new_maps(value: &mut Value, trusted: &[&Value]) {
    match value {
        Value::Map(map) if map.entries.is_empty() => {}
        Value::Map(map) if trusted.iter().any(|other| matches!(other, Value::Map(_))) => {
            for (key, entry) in &mut map.entries {
                let facing = trusted.iter().filter_map(|other| match other {
                    Value::Map(other) => other.entries.get(key),
                    _ => None,
                });
                withhold_new_maps(entry, &facing.collect::<Vec<_>>());
            }
        }
        Value::Map(_) => withhold_content(value),
        Value::List(elements) => {
            for (at, element) in elements.iter_mut().enumerate() {
                let facing = trusted.iter().filter_map(|other| match other {
                    Value::List(other) => other.get(at),
                    _ => None,
                });
                withhold_new_maps(element, &facing.collect::<Vec<_>>());
            }
        }
        _ => {}
    }
}

/// Hides `value`. The keys of a map stay visible.
fn withhold_content(value: &mut Value) {
    match value {
        Value::Map(map) => {
            for entry in map.entries.values_mut() {
                entry.withhold();
            }
        }
        other => other.withhold(),
    }
}

impl Body for SavedBody {
    fn sides(&self) -> Sides {
        let (before, after) = (self.before.marked(), self.after.marked());
        let caveat = (before.is_none() || after.is_none()).then_some(Caveat::Unreadable);
        let (mut before, mut after) = (before.unwrap_or_default(), after.unwrap_or_default());
        if let Some(guess) = self.guess {
            guess.hide(&mut before, Value::withhold);
        }
        if self.withholds_all {
            withhold_content(&mut before);
            withhold_content(&mut after);
        }
        Sides {
            before,
            after,
            annotations: Annotations::forcing(self.replace_paths.clone()),
            caveat,
        }
    }

    fn may_hold_secrets(&self) -> bool {
        self.before.all_marks().chain(self.after.all_marks()).next().is_some()
    }

    fn raw(&self) -> [&[u8]; 2] {
        [&self.before, &self.after].map(|side| side.value.as_ref().map_or(&[][..], |v| &v.bytes))
    }
}
