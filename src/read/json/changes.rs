//! Converts the lists of plan JSON into `Change`s.

use super::schema::{self, Document};
use super::values::{DocumentContext, JsonValues};
use crate::plan::{
    Action, Address, Change, Import, Reason, ReplaceOrder, ResourceMode, Section, Trigger,
    TriggerTiming,
};

pub fn all(document: Document, origin: &DocumentContext) -> Vec<Change> {
    let mut changes = Vec::new();
    for (subject, listed) in
        [(Section::Resource, document.resource_changes), (Section::Drift, document.resource_drift)]
    {
        let read = listed.into_iter().flatten().map(|entry| resource(subject, entry, origin));
        changes.extend(read.filter(|change| change.address.mode() != ResourceMode::Ephemeral));
    }
    for deferred in document.deferred_changes.into_iter().flatten() {
        let reason = deferred.reason.map(|reason| Reason::Other(reason.replace('_', " ").into()));
        let change = resource(Section::Deferred, deferred.resource_change, origin);
        changes.push(Change { reason, ..change });
    }
    for (name, change) in document.output_changes.into_iter().flatten() {
        let body = Box::new(JsonValues::of_change(&change, origin, &name));
        changes.push(Change::new(Section::Output, Address::plain(&name), action(&change), body));
    }
    for entry in document.action_invocations.into_iter().flatten() {
        changes.push(invocation(Section::Invocation, entry, origin));
    }
    for entry in document.deferred_action_invocations.into_iter().flatten() {
        changes.push(invocation(Section::Deferred, entry.action_invocation, origin));
    }
    changes
}

fn resource(subject: Section, entry: schema::Resource, origin: &DocumentContext) -> Change {
    let body = Box::new(JsonValues::of_change(&entry.change, origin, &entry.address));
    let change = Change::new(subject, Address::new(&entry.address), action(&entry.change), body);
    let moved_from = entry.previous_address.filter(|previous| *previous != entry.address);
    Change {
        deposed: entry.deposed,
        reason: entry.action_reason.as_deref().map(Reason::from_name),
        moved_from: moved_from.map(|previous| Box::new(Address::new(&previous))),
        import: entry.change.importing.map(|importing| Import::new(importing.id)),
        ..change
    }
}

fn invocation(subject: Section, entry: schema::Invocation, origin: &DocumentContext) -> Change {
    let body = Box::new(JsonValues::of_invocation(&entry, origin));
    let trigger = entry.lifecycle_action_trigger.map(|trigger| {
        Box::new(Trigger {
            resource: Address::new(&trigger.triggering_resource_address),
            timing: TriggerTiming::of_event(&trigger.action_trigger_event),
        })
    });
    Change { trigger, ..Change::new(subject, Address::new(&entry.address), Action::Invoke, body) }
}

pub fn action(change: &schema::Change) -> Action {
    let words: Vec<&str> = change.actions.iter().map(|word| &*word.0).collect();
    match words[..] {
        ["no-op"] => Action::NoOp,
        ["create"] => Action::Create,
        ["read"] => Action::Read,
        ["update"] => Action::Update,
        ["delete"] => Action::Delete,
        ["forget"] => Action::Forget,
        ["delete", "create"] => Action::Replace(ReplaceOrder::DestroyFirst),
        ["create", "delete"] => Action::Replace(ReplaceOrder::CreateFirst),
        ["create", "forget"] => Action::Replace(ReplaceOrder::CreateThenForget),
        ["forget", "create"] => Action::Replace(ReplaceOrder::ForgetThenCreate),
        [] => Action::unknown(),
        _ => Action::Other(words.join(", ").into()),
    }
}
