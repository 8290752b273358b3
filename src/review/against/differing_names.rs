//! Finds the files, settings and variables in which two plans differ. Only names are returned,
//! never values. `checked` is of the plan that `check` was given, and `reviewed` of its
//! `--against`.

use std::collections::{BTreeMap, BTreeSet};

use crate::plan::{Files, ModulePath, Unmasked, Value, Variable, join_with_dot};

/// The files and modules in which two sources differ.
pub fn in_source(
    checked: &BTreeMap<ModulePath, Files>,
    reviewed: &BTreeMap<ModulePath, Files>,
) -> Vec<String> {
    let mut names = Vec::new();
    for (module, files) in differing(checked, reviewed) {
        match files {
            [Some(checked), Some(reviewed)] => {
                names.extend(differing(checked, reviewed).map(|(name, _)| {
                    if module.is_root() { name.clone() } else { format!("{name} of {module}") }
                }))
            }
            // Only one of the plans has this module.
            _ => names.push(module.to_string()),
        }
    }
    names
}

/// The settings in which two backends differ. A backend is a list of its type and its settings.
pub fn in_backend(checked: &Value, reviewed: &Value) -> Vec<String> {
    match [checked, reviewed]
        .map(|backend| Vec::from_iter(backend.children()))
        .each_ref()
        .map(|v| &v[..])
    {
        [[backend_type, Value::Map(checked)], [reviewed_type, Value::Map(reviewed)]]
            if backend_type == reviewed_type =>
        {
            differing(&checked.entries, &reviewed.entries).map(|(name, _)| name.clone()).collect()
        }
        // The backends are of different types, so their settings cannot be compared.
        _ => vec!["its type".to_owned()],
    }
}

/// The paths at which the `configuration` of two JSON plans differs, such as
/// `module.a.aws_vpc.this.cidr_block`.
pub fn in_configuration(checked: &Value, reviewed: &Value) -> Vec<String> {
    let mut paths = BTreeSet::new();
    collect_differing_paths("", [checked, reviewed], &mut paths);
    paths.into_iter().collect()
}

/// Adds to `paths` where two unequal `values` at `path` differ.
fn collect_differing_paths(path: &str, values: [&Value; 2], paths: &mut BTreeSet<String>) {
    let [Some(checked), Some(reviewed)] = values.map(members) else {
        paths.insert(path.to_owned());
        return;
    };
    for (key, inner) in differing(&checked, &reviewed) {
        // The keys of plan JSON become the segments of an address, and wrapper keys are skipped.
        let name = match *key {
            "module_calls" => "module",
            "outputs" => "output",
            "variables" => "var",
            "provider_config" => "provider",
            "root_module" | "module" | "resources" | "expressions" | "expression" => "",
            // Below these keys is a value, whose keys may be secrets, so the path ends here.
            "constant_value" | "references" | "default" => {
                paths.insert(path.to_owned());
                continue;
            }
            name => name,
        };
        let path = if name.is_empty() { path.to_owned() } else { join_with_dot(path, name) };
        collect_differing_paths(
            &path,
            inner.map(|value| value.copied().unwrap_or(&Value::Null)),
            paths,
        );
    }
}

/// The entries of a map, or a list of resources by their addresses.
fn members(value: &Value) -> Option<BTreeMap<&str, &Value>> {
    fn with_address(resource: &Value) -> Option<(&str, &Value)> {
        match members(resource)?.get("address")? {
            Value::String(address) => Some((address, resource)),
            _ => None,
        }
    }
    match value {
        Value::Map(map) => Some(map.entries.iter().map(|(key, value)| (&**key, value)).collect()),
        Value::List(resources) => resources.iter().map(with_address).collect(),
        _ => None,
    }
}

/// The variables that differ. A saved plan leaves out a variable that has its default, so a missing
/// one is compared with the default.
pub fn in_variables<'a>(checked: &'a [Variable], reviewed: &'a [Variable]) -> BTreeSet<&'a str> {
    let differs = |variable: &&Variable, others: &[Variable]| {
        let counterpart = others
            .iter()
            .find(|counterpart| counterpart.name == variable.name)
            .map(|counterpart| &counterpart.value);
        counterpart.or(variable.default.as_ref()).map(Unmasked::expose).is_none_or(|counterpart| {
            normalized(counterpart) != normalized(variable.value.expose())
        })
    };
    let differing_variables = checked
        .iter()
        .filter(|v| differs(v, reviewed))
        .chain(reviewed.iter().filter(|v| differs(v, checked)));
    differing_variables.map(|variable| &*variable.name).collect()
}

/// `value` without sensitivity and with scalars as strings. A plan holds a variable as it was
/// given, before conversion to its type.
fn normalized(value: &Value) -> Value {
    match value {
        Value::Sensitive(inner) | Value::PossiblySensitive(inner) => normalized(inner),
        Value::Bool(flag) => Value::String(flag.to_string()),
        Value::Number(digits) => Value::String(digits.clone()),
        Value::List(elements) => Value::List(elements.iter().map(normalized).collect()),
        Value::Map(map) => {
            let mut map = map.clone();
            map.entries.values_mut().for_each(|value| *value = normalized(value));
            Value::Map(map)
        }
        other => other.clone(),
    }
}

/// The keys under which two maps hold different values, or only one holds any.
fn differing<'a, K: Ord, V: PartialEq>(
    checked: &'a BTreeMap<K, V>,
    reviewed: &'a BTreeMap<K, V>,
) -> impl Iterator<Item = (&'a K, [Option<&'a V>; 2])> {
    let keys = BTreeSet::from_iter(checked.keys().chain(reviewed.keys())).into_iter();
    keys.map(|key| (key, [checked.get(key), reviewed.get(key)]))
        .filter(|(_, [checked, reviewed])| checked != reviewed)
}
