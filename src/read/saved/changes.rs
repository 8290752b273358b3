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

/// The default for an entry without a change. Its action number is not a valid one.
static UNSTATED: proto::Change = proto::Change {
    action: -1,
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
    pub needs_engine: bool,
}

impl<'a> SavedChanges<'a> {
    pub fn new(plan: &'a proto::Plan, engine: Engine) -> Self {
        let planned = plan.changes.iter().map(|resource| (Section::Resource, resource));
        let drift = plan.drift.iter().map(|resource| (Section::Drift, resource));
        let deferred = plan.deferred.iter().flat_map(|deferred| &deferred.resource);
        let deferred = deferred.map(|resource| (Section::Deferred, resource));

        let mut entries = Vec::new();
        let mut lacks_marks = Version::parse(&plan.engine_version)
            .is_none_or(|version| version < SCHEMA_SENSITIVITY_SINCE);
        for (subject, resource) in planned.chain(drift).chain(deferred) {
            let stored = resource.change.as_ref().unwrap_or(&UNSTATED);
            let entry = entry(subject, resource, stored, engine);
            if subject == Section::Resource
                && entry.change.action == Action::Update
                && !entry.is_built_in
            {
                lacks_marks |= sensitivity::shows_unmarked_state(stored, &entry.body);
            }
            if is_listed(&entry.change, plan) {
                entries.push(entry);
            }
        }
        let needs_engine = lacks_marks && entries.iter().any(|entry| !entry.is_built_in);
        Self { plan, entries, needs_engine }
    }

    pub fn into_changes(self, circumstances: &PlanContext) -> Vec<Change> {
        let Self { plan, mut entries, needs_engine: withholds_all } = self;
        sensitivity::inherit_sensitivity(&mut entries, circumstances);
        let resources = entries.into_iter().map(|SavedChange { change, body, .. }| Change {
            values: Unmasked::new(Box::new(SavedValues { hides_all: withholds_all, ..body })),
            ..change
        });
        let outputs = plan.outputs.iter().filter_map(|entry| output(entry, withholds_all));
        resources.chain(outputs).chain(plan.invocations.iter().map(invocation)).collect()
    }
}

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

fn entry(
    subject: Section,
    resource: &proto::Resource,
    stored: &proto::Change,
    engine: Engine,
) -> SavedChange {
    let (address, action) = (address(resource), action(stored.action, engine));
    let is_built_in = resource.provider.contains("terraform.io/builtin/");
    let body = SavedValues {
        replace_paths: resource.replace_paths.iter().map(msgpack::path).collect(),
        guess: (!is_built_in).then(|| SecretHeuristic::new(address.resource_type())),
        ..SavedValues::new(stored, &action)
    };
    let moved_from = non_empty(&resource.previous_address).filter(|old| **old != *address.as_str());
    let change = Change {
        deposed: non_empty(&resource.deposed),
        reason: Reason::from_number(resource.reason),
        moved_from: moved_from.map(|old| Box::new(Address::new(&old))),
        import: stored.importing.as_ref().map(|importing| Import::new(non_empty(&importing.id))),
        ..Change::new(subject, address, action, Box::new(NoValues))
    };
    SavedChange { change, body, is_built_in }
}

/// `text`, unless it is empty. Protobuf does not tell an empty string from a missing one.
fn non_empty(text: &str) -> Option<Box<str>> {
    (!text.is_empty()).then(|| text.into())
}

fn address(resource: &proto::Resource) -> Address {
    if !resource.address.is_empty() {
        return Address::new(&resource.address);
    }
    let key = resource.text_key.clone().map(Into::into).or(resource.number_key.map(Into::into));
    let name = format!("{}.{}", resource.kind, resource.name);
    Address::from_parts(&resource.module, resource.is_data, &name, key.as_ref())
}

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
        -1 => Action::unknown(),
        other => Action::Other(format!("action {other}").into()),
    }
}

/// Converts a root output. `hides_all` applies to outputs too, since one may be a copy of an
/// unflagged secret.
fn output(output: &proto::Output, withholds_all: bool) -> Option<Change> {
    if output.name.starts_with("module.") {
        return None;
    }
    let stored = output.change.as_ref().unwrap_or(&UNSTATED);
    let action = action(stored.action, Engine::Terraform);
    let mut body = SavedValues { hides_all: withholds_all, ..SavedValues::new(stored, &action) };
    if output.sensitive {
        body.before.sensitive_paths.push(AttributePath::new());
        body.after.sensitive_paths.push(AttributePath::new());
    }
    Some(Change::new(Section::Output, Address::plain(&output.name), action, Box::new(body)))
}

fn invocation(invocation: &proto::Invocation) -> Change {
    let marks = invocation.sensitive.iter().map(msgpack::path).collect();
    let after = SavedSide {
        value: invocation.configuration.clone(),
        sensitive_paths: marks,
        inherits_from: None,
    };
    let body = SavedValues { after, ..SavedValues::default() };
    // The events are numbered in pairs: before and after a create, an update, a destroy.
    let trigger = invocation.trigger.as_ref().and_then(|trigger| {
        let timing =
            if trigger.event % 2 == 1 { TriggerTiming::Before } else { TriggerTiming::After };
        Some(Box::new(Trigger { resource: Address::parse(&trigger.resource)?, timing }))
    });
    let address = Address::new(&invocation.address);
    Change { trigger, ..Change::new(Section::Invocation, address, Action::Invoke, Box::new(body)) }
}
