//! The events of `plan -json` and `apply -json`. They name changes, and hold no attributes.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::run::{Phase, Progress, Runs, Summary};
use crate::plan::{
    Action, Address, Change, Diagnostic, Engine, Import, NoBody, Reason, Replacement, Severity,
    Subject,
};

#[derive(Deserialize)]
pub struct Event {
    #[serde(rename = "@module")]
    module: String,
    #[serde(rename = "@message")]
    message: String,
    #[serde(rename = "type")]
    kind: String,
    change: Option<Planned>,
    changes: Option<Counts>,
    outputs: Option<BTreeMap<String, Output>>,
    diagnostic: Option<Reported>,
    invocation: Option<Invocation>,
}

#[derive(Deserialize)]
struct Planned {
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
}

#[derive(Deserialize)]
struct Counts {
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
}

#[derive(Deserialize)]
struct Reported {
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

impl Event {
    pub fn parse(line: &str) -> Option<Self> {
        if !line.trim_start().starts_with('{') {
            return None;
        }
        serde_json::from_str(line).ok()
    }

    /// Whether `line` began as an event and was cut or broken, as by a log's limit on lines.
    pub fn is_damaged(line: &str) -> bool {
        line.trim_start().starts_with("{\"@level\"")
            && serde_json::from_str::<IgnoredAny>(line).is_err()
    }

    pub fn apply_to(self, runs: &mut Runs) {
        match (self.kind.as_str(), self.change, self.changes) {
            ("version", ..) => runs.separate(),
            ("planned_change", Some(change), _) => runs.push(change.into_change(Subject::Resource)),
            ("resource_drift", Some(change), _) => runs.push(change.into_change(Subject::Drift)),
            ("change_summary", _, Some(counts)) => counts.apply_to(runs),
            _ => {
                if let Some(progress) = Progress::parse(&self.message) {
                    runs.progress(progress);
                }
            }
        }
        for (name, output) in self.outputs.into_iter().flatten() {
            if let Some(action) = output.action.as_deref().map(action) {
                let address = Address::plain(&name);
                runs.push(Change::new(Subject::Output, address, action, Box::new(NoBody)));
            }
        }
        if let Some(invocation) = self.invocation {
            let address = Address::new(&invocation.action_addr.addr);
            runs.push(Change::new(Subject::Invocation, address, Action::Invoke, Box::new(NoBody)));
        }
        if let Some(reported) = self.diagnostic {
            runs.report(reported.into());
        }

        let stack = &mut runs.current().stack;
        stack.engine =
            if self.module.starts_with("tofu") { Engine::OpenTofu } else { Engine::Terraform };
        if !stack.changes.is_empty() && !stack.lacks_values {
            stack.lacks_values = true;
            stack.diagnostics.push(Diagnostic::note(
                "The `plan -json` stream holds no attributes",
                "For diffs, save the plan with -out=FILE and open that file.",
            ));
        }
    }
}

impl Planned {
    fn into_change(self, subject: Subject) -> Change {
        let address = Address::new(&self.resource.addr);
        let import = self.importing.map(|importing| Import { id: importing.id });
        Change {
            reason: self.reason.as_deref().and_then(reason),
            moved_from: self.previous_resource.map(|old| Box::new(Address::new(&old.addr))),
            import: import.or((self.action == "import").then(Import::default)),
            ..Change::new(subject, address, action(&self.action), Box::new(NoBody))
        }
    }
}

impl Counts {
    fn apply_to(self, runs: &mut Runs) {
        if self.operation == "plan" {
            let Self { add, change, remove: destroy, import, .. } = self;
            // An empty plan has no heading that would have begun it.
            runs.current().phase = runs.current().phase.max(Phase::Changes);
            runs.summarise(Summary { add, change, destroy, import, ..Summary::default() });
        } else {
            runs.current().apply.complete = true;
        }
    }
}

impl From<Reported> for Diagnostic {
    fn from(reported: Reported) -> Self {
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

fn action(name: &str) -> Action {
    match name {
        "noop" | "move" | "import" => Action::NoOp,
        "create" => Action::Create,
        "read" => Action::Read,
        "update" => Action::Update,
        "replace" => Action::Replace(Replacement::Unstated),
        "delete" => Action::Delete,
        "remove" | "forget" => Action::Forget,
        other => Action::Other(other.into()),
    }
}

fn reason(name: &str) -> Option<Reason> {
    Some(match name {
        "unknown" => return None,
        "tainted" => Reason::Tainted,
        "requested" => Reason::Requested,
        "cannot_update" => Reason::CannotUpdate,
        "replace_triggered_by" => Reason::Triggered,
        other => Reason::named(other),
    })
}
