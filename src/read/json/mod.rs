//! Reads plan JSON, as `terraform show -json` prints it. Terraform's
//! `internal/command/jsonplan/plan.go` defines the format.

mod changes;
mod config_and_state;
mod salvage;
mod schema;
mod values;

use serde_json::Deserializer;
use serde_json::value::RawValue;

use self::config_and_state::JsonConfigAndState;
use self::schema::Document;
use self::values::DocumentContext;
use super::ReadError;
use super::version::Version;
use crate::plan::{
    Action, Diagnostic, Engine, InputFormat, PlanMode, SharedStr, Stack, Status, Unmasked, Value,
    Variable,
};

/// A document with a higher major `format_version` is refused.
const NEWEST_MAJOR_FORMAT: u32 = 1;

/// The first format that is sure to give the reason for a delete.
const FORMAT_WITH_REASONS: Version = Version { major: 1, minor: 0 };

/// The first Terraform to flag sensitive values in its JSON.
const SENSITIVITY_SINCE: Version = Version { major: 0, minor: 15 };
/// The first Terraform to write the key `applyable`.
const APPLYABLE_SINCE: Version = Version { major: 1, minor: 8 };

/// One stack for each document in `text`, which must hold nothing else.
pub fn read_stacks(text: &SharedStr) -> Result<Vec<Stack>, ReadError> {
    let documents = Deserializer::from_str(text).into_iter();
    match documents.map(|document| stack(document?, text)).collect() {
        // Try again part by part. If that fails too, the first error is the one to report.
        Err(error @ ReadError::BadJson { .. }) => {
            let documents = Deserializer::from_str(text).into_iter();
            documents.map(|raw| salvage_stack(raw.ok()?, text)).collect::<Option<_>>().ok_or(error)
        }
        stacks => stacks,
    }
}

/// Reads the document that `text` begins with, and returns its length in bytes too.
pub fn read_first_stack(text: &SharedStr) -> Result<(Stack, usize), ReadError> {
    let mut documents = Deserializer::from_str(text).into_iter();
    match documents.next().ok_or(ReadError::Empty)? {
        Ok(document) => Ok((stack(document, text)?, documents.byte_offset())),
        // The JSON is valid, but a part of it has an unexpected shape.
        Err(error) if error.is_data() => {
            let mut documents = Deserializer::from_str(text).into_iter();
            let stack = documents.next().and_then(|raw| salvage_stack(raw.ok()?, text));
            Ok((stack.ok_or(error)?, documents.byte_offset()))
        }
        Err(error) => Err(error.into()),
    }
}

/// Reads a plan of which some parts have an unexpected shape. The stack is then incomplete.
fn salvage_stack(raw: &RawValue, text: &SharedStr) -> Option<Stack> {
    let (document, unread) = salvage::document(raw)?;
    let mut stack = stack(document, text).ok()?;
    if let Some((first, more)) = unread.split_first() {
        stack.set_incomplete(first.clone(), more);
    }
    Some(stack)
}

fn stack(document: Document, text: &SharedStr) -> Result<Stack, ReadError> {
    ensure_plan(&document)?;
    let lacks_sensitivity =
        document.engine_version().is_some_and(|version| version < SENSITIVITY_SINCE);
    let context = DocumentContext { text, lacks_sensitivity };
    Ok(Stack {
        engine: engine(&document),
        mode: plan_mode(&document),
        planned_at: document.timestamp.as_ref().and_then(|t| humantime::parse_rfc3339(t).ok()),
        format: InputFormat::Json,
        status: Status { errored: document.errored, ..Status::default() },
        variables: Some(variables(&document)),
        targeted: document.complete == Some(false),
        config_and_state: Some(Unmasked::new(Box::new(JsonConfigAndState {
            configuration: document.configuration.map(|raw| text.slice_ref(raw.get())),
            prior_state: document.prior_state.map(|raw| text.slice_ref(raw.get())),
        }))),
        diagnostics: Unmasked::new(notes(&document, &context)),
        changes: changes::all(document, &context),
        ..Stack::default()
    })
}

/// Fails, with an error that says what `document` is, unless it is a plan that tfsift can read.
fn ensure_plan(document: &Document) -> Result<(), ReadError> {
    if document.encrypted_data.is_some() {
        Err(ReadError::Encrypted)
    } else if document.remote_plan_format.is_some() {
        Err(ReadError::Bookmark)
    } else if let Some(format) = &document.format_version
        && Version::parse(format).is_some_and(|format| format.major > NEWEST_MAJOR_FORMAT)
    {
        Err(ReadError::NewerFormat(format.escape_debug().to_string()))
    } else if document.planned_values.is_some() || document.resource_changes.is_some() {
        Ok(())
    } else if document.format_version.is_some() || document.lineage.is_some() {
        Err(ReadError::State)
    } else {
        Err(ReadError::NotAPlan)
    }
}

/// The program that wrote `document`. Both call their version `terraform_version`, but only
/// Terraform writes `applyable`. For older versions, the registry of the providers decides.
fn engine(document: &Document) -> Engine {
    let would_write_applyable =
        document.engine_version().is_some_and(|version| version >= APPLYABLE_SINCE);
    let mut providers = document.resource_changes.iter().flatten().map(|r| &r.provider_name);
    let is_opentofu = document.applyable.is_none()
        && (would_write_applyable || providers.any(|name| name.contains("opentofu.org/")));
    if is_opentofu { Engine::OpenTofu } else { Engine::Terraform }
}

/// Infers the plan mode, which the JSON does not state. `-destroy` shows as deletes that have no
/// reason and leave nothing. A resource with `destroy = false` is forgotten among them.
fn plan_mode(document: &Document) -> PlanMode {
    let planned = document.planned_values.as_ref().and_then(|values| values.root_module.as_ref());
    let not_deposed = document.resource_changes.iter().flatten().filter(|r| r.deposed.is_none());
    let mut changed = not_deposed.filter(|r| changes::action(&r.change) != Action::NoOp);
    let format = document.format_version.as_deref().and_then(Version::parse);
    let destroys = format.is_some_and(|format| format >= FORMAT_WITH_REASONS)
        && planned.is_none_or(|module| module.is_empty())
        && changed.clone().any(|r| changes::action(&r.change) == Action::Delete)
        && changed.all(|r| {
            matches!(changes::action(&r.change), Action::Delete | Action::Forget)
                && r.action_reason.is_none()
        });
    // Any other plan lists the resources that it leaves as they are.
    let only_refreshes = document.resource_changes.is_none()
        && document.resource_drift.is_some()
        && document.applyable != Some(false);
    match (destroys, only_refreshes) {
        (true, _) => PlanMode::Destroy,
        (_, true) => PlanMode::RefreshOnly,
        _ => PlanMode::Normal,
    }
}

/// The variables of the root module, with the defaults and the sensitivity that it declares.
fn variables(document: &Document) -> Vec<Variable> {
    let raw = document.configuration.filter(|_| document.variables.is_some());
    let configuration =
        raw.and_then(|raw| serde_json::from_str::<schema::Configuration>(raw.get()).ok());
    let root = configuration.as_ref().and_then(|config| config.root_module.as_ref());
    let mut variables = Vec::new();
    for (name, given) in document.variables.iter().flatten() {
        let declared = root.and_then(|root| root.variables.get(name));
        let read = |raw: &RawValue| {
            let mut value = Value::from_json(raw.get()).unwrap_or_default();
            if declared.is_some_and(|declared| declared.sensitive) {
                value.set_sensitive();
            }
            Unmasked::new(value)
        };
        let value = given.value.map(read);
        // A default of null reads as no default, but nothing else makes a variable null.
        let default = match declared.and_then(|declared| declared.default) {
            Some(raw) => Some(read(raw)),
            None if value.is_none() => Some(Unmasked::default()),
            None => None,
        };
        variables.push(Variable { name: name.clone(), value: value.unwrap_or_default(), default });
    }
    variables
}

/// Notes on what went wrong. Plan JSON holds no diagnostics, but it does record failed runs and
/// failed conditions.
fn notes(document: &Document, context: &DocumentContext) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    if document.errored {
        notes.push(failure_note());
    }
    let checks = document.checks.iter().flatten().flat_map(|check| &check.instances);
    for failed in checks.filter(|check| matches!(&*check.status, "fail" | "error")) {
        let messages: Vec<_> = failed.problems.iter().map(|each| each.message.clone()).collect();
        notes.push(condition_note(&failed.address.to_display, &messages));
    }
    if context.lacks_sensitivity {
        notes.push(Diagnostic::note(
            "JSON from before Terraform 0.15 does not flag its sensitive values",
            "Attributes that are named like secrets are hidden, but others may show. \
             The text of `terraform show` hides all that the provider calls sensitive.",
        ));
    }
    notes
}

/// The note for a plan that has errored. Saved plans use it too.
pub fn failure_note() -> Diagnostic {
    Diagnostic::note(
        "Planning failed, so this plan is partial and cannot be applied",
        "This file does not hold the errors. To see them: terraform plan 2>&1 | tfsift",
    )
}

/// The note for a failed condition or check. Saved plans use it too.
pub fn condition_note(address: &str, messages: &[String]) -> Diagnostic {
    Diagnostic::note(format!("A condition of {address} fails"), messages.join("\n\n"))
}
