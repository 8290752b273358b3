//! The values of a change, before and after, which are parsed on demand.

use super::{Annotations, Value};

/// A change's values, kept in the form they came in until someone asks.
pub trait Body: Send + Sync {
    fn sides(&self) -> Sides;

    /// False when `sides` is sure to hold no secret's content, so that it need not be parsed.
    fn may_hold_secrets(&self) -> bool;

    /// The bytes that `sides` has to parse: those of each side, or one text for both.
    fn raw(&self) -> [&[u8]; 2];

    fn size(&self) -> usize {
        self.raw().iter().map(|part| part.len()).sum()
    }

    /// The text that the engine printed, if the change was read from text.
    fn original(&self) -> Option<&str> {
        None
    }
}

/// The body of a change that the input merely names.
pub struct NoBody;

impl Body for NoBody {
    fn sides(&self) -> Sides {
        Sides { caveat: Some(Caveat::NoValues), ..Sides::default() }
    }

    fn may_hold_secrets(&self) -> bool {
        false
    }

    fn raw(&self) -> [&[u8]; 2] {
        [&[], &[]]
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sides {
    pub before: Value,
    pub after: Value,
    pub annotations: Annotations,
    pub caveat: Option<Caveat>,
}

/// Why the sides are not the whole truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    NoValues,
    CutOff,
    /// Some of the original text could not be parsed.
    Unparsed,
    /// A value is too deep or malformed, and is withheld.
    Unreadable,
}
