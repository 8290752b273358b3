//! Parses the header of a change, such as `# aws_instance.web will be created`. Terraform prints it
//! in `internal/command/jsonformat/plan.go`.

use crate::plan::{Action, Address, Reason, Replacement, Subject};

/// The start of each phrase that can follow the address, with its meaning.
const PHRASES: &[(&str, Meaning)] = &[
    ("will be created", Meaning::planned(Action::Create)),
    ("will be updated", Meaning::planned(Action::Update)),
    ("will be destroyed", Meaning::planned(Action::Delete)),
    ("will be read", Meaning::planned(Action::Read)),
    ("must be replaced", Meaning::replaced(Reason::CannotUpdate)),
    ("is tainted", Meaning::replaced(Reason::Tainted)),
    ("will be replaced, as requested", Meaning::replaced(Reason::Requested)),
    ("will be replaced due to changes", Meaning::replaced(Reason::Triggered)),
    ("has moved to", Meaning::planned(Action::NoOp)),
    ("will be imported", Meaning::IMPORTED),
    ("will no longer be managed", Meaning::planned(Action::Forget)),
    ("will be removed from", Meaning::planned(Action::Forget)),
    ("has changed", Meaning::new(Subject::Drift, Action::Update)),
    ("has been changed", Meaning::new(Subject::Drift, Action::Update)),
    ("has been deleted", Meaning::new(Subject::Drift, Action::Delete)),
    ("was deferred", Meaning::new(Subject::Deferred, Action::Update)),
    ("will be invoked", Meaning::INVOKED),
];

/// A line `# ADDRESS PHRASE`.
pub struct Header {
    pub address: Address,
    pub deposed: Option<Box<str>>,
    pub moved_from: Option<Address>,
    /// `None` for a phrase that this version of tfsift does not know.
    pub meaning: Option<Meaning>,
    /// The phrase itself, if it is not known.
    pub phrase: String,
}

/// What the phrase of a header says about the change.
#[derive(Clone, Debug, PartialEq)]
pub struct Meaning {
    pub subject: Subject,
    pub action: Action,
    pub reason: Option<Reason>,
    pub imports: bool,
}

impl Header {
    pub fn parse(line: &str) -> Option<Self> {
        let (address, rest) = Address::at_start_of(line.trim().strip_prefix("# ")?)?;
        let mut phrase = rest.strip_prefix(' ')?;
        let mut deposed = None;
        while let Some((remark, rest)) = phrase.strip_prefix('(').and_then(|p| p.split_once(") ")) {
            deposed = remark.strip_prefix("deposed object ").map(Box::from).or(deposed);
            phrase = rest;
        }
        let new_address = phrase.strip_prefix("has moved to ").and_then(Address::at_start_of);
        let (address, moved_from) = match new_address {
            Some((new, _)) => (new, Some(address)),
            None => (address, None),
        };
        let meaning = Meaning::of(phrase);
        let phrase = if meaning.is_some() { String::new() } else { phrase.to_owned() };
        Some(Self { address, deposed, moved_from, meaning, phrase })
    }
}

impl Meaning {
    pub const INVOKED: Self = Self::new(Subject::Invocation, Action::Invoke);
    const IMPORTED: Self =
        Self { subject: Subject::Resource, action: Action::NoOp, reason: None, imports: true };

    const fn new(subject: Subject, action: Action) -> Self {
        Self { subject, action, reason: None, imports: false }
    }

    pub const fn planned(action: Action) -> Self {
        Self::new(Subject::Resource, action)
    }

    const fn replaced(reason: Reason) -> Self {
        let action = Action::Replace(Replacement::Unstated);
        Self { subject: Subject::Resource, action, reason: Some(reason), imports: false }
    }

    fn of(phrase: &str) -> Option<Self> {
        let mut meaning = PHRASES.iter().find(|(start, _)| phrase.starts_with(start))?.1.clone();
        if let Action::Replace(how) = &mut meaning.action
            && phrase.contains("will not be destroyed")
        {
            *how = Replacement::CreateThenForget;
        }
        Some(meaning)
    }
}
