//! A saved plan (`plan -out`), read without the engine. The format is internal to the engines.

mod archive;
mod body;
mod packed;
mod proto;
mod state;
mod trust;

use std::path::Path;
use std::process::{Command, Stdio};

use prost::Message;
use prost::bytes::Bytes;

use self::archive::Archive;
use self::body::{SavedBody, Stored};
use self::trust::{Circumstances, Entry};
use super::guess::Guess;
use super::{ReadError, json, source, version};
use crate::plan::{
    Action, Address, Change, Diagnostic, Engine, Files, Goal, Import, Mode, Moment, NoBody, Reason,
    Replacement, Source, Stack, Subject, Trigger, Value, Variable,
};

pub const SIGNATURE: &[u8] = b"PK\x03\x04";

const FORMAT: u64 = 3;
const DESTROY_MODE: i32 = 1;
const REFRESH_ONLY_MODE: i32 = 2;

/// `path` is where the file is, should the engine have to read it after all.
pub fn stack(bytes: Vec<u8>, path: Option<&Path>) -> Result<Stack, ReadError> {
    let archive = Archive::open(bytes)?;
    let plan = proto::Plan::decode(Bytes::from(archive.member("tfplan")?))
        .map_err(|_| ReadError::BadSavedPlan)?;
    if plan.format != FORMAT {
        return Err(ReadError::NewerFormat(plan.format.to_string()));
    }
    let engine = archive.engine();
    let mut stack = Stack {
        engine,
        goal: if plan.mode == DESTROY_MODE { Goal::Destroy } else { Goal::Normal },
        workspace: plan.backend.as_ref().map(|backend| backend.workspace.clone()),
        lineage: archive.lineage(),
        is_saved: true,
        targeted: !plan.targets.is_empty() || !plan.excludes.is_empty(),
        backend: plan.backend.as_ref().map(|backend| {
            let settings = backend.settings.as_ref().and_then(packed::value).unwrap_or_default();
            Value::List(vec![Value::String(backend.kind.clone()), settings])
        }),
        variables: Some(variables(&plan, &archive)),
        background: Some(Box::new(archive.clone())),
        planned_at: humantime::parse_rfc3339(&plan.timestamp).ok(),
        errored: plan.errored,
        diagnostics: plan.errored.then(json::failure_note).into_iter().collect(),
        ..Stack::default()
    };
    let has_removed = || {
        archive
            .modules(|_| true)
            .iter()
            .flat_map(Source::values)
            .flat_map(Files::values)
            .any(|text| text.contains("removed"))
    };
    let circumstances =
        Circumstances { engine, destroys_removed: stack.goal == Goal::Destroy && has_removed() };

    let (mut entries, marks_lacking) = entries(&plan, engine);
    let too_old = version(&plan.engine_version) < Some([1, 8]);
    let needs_engine = (too_old || marks_lacking) && entries.iter().any(|entry| !entry.is_built_in);
    if needs_engine {
        if let Some(shown) = path.and_then(|path| show(engine, path)) {
            stack.diagnostics = shown.diagnostics;
            return Ok(Stack { changes: shown.changes, ..stack });
        }
        stack.diagnostics.push(Diagnostic::note(
            "Values are hidden, because this saved plan does not mark all of its secrets",
            format!(
                "Only the engine that made it, {} {}, can tell them. In the folder where it was made, run:\n\n{0} show -json PLANFILE | tfsift",
                engine.command(),
                plan.engine_version
            ),
        ));
    }
    trust::vouch(&mut entries, &circumstances);
    let finish = |Entry { change, body, .. }| Change {
        body: Box::new(SavedBody { withholds_all: needs_engine, ..body }),
        ..change
    };
    stack.changes = entries.into_iter().map(finish).collect();
    stack.changes.extend(plan.outputs.iter().filter_map(|entry| output(entry, needs_engine)));
    stack.changes.extend(plan.invocations.iter().map(invocation));
    Ok(stack)
}

/// Those that were given a value, and the sensitive ones, which only the source tells.
fn variables(plan: &proto::Plan, archive: &Archive) -> Vec<Variable> {
    let root =
        archive.modules(str::is_empty).and_then(|mut source| source.remove("")).unwrap_or_default();
    let secret = |value| Value::Secret(Box::new(value));
    let mut sensitive = source::sensitive_variables(&root);
    let mut variables = Vec::new();
    for (name, packed) in &plan.variables {
        let value = packed::value(packed).unwrap_or_default();
        variables.push(match sensitive.remove(name) {
            Some(default) => Variable {
                name: name.clone(),
                value: secret(value),
                default: default.map(Value::String).map(secret),
            },
            None => Variable { name: name.clone(), value, default: None },
        });
    }
    let defaults = sensitive
        .into_iter()
        .filter_map(|(name, default)| Some((name, secret(Value::String(default?)))));
    variables.extend(defaults.map(|(name, value)| Variable {
        name,
        default: Some(value.clone()),
        value,
    }));
    variables
}

/// Runs `show -json`, which changes nothing and needs the plan's initialised working directory.
fn show(engine: Engine, path: &Path) -> Option<Stack> {
    let path = std::path::absolute(path).ok()?;
    let in_folder = |folder: &Path| {
        let mut command = Command::new(engine.command());
        command
            .args(["show", "-json"])
            .arg(&path)
            .current_dir(folder)
            .env("CHECKPOINT_DISABLE", "1");
        let output =
            command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
        json::stacks(&String::from_utf8(output.stdout).ok()?.into()).ok()?.pop()
    };
    in_folder(Path::new(".")).or_else(|| in_folder(path.parent()?))
}

/// The entries that `show -json` would list, and whether they show that marks are lacking.
fn entries(plan: &proto::Plan, engine: Engine) -> (Vec<Entry>, bool) {
    let deferred = plan
        .deferred
        .iter()
        .flat_map(|deferred| &deferred.resource)
        .map(|r| (Subject::Deferred, r));
    let listed = (plan.changes.iter().map(|r| (Subject::Resource, r)))
        .chain(plan.drift.iter().map(|r| (Subject::Drift, r)))
        .chain(deferred);
    let (mut entries, mut marks_lacking) = (Vec::new(), false);
    for (subject, resource) in listed {
        let Some(stored) = &resource.change else { continue };
        let entry = entry(subject, resource, stored, engine);
        let Change { action, address, .. } = &entry.change;
        let unlisted = match subject {
            Subject::Drift => *action == Action::NoOp && plan.mode != REFRESH_ONLY_MODE,
            _ => {
                address.mode() == Mode::Ephemeral
                    || address.mode() == Mode::Data && *action == Action::Delete
            }
        };
        let is_update =
            subject == Subject::Resource && *action == Action::Update && !entry.is_built_in;
        marks_lacking |= is_update && trust::shows_unmarked_state(stored, &entry.body);
        entries.extend((!unlisted).then_some(entry));
    }
    (entries, marks_lacking)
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
    let filled = |text: &String| (!text.is_empty()).then(|| Box::<str>::from(text.as_str()));
    let moved_from = filled(&resource.previous_address).filter(|old| **old != *address.as_str());
    let change = Change {
        deposed: filled(&resource.deposed),
        reason: Reason::numbered(resource.reason),
        moved_from: moved_from.map(|old| Box::new(Address::new(&old))),
        import: stored.importing.as_ref().map(|importing| Import { id: filled(&importing.id) }),
        ..Change::new(subject, address, action, Box::new(NoBody))
    };
    Entry { change, body, is_built_in }
}

fn address(resource: &proto::Resource) -> Address {
    if !resource.address.is_empty() {
        return Address::new(&resource.address);
    }
    let key = resource.text_key.clone().map(Into::into).or(resource.number_key.map(Into::into));
    state::address(
        &resource.module,
        resource.is_data,
        &format!("{}.{}", resource.kind, resource.name),
        key.as_ref(),
    )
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
        other => Action::Other(format!("action {other}").into()),
    }
}

/// An output of a plan whose marks are lacking may be a copy of an unmarked secret.
fn output(output: &proto::Output, withholds_all: bool) -> Option<Change> {
    let stored = output.change.as_ref()?;
    let action = action(stored.action, Engine::Terraform);
    let mut body = SavedBody { withholds_all, ..SavedBody::new(stored, &action) };
    for side in [&mut body.before, &mut body.after] {
        side.marks.extend(output.sensitive.then(Vec::new));
    }
    let is_in_root = !output.name.starts_with("module.");
    is_in_root
        .then(|| Change::new(Subject::Output, Address::plain(&output.name), action, Box::new(body)))
}

fn invocation(invocation: &proto::Invocation) -> Change {
    let marks = invocation.sensitive.iter().map(packed::path).collect();
    let body = SavedBody {
        before: Stored::default(),
        after: Stored { value: invocation.configuration.clone(), marks, vouched_by: None },
        replace_paths: Vec::new(),
        guess: None,
        withholds_all: false,
    };
    // The events are numbered in pairs: before and after a create, an update, a destroy.
    let trigger = invocation.trigger.as_ref().and_then(|trigger| {
        let moment = if trigger.event % 2 == 1 { Moment::Before } else { Moment::After };
        Some(Box::new(Trigger { resource: Address::parse(&trigger.resource)?, moment }))
    });
    let address = Address::new(&invocation.address);
    Change { trigger, ..Change::new(Subject::Invocation, address, Action::Invoke, Box::new(body)) }
}
