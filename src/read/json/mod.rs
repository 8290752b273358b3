//! Plan JSON, as `show -json` prints it.

mod background;
mod body;
mod schema;

use serde_json::value::RawValue;

use self::background::JsonBackground;
use self::body::{JsonBody, Source};
use self::schema::Document;
use super::{ReadError, version};
use crate::plan::{
    Action, Address, Change, Diagnostic, Engine, Excerpt, Goal, Import, Mode, Moment, Reason,
    Replacement, Stack, Subject, Trigger, Value, Variable,
};

/// One stack for each document in `text`, which must hold nothing else.
pub fn stacks(text: &Excerpt) -> Result<Vec<Stack>, ReadError> {
    let documents = serde_json::Deserializer::from_str(text).into_iter();
    documents.map(|document| stack(document?, text)).collect()
}

/// The document that `text` begins with, and its length.
pub fn first_stack(text: &Excerpt) -> Result<(Stack, usize), ReadError> {
    let mut documents = serde_json::Deserializer::from_str(text).into_iter();
    let stack = stack(documents.next().ok_or(ReadError::Empty)??, text)?;
    Ok((stack, documents.byte_offset()))
}

fn stack(document: Document, text: &Excerpt) -> Result<Stack, ReadError> {
    ensure_plan(&document)?;
    let mut stack = Stack {
        engine: engine(&document),
        goal: goal(&document),
        planned_at: document.timestamp.as_ref().and_then(|t| humantime::parse_rfc3339(t).ok()),
        errored: document.errored,
        variables: Some(variables(&document)),
        targeted: document.complete == Some(false),
        background: Some(Box::new(JsonBackground {
            configuration: document.configuration.map(|raw| text.share(raw.get())),
            prior_state: document.prior_state.map(|raw| text.share(raw.get())),
        })),
        diagnostics: notes(&document),
        ..Stack::default()
    };
    let unmarked =
        document.terraform_version.as_deref().and_then(version).is_some_and(|v| v < [0, 15]);
    let text = &Source { text, unmarked };
    if unmarked {
        stack.diagnostics.push(Diagnostic::note("JSON from before Terraform 0.15 does not mark its secrets", "Attributes that are named like secrets are hidden, but others may show. The text of `terraform show` hides all that the provider calls sensitive."));
    }
    let changes = &mut stack.changes;
    for (subject, listed) in
        [(Subject::Resource, document.resource_changes), (Subject::Drift, document.resource_drift)]
    {
        let read = listed.into_iter().flatten().map(|entry| resource(subject, entry, text));
        changes.extend(read.filter(|change| change.address.mode() != Mode::Ephemeral));
    }
    for deferred in document.deferred_changes.into_iter().flatten() {
        let reason = deferred.reason.map(|reason| Reason::Other(reason.replace('_', " ").into()));
        let change = resource(Subject::Deferred, deferred.resource_change, text);
        changes.push(Change { reason, ..change });
    }
    for (name, change) in document.output_changes.into_iter().flatten() {
        let body = Box::new(JsonBody::of_change(&change, text, &name));
        changes.push(Change::new(Subject::Output, Address::plain(&name), action(&change), body));
    }
    for entry in document.action_invocations.into_iter().flatten() {
        changes.push(invocation(Subject::Invocation, entry, text));
    }
    for entry in document.deferred_action_invocations.into_iter().flatten() {
        changes.push(invocation(Subject::Deferred, entry.action_invocation, text));
    }
    Ok(stack)
}

fn ensure_plan(document: &Document) -> Result<(), ReadError> {
    let has_plan = document.planned_values.is_some() || document.resource_changes.is_some();
    match &document.format_version {
        _ if document.encrypted_data.is_some() => Err(ReadError::Encrypted),
        Some(text) if version(text).is_some_and(|[major, _]| major > 1) => {
            Err(ReadError::NewerFormat(text.escape_debug().to_string()))
        }
        _ if has_plan => Ok(()),
        Some(_) => Err(ReadError::State),
        None if document.lineage.is_some() => Err(ReadError::State),
        None => Err(ReadError::NotAPlan),
    }
}

/// Both engines call their version `terraform_version`, but only Terraform writes `applyable`.
fn engine(document: &Document) -> Engine {
    let version = document.terraform_version.as_deref().and_then(version);
    let mut providers = document.resource_changes.iter().flatten().map(|r| &r.provider_name);
    let tofu = document.applyable.is_none()
        && (version >= Some([1, 8]) || providers.any(|name| name.contains("opentofu.org/")));
    if tofu { Engine::OpenTofu } else { Engine::Terraform }
}

/// The JSON does not state `-destroy`. It shows in deletes that have no reason and leave nothing.
fn goal(document: &Document) -> Goal {
    let planned = document.planned_values.as_ref().and_then(|values| values.root_module.as_ref());
    let current = document.resource_changes.iter().flatten().filter(|r| r.deposed.is_none());
    let mut touched = current.filter(|r| action(&r.change) != Action::NoOp).peekable();
    let gives_reasons = document.format_version.as_deref().and_then(version) >= Some([1, 0]);
    let destroys = gives_reasons
        && planned.is_none_or(|module| module.is_empty())
        && touched.peek().is_some()
        && touched.all(|r| action(&r.change) == Action::Delete && r.action_reason.is_none());
    if destroys { Goal::Destroy } else { Goal::Normal }
}

fn variables(document: &Document) -> Vec<Variable> {
    let raw = document.configuration.filter(|_| document.variables.is_some());
    let configuration =
        raw.and_then(|raw| serde_json::from_str::<schema::Configuration>(raw.get()).ok());
    let root = configuration.as_ref().and_then(|config| config.root_module.as_ref());
    let variable = |(name, given): (&String, &schema::Variable)| {
        let declared = root.and_then(|root| root.variables.get(name));
        let read = |raw: &RawValue| {
            let mut value = Value::from_json(raw.get()).unwrap_or_default();
            if declared.is_some_and(|declared| declared.sensitive) {
                value.conceal();
            }
            value
        };
        // A default of null is not told from none, and the variable is null only if it has that default.
        let default = declared
            .and_then(|declared| declared.default)
            .map(read)
            .or(given.value.is_none().then_some(Value::Null));
        Variable { name: name.clone(), value: given.value.map(read).unwrap_or_default(), default }
    };
    document.variables.iter().flatten().map(variable).collect()
}

/// Plan JSON holds no diagnostics, but it does tell that something went wrong.
fn notes(document: &Document) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    notes.extend(document.errored.then(failure_note));
    let checks = document.checks.iter().flatten().flat_map(|check| &check.instances);
    for failed in checks.filter(|check| matches!(&*check.status, "fail" | "error")) {
        let messages: Vec<_> = failed.problems.iter().map(|problem| &*problem.message).collect();
        let summary = format!("A condition of {} fails", failed.address.to_display);
        notes.push(Diagnostic::note(summary, messages.join("\n\n")));
    }
    notes
}

fn resource(subject: Subject, entry: schema::Resource, text: &Source) -> Change {
    let body = Box::new(JsonBody::of_change(&entry.change, text, &entry.address));
    let change = Change::new(subject, Address::new(&entry.address), action(&entry.change), body);
    let moved_from = entry.previous_address.filter(|previous| *previous != entry.address);
    Change {
        deposed: entry.deposed,
        reason: entry.action_reason.as_deref().map(Reason::named),
        moved_from: moved_from.map(|previous| Box::new(Address::new(&previous))),
        import: entry.change.importing.map(|importing| Import { id: importing.id }),
        ..change
    }
}

fn invocation(subject: Subject, entry: schema::Invocation, text: &Source) -> Change {
    let body = Box::new(JsonBody::of_invocation(&entry, text));
    let trigger = entry.lifecycle_action_trigger.map(|trigger| {
        let before = trigger.action_trigger_event.to_lowercase().starts_with("before");
        Box::new(Trigger {
            resource: Address::new(&trigger.triggering_resource_address),
            moment: if before { Moment::Before } else { Moment::After },
        })
    });
    Change { trigger, ..Change::new(subject, Address::new(&entry.address), Action::Invoke, body) }
}

fn action(change: &schema::Change) -> Action {
    let words: Vec<&str> = change.actions.iter().map(|word| &*word.0).collect();
    match words[..] {
        ["no-op"] => Action::NoOp,
        ["create"] => Action::Create,
        ["read"] => Action::Read,
        ["update"] => Action::Update,
        ["delete"] => Action::Delete,
        ["forget"] => Action::Forget,
        ["delete", "create"] => Action::Replace(Replacement::DestroyFirst),
        ["create", "delete"] => Action::Replace(Replacement::CreateFirst),
        ["create", "forget"] => Action::Replace(Replacement::CreateThenForget),
        ["forget", "create"] => Action::Replace(Replacement::ForgetThenCreate),
        _ => Action::Other(words.join(", ").into()),
    }
}

pub fn failure_note() -> Diagnostic {
    Diagnostic::note(
        "Planning failed, so this plan is partial and cannot be applied",
        "This form does not hold the errors. To see them: terraform plan 2>&1 | tfsift",
    )
}
