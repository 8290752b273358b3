//! The parts of plan JSON that are parsed up front, as serde types. Their fields are the JSON's
//! keys. Values stay unparsed, and other keys are skipped.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::read::version::Version;

#[derive(Deserialize)]
pub struct Document<'a> {
    pub format_version: Option<String>,
    terraform_version: Option<String>,
    pub timestamp: Option<String>,
    #[serde(default)]
    pub errored: bool,
    pub applyable: Option<bool>,
    #[serde(borrow)]
    pub planned_values: Option<PlannedValues<'a>>,
    pub resource_changes: Option<Vec<Resource<'a>>>,
    pub resource_drift: Option<Vec<Resource<'a>>>,
    pub deferred_changes: Option<Vec<Deferred<'a>>>,
    pub output_changes: Option<BTreeMap<String, Change<'a>>>,
    pub action_invocations: Option<Vec<Invocation<'a>>>,
    pub deferred_action_invocations: Option<Vec<DeferredInvocation<'a>>>,
    pub variables: Option<BTreeMap<String, Variable<'a>>>,
    pub configuration: Option<&'a RawValue>,
    pub prior_state: Option<&'a RawValue>,
    pub complete: Option<bool>,
    pub checks: Option<Vec<Check>>,
    // These keys identify a state, an encrypted plan and the stub that a remote run saves.
    pub lineage: Option<IgnoredAny>,
    pub encrypted_data: Option<IgnoredAny>,
    pub remote_plan_format: Option<IgnoredAny>,
}

impl Document<'_> {
    pub fn engine_version(&self) -> Option<Version> {
        Version::parse(self.terraform_version.as_deref()?)
    }
}

/// Only the keys of `root_module` are read, to tell whether any resource is left after the apply.
#[derive(Deserialize)]
pub struct PlannedValues<'a> {
    #[serde(borrow)]
    pub root_module: Option<BTreeMap<Cow<'a, str>, IgnoredAny>>,
}

#[derive(Deserialize)]
pub struct Resource<'a> {
    #[serde(borrow)]
    pub address: Cow<'a, str>,
    pub previous_address: Option<String>,
    pub deposed: Option<Box<str>>,
    #[serde(borrow, default)]
    pub provider_name: Cow<'a, str>,
    pub action_reason: Option<String>,
    pub change: Change<'a>,
}

#[derive(Default, Deserialize)]
pub struct Change<'a> {
    #[serde(borrow)]
    pub actions: Vec<BorrowedStr<'a>>,
    pub before: Option<&'a RawValue>,
    pub after: Option<&'a RawValue>,
    pub after_unknown: Option<&'a RawValue>,
    pub before_sensitive: Option<&'a RawValue>,
    pub after_sensitive: Option<&'a RawValue>,
    pub replace_paths: Option<&'a RawValue>,
    pub importing: Option<Importing>,
}

/// A string in a list. serde borrows a `Cow` only where it is a field of its own.
#[derive(Deserialize)]
pub struct BorrowedStr<'a>(#[serde(borrow)] pub Cow<'a, str>);

#[derive(Deserialize)]
pub struct Importing {
    pub id: Option<Box<str>>,
}

#[derive(Deserialize)]
pub struct Deferred<'a> {
    pub reason: Option<String>,
    #[serde(borrow)]
    pub resource_change: Resource<'a>,
}

#[derive(Deserialize)]
pub struct Invocation<'a> {
    pub address: String,
    #[serde(borrow)]
    pub config_values: Option<&'a RawValue>,
    pub config_sensitive: Option<&'a RawValue>,
    pub config_unknown: Option<&'a RawValue>,
    pub lifecycle_action_trigger: Option<Trigger>,
}

#[derive(Deserialize)]
pub struct DeferredInvocation<'a> {
    #[serde(borrow)]
    pub action_invocation: Invocation<'a>,
}

#[derive(Deserialize)]
pub struct Trigger {
    pub triggering_resource_address: String,
    #[serde(default)]
    pub action_trigger_event: String,
}

#[derive(Deserialize)]
pub struct Variable<'a> {
    #[serde(borrow)]
    pub value: Option<&'a RawValue>,
}

#[derive(Deserialize)]
pub struct Configuration<'a> {
    #[serde(borrow)]
    pub root_module: Option<RootModule<'a>>,
}

#[derive(Deserialize)]
pub struct RootModule<'a> {
    #[serde(borrow, default)]
    pub variables: BTreeMap<String, VariableBlock<'a>>,
}

#[derive(Deserialize)]
pub struct VariableBlock<'a> {
    #[serde(borrow)]
    pub default: Option<&'a RawValue>,
    #[serde(default)]
    pub sensitive: bool,
}

#[derive(Deserialize)]
pub struct Check {
    #[serde(default)]
    pub instances: Vec<CheckInstance>,
}

#[derive(Deserialize)]
pub struct CheckInstance {
    pub address: CheckAddress,
    pub status: String,
    #[serde(default)]
    pub problems: Vec<Problem>,
}

#[derive(Deserialize)]
pub struct CheckAddress {
    pub to_display: String,
}

#[derive(Deserialize)]
pub struct Problem {
    pub message: String,
}
