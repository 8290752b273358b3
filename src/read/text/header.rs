//! Parses the header of a change, such as `# aws_instance.web will be created`. Terraform prints it
//! in `internal/command/jsonformat/plan.go`.

use crate::plan::{Action, Address, Reason, ReplaceOrder, Section};

/// The start of each phrase that can follow the address, with its meaning.
const PHRASES: &[(&str, HeaderMeaning)] = &[
    ("will be created", HeaderMeaning::planned(Action::Create)),
    ("will be updated", HeaderMeaning::planned(Action::Update)),
    ("will be destroyed", HeaderMeaning::planned(Action::Delete)),
    ("will be read", HeaderMeaning::planned(Action::Read)),
    ("must be replaced", HeaderMeaning::replaced(Reason::CannotUpdate)),
    ("is tainted", HeaderMeaning::replaced(Reason::Tainted)),
    ("will be replaced, as requested", HeaderMeaning::replaced(Reason::Requested)),
    ("will be replaced due to changes", HeaderMeaning::replaced(Reason::Triggered)),
    ("has moved to", HeaderMeaning::planned(Action::NoOp)),
    ("will be imported", HeaderMeaning::IMPORTED),
    ("will no longer be managed", HeaderMeaning::planned(Action::Forget)),
    ("will be removed from", HeaderMeaning::planned(Action::Forget)),
    ("has changed", HeaderMeaning::new(Section::Drift, Action::Update)),
    ("has been changed", HeaderMeaning::new(Section::Drift, Action::Update)),
    ("has been deleted", HeaderMeaning::new(Section::Drift, Action::Delete)),
    // This phrase names no action, so `Update` is only a placeholder.
    ("was deferred", HeaderMeaning::new(Section::Deferred, Action::Update)),
    ("will be invoked", HeaderMeaning::INVOKED),
];

/// A line `# ADDRESS PHRASE`.
pub struct Header {
    pub address: Address,
    /// The key in `(deposed object KEY)`.
    pub deposed: Option<Box<str>>,
    pub moved_from: Option<Address>,
    /// `None` for a phrase that this version of tfsift does not know.
    pub meaning: Option<HeaderMeaning>,
    /// The phrase itself, if it is not known.
    pub phrase: String,
}

/// What the phrase of a header says about the change.
#[derive(Clone, Debug, PartialEq)]
pub struct HeaderMeaning {
    /// The section of the plan that the change belongs to.
    pub section: Section,
    pub action: Action,
    pub reason: Option<Reason>,
    pub imports: bool,
}

impl Header {
    pub fn parse(line: &str) -> Option<Self> {
        let (address, rest) = Address::parse_prefix(line.trim().strip_prefix("# ")?)?;
        let mut phrase = rest.strip_prefix(' ')?;
        let mut deposed = None;
        // Remarks in parentheses come before the phrase: `# a.b (deposed object 1a2b) will be
        // destroyed`.
        while let Some((remark, rest)) = phrase.strip_prefix('(').and_then(|p| p.split_once(") ")) {
            deposed = remark.strip_prefix("deposed object ").map(Box::from).or(deposed);
            phrase = rest;
        }
        // In `# OLD has moved to NEW`, the change's address is the second one.
        let new_address = phrase.strip_prefix("has moved to ").and_then(Address::parse_prefix);
        let (address, moved_from) = match new_address {
            Some((new, _)) => (new, Some(address)),
            None => (address, None),
        };
        let meaning = HeaderMeaning::parse(phrase);
        let phrase = if meaning.is_some() { String::new() } else { phrase.to_owned() };
        Some(Self { address, deposed, moved_from, meaning, phrase })
    }
}

impl HeaderMeaning {
    pub const INVOKED: Self = Self::new(Section::Invocation, Action::Invoke);
    const IMPORTED: Self =
        Self { section: Section::Resource, action: Action::NoOp, reason: None, imports: true };

    const fn new(section: Section, action: Action) -> Self {
        Self { section, action, reason: None, imports: false }
    }

    pub const fn planned(action: Action) -> Self {
        Self::new(Section::Resource, action)
    }

    const fn replaced(reason: Reason) -> Self {
        let action = Action::Replace(ReplaceOrder::Unknown);
        Self { section: Section::Resource, action, reason: Some(reason), imports: false }
    }

    fn parse(phrase: &str) -> Option<Self> {
        let mut meaning = PHRASES.iter().find(|(start, _)| phrase.starts_with(start))?.1.clone();
        if let Action::Replace(order) = &mut meaning.action
            && phrase.contains("will not be destroyed")
        {
            *order = ReplaceOrder::CreateThenForget;
        }
        Some(meaning)
    }
}
