//! Parses the progress lines of `plan` and `apply`, such as `aws_instance.web: Creating...`.
//! Terraform prints them in `internal/command/views/hook_ui.go`.

use crate::plan::OperationState::{Failed, Finished, Running};
use crate::plan::{Address, OperationKind, OperationState, ResourceMode, is_redacted_by_ci};

/// One progress line.
#[derive(Clone, Debug, PartialEq)]
pub struct ProgressLine {
    pub address: Address,
    /// The key of the deposed object that the line is about.
    pub deposed: Option<Box<str>>,
    pub stage: Stage,
    /// The object's `id`, if the line prints it in full.
    pub id: Option<Box<str>>,
}

/// What a progress line reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Refreshing,
    Working(OperationKind, OperationState),
    /// A line that a provisioner printed.
    Output,
    /// A line that tells nothing about the outcome of a change.
    Other,
}

/// How the message after `ADDRESS: ` starts for each stage. The first match counts.
const STAGES: &[(&str, Stage)] = &[
    ("Refreshing state", Stage::Refreshing),
    ("Creating...", Stage::Working(OperationKind::Create, Running)),
    ("Still creating", Stage::Working(OperationKind::Create, Running)),
    ("Creation complete", Stage::Working(OperationKind::Create, Finished)),
    ("Modifying...", Stage::Working(OperationKind::Modify, Running)),
    ("Still modifying", Stage::Working(OperationKind::Modify, Running)),
    ("Modifications complete", Stage::Working(OperationKind::Modify, Finished)),
    ("Destroying...", Stage::Working(OperationKind::Destroy, Running)),
    ("Still destroying", Stage::Working(OperationKind::Destroy, Running)),
    ("Destruction complete", Stage::Working(OperationKind::Destroy, Finished)),
    ("Reading...", Stage::Working(OperationKind::Read, Running)),
    ("Read complete", Stage::Working(OperationKind::Read, Finished)),
    ("Importing...", Stage::Working(OperationKind::Import, Running)),
    ("Import complete", Stage::Working(OperationKind::Import, Finished)),
    ("Still ", Stage::Other),
    ("Preparing import", Stage::Other),
    ("Provisioning with", Stage::Other),
    ("Opening", Stage::Other),
    ("Closing", Stage::Other),
];

/// How the lines about an invocation start. The address follows.
const INVOCATION_STATES: &[(&str, OperationState)] =
    &[("Action started: ", Running), ("Action complete: ", Finished), ("Action failed: ", Failed)];

impl ProgressLine {
    pub fn parse(line: &str) -> Option<Self> {
        Self::parse_invocation(line).or_else(|| Self::parse_resource(line))
    }

    fn parse_invocation(line: &str) -> Option<Self> {
        let (start, state) = INVOCATION_STATES.iter().find(|(start, _)| line.starts_with(start))?;
        let (address, _) = Address::parse_prefix(&line[start.len()..])?;
        let stage = Stage::Working(OperationKind::Invoke, *state);
        (address.mode() == ResourceMode::Action).then_some(Self {
            address,
            deposed: None,
            stage,
            id: None,
        })
    }

    /// Parses `ADDRESS: MESSAGE`. A qualifier such as `(local-exec)` or `(deposed object KEY)` may
    /// follow the address.
    fn parse_resource(line: &str) -> Option<Self> {
        let (address, rest) = Address::parse_prefix(line)?;
        let (qualifier, message) = rest.split_once(": ")?;
        let stage = match qualifier.strip_prefix(" (") {
            Some(qualifier) if qualifier.ends_with("-exec)") => Stage::Output,
            None if !qualifier.is_empty() => return None,
            _ => STAGES.iter().find(|(start, _)| message.starts_with(start))?.1,
        };
        let deposed =
            qualifier.strip_prefix(" (deposed object ").map(|key| key.trim_end_matches(')').into());
        let id =
            message.trim_end().strip_suffix(']').and_then(|message| message.split_once(" [id="));
        // A `Still …` line shortens the id, and adds the elapsed time in the same brackets.
        let id = id
            .map(|(_, id)| id)
            .filter(|id| !message.starts_with("Still") && !is_redacted_by_ci(id));
        Some(Self { address, deposed, stage, id: id.map(Into::into) })
    }
}
