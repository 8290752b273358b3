//! Converts the lists of a saved plan into `Change`s, as `show -json` would list them.

use super::body::{SavedBody, Stored};
use super::trust::{self, Circumstances, Entry};
use super::{packed, proto};
use crate::plan::Unmasked;
use crate::plan::{
    Action, Address, Change, Engine, Import, Mode, Moment, NoBody, Path, Reason, Replacement,
    Subject, Trigger,
};
use crate::read::guess::Guess;
use crate::read::version::Version;

/// Older versions do not store the sensitive paths that come from a provider's schema.
const MARKS_SINCE: Version = Version { major: 1, minor: 8 };

/// The default for an entry without a change. Its action number is not a valid one.
static UNSTATED: proto::Change = proto::Change {
    action: -1,
    values: Vec::new(),
    sensitive_before: Vec::new(),
    sensitive_after: Vec::new(),
    importing: None,
};

/// The resource changes of a saved plan, before their sensitivity is completed.
pub struct Listing<'a> {
    plan: &'a proto::Plan,
    entries: Vec<Entry>,
    /// Whether sensitive paths are missing that only `show -json` can add.
    pub needs_engine: bool,
}

impl<'a> Listing<'a> {
    pub fn of(plan: &'a proto::Plan, engine: Engine) -> Self {
        let planned = plan.changes.iter().map(|resource| (Subject::Resource, resource));
        let drift = plan.drift.iter().map(|resource| (Subject::Drift, resource));
        let deferred = plan.deferred.iter().flat_map(|deferred| &deferred.resource);
        let deferred = deferred.map(|resource| (Subject::Deferred, resource));

        let mut entries = Vec::new();
        let mut lacks_marks =
            Version::parse(&plan.engine_version).is_none_or(|version| version < MARKS_SINCE);
        for (subject, resource) in planned.chain(drift).chain(deferred) {
            let stored = resource.change.as_ref().unwrap_or(&UNSTATED);
            let entry = entry(subject, resource, stored, engine);
            if subject == Subject::Resource
                && entry.change.action == Action::Update
                && !entry.is_built_in
            {
                lacks_marks |= trust::shows_unmarked_state(stored, &entry.body);
            }
            if is_listed(&entry.change, plan) {
                entries.push(entry);
            }
        }
        let needs_engine = lacks_marks && entries.iter().any(|entry| !entry.is_built_in);
        Self { plan, entries, needs_engine }
    }

    pub fn into_changes(self, circumstances: &Circumstances) -> Vec<Change> {
        let Self { plan, mut entries, needs_engine: withholds_all } = self;
        trust::vouch(&mut entries, circumstances);
        let resources = entries.into_iter().map(|Entry { change, body, .. }| Change {
            body: Unmasked::new(Box::new(SavedBody { withholds_all, ..body })),
            ..change
        });
        let outputs = plan.outputs.iter().filter_map(|entry| output(entry, withholds_all));
        resources.chain(outputs).chain(plan.invocations.iter().map(invocation)).collect()
    }
}

fn is_listed(change: &Change, plan: &proto::Plan) -> bool {
    match (change.subject, change.address.mode()) {
        (Subject::Drift, _) => {
            change.action != Action::NoOp || plan.mode == proto::REFRESH_ONLY_MODE
        }
        (_, Mode::Ephemeral) => false,
        (_, Mode::Data) => change.action != Action::Delete,
        _ => true,
    }
}

fn entry(
    subject: Subject,
    resource: &proto::Resource,
    stored: &proto::Change,
    engine: Engine,
) -> Entry {
    let (address, action) = (address(resource), action(stored.action, engine));
    let is_built_in = resource.provider.contains("terraform.io/builtin/");
    let body = SavedBody {
        replace_paths: resource.replace_paths.iter().map(packed::path).collect(),
        guess: (!is_built_in).then(|| Guess::about(address.resource_type())),
        ..SavedBody::new(stored, &action)
    };
    let moved_from = filled(&resource.previous_address).filter(|old| **old != *address.as_str());
    let change = Change {
        deposed: filled(&resource.deposed),
        reason: Reason::numbered(resource.reason),
        moved_from: moved_from.map(|old| Box::new(Address::new(&old))),
        import: stored.importing.as_ref().map(|importing| Import::new(filled(&importing.id))),
        ..Change::new(subject, address, action, Box::new(NoBody))
    };
    Entry { change, body, is_built_in }
}

/// `text`, unless it is empty. Protobuf does not tell an empty string from a missing one.
fn filled(text: &str) -> Option<Box<str>> {
    (!text.is_empty()).then(|| text.into())
}

fn address(resource: &proto::Resource) -> Address {
    if !resource.address.is_empty() {
        return Address::new(&resource.address);
    }
    let key = resource.text_key.clone().map(Into::into).or(resource.number_key.map(Into::into));
    let name = format!("{}.{}", resource.kind, resource.name);
    Address::compose(&resource.module, resource.is_data, &name, key.as_ref())
}

fn action(number: i32, engine: Engine) -> Action {
    match number {
        0 => Action::NoOp,
        1 => Action::Create,
        2 => Action::Read,
        3 => Action::Update,
        5 => Action::Delete,
        6 => Action::Replace(Replacement::DestroyFirst),
        7 => Action::Replace(Replacement::CreateFirst),
        8 => Action::Forget,
        9 if engine == Engine::Terraform => Action::Replace(Replacement::CreateThenForget),
        10 if engine == Engine::OpenTofu => Action::Replace(Replacement::ForgetThenCreate),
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
    let mut body = SavedBody { withholds_all, ..SavedBody::new(stored, &action) };
    if output.sensitive {
        body.before.marks.push(Path::new());
        body.after.marks.push(Path::new());
    }
    Some(Change::new(Subject::Output, Address::plain(&output.name), action, Box::new(body)))
}

fn invocation(invocation: &proto::Invocation) -> Change {
    let marks = invocation.sensitive.iter().map(packed::path).collect();
    let after = Stored { value: invocation.configuration.clone(), marks, vouched_by: None };
    let body = SavedBody { after, ..SavedBody::default() };
    // The events are numbered in pairs: before and after a create, an update, a destroy.
    let trigger = invocation.trigger.as_ref().and_then(|trigger| {
        let moment = if trigger.event % 2 == 1 { Moment::Before } else { Moment::After };
        Some(Box::new(Trigger { resource: Address::parse(&trigger.resource)?, moment }))
    });
    let address = Address::new(&invocation.address);
    Change { trigger, ..Change::new(Subject::Invocation, address, Action::Invoke, Box::new(body)) }
}
