//! The reasons for which a mark goes stale, and their text.

use std::fmt;

use crate::diff::Fingerprint;
use crate::plan::Action;

/// How a change differs from the one that was marked.
#[derive(Clone, Debug)]
pub enum StaleReason {
    /// The mark was made in this other workspace.
    Workspace(String),
    /// The mark was made for a state with another lineage.
    Lineage,
    /// The marked change had this other action.
    Action(String),
    /// The approval is older than the lifetime that its review file allows.
    Expired { days: u64 },
    /// These attributes change now, and did not then.
    MoreAttributes(Vec<String>),
    /// These attributes changed then, and do not now.
    FewerAttributes(Vec<String>),
    /// These attributes change in another way.
    ValuesOf(Vec<String>),
    /// The values differ, and the fingerprint cannot tell in which attributes.
    Values,
    /// The values or the order of a replacement differ. The fingerprint cannot tell which.
    ValuesOrOrder,
    /// The deferred read at this address has other arguments, or is new.
    Read(String),
    /// The source of the provisioners differs.
    Provisioners,
    /// This variable, which a provisioner uses, has another value.
    ProvisionerVariable(String),
}

impl StaleReason {
    /// Explains why the fingerprints `marked` and `current` do not match.
    pub(super) fn between(marked: &Fingerprint, current: &Fingerprint, action: &Action) -> Self {
        let only_in = |one: &Fingerprint, other: &Fingerprint| -> Vec<_> {
            one.attributes.iter().filter(|name| !other.attributes.contains(name)).cloned().collect()
        };
        let (more, fewer) = (only_in(current, marked), only_in(marked, current));
        let differing = marked.differing_attributes(current);
        if !more.is_empty() {
            Self::MoreAttributes(more)
        } else if !fewer.is_empty() {
            Self::FewerAttributes(fewer)
        } else if !differing.is_empty() {
            Self::ValuesOf(differing)
        } else if matches!(action, Action::Replace(_)) {
            Self::ValuesOrOrder
        } else {
            Self::Values
        }
    }
}

impl fmt::Display for StaleReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Workspace(name) => write!(f, "it was made in the workspace {name}"),
            Self::Lineage => f.write_str("it was made for another state"),
            Self::Action(name) => write!(f, "the action was {name}"),
            Self::Expired { days } => write!(f, "it is more than {days} days old"),
            Self::MoreAttributes(names) => write!(f, "now {} changes too", names.join(", ")),
            Self::FewerAttributes(names) => write!(f, "{} no longer changes", names.join(", ")),
            Self::ValuesOf(names) => write!(f, "the values differ in {}", names.join(", ")),
            Self::Read(address) => write!(f, "it takes values from {address}, which differs"),
            Self::Provisioners => f.write_str("its provisioners differ"),
            Self::ProvisionerVariable(name) => {
                write!(f, "the variable {name}, which its provisioners use, differs")
            }
            Self::Values => f.write_str("the values differ"),
            Self::ValuesOrOrder => {
                f.write_str("the values differ, or the order of the replacement")
            }
        }
    }
}
