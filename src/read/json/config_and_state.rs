//! Reads the `configuration` and `prior_state` of plan JSON, on demand. The `State…` types follow
//! the JSON of `prior_state`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::values;
use crate::plan::{
    Address, Argument, Arguments, BlockAddress, ConfigAndState, Configuration, Declaration,
    DeclarationName, Module, ModuleCall, ModulePath, ObjectKey, Reference, ResourceMode, SharedStr,
    StateDependencies, Value, without_keys,
};

/// The unparsed `configuration` and `prior_state` of one document.
pub struct JsonConfigAndState {
    pub configuration: Option<SharedStr>,
    pub prior_state: Option<SharedStr>,
}

#[derive(Deserialize)]
struct State<'a> {
    #[serde(borrow)]
    values: StateValues<'a>,
}

#[derive(Deserialize)]
struct StateValues<'a> {
    #[serde(borrow)]
    root_module: StateModule<'a>,
}

#[derive(Deserialize)]
struct StateModule<'a> {
    #[serde(borrow, default)]
    resources: Vec<StateResource<'a>>,
    #[serde(default)]
    child_modules: Vec<StateModule<'a>>,
}

#[derive(Deserialize)]
struct StateResource<'a> {
    address: String,
    deposed_key: Option<Box<str>>,
    #[serde(default)]
    depends_on: Vec<BlockAddress>,
    #[serde(borrow)]
    values: Option<&'a RawValue>,
    sensitive_values: Option<&'a RawValue>,
}

/// Finds a data source in the text of a state. A state without one need not be parsed for their
/// secrets.
static DATA_SOURCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""mode": *"data""#).unwrap());

impl JsonConfigAndState {
    /// The resources of the prior state, in all modules.
    fn state_resources(&self) -> Option<Vec<StateResource<'_>>> {
        let state: State = serde_json::from_str(self.prior_state.as_deref()?).ok()?;
        let (mut modules, mut resources) = (vec![state.values.root_module], Vec::new());
        while let Some(module) = modules.pop() {
            resources.extend(module.resources);
            modules.extend(module.child_modules);
        }
        Some(resources)
    }
}

impl ConfigAndState for JsonConfigAndState {
    fn configuration(&self) -> Option<Configuration> {
        let json: Json = serde_json::from_str(self.configuration.as_deref()?).ok()?;
        let mut configuration = Configuration::default();
        add_module(json.get("root_module")?, ModulePath::default(), &mut configuration.modules);
        for (key, provider) in entries(&json["provider_config"]) {
            let path = provider["module_address"].as_str().unwrap_or_default();
            let module = configuration.modules.entry(ModulePath::new(path)).or_default();
            let declaration =
                Declaration { arguments: arguments(provider), ..Declaration::default() };
            module.declarations.insert(DeclarationName::Provider(key.clone()), declaration);
        }
        Some(configuration)
    }

    fn expressions(&self) -> Option<Value> {
        Value::from_json(self.configuration.as_deref()?).ok()
    }

    fn state_secrets(&self, with_managed: bool) -> Vec<Value> {
        if !with_managed && !DATA_SOURCE.is_match(self.prior_state.as_deref().unwrap_or_default()) {
            return Vec::new();
        }
        let resources = self.state_resources().into_iter().flatten();
        resources
            .filter(|resource| {
                with_managed || Address::new(&resource.address).mode() == ResourceMode::Data
            })
            .filter_map(|resource| {
                values::with_sensitivity(resource.values?, resource.sensitive_values?)
            })
            .collect()
    }

    fn data_sources(&self) -> Vec<(Address, Value)> {
        let has_any = DATA_SOURCE.is_match(self.prior_state.as_deref().unwrap_or_default());
        let data_source = |StateResource { address, values, sensitive_values, .. }| {
            let address =
                Some(Address::new(&address)).filter(|a| a.mode() == ResourceMode::Data)?;
            let flagged =
                sensitive_values.and_then(|flags| values::with_sensitivity(values?, flags));
            Some((address, flagged.or_else(|| Value::from_json(values?.get()).ok())?))
        };
        let resources = has_any.then(|| self.state_resources()).flatten();
        resources.into_iter().flatten().filter_map(data_source).collect()
    }

    fn dependencies(&self) -> Option<StateDependencies> {
        let entry = |StateResource { address, deposed_key, depends_on, .. }| {
            (ObjectKey { address: Address::new(&address), deposed: deposed_key }, depends_on)
        };
        Some(self.state_resources()?.into_iter().map(entry).collect())
    }
}

fn entries(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

fn elements(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

/// Adds the module at `path` to `modules`, and all the modules that it calls.
fn add_module(json: &Json, path: ModulePath, modules: &mut BTreeMap<ModulePath, Module>) {
    let mut module = Module::default();
    for resource in elements(&json["resources"]) {
        let provider = resource["provider_config_key"].as_str().map(str::to_owned);
        let name =
            DeclarationName::Resource(resource["address"].as_str().unwrap_or_default().to_owned());
        module.declarations.insert(
            name,
            Declaration { arguments: arguments(resource), provider, ..Declaration::default() },
        );
    }
    for (name, output) in entries(&json["outputs"]) {
        let declaration = Declaration { arguments: arguments(output), ..Declaration::default() };
        module.declarations.insert(DeclarationName::Output(name.clone()), declaration);
    }
    for (name, call) in entries(&json["module_calls"]) {
        add_module(&call["module"], path.child(name), modules);
        let call = ModuleCall { arguments: arguments(call), ..ModuleCall::default() };
        module.calls.insert(name.clone(), call);
    }
    modules.insert(path, module);
}

/// The arguments of a block, each with its references.
fn arguments(json: &Json) -> Arguments {
    // These arguments are not under `expressions`. Each is listed with its own key in the JSON.
    let separate_keys = [
        ("count", "count_expression"),
        ("for_each", "for_each_expression"),
        ("value", "expression"),
        ("provisioner", "provisioners"),
    ];
    let expressions = entries(&json["expressions"]).map(|(name, value)| (name.as_str(), value));
    let mut arguments = Arguments::new();
    for (name, expression) in expressions.chain(separate_keys.map(|(name, key)| (name, &json[key])))
    {
        collect_references(
            expression,
            &mut arguments.entry(name.to_owned()).or_default().references,
        );
    }
    let depends_on = elements(&json["depends_on"]).filter_map(Json::as_str);
    let references = depends_on.filter_map(reference).collect();
    arguments.insert("depends_on".to_owned(), Argument { references, ..Argument::default() });
    arguments
}

/// Adds the references in an expression, or in the expressions of nested blocks, to `found`.
fn collect_references(json: &Json, found: &mut Vec<Reference>) {
    if let Some(references) = json["references"].as_array()
        && references.iter().all(Json::is_string)
    {
        // Plan JSON lists each reference followed by its prefixes. Those are skipped, since
        // `module.m` alone would mean the whole module.
        let mut previous = "";
        for text in references.iter().filter_map(Json::as_str) {
            if !previous.strip_prefix(text).is_some_and(|rest| rest.starts_with(['.', '['])) {
                found.extend(reference(text));
            }
            previous = text;
        }
    } else {
        let nested = entries(json).filter(|(key, _)| *key != "constant_value");
        for value in nested.map(|(_, value)| value).chain(elements(json)) {
            collect_references(value, found);
        }
    }
}

fn reference(text: &str) -> Option<Reference> {
    Reference::from_names(&without_keys(text).split('.').collect::<Vec<_>>())
}
