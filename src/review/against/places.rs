//! Finds the files, settings and variables in which two plans differ. Only names are returned,
//! never values.

use std::collections::{BTreeMap, BTreeSet};

use crate::plan::{Files, ModulePath, Unmasked, Value, Variable, dotted};

/// The files and modules in which two sources differ.
pub fn in_source(
    ours: &BTreeMap<ModulePath, Files>,
    other: &BTreeMap<ModulePath, Files>,
) -> Vec<String> {
    let mut places = Vec::new();
    for (module, files) in differing(ours, other) {
        match files {
            [Some(ours), Some(other)] => places.extend(differing(ours, other).map(|(name, _)| {
                if module.is_root() { name.clone() } else { format!("{name} of {module}") }
            })),
            _ => places.push(module.to_string()),
        }
    }
    places
}

/// The settings in which two backends differ. A backend is a list of its type and its settings.
pub fn in_backend(ours: &Value, other: &Value) -> Vec<String> {
    match [ours, other].map(|backend| Vec::from_iter(backend.children())).each_ref().map(|v| &v[..])
    {
        [[kind, Value::Map(ours)], [other_kind, Value::Map(other)]] if kind == other_kind => {
            differing(&ours.entries, &other.entries).map(|(name, _)| name.clone()).collect()
        }
        _ => vec!["its type".to_owned()],
    }
}

/// The paths at which the `configuration` of two JSON plans differs, such as
/// `module.a.aws_vpc.this.cidr_block`.
pub fn in_configuration(ours: &Value, other: &Value) -> Vec<String> {
    let mut places = BTreeSet::new();
    add_places("", [ours, other], &mut places);
    places.into_iter().collect()
}

fn add_places(path: &str, values: [&Value; 2], places: &mut BTreeSet<String>) {
    let [Some(ours), Some(other)] = values.map(members) else {
        places.insert(path.to_owned());
        return;
    };
    for (key, inner) in differing(&ours, &other) {
        let name = match *key {
            "module_calls" => "module",
            "outputs" => "output",
            "variables" => "var",
            "provider_config" => "provider",
            "root_module" | "module" | "resources" | "expressions" | "expression" => "",
            // Below these keys is a value, whose keys may be secrets, so the path ends here.
            "constant_value" | "references" | "default" => {
                places.insert(path.to_owned());
                continue;
            }
            name => name,
        };
        let path = if name.is_empty() { path.to_owned() } else { dotted(path, name) };
        add_places(&path, inner.map(|value| value.copied().unwrap_or(&Value::Null)), places);
    }
}

/// The entries of a map, or a list of resources by their addresses.
fn members(value: &Value) -> Option<BTreeMap<&str, &Value>> {
    fn addressed(resource: &Value) -> Option<(&str, &Value)> {
        match members(resource)?.get("address")? {
            Value::String(address) => Some((address, resource)),
            _ => None,
        }
    }
    match value {
        Value::Map(map) => Some(map.entries.iter().map(|(key, value)| (&**key, value)).collect()),
        Value::List(resources) => resources.iter().map(addressed).collect(),
        _ => None,
    }
}

/// The variables that differ. A saved plan leaves out a variable that has its default, so a missing
/// one is compared with the default.
pub fn in_variables<'a>(ours: &'a [Variable], other: &'a [Variable]) -> BTreeSet<&'a str> {
    let differs = |variable: &&Variable, others: &[Variable]| {
        let facing =
            others.iter().find(|facing| facing.name == variable.name).map(|facing| &facing.value);
        facing
            .or(variable.default.as_ref())
            .map(Unmasked::expose)
            .is_none_or(|facing| as_given(facing) != as_given(variable.value.expose()))
    };
    let differing =
        ours.iter().filter(|v| differs(v, other)).chain(other.iter().filter(|v| differs(v, ours)));
    differing.map(|variable| &*variable.name).collect()
}

/// `value` without sensitivity and with scalars as strings. A plan holds a variable as it was
/// given, before conversion to its type.
fn as_given(value: &Value) -> Value {
    match value {
        Value::Sensitive(inner) | Value::PossiblySensitive(inner) => as_given(inner),
        Value::Bool(flag) => Value::String(flag.to_string()),
        Value::Number(digits) => Value::String(digits.clone()),
        Value::List(elements) => Value::List(elements.iter().map(as_given).collect()),
        Value::Map(map) => {
            let mut map = map.clone();
            map.entries.values_mut().for_each(|value| *value = as_given(value));
            Value::Map(map)
        }
        other => other.clone(),
    }
}

/// The keys under which two maps hold different values, or only one holds any.
fn differing<'a, K: Ord, V: PartialEq>(
    ours: &'a BTreeMap<K, V>,
    other: &'a BTreeMap<K, V>,
) -> impl Iterator<Item = (&'a K, [Option<&'a V>; 2])> {
    let keys = BTreeSet::from_iter(ours.keys().chain(other.keys())).into_iter();
    keys.map(|key| (key, [ours.get(key), other.get(key)]))
        .filter(|(_, [ours, other])| ours != other)
}
