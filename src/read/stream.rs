//! Reads the events of `plan -json` and `apply -json`. They name changes, but hold no attributes.
//!
//! Terraform's `internal/command/views/json` defines the events, and the structs here have their
//! field names.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::run::{Phase, PlanSummary, ProgressLine, Runs, Stage};
use crate::plan::{
    Action, Address, Change, Diagnostic, Engine, Import, InputFormat, NoValues, OperationKind,
    OperationState, Reason, ReplaceOrder, Section, Severity, Trigger, TriggerTiming,
};

/// The types of event that hold a change, an outcome or an error. Losing one makes the input
/// incomplete.
const ESSENTIAL_EVENTS: &[&str] = &[
    "planned_change",
    "resource_drift",
    "planned_action_invocation",
    "change_summary",
    "outputs",
    "diagnostic",
    "apply_start",
    "apply_complete",
    "apply_errored",
];

/// One line of the stream.
#[derive(Deserialize)]
pub struct StreamEvent {
    #[serde(rename = "@module")]
    module: String,
    #[serde(rename = "@message", default)]
    pub message: String,
    #[serde(rename = "@timestamp", default)]
    timestamp: String,
    #[serde(rename = "type")]
    pub kind: String,
    change: Option<PlannedChange>,
    changes: Option<ChangeSummary>,
    outputs: Option<BTreeMap<String, Output>>,
    diagnostic: Option<EventDiagnostic>,
    invocation: Option<Invocation>,
    hook: Option<Hook>,
}

/// The operation that a progress event is about.
#[derive(Deserialize)]
struct Hook {
    resource: Option<Resource>,
    action: Option<HookAction>,
    id_key: Option<String>,
    id_value: Option<Box<str>>,
}

/// The `action` of a hook: a verb such as `create`, or the `action` block that is invoked.
#[derive(Deserialize)]
#[serde(untagged)]
enum HookAction {
    OnResource(String),
    Invoked(Resource),
}

/// The `change` of a `planned_change` or `resource_drift` event.
#[derive(Deserialize)]
struct PlannedChange {
    resource: Resource,
    previous_resource: Option<Resource>,
    action: String,
    reason: Option<String>,
    importing: Option<Importing>,
}

#[derive(Deserialize)]
struct Resource {
    addr: String,
}

#[derive(Deserialize)]
struct Importing {
    id: Option<Box<str>>,
}

#[derive(Deserialize)]
struct Invocation {
    action_addr: Resource,
    lifecycle_trigger: Option<LifecycleTrigger>,
}

#[derive(Deserialize)]
struct LifecycleTrigger {
    triggering_resource: Resource,
    #[serde(default)]
    triggering_event: String,
}

/// The `changes` of a `change_summary` event, which ends a plan or an apply.
#[derive(Deserialize)]
struct ChangeSummary {
    add: usize,
    change: usize,
    remove: usize,
    #[serde(default)]
    import: usize,
    operation: String,
}

#[derive(Deserialize)]
struct Output {
    action: Option<String>,
    /// Only an apply gives the value. Older versions give a sensitive one too.
    value: Option<serde_json::Value>,
    #[serde(default)]
    sensitive: bool,
}

/// The `diagnostic` of an event.
#[derive(Deserialize)]
struct EventDiagnostic {
    severity: String,
    summary: String,
    #[serde(default)]
    detail: String,
    address: Option<String>,
    range: Option<Range>,
    snippet: Option<Snippet>,
}

#[derive(Deserialize)]
struct Range {
    filename: String,
}

#[derive(Deserialize)]
struct Snippet {
    code: String,
    start_line: usize,
}

impl StreamEvent {
    pub fn parse(line: &str) -> Option<Self> {
        if !line.trim_start().starts_with('{') {
            return None;
        }
        serde_json::from_str(line).ok()
    }

    /// Whether `line`, which did not parse, is a damaged event: one that was cut off, as by a log's
    /// limit on line length, or one of the `ESSENTIAL_EVENTS` with an unexpected shape.
    pub fn is_damaged(line: &str) -> bool {
        #[derive(Deserialize)]
        struct EventType {
            r#type: Option<String>,
        }
        let is_essential =
            |event: EventType| event.r#type.is_some_and(|kind| ESSENTIAL_EVENTS.contains(&&*kind));
        line.trim_start().starts_with("{\"@level\"")
            && serde_json::from_str(line).map_or(true, is_essential)
    }

    /// Takes out what the event says about the refresh or the apply of one object.
    pub fn take_progress(&mut self) -> Option<ProgressLine> {
        self.hook.take()?.into_progress(&self.kind, &self.message)
    }

    /// Takes out the name and the JSON of each output that has a value, and is not sensitive.
    pub fn take_output_values(&mut self) -> impl Iterator<Item = (String, String)> + use<> {
        let outputs =
            self.outputs.take().into_iter().flatten().filter(|(_, output)| !output.sensitive);
        outputs.filter_map(|(name, output)| Some((name, output.value?.to_string())))
    }

    pub fn take_diagnostic(&mut self) -> Option<Diagnostic> {
        self.diagnostic.take().map(Diagnostic::from)
    }

    /// Whether the event is the summary with which a successful apply ends.
    pub fn ends_apply(&self) -> bool {
        self.changes.as_ref().is_some_and(|summary| summary.operation != "plan")
    }

    /// Adds what the event says to the current run.
    pub fn apply_to(mut self, runs: &mut Runs) {
        if let Some(progress) = self.take_progress() {
            runs.record_progress(progress);
        }
        match (self.kind.as_str(), self.change, self.changes) {
            // Every stream begins with a `version` event.
            ("version", ..) => runs.end_all(),
            ("planned_change", Some(change), _) => {
                runs.push_change(change.into_change(Section::Resource))
            }
            ("resource_drift", Some(change), _) => {
                runs.push_change(change.into_change(Section::Drift))
            }
            ("change_summary", _, Some(counts)) => counts.apply_to(runs),
            _ => {}
        }
        for (name, output) in self.outputs.into_iter().flatten() {
            if let Some(action) = output.action.as_deref().map(parse_action) {
                let address = Address::from_opaque_name(&name);
                runs.push_change(Change::new(Section::Output, address, action, Box::new(NoValues)));
            }
        }
        if let Some(invocation) = self.invocation {
            runs.push_change(invocation.into_change());
        }
        if let Some(reported) = self.diagnostic {
            runs.push_diagnostic(reported.into());
        }

        if self.kind != "version" {
            runs.current().started.get_or_insert(self.timestamp);
        }
        let stack = &mut runs.current().stack;
        stack.engine =
            if self.module.starts_with("tofu") { Engine::OpenTofu } else { Engine::Terraform };
        // Setting the format makes this false, so the note is added once.
        if !stack.changes.is_empty() && stack.format.has_attributes() {
            stack.format = InputFormat::Stream;
            stack.diagnostics.push(Diagnostic::note(
                "The `plan -json` stream holds no attributes",
                "For diffs, save the plan with -out=FILE and open that file.",
            ));
        }
    }
}

impl Hook {
    fn into_progress(self, event_type: &str, message: &str) -> Option<ProgressLine> {
        let state = match event_type {
            "refresh_start" | "apply_start" | "apply_progress" | "action_start" => {
                OperationState::Running
            }
            "apply_complete" | "action_complete" => OperationState::Finished,
            "apply_errored" | "action_errored" => OperationState::Failed,
            _ => return None,
        };
        let (Resource { addr }, stage) = match self.action {
            None => (self.resource?, Stage::Refreshing),
            Some(HookAction::Invoked(action)) => {
                (action, Stage::Working(OperationKind::Invoke, state))
            }
            Some(HookAction::OnResource(name)) => {
                (self.resource?, Stage::Working(operation_kind(&name)?, state))
            }
        };
        // No field holds the key of a deposed object, so it is read from the message.
        let deposed = ProgressLine::parse(message).and_then(|printed| printed.deposed);
        let id = self.id_value.filter(|_| self.id_key.as_deref() == Some("id"));
        Some(ProgressLine { address: Address::new(&addr), deposed, stage, id })
    }
}

impl Invocation {
    fn into_change(self) -> Change {
        let trigger = self.lifecycle_trigger.map(|trigger| {
            let resource = Address::new(&trigger.triggering_resource.addr);
            Box::new(Trigger {
                resource,
                timing: TriggerTiming::from_event(&trigger.triggering_event),
            })
        });
        let address = Address::new(&self.action_addr.addr);
        Change {
            trigger,
            ..Change::new(Section::Invocation, address, Action::Invoke, Box::new(NoValues))
        }
    }
}

impl PlannedChange {
    fn into_change(self, section: Section) -> Change {
        let address = Address::new(&self.resource.addr);
        let import = self.importing.map(|importing| Import::new(importing.id));
        Change {
            reason: self.reason.as_deref().and_then(parse_reason),
            moved_from: self.previous_resource.map(|old| Box::new(Address::new(&old.addr))),
            import: import.or((self.action == "import").then(Import::default)),
            ..Change::new(section, address, parse_action(&self.action), Box::new(NoValues))
        }
    }
}

impl ChangeSummary {
    fn apply_to(self, runs: &mut Runs) {
        let Self { add, change, remove: destroy, import, .. } = self;
        let summary = PlanSummary { add, change, destroy, import, ..PlanSummary::default() };
        let run = runs.current();
        if self.operation == "plan" {
            // An empty plan has no heading that would have begun it.
            run.phase = run.phase.max(Phase::Changes);
            runs.finish_with_summary(summary);
        } else {
            run.apply.finish(add.checked_add(change).and_then(|sum| sum.checked_add(destroy)));
            run.applied = Some(summary);
        }
    }
}

impl From<EventDiagnostic> for Diagnostic {
    fn from(reported: EventDiagnostic) -> Self {
        let severity =
            if reported.severity == "error" { Severity::Error } else { Severity::Warning };
        let source =
            reported.range.zip(reported.snippet).map(|(range, Snippet { code, start_line })| {
                format!("  on {} line {start_line}:\n{start_line:>4}: {code}", range.filename)
            });
        Self {
            address: reported.address.as_deref().and_then(Address::parse),
            source: source.unwrap_or_default(),
            ..Self::new(severity, reported.summary, reported.detail)
        }
    }
}

fn parse_action(name: &str) -> Action {
    match name {
        "noop" | "move" | "import" => Action::NoOp,
        "create" => Action::Create,
        "read" => Action::Read,
        "update" => Action::Update,
        "replace" => Action::Replace(ReplaceOrder::Unknown),
        "delete" => Action::Delete,
        "remove" | "forget" => Action::Forget,
        other => Action::Other(other.into()),
    }
}

fn operation_kind(action: &str) -> Option<OperationKind> {
    Some(match action {
        "create" => OperationKind::Create,
        "update" => OperationKind::Modify,
        "delete" => OperationKind::Destroy,
        "read" => OperationKind::Read,
        "import" => OperationKind::Import,
        _ => return None,
    })
}

fn parse_reason(name: &str) -> Option<Reason> {
    Some(match name {
        "unknown" => return None,
        "tainted" => Reason::Tainted,
        "requested" => Reason::Requested,
        "cannot_update" => Reason::CannotUpdate,
        "replace_triggered_by" => Reason::Triggered,
        other => Reason::from_name(other),
    })
}
