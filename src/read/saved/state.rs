//! The dependencies that a raw state records.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::plan::{Address, Dependencies, Object, within};

#[derive(Deserialize)]
struct State {
    resources: Vec<Resource>,
}

#[derive(Deserialize)]
struct Resource {
    #[serde(default)]
    module: String,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    name: String,
    instances: Vec<Instance>,
}

#[derive(Deserialize)]
struct Instance {
    index_key: Option<Json>,
    deposed: Option<Box<str>>,
    #[serde(default)]
    dependencies: Vec<String>,
}

pub fn dependencies(state: &[u8]) -> Option<Dependencies> {
    let state: State = serde_json::from_slice(state).ok()?;
    let mut dependencies = Dependencies::new();
    for Resource { module, mode, kind, name, instances } in state.resources {
        let is_data = mode == "data";
        let name = format!("{kind}.{name}");
        for Instance { index_key, deposed, dependencies: own } in instances {
            let address = address(&module, is_data, &name, index_key.as_ref());
            dependencies.insert(Object { address, deposed }, own);
        }
    }
    Some(dependencies)
}

/// An address from its parts, with its key escaped as the engine would.
pub fn address(module: &str, is_data: bool, name: &str, key: Option<&Json>) -> Address {
    let block = within(module, &within(if is_data { "data" } else { "" }, name));
    let key = key.map(|key| format!("[{key}]").replace("${", "$${").replace("%{", "%%{"));
    Address::new(&(block + &key.unwrap_or_default()))
}
