//! The options of the reviewed plan that an export has to repeat.

use std::fmt;

use crate::plan::Address;

/// An option of `plan`, other than a target, without which a change would not be planned again.
#[derive(Clone, Debug, PartialEq)]
pub enum EngineOption {
    Destroy,
    Replace(Address),
    Invoke(Address),
}

impl fmt::Display for EngineOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Destroy => f.write_str("-destroy"),
            Self::Replace(address) => write!(f, "-replace={address}"),
            Self::Invoke(address) => write!(f, "-invoke={address}"),
        }
    }
}
