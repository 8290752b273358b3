//! Reads a saved plan (`plan -out`) without running Terraform. The format is internal: a zip file
//! (`archive`) around a protobuf message (`proto`) whose values are MessagePack (`msgpack`).

mod archive;
mod changes;
mod engine;
mod msgpack;
mod proto;
mod sensitivity;
mod state;
mod values;
mod variables;

use std::path::Path;

use prost::Message;
use prost::bytes::Bytes;

use self::archive::Archive;
use self::changes::SavedChanges;
use self::sensitivity::PlanContext;
use super::{ReadError, json, source};
use crate::plan::{
    Diagnostic, Engine, InputFormat, PlanMode, Source, Stack, Status, Unmasked, Value,
};

/// How a zip file begins.
pub const SIGNATURE: &[u8] = b"PK\x03\x04";

/// The summary of the note by which `hides_values` recognises such a stack.
const HIDDEN_VALUES: &str =
    "Values are hidden, because this saved plan does not flag all of its secrets";

/// Reads the saved plan in `bytes`. `path` is its file, in case `show -json` has to be run on it.
pub fn read_stack(bytes: Bytes, path: Option<&Path>) -> Result<Stack, ReadError> {
    let archive = Archive::open(bytes)?;
    let plan = proto::Plan::decode(Bytes::from(archive.member("tfplan")?))
        .map_err(|_| ReadError::BadSavedPlan)?;
    if plan.format != proto::FORMAT {
        return Err(ReadError::NewerFormat(plan.format.to_string()));
    }
    let engine = archive.engine();
    let mut stack = Stack {
        engine,
        mode: match plan.mode {
            proto::DESTROY_MODE => PlanMode::Destroy,
            proto::REFRESH_ONLY_MODE => PlanMode::RefreshOnly,
            _ => PlanMode::Normal,
        },
        workspace: plan.backend.as_ref().map(|backend| backend.workspace.clone()),
        lineage: archive.lineage(),
        format: InputFormat::SavedPlan,
        targeted: !plan.targets.is_empty() || !plan.excludes.is_empty(),
        backend: plan.backend.as_ref().map(backend).map(Unmasked::new),
        variables: Some(variables::all(&plan, &archive)),
        config_and_state: Some(Unmasked::new(Box::new(archive.clone()))),
        planned_at: humantime::parse_rfc3339(&plan.timestamp).ok(),
        status: Status { errored: plan.errored, ..Status::default() },
        ..Stack::default()
    };
    if plan.errored {
        stack.diagnostics.push(json::failure_note());
    }
    stack.diagnostics.extend(failed_checks(&plan));

    let saved_changes = SavedChanges::new(&plan, engine);
    if saved_changes.needs_show_json {
        // `show -json` flags every secret. If it cannot be run, all values are hidden.
        if let Some(shown) = path.and_then(|path| engine::show(engine, path, &[])) {
            return Ok(Stack { changes: shown.changes, diagnostics: shown.diagnostics, ..stack });
        }
        stack.diagnostics.push(hidden_values_note(engine, &plan.engine_version));
    }
    let destroys_removed = stack.mode == PlanMode::Destroy && may_have_removed_block(&archive);
    stack.changes = saved_changes.into_changes(&PlanContext { engine, destroys_removed });
    Ok(stack)
}

/// Reads a plan that OpenTofu has encrypted, by running `tofu show -json`.
pub fn read_encrypted(path: &Path, variables: &[String]) -> Result<Stack, ReadError> {
    let shown = engine::show(Engine::OpenTofu, path, variables).ok_or(ReadError::Encrypted)?;
    Ok(Stack { engine: Engine::OpenTofu, format: InputFormat::EncryptedPlan, ..shown })
}

/// The resources in the output of `state pull`, with their sensitive parts flagged.
pub fn state_secrets(state: &str) -> Unmasked<Vec<Value>> {
    Unmasked::new(state::secrets(state.as_bytes(), /* with_managed */ true).unwrap_or_default())
}

/// The backend as a list of its type and its settings.
fn backend(backend: &proto::Backend) -> Value {
    let settings = backend.settings.as_ref().and_then(msgpack::value).unwrap_or_default();
    Value::List(vec![Value::String(backend.kind.clone()), settings])
}

fn may_have_removed_block(archive: &Archive) -> bool {
    let source = archive.modules(|_| true);
    let mut files = source.iter().flat_map(Source::values).flat_map(|module| &module.files);
    files.any(|(name, text)| source::may_have("removed", name, text))
}

/// A note for each failed condition. Before Terraform 1.3 the field held something else, which does
/// not decode.
fn failed_checks(plan: &proto::Plan) -> impl Iterator<Item = Diagnostic> {
    let checks = plan.checks.iter().flat_map(|check| proto::Check::decode(check.clone()));
    checks
        .flat_map(|check| check.instances)
        .filter(|instance| proto::FAILED_STATUSES.contains(&instance.status))
        .map(|failed| json::condition_note(&failed.address, &failed.messages))
}

/// Whether `stack` is a saved plan whose values are all hidden, because `show -json` could not be
/// run.
pub fn hides_values(stack: &Stack) -> bool {
    stack.diagnostics.expose().iter().any(|note| note.summary == HIDDEN_VALUES)
}

fn hidden_values_note(engine: Engine, version: &str) -> Diagnostic {
    let command = engine.command();
    Diagnostic::note(
        HIDDEN_VALUES,
        format!(
            "Only {command} {version}, which made it, knows which they are. \
             In the folder where it was made, run:\n\n{command} show -json PLANFILE | tfsift"
        ),
    )
}
