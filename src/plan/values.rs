//! The old and new values of a change. They are parsed on demand, so that the first screen of a
//! large plan does not wait for them.

use super::{Annotations, Value};

/// The values of a change, in the format of the input.
pub trait LazyValues: Send + Sync {
    /// Parses the values. Nothing is cached, so each call pays again.
    fn parse(&self) -> BeforeAfter;

    /// False if the values are sure to hold no secret, so that indexing secrets can skip them.
    fn may_hold_secrets(&self) -> bool;

    /// The bytes that `parse` reads: those of the old and of the new value. Plan text has both
    /// sides in the second.
    fn raw(&self) -> [&[u8]; 2];

    /// The printed text of the change, if it was read from plan text.
    fn original_text(&self) -> Option<&str> {
        None
    }
}

/// The values of a change that the input only names, as the `plan -json` stream does.
pub struct NoValues;

impl LazyValues for NoValues {
    fn parse(&self) -> BeforeAfter {
        BeforeAfter { problem: Some(ValueProblem::NoValues), ..BeforeAfter::default() }
    }

    fn may_hold_secrets(&self) -> bool {
        false
    }

    fn raw(&self) -> [&[u8]; 2] {
        [&[], &[]]
    }
}

/// The parsed values of a change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BeforeAfter {
    pub before: Value,
    pub after: Value,
    pub annotations: Annotations,
    pub problem: Option<ValueProblem>,
}

/// Why the parsed values of a change may not be all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueProblem {
    /// The input names the change and holds no attributes.
    NoValues,
    /// The input ends in the middle of the change.
    CutOff,
    /// Some of the original text could not be parsed.
    Unparsed,
    /// A value is nested too deeply or is malformed, and so is hidden.
    Unreadable,
}
