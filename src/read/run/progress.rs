//! The lines in which the engine says what it is working on.

use crate::plan::Address;

/// `ADDRESS: Creating...` and the like.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub address: Address,
    pub deposed: Option<Box<str>>,
    pub stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Refreshing,
    Began(Work),
    Finished(Work),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Create,
    Modify,
    Destroy,
    Read,
    Import,
}

const STAGES: &[(&str, Stage)] = &[
    ("Refreshing state", Stage::Refreshing),
    ("Creating...", Stage::Began(Work::Create)),
    ("Still creating", Stage::Began(Work::Create)),
    ("Creation complete", Stage::Finished(Work::Create)),
    ("Modifying...", Stage::Began(Work::Modify)),
    ("Still modifying", Stage::Began(Work::Modify)),
    ("Modifications complete", Stage::Finished(Work::Modify)),
    ("Destroying...", Stage::Began(Work::Destroy)),
    ("Still destroying", Stage::Began(Work::Destroy)),
    ("Destruction complete", Stage::Finished(Work::Destroy)),
    ("Reading...", Stage::Began(Work::Read)),
    ("Read complete", Stage::Finished(Work::Read)),
    ("Importing...", Stage::Began(Work::Import)),
    ("Import complete", Stage::Finished(Work::Import)),
    ("Still ", Stage::Other),
    ("Preparing import", Stage::Other),
    ("Provisioning with", Stage::Other),
    ("Opening", Stage::Other),
    ("Closing", Stage::Other),
];

impl Progress {
    pub fn parse(line: &str) -> Option<Self> {
        let (address, rest) = Address::at_start_of(line)?;
        let (remark, verb) = rest.split_once(": ")?;
        let stage = match remark.strip_prefix(" (") {
            Some(remark) if remark.ends_with("-exec)") => Stage::Other,
            None if !remark.is_empty() => return None,
            _ => STAGES.iter().find(|(start, _)| verb.starts_with(start))?.1,
        };
        let deposed =
            remark.strip_prefix(" (deposed object ").map(|key| key.trim_end_matches(')').into());
        Some(Self { address, deposed, stage })
    }
}
