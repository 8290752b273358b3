//! Finds copies of sensitive maps. The keys of such a map are part of its secret, like the user
//! names in a map of passwords, so hiding the values is not enough.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::variants::is_distinctive;
use super::{REDACTED, sensitivity};
use crate::plan::{Map, Value};

/// Every map that the plan flags as sensitive.
#[derive(Clone, Default)]
pub struct SensitiveMaps {
    /// The maps by their first key, and then by that key's value.
    by_first_entry: HashMap<String, HashMap<Value, HashSet<Map>>>,
}

impl SensitiveMaps {
    /// Adds the maps within the sensitive parts of `value`.
    pub fn collect_flagged(&mut self, value: &Value) {
        match value {
            Value::Sensitive(inner) if inner.any(&|part| matches!(part, Value::Map(_))) => {
                self.insert_maps_in(&sensitivity::stripped((**inner).clone()));
            }
            _ => value.children().for_each(|child| self.collect_flagged(child)),
        }
    }

    /// Adds every map in `value` that has a distinctive key or value. Others would match by chance.
    fn insert_maps_in(&mut self, value: &Value) {
        if let Value::Map(map) = value
            && let Some((key, first)) = map.entries.first_key_value()
            && (has_distinctive_value(map) || map.entries.keys().any(|key| is_distinctive(key)))
        {
            let by_value = self.by_first_entry.entry(key.clone()).or_default();
            by_value.entry(first.clone()).or_default().insert(map.clone());
        }
        value.children().for_each(|child| self.insert_maps_in(child));
    }

    pub fn is_empty(&self) -> bool {
        self.by_first_entry.is_empty()
    }

    /// The keys to mask in any text. Keys that look like names of attributes, variables, files or
    /// labels are left out, since other resources have the same.
    pub fn distinctive_keys(&self) -> impl Iterator<Item = &str> {
        let maps = self.by_first_entry.values().flat_map(HashMap::values).flatten();
        let is_common_name = |key: &str| {
            key.contains('/') || key.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
        };
        maps.flat_map(|map| map.entries.keys())
            .map(String::as_str)
            .filter(move |key| !is_common_name(key))
    }

    /// The keys that `map` has from the sensitive maps that were copied or merged into it.
    pub fn secret_keys_in<'a>(&'a self, map: &'a Map) -> impl Iterator<Item = &'a String> {
        let candidates =
            map.entries.iter().filter_map(|(key, value)| self.by_first_entry.get(key)?.get(value));
        // To be found inside a larger map, a sensitive map needs a distinctive value. Without one,
        // only an exact copy counts.
        let is_copied_into_map = move |secret: &&Map| {
            (secret.entries.len() == map.entries.len() || has_distinctive_value(secret))
                && secret.entries.iter().all(|(key, value)| map.entries.get(key) == Some(value))
        };
        candidates.flatten().filter(is_copied_into_map).flat_map(|secret| secret.entries.keys())
    }

    /// Makes each copy of a sensitive map in `value` sensitive too. A copy that was merged into
    /// another map becomes one entry of it, with `REDACTED` as its key.
    pub fn hide_copies(&self, value: &mut Value) {
        match value {
            _ if self.is_empty() => {}
            Value::Map(map) => {
                let keys: Vec<_> = self.secret_keys_in(map).cloned().collect();
                let entries: BTreeMap<_, _> =
                    keys.iter().filter_map(|key| map.entries.remove_entry(key)).collect();
                map.entries.values_mut().for_each(|inner| self.hide_copies(inner));
                if entries.is_empty() {
                    return;
                }
                let copy = Value::Sensitive(Box::new(Value::Map(Map { entries, elided: 0 })));
                if map.entries.is_empty() {
                    *value = copy;
                } else {
                    map.entries.insert(REDACTED.to_owned(), copy);
                }
            }
            Value::List(elements) => elements.iter_mut().for_each(|inner| self.hide_copies(inner)),
            _ => {}
        }
    }

    /// Like `hide_copies`, for a resource. Its own keys are attribute names, and so are never
    /// hidden.
    pub fn hide_in_attributes(&self, resource: &mut Value) {
        if let Value::Map(map) = resource {
            map.entries.values_mut().for_each(|attribute| self.hide_copies(attribute));
        }
    }
}

fn has_distinctive_value(map: &Map) -> bool {
    let is_distinctive_string =
        |part: &Value| matches!(part, Value::String(text) if is_distinctive(text));
    map.entries.values().any(|value| value.any(&is_distinctive_string))
}
