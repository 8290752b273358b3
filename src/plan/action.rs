//! The action that a plan takes on an object, and the kinds under which changes are counted.

/// What a plan does to one object: `change.actions` in plan JSON.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    NoOp,
    Create,
    Read,
    Update,
    Replace(ReplaceOrder),
    Delete,
    Forget,
    /// Runs a Terraform `action` block.
    Invoke,
    /// An action that this version of tfsift does not know, as the input spells it.
    Other(Box<str>),
}

/// The order of a replacement, and whether the old object is destroyed or only forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReplaceOrder {
    DestroyFirst,
    CreateFirst,
    CreateThenForget,
    ForgetThenCreate,
    /// The input does not give the order, as in the `plan -json` stream.
    Unknown,
}

impl ReplaceOrder {
    pub fn creates_first(self) -> bool {
        matches!(self, Self::CreateFirst | Self::CreateThenForget)
    }

    pub fn keeps_old_object(self) -> bool {
        matches!(self, Self::CreateThenForget | Self::ForgetThenCreate)
    }
}

impl Action {
    /// The action of an entry that states none.
    pub fn unknown() -> Self {
        Self::Other("unknown".into())
    }

    pub fn name(&self) -> &str {
        match self {
            Self::NoOp => "no-op",
            Self::Create => "create",
            Self::Read => "read",
            Self::Update => "update",
            Self::Replace(_) => "replace",
            Self::Delete => "delete",
            Self::Forget => "forget",
            Self::Invoke => "invoke",
            Self::Other(name) => name,
        }
    }

    /// Whether the action destroys an object, also as part of a replacement.
    pub fn destroys(&self) -> bool {
        match self {
            Self::Replace(order) => !order.keeps_old_object(),
            other => *other == Self::Delete,
        }
    }
}

/// The heading under which a change is counted. It is the action, except that a change which only
/// moves or imports an object has a kind of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ChangeKind {
    Create,
    Update,
    Replace,
    Delete,
    Forget,
    Move,
    Import,
    Read,
    Invoke,
    Other,
}

impl ChangeKind {
    const ALL: [Self; 10] = [
        Self::Create,
        Self::Update,
        Self::Replace,
        Self::Delete,
        Self::Forget,
        Self::Move,
        Self::Import,
        Self::Read,
        Self::Invoke,
        Self::Other,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Replace => "replace",
            Self::Delete => "delete",
            Self::Forget => "forget",
            Self::Move => "move",
            Self::Import => "import",
            Self::Read => "read",
            Self::Invoke => "invoke",
            Self::Other => "unknown action",
        }
    }
}

/// A number of changes for each `ChangeKind`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts([usize; ChangeKind::ALL.len()]);

impl Counts {
    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }

    /// The kinds that occur, with their counts.
    pub fn nonzero(self) -> impl Iterator<Item = (ChangeKind, usize)> {
        ChangeKind::ALL.into_iter().zip(self.0).filter(|(_, count)| *count > 0)
    }
}

impl FromIterator<ChangeKind> for Counts {
    fn from_iter<I: IntoIterator<Item = ChangeKind>>(kinds: I) -> Self {
        let mut counts = Self::default();
        for kind in kinds {
            counts.0[kind as usize] += 1;
        }
        counts
    }
}
