//! Converts the lists of a saved plan into `Change`s, as `show -json` would list them.

use super::sensitivity::{self, PlanContext, SavedChange};
use super::values::{SavedSide, SavedValues};
use super::{msgpack, proto};
use crate::plan::Unmasked;
use crate::plan::{
    Action, Address, AttributePath, Change, Engine, Import, NoValues, Reason, ReplaceOrder,
    ResourceMode, Section, Trigger, TriggerTiming,
};
use crate::read::heuristic::SecretHeuristic;
use crate::read::version::Version;

/// Older versions do not store the sensitive paths that come from a provider's schema.
const SCHEMA_SENSITIVITY_SINCE: Version = Version { major: 1, minor: 8 };

/// The action number of `MISSING_CHANGE`. No engine uses it.
const MISSING_ACTION: i32 = -1;

/// Stands in for the change of an entry that has none.
static MISSING_CHANGE: proto::Change = proto::Change {
    action: MISSING_ACTION,
    values: Vec::new(),
    sensitive_before: Vec::new(),
    sensitive_after: Vec::new(),
    importing: None,
};

/// The resource changes of a saved plan, before their sensitivity is completed.
pub struct SavedChanges<'a> {
    plan: &'a proto::Plan,
    entries: Vec<SavedChange>,
    /// Whether sensitive paths are missing that only `show -json` can add.
    pub needs_show_json: bool,
}

impl<'a> SavedChanges<'a> {
    pub fn new(plan: &'a proto::Plan, engine: Engine) -> Self {
        let planned = plan.changes.iter().map(|resource| (Section::Resource, resource));
        let drift = plan.drift.iter().map(|resource| (Section::Drift, resource));
        let deferred = plan.deferred.iter().flat_map(|deferred| &deferred.resource);
        let deferred = deferred.map(|resource| (Section::Deferred, resource));

        let mut entries = Vec::new();
        let mut lacks_sensitive_paths = Version::parse(&plan.engine_version)
            .is_none_or(|version| version < SCHEMA_SENSITIVITY_SINCE);
        for (section, resource) in planned.chain(drift).chain(deferred) {
            let stored = resource.change.as_ref().unwrap_or(&MISSING_CHANGE);
            let entry = saved_change(section, resource, stored, engine);
            if section == Section::Resource
                && entry.change.action == Action::Update
                && !entry.is_built_in
            {
                lacks_sensitive_paths |=
                    sensitivity::suggests_unflagged_state(stored, &entry.values);
            }
            if is_listed(&entry.change, plan) {
                entries.push(entry);
            }
        }
        let needs_show_json =
            lacks_sensitive_paths && entries.iter().any(|entry| !entry.is_built_in);
        Self { plan, entries, needs_show_json }
    }

    /// Completes the sensitivity of the resource changes, and adds the outputs and invocations.
    pub fn into_changes(self, context: &PlanContext) -> Vec<Change> {
        let Self { plan, mut entries, needs_show_json: hides_all } = self;
        sensitivity::inherit_sensitivity(&mut entries, context);
        let resources = entries.into_iter().map(|SavedChange { change, values, .. }| Change {
            values: Unmasked::new(Box::new(SavedValues { hides_all, ..values })),
            ..change
        });
        let outputs = plan.outputs.iter().filter_map(|entry| output(entry, hides_all));
        resources.chain(outputs).chain(plan.invocations.iter().map(invocation)).collect()
    }
}

/// Whether `show -json` would list `change`.
fn is_listed(change: &Change, plan: &proto::Plan) -> bool {
    match (change.section, change.address.mode()) {
        (Section::Drift, _) => {
            change.action != Action::NoOp || plan.mode == proto::REFRESH_ONLY_MODE
        }
        (_, ResourceMode::Ephemeral) => false,
        (_, ResourceMode::Data) => change.action != Action::Delete,
        _ => true,
    }
}

/// Converts one resource of the plan. `stored` is its change.
fn saved_change(
    section: Section,
    resource: &proto::Resource,
    stored: &proto::Change,
    engine: Engine,
) -> SavedChange {
    let (address, action) = (address(resource), action(stored.action, engine));
    let is_built_in = resource.provider.contains("terraform.io/builtin/");
    let values = SavedValues {
        replace_paths: resource.replace_paths.iter().map(msgpack::path).collect(),
        heuristic: (!is_built_in).then(|| SecretHeuristic::new(address.resource_type())),
        ..SavedValues::new(stored, &action)
    };
    let moved_from = non_empty(&resource.previous_address).filter(|old| **old != *address.as_str());
    let change = Change {
        deposed: non_empty(&resource.deposed),
        reason: Reason::from_number(resource.reason),
        moved_from: moved_from.map(|old| Box::new(Address::new(&old))),
        import: stored.importing.as_ref().map(|importing| Import::new(non_empty(&importing.id))),
        ..Change::new(section, address, action, Box::new(NoValues))
    };
    SavedChange { change, values, is_built_in }
}

/// `text`, unless it is empty. Protobuf does not tell an empty string from a missing one.
fn non_empty(text: &str) -> Option<Box<str>> {
    (!text.is_empty()).then(|| text.into())
}

fn address(resource: &proto::Resource) -> Address {
    // Plans from before Terraform 1.1 have only the parts of an address.
    if !resource.address.is_empty() {
        return Address::new(&resource.address);
    }
    let key = resource.text_key.clone().map(Into::into).or(resource.number_key.map(Into::into));
    let name = format!("{}.{}", resource.kind, resource.name);
    Address::from_parts(&resource.module, resource.is_data, &name, key.as_ref())
}

/// The action for a number of the `Action` enumeration in `planfile.proto`. The engines differ from
/// 9 on.
fn action(number: i32, engine: Engine) -> Action {
    match number {
        0 => Action::NoOp,
        1 => Action::Create,
        2 => Action::Read,
        3 => Action::Update,
        5 => Action::Delete,
        6 => Action::Replace(ReplaceOrder::DestroyFirst),
        7 => Action::Replace(ReplaceOrder::CreateFirst),
        8 => Action::Forget,
        9 if engine == Engine::Terraform => Action::Replace(ReplaceOrder::CreateThenForget),
        10 if engine == Engine::OpenTofu => Action::Replace(ReplaceOrder::ForgetThenCreate),
        MISSING_ACTION => Action::unknown(),
        other => Action::Other(format!("action {other}").into()),
    }
}

/// Converts a root output. `hides_all` applies to outputs too, since one may be a copy of an
/// unflagged secret.
fn output(output: &proto::Output, hides_all: bool) -> Option<Change> {
    if output.name.starts_with("module.") {
        return None;
    }
    let stored = output.change.as_ref().unwrap_or(&MISSING_CHANGE);
    // The engines differ only in replacements, and an output is never replaced.
    let action = action(stored.action, Engine::Terraform);
    let mut values = SavedValues { hides_all, ..SavedValues::new(stored, &action) };
    if output.sensitive {
        // The empty path stands for the whole value.
        values.before.sensitive_paths.push(AttributePath::new());
        values.after.sensitive_paths.push(AttributePath::new());
    }
    Some(Change::new(
        Section::Output,
        Address::from_opaque_name(&output.name),
        action,
        Box::new(values),
    ))
}

fn invocation(invocation: &proto::Invocation) -> Change {
    let sensitive_paths = invocation.sensitive.iter().map(msgpack::path).collect();
    let after =
        SavedSide { value: invocation.configuration.clone(), sensitive_paths, inherits_from: None };
    let values = SavedValues { after, ..SavedValues::default() };
    // The events are numbered from 1 in pairs: before and after a create, an update, a destroy.
    let trigger = invocation.trigger.as_ref().and_then(|trigger| {
        let timing =
            if trigger.event % 2 == 1 { TriggerTiming::Before } else { TriggerTiming::After };
        Some(Box::new(Trigger { resource: Address::parse(&trigger.resource)?, timing }))
    });
    let address = Address::new(&invocation.address);
    Change {
        trigger,
        ..Change::new(Section::Invocation, address, Action::Invoke, Box::new(values))
    }
}
