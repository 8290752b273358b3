//! The options of the reviewed plan that an export has to repeat.

use std::fmt;

use crate::plan::{Address, Change, Reason, Section};

/// An option of `plan`, other than a target, without which a change would not be planned again.
#[derive(Clone, Debug, PartialEq)]
pub enum EngineOption {
    Destroy,
    Replace(Address),
    Invoke(Address),
}

impl EngineOption {
    /// The `-replace` or `-invoke` that asked for `change`, if one did.
    pub fn requesting(change: &Change) -> Option<Self> {
        if change.reason == Some(Reason::Requested) {
            Some(Self::Replace(change.address.clone()))
        } else if change.section == Section::Invocation && change.trigger.is_none() {
            Some(Self::Invoke(change.address.clone()))
        } else {
            None
        }
    }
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
