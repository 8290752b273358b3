//! One entry of a plan: what happens to which object.

use super::{Action, Address, ChangeKind, LazyValues, ObjectKey, Reason, Unmasked, Value};

/// One entry of a plan: a change to a resource, an output, drift, or the invocation of an `action`
/// block.
pub struct Change {
    pub section: Section,
    pub address: Address,
    /// The key of a deposed object, which shares its address with the current one.
    pub deposed: Option<Box<str>>,
    pub action: Action,
    pub reason: Option<Reason>,
    /// The previous address, if the object moves.
    pub moved_from: Option<Box<Address>>,
    pub import: Option<Import>,
    /// For an invocation, the resource change that triggers it.
    pub trigger: Option<Box<Trigger>>,
    /// How far the change got, if the input holds the log of an apply.
    pub outcome: Option<Outcome>,
    pub values: Unmasked<Box<dyn LazyValues>>,
}

/// Identifies an object within a stack. `ObjectKey` is the owned form.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ObjectRef<'a> {
    address: &'a Address,
    deposed: Option<&'a str>,
}

/// The part of a plan that an entry belongs to. Sections are displayed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Section {
    Resource,
    /// The invocation of a Terraform `action` block.
    Invocation,
    /// An operation in the log of an apply whose plan is not in the input.
    ApplyStep,
    /// A change that is put off to a later plan.
    Deferred,
    Output,
    /// A change that was made outside Terraform, and that the refresh found.
    Drift,
}

/// How far an apply got with one change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Applied,
    Failed,
    /// A replacement destroyed the old object and did not create the new one.
    NotRecreated,
    /// A replacement created the new object and did not get to destroy the old one.
    Deposed,
    /// An unfinished apply destroyed the object. Its plan is not in the input, so this may be half
    /// of a replacement.
    Destroyed,
    /// The operation was still running where the log ends.
    Running,
    NotStarted,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Failed => "failed",
            Self::NotRecreated => "not recreated",
            Self::Deposed => "deposed",
            Self::Destroyed => "destroyed",
            Self::Running => "running",
            Self::NotStarted => "not started",
        }
    }
}

/// The import of an existing object, as part of a change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Import {
    /// The import's id, which may be a secret. `None` if the input does not give it.
    pub id: Option<Unmasked<Box<str>>>,
}

impl Import {
    pub fn new(id: Option<Box<str>>) -> Self {
        Self { id: id.map(Unmasked::new) }
    }
}

/// The resource whose change invokes an `action` block, through `lifecycle.action_trigger`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Trigger {
    pub resource: Address,
    pub timing: TriggerTiming,
}

/// Whether an invocation runs before or after the change that triggers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TriggerTiming {
    Before,
    After,
}

impl TriggerTiming {
    pub fn name(self) -> &'static str {
        match self {
            Self::Before => "before",
            Self::After => "after",
        }
    }

    /// The timing of an event such as `BeforeCreate`.
    pub fn from_event(event: &str) -> Self {
        if event.to_lowercase().starts_with("before") { Self::Before } else { Self::After }
    }
}

impl Change {
    pub fn new(
        section: Section,
        address: Address,
        action: Action,
        values: Box<dyn LazyValues>,
    ) -> Self {
        Self {
            section,
            address,
            deposed: None,
            action,
            reason: None,
            moved_from: None,
            import: None,
            trigger: None,
            outcome: None,
            values: Unmasked::new(values),
        }
    }

    pub fn object_ref(&self) -> ObjectRef<'_> {
        ObjectRef { address: &self.address, deposed: self.deposed.as_deref() }
    }

    pub fn object_key(&self) -> ObjectKey {
        ObjectKey { address: self.address.clone(), deposed: self.deposed.clone() }
    }

    /// The kind under which the change is counted. `None` if it neither changes, moves nor imports
    /// anything.
    pub fn kind(&self) -> Option<ChangeKind> {
        Some(match self.action {
            Action::NoOp if self.import.is_some() => ChangeKind::Import,
            Action::NoOp if self.moved_from.is_some() => ChangeKind::Move,
            Action::NoOp => return None,
            Action::Create => ChangeKind::Create,
            Action::Read => ChangeKind::Read,
            Action::Update => ChangeKind::Update,
            Action::Replace(_) => ChangeKind::Replace,
            Action::Delete => ChangeKind::Delete,
            Action::Forget => ChangeKind::Forget,
            Action::Invoke => ChangeKind::Invoke,
            Action::Other(_) => ChangeKind::Other,
        })
    }

    /// Whether the entry is a resource change or an invocation that applying the plan carries out.
    pub fn is_planned(&self) -> bool {
        matches!(self.section, Section::Resource | Section::Invocation) && self.kind().is_some()
    }

    /// Whether the change takes a mark. Reads need no approval, and a triggered invocation is
    /// reviewed with the change that triggers it.
    pub fn needs_review(&self) -> bool {
        self.is_planned() && self.action != Action::Read && self.trigger.is_none()
    }

    /// Whether an apply may carry out the change without reporting it: a move, an import or a
    /// forget.
    pub fn may_be_unreported(&self) -> bool {
        matches!(self.action, Action::NoOp | Action::Forget)
    }

    /// Whether some new value is known only after apply.
    pub fn has_unknown_values(&self) -> bool {
        self.values.expose().parse().after.any(&|value| *value == Value::Unknown)
    }

    /// Whether some secret is known only after apply, such as a password that is generated.
    pub fn has_unknown_secrets(&self) -> bool {
        let is_unknown_secret =
            |value: &Value| value.is_hidden() && value.any(&|inner| *inner == Value::Unknown);
        let values = self.values.expose();
        values.may_hold_secrets() && values.parse().after.any(&is_unknown_secret)
    }

    /// The change in two words, such as `update aws_vpc.this`.
    pub fn title(&self) -> String {
        let verb = match self.action {
            Action::NoOp => self.kind().map_or("", ChangeKind::name),
            _ => self.action.name(),
        };
        format!("{verb} {}", self.address)
    }

    /// The size of the unparsed values in bytes, which is a measure of the cost of a diff.
    pub fn size(&self) -> usize {
        self.values.expose().raw().iter().map(|part| part.len()).sum()
    }

    /// Whether the values were read from plan text, which holds no secrets and elides much.
    pub fn is_from_text(&self) -> bool {
        self.values.expose().original_text().is_some()
    }

    pub(super) fn sort_key(&self) -> (Section, &Address, &Option<Box<str>>) {
        (self.section, &self.address, &self.deposed)
    }
}
