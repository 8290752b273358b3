//! The verdicts that a change can have, and their counts.

use serde::{Deserialize, Serialize};

/// The state of a change's review. A reviewer gives `Approved` or `Rejected`. The other two stand
/// for a change that has no verdict, or none that still holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// No verdict was given, or it was cleared or spent. The change may still have notes.
    #[default]
    Unreviewed,
    Approved,
    Rejected,
    /// The change has a mark that no longer holds. This is worked out on loading, and never stored.
    #[serde(skip)]
    Stale,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreviewed => "unreviewed",
            Self::Approved => "approved",
            Self::Rejected => "rejected",
            Self::Stale => "stale",
        }
    }

    /// Whether the change still needs a decision.
    pub fn needs_decision(self) -> bool {
        matches!(self, Self::Unreviewed | Self::Stale)
    }
}

/// How many of some changes have each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReviewProgress {
    pub approved: usize,
    pub rejected: usize,
    /// The changes that are unreviewed or stale.
    pub undecided: usize,
    /// The part of `left` that is stale.
    pub stale: usize,
}

impl ReviewProgress {
    /// Whether any change has a mark, a stale one included.
    pub fn has_marks(self) -> bool {
        self.approved + self.rejected + self.stale > 0
    }

    pub fn total(self) -> usize {
        self.approved + self.rejected + self.undecided
    }
}
