//! What can be decided about a change, and how far a review has got.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Unreviewed,
    Approved,
    Rejected,
    /// It was marked, and the mark no longer holds.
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

    pub fn is_open(self) -> bool {
        matches!(self, Self::Unreviewed | Self::Stale)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub approved: usize,
    pub rejected: usize,
    /// Unreviewed or stale.
    pub left: usize,
    pub stale: usize,
}

impl Progress {
    /// Whether any change has a mark, a stale one included.
    pub fn has_marks(self) -> bool {
        self.approved + self.rejected + self.stale > 0
    }

    pub fn total(self) -> usize {
        self.approved + self.rejected + self.left
    }
}
