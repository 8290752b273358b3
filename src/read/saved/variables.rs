//! Reads the variables of a saved plan. Only the plan's source says which are sensitive.

use super::archive::Archive;
use super::{msgpack, proto};
use crate::plan::{ConfigAndState, Unmasked, Value, Variable};
use crate::read::source;

/// The variables that were given a value, and the sensitive ones that have a default.
pub fn all(plan: &proto::Plan, archive: &Archive) -> Vec<Variable> {
    let mut sensitive_defaults = source::sensitive_variables(
        &archive.root_files().unwrap_or_default(),
        plan.variables.keys().map(String::as_str),
    );
    let secret = |value| Unmasked::new(Value::Sensitive(Box::new(value)));
    let mut variables = Vec::new();
    for (name, packed) in &plan.variables {
        let value = msgpack::value(packed).unwrap_or_default();
        let (value, default) = match sensitive_defaults.remove(name) {
            Some(default) => (secret(value), default.map(Value::String).map(secret)),
            None => (Unmasked::new(value), None),
        };
        variables.push(Variable { name: name.clone(), value, default });
    }
    // The plan has no value for the sensitive variables that are left, so they have their defaults.
    for (name, default) in sensitive_defaults {
        if let Some(value) = default.map(Value::String).map(secret) {
            variables.push(Variable { name, default: Some(value.clone()), value });
        }
    }
    variables
}
