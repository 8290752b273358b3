//! One entry of a plan: what happens to which object.

use super::{Action, Address, Body, Kind, Reason};

pub struct Change {
    pub subject: Subject,
    pub address: Address,
    /// The key of a deposed object, which shares its address with the current one.
    pub deposed: Option<Box<str>>,
    pub action: Action,
    pub reason: Option<Reason>,
    pub moved_from: Option<Box<Address>>,
    pub import: Option<Import>,
    /// For an invocation, the change that sets it off.
    pub trigger: Option<Box<Trigger>>,
    /// How far it got, in the log of an apply.
    pub outcome: Option<Outcome>,
    pub body: Box<dyn Body>,
}

/// Which object of a stack an entry is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity<'a> {
    address: &'a Address,
    deposed: Option<&'a str>,
}

/// The part of a plan that an entry is in, in the order of display.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Resource,
    Invocation,
    /// What an apply did, in a log that lacks its plan.
    Step,
    /// A change that the engine has put off to a later plan.
    Deferred,
    Output,
    /// What changed outside the engine.
    Drift,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Applied,
    Failed,
    /// A replacement destroyed the old object and did not create the new one.
    Lost,
    /// A replacement created the new object and did not get to destroy the old one.
    Deposed,
    /// Destroyed by an unfinished apply whose plan is not known, so perhaps half a replacement.
    Destroyed,
    /// Still running where the log ends.
    Running,
    NotStarted,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Failed => "failed",
            Self::Lost => "not recreated",
            Self::Deposed => "deposed",
            Self::Destroyed => "destroyed",
            Self::Running => "running",
            Self::NotStarted => "not started",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Import {
    pub id: Option<Box<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Trigger {
    pub resource: Address,
    pub moment: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    Before,
    After,
}

impl Moment {
    /// From the name of an event, such as `BeforeCreate`.
    pub fn of_event(event: &str) -> Self {
        if event.to_lowercase().starts_with("before") { Self::Before } else { Self::After }
    }
}

impl Change {
    pub fn new(subject: Subject, address: Address, action: Action, body: Box<dyn Body>) -> Self {
        Self {
            subject,
            address,
            deposed: None,
            action,
            reason: None,
            moved_from: None,
            import: None,
            trigger: None,
            outcome: None,
            body,
        }
    }

    pub fn identity(&self) -> Identity<'_> {
        Identity { address: &self.address, deposed: self.deposed.as_deref() }
    }

    /// `None` for a plain no-op.
    pub fn kind(&self) -> Option<Kind> {
        Some(match self.action {
            Action::NoOp if self.import.is_some() => Kind::Import,
            Action::NoOp if self.moved_from.is_some() => Kind::Move,
            Action::NoOp => return None,
            Action::Create => Kind::Create,
            Action::Read => Kind::Read,
            Action::Update => Kind::Update,
            Action::Replace(_) => Kind::Replace,
            Action::Delete => Kind::Delete,
            Action::Forget => Kind::Forget,
            Action::Invoke => Kind::Invoke,
            Action::Other(_) => Kind::Other,
        })
    }

    /// Whether applying the plan does this.
    pub fn is_planned(&self) -> bool {
        matches!(self.subject, Subject::Resource | Subject::Invocation) && self.kind().is_some()
    }

    /// Reads need no approval, and a triggered invocation is reviewed with its trigger.
    pub fn needs_review(&self) -> bool {
        self.is_planned() && self.action != Action::Read && self.trigger.is_none()
    }

    pub(super) fn sort_key(&self) -> (Subject, &Address, &Option<Box<str>>) {
        (self.subject, &self.address, &self.deposed)
    }
}
