//! Converts the lists of plan JSON into `Change`s.

use super::schema::{self, Document};
use super::values::{DocumentContext, JsonValues};
use crate::plan::{
    Action, Address, Change, Import, Reason, ReplaceOrder, ResourceMode, Section, Trigger,
    TriggerTiming,
};

/// All changes of `document`: resources, drift, deferred changes, outputs and invocations.
pub fn all(document: Document, context: &DocumentContext) -> Vec<Change> {
    let mut changes = Vec::new();
    for (section, entries) in
        [(Section::Resource, document.resource_changes), (Section::Drift, document.resource_drift)]
    {
        let converted =
            entries.into_iter().flatten().map(|entry| resource(section, entry, context));
        changes.extend(converted.filter(|change| change.address.mode() != ResourceMode::Ephemeral));
    }
    for deferred in document.deferred_changes.into_iter().flatten() {
        let reason = deferred.reason.map(|reason| Reason::Other(reason.replace('_', " ").into()));
        let change = resource(Section::Deferred, deferred.resource_change, context);
        changes.push(Change { reason, ..change });
    }
    for (name, change) in document.output_changes.into_iter().flatten() {
        let values = Box::new(JsonValues::from_change(&change, context, &name));
        changes.push(Change::new(
            Section::Output,
            Address::from_opaque_name(&name),
            action(&change),
            values,
        ));
    }
    for entry in document.action_invocations.into_iter().flatten() {
        changes.push(invocation(Section::Invocation, entry, context));
    }
    for entry in document.deferred_action_invocations.into_iter().flatten() {
        changes.push(invocation(Section::Deferred, entry.action_invocation, context));
    }
    changes
}

fn resource(section: Section, entry: schema::Resource, context: &DocumentContext) -> Change {
    let values = Box::new(JsonValues::from_change(&entry.change, context, &entry.address));
    let change = Change::new(section, Address::new(&entry.address), action(&entry.change), values);
    let moved_from = entry.previous_address.filter(|previous| *previous != entry.address);
    Change {
        deposed: entry.deposed,
        reason: entry.action_reason.as_deref().map(Reason::from_name),
        moved_from: moved_from.map(|previous| Box::new(Address::new(&previous))),
        import: entry.change.importing.map(|importing| Import::new(importing.id)),
        ..change
    }
}

fn invocation(section: Section, entry: schema::Invocation, context: &DocumentContext) -> Change {
    let values = Box::new(JsonValues::from_invocation(&entry, context));
    let trigger = entry.lifecycle_action_trigger.map(|trigger| {
        Box::new(Trigger {
            resource: Address::new(&trigger.triggering_resource_address),
            timing: TriggerTiming::from_event(&trigger.action_trigger_event),
        })
    });
    Change { trigger, ..Change::new(section, Address::new(&entry.address), Action::Invoke, values) }
}

/// The action that the list `actions` stands for. An unknown list is kept as text.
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
