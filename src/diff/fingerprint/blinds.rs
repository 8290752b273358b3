//! The places where a change holds secrets, which a stored hash must not depend on.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::specimen::Specimen;
use crate::diff::{REDACTED, Secrets};
use crate::plan::Value;

/// The keys that lead to a value, without indexes.
pub type Keys = Vec<String>;

/// What a fingerprint does not look at. The forms of a plan differ in what they hide, so a later
/// plan is hashed with the blinds of the first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blinds {
    /// Here a value counts by its path alone.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub hidden: BTreeSet<Keys>,
    /// Here only some values, or parts of them, are secret, and each plan hides its own.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub partly_hidden: BTreeSet<Keys>,
}

impl Blinds {
    pub fn of(specimen: &Specimen) -> Self {
        let Specimen { before, after, arguments, secrets, .. } = specimen;
        let values = [before, after, arguments];
        if secrets.is_empty() && !values.iter().any(|value| value.any(&Value::is_hidden)) {
            return Self::default();
        }
        let mut survey = Survey::default();
        values.into_iter().for_each(|value| survey.visit(value, secrets));
        let Survey { visible, hidden, mut partly_hidden, .. } = survey;
        let is_mixed = |path: &Keys| visible.contains(path) || partly_hidden.contains(path);
        let (mixed, hidden): (BTreeSet<_>, _) = hidden.into_iter().partition(is_mixed);
        partly_hidden.extend(mixed);
        Self { hidden, partly_hidden }
    }

    /// Whether `value`, which is at `path`, counts by its path alone.
    pub fn cover(&self, path: &Keys, value: &Value) -> bool {
        self.hidden.contains(path) || value.is_hidden() && self.partly_hidden.contains(path)
    }

    /// Whether anything at or below `path` is hidden.
    pub fn reach_into(&self, path: &Keys) -> bool {
        let sets = [&self.hidden, &self.partly_hidden];
        sets.iter()
            .filter_map(|set| set.range::<Keys, _>(path..).next())
            .any(|first| first.starts_with(path))
    }

    /// Hides the whole of each place where `other` hides anything.
    pub fn hide_wholly(&mut self, other: Self) {
        self.hidden.extend(other.hidden);
        self.hidden.extend(other.partly_hidden);
    }
}

/// Paths by what is found there. Both sides and all elements share one, so it may be in several.
#[derive(Default)]
struct Survey {
    path: Keys,
    visible: BTreeSet<Keys>,
    hidden: BTreeSet<Keys>,
    partly_hidden: BTreeSet<Keys>,
}

impl Survey {
    fn visit(&mut self, value: &Value, secrets: &Secrets) {
        let paths = match value {
            Value::Null | Value::Unknown => return,
            Value::List(elements) => {
                for element in elements {
                    self.visit(element, secrets);
                }
                return;
            }
            Value::Map(map) => {
                for (key, inner) in &map.entries {
                    self.path.push(key.clone());
                    self.visit(inner, secrets);
                    self.path.pop();
                }
                &mut self.visible
            }
            Value::String(text) => match secrets.redact(text).as_deref() {
                None => &mut self.visible,
                Some(REDACTED) => &mut self.hidden,
                Some(_) => &mut self.partly_hidden,
            },
            Value::Secret(_) | Value::Withheld(_) => &mut self.hidden,
            _ => &mut self.visible,
        };
        paths.insert(self.path.clone());
    }
}
