//! Parses the progress lines of `plan` and `apply`, such as `aws_instance.web: Creating...`.
//! Terraform prints them in `internal/command/views/hook_ui.go`.

use crate::plan::State::{Failed, Finished, Running};
use crate::plan::{Address, Mode, State, Work, is_masked};

/// One progress line.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub address: Address,
    pub deposed: Option<Box<str>>,
    pub stage: Stage,
    /// The object's `id`, if the line prints it in full.
    pub id: Option<Box<str>>,
}

/// What a progress line reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Refreshing,
    Working(Work, State),
    /// A line that a provisioner printed.
    Output,
    Other,
}

const STAGES: &[(&str, Stage)] = &[
    ("Refreshing state", Stage::Refreshing),
    ("Creating...", Stage::Working(Work::Create, Running)),
    ("Still creating", Stage::Working(Work::Create, Running)),
    ("Creation complete", Stage::Working(Work::Create, Finished)),
    ("Modifying...", Stage::Working(Work::Modify, Running)),
    ("Still modifying", Stage::Working(Work::Modify, Running)),
    ("Modifications complete", Stage::Working(Work::Modify, Finished)),
    ("Destroying...", Stage::Working(Work::Destroy, Running)),
    ("Still destroying", Stage::Working(Work::Destroy, Running)),
    ("Destruction complete", Stage::Working(Work::Destroy, Finished)),
    ("Reading...", Stage::Working(Work::Read, Running)),
    ("Read complete", Stage::Working(Work::Read, Finished)),
    ("Importing...", Stage::Working(Work::Import, Running)),
    ("Import complete", Stage::Working(Work::Import, Finished)),
    ("Still ", Stage::Other),
    ("Preparing import", Stage::Other),
    ("Provisioning with", Stage::Other),
    ("Opening", Stage::Other),
    ("Closing", Stage::Other),
];

const ACTION_STATES: &[(&str, State)] =
    &[("Action started: ", Running), ("Action complete: ", Finished), ("Action failed: ", Failed)];

impl Progress {
    pub fn parse(line: &str) -> Option<Self> {
        Self::of_action(line).or_else(|| Self::of_resource(line))
    }

    fn of_action(line: &str) -> Option<Self> {
        let (start, state) = ACTION_STATES.iter().find(|(start, _)| line.starts_with(start))?;
        let (address, _) = Address::at_start_of(&line[start.len()..])?;
        let stage = Stage::Working(Work::Invoke, *state);
        (address.mode() == Mode::Action).then_some(Self { address, deposed: None, stage, id: None })
    }

    fn of_resource(line: &str) -> Option<Self> {
        let (address, rest) = Address::at_start_of(line)?;
        let (remark, verb) = rest.split_once(": ")?;
        let stage = match remark.strip_prefix(" (") {
            Some(remark) if remark.ends_with("-exec)") => Stage::Output,
            None if !remark.is_empty() => return None,
            _ => STAGES.iter().find(|(start, _)| verb.starts_with(start))?.1,
        };
        let deposed =
            remark.strip_prefix(" (deposed object ").map(|key| key.trim_end_matches(')').into());
        let id = verb.trim_end().strip_suffix(']').and_then(|verb| verb.split_once(" [id="));
        let id = id.map(|(_, id)| id).filter(|id| !verb.starts_with("Still") && !is_masked(id));
        Some(Self { address, deposed, stage, id: id.map(Into::into) })
    }
}
