//! Reads dependencies and secrets from the state files inside a saved plan. Their format is in
//! Terraform's `internal/states/statefile/version4.go`.

use memchr::memmem;
use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::plan::{Address, BlockAddress, ObjectKey, PathStep, StateDependencies, Value};
use crate::read::heuristic::SecretHeuristic;

#[derive(Deserialize)]
struct State<'a> {
    #[serde(borrow)]
    resources: Vec<Resource<'a>>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    #[serde(default)]
    module: String,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    name: String,
    #[serde(borrow)]
    instances: Vec<Instance<'a>>,
}

#[derive(Deserialize)]
struct Instance<'a> {
    index_key: Option<Json>,
    deposed: Option<Box<str>>,
    #[serde(default)]
    dependencies: Vec<BlockAddress>,
    #[serde(borrow)]
    attributes: Option<&'a RawValue>,
    /// Paths, whose steps are `{"type": "get_attr", "value": NAME}` or `{"type": "index", …}`.
    sensitive_attributes: Option<Vec<Vec<Json>>>,
}

/// The attributes of each data source, with their sensitive parts flagged. `with_managed` adds
/// those of managed resources.
pub fn secrets(state: &[u8], with_managed: bool) -> Option<Vec<Value>> {
    Some(objects(state, with_managed)?.into_iter().map(|(_, value)| value).collect())
}

/// Like `secrets`, with the address of each object.
pub fn objects(state: &[u8], with_managed: bool) -> Option<Vec<(Address, Value)>> {
    if !with_managed {
        // A state without a data source need not be parsed.
        memmem::find(state, br#""data","#)?;
    }
    let state: State = serde_json::from_slice(state).ok()?;
    let mut objects = Vec::new();
    for resource in state.resources.iter().filter(|each| with_managed || each.mode == "data") {
        for instance in &resource.instances {
            let Some(mut value) = instance.with_sensitivity() else { continue };
            // For a data source, the state lacks the sensitive paths that come from the provider's
            // schema.
            if resource.mode == "data" {
                SecretHeuristic::new(&resource.kind).hide(&mut value, Value::set_sensitive);
            }
            objects.push((resource.address_of(instance), value));
        }
    }
    Some(objects)
}

impl Resource<'_> {
    fn address_of(&self, instance: &Instance) -> Address {
        let name = format!("{}.{}", self.kind, self.name);
        Address::from_parts(&self.module, self.mode == "data", &name, instance.index_key.as_ref())
    }
}

impl Instance<'_> {
    /// The attributes, with the sensitive ones flagged.
    fn with_sensitivity(&self) -> Option<Value> {
        let mut value = without_types(Value::from_json(self.attributes?.get()).ok()?);
        // The key of an index is wrapped once more: `"value": {"value": 0, "type": "number"}`.
        let step = |step: &Json| match step["value"].get("value").unwrap_or(&step["value"]) {
            Json::String(key) => Some(PathStep::Key(key.clone())),
            index => Some(PathStep::Index(index.as_u64()? as usize)),
        };
        for path in self.sensitive_attributes.iter().flatten() {
            let path: Vec<_> = path.iter().map_while(step).collect();
            // `without_types` also unwraps a real object with just these two keys, and the path
            // then has one step too many.
            let exists = value.get_mut(&path).is_some();
            let has_extra_step = !exists && path.last() == Some(&PathStep::Key("value".to_owned()));
            if let Some(flagged) = value.get_mut(&path[..path.len() - usize::from(has_extra_step)])
            {
                flagged.set_sensitive();
            }
        }
        Some(value)
    }
}

/// Unwraps values of no fixed type. A state stores them as `{"value": …, "type": …}`, but attribute
/// paths have no step for that.
fn without_types(value: Value) -> Value {
    match value {
        Value::Map(mut map) if map.entries.keys().eq(["type", "value"]) => {
            without_types(map.entries.remove("value").unwrap_or_default())
        }
        Value::Map(map) => map.entries.into_iter().map(|(k, v)| (k, without_types(v))).collect(),
        Value::List(elements) => Value::List(elements.into_iter().map(without_types).collect()),
        other => other,
    }
}

/// What each object in `state` depended on when it was last applied.
pub fn dependencies(state: &[u8]) -> Option<StateDependencies> {
    let state: State = serde_json::from_slice(state).ok()?;
    let mut dependencies = StateDependencies::new();
    for resource in &state.resources {
        for instance in &resource.instances {
            let key = ObjectKey {
                address: resource.address_of(instance),
                deposed: instance.deposed.clone(),
            };
            dependencies.insert(key, instance.dependencies.clone());
        }
    }
    Some(dependencies)
}
