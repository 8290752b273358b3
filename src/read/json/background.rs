//! The `configuration` and `prior_state` of plan JSON.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::plan::{
    Address, Arguments, Background, Call, Configuration, Dependencies, Excerpt, Item, Module, Name,
    Object, Reference, within, without_keys,
};

pub struct JsonBackground {
    pub configuration: Option<Excerpt>,
    pub prior_state: Option<Excerpt>,
}

#[derive(Deserialize)]
struct State {
    values: StateValues,
}

#[derive(Deserialize)]
struct StateValues {
    root_module: StateModule,
}

#[derive(Deserialize)]
struct StateModule {
    #[serde(default)]
    resources: Vec<StateResource>,
    #[serde(default)]
    child_modules: Vec<StateModule>,
}

#[derive(Deserialize)]
struct StateResource {
    address: String,
    deposed_key: Option<Box<str>>,
    #[serde(default)]
    depends_on: Vec<String>,
}

impl Background for JsonBackground {
    fn configuration(&self) -> Option<Configuration> {
        let json: Json = serde_json::from_str(self.configuration.as_deref()?).ok()?;
        let mut configuration = Configuration::default();
        add_module(json.get("root_module")?, "", &mut configuration.modules);
        for (key, provider) in entries(&json["provider_config"]) {
            let module = configuration
                .modules
                .entry(provider["module_address"].as_str().unwrap_or("").to_owned());
            let item = Item { arguments: arguments(provider), provider: None };
            module.or_default().items.insert(Name::Provider(key.clone()), item);
        }
        Some(configuration)
    }

    fn dependencies(&self) -> Option<Dependencies> {
        let state: State = serde_json::from_str(self.prior_state.as_deref()?).ok()?;
        let (mut dependencies, mut modules) = (Dependencies::new(), vec![state.values.root_module]);
        while let Some(module) = modules.pop() {
            let entry = |r: StateResource| {
                (Object { address: Address::new(&r.address), deposed: r.deposed_key }, r.depends_on)
            };
            dependencies.extend(module.resources.into_iter().map(entry));
            modules.extend(module.child_modules);
        }
        Some(dependencies)
    }
}

fn entries(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

fn add_module(json: &Json, path: &str, modules: &mut BTreeMap<String, Module>) {
    let mut module = Module::default();
    for resource in json["resources"].as_array().into_iter().flatten() {
        let provider = resource["provider_config_key"].as_str().map(str::to_owned);
        let name = Name::Block(resource["address"].as_str().unwrap_or_default().to_owned());
        module.items.insert(name, Item { arguments: arguments(resource), provider });
    }
    for (name, output) in entries(&json["outputs"]) {
        module.items.insert(
            Name::Output(name.clone()),
            Item { arguments: arguments(output), provider: None },
        );
    }
    for (name, call) in entries(&json["module_calls"]) {
        add_module(&call["module"], &within(path, &format!("module.{name}")), modules);
        module
            .calls
            .insert(name.clone(), Call { arguments: arguments(call), providers: BTreeMap::new() });
    }
    modules.insert(path.to_owned(), module);
}

fn arguments(json: &Json) -> Arguments {
    let meta = [
        ("count", "count_expression"),
        ("for_each", "for_each_expression"),
        ("value", "expression"),
        ("provisioner", "provisioners"),
    ];
    let expressions = entries(&json["expressions"]).map(|(name, value)| (name.as_str(), value));
    let mut arguments = Arguments::new();
    for (name, expression) in expressions.chain(meta.map(|(name, key)| (name, &json[key]))) {
        collect(expression, arguments.entry(name.to_owned()).or_default());
    }
    let depends_on = json["depends_on"].as_array().into_iter().flatten().filter_map(Json::as_str);
    arguments.insert("depends_on".to_owned(), depends_on.filter_map(reference).collect());
    arguments
}

fn collect(json: &Json, found: &mut Vec<Reference>) {
    match json
        .get("references")
        .and_then(Json::as_array)
        .filter(|list| list.iter().all(Json::is_string))
    {
        // Each reference is followed by its own prefixes, and `module.m` alone would mean all of it.
        Some(references) => {
            let mut previous = "";
            for text in references.iter().filter_map(Json::as_str) {
                let is_prefix =
                    previous.strip_prefix(text).is_some_and(|rest| rest.starts_with(['.', '[']));
                found.extend(reference(text).filter(|_| !is_prefix));
                previous = text;
            }
        }
        None => {
            let nested =
                entries(json).filter(|(key, _)| *key != "constant_value").map(|(_, value)| value);
            nested
                .chain(json.as_array().into_iter().flatten())
                .for_each(|value| collect(value, found));
        }
    }
}

fn reference(text: &str) -> Option<Reference> {
    Reference::from_names(&without_keys(text).split('.').collect::<Vec<_>>())
}
