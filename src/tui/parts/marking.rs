//! Decides what the keys that approve and reject do to the changes under them, and when they have
//! to ask first.

use crate::analysis::{Analysis, Approval, OnRejected};
use crate::plan::ChangeId;
use crate::render::plural;
use crate::review::{Review, Verdict};

/// The changes that a key was pressed on.
pub struct Scope {
    pub ids: Vec<ChangeId>,
    pub reach: Reach,
    /// Whether a fuzzy search selected the changes.
    pub fuzzy: bool,
}

/// How much of the tree a key covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The row of one change.
    One,
    /// A row with all rows below it.
    Branch,
    /// All that the filter shows, or all that an export pulls in.
    All,
}

/// What a key is about to do.
pub enum Marking {
    /// `caution` is why the key has to be pressed again first, if it has to.
    Approve {
        approval: Approval,
        caution: Option<String>,
    },
    Reject(Vec<ChangeId>),
    /// The key was pressed on changes that have its verdict already, and takes that back.
    Clear {
        ids: Vec<ChangeId>,
        kept_rejected: usize,
    },
}

impl Scope {
    pub fn approve(&self, analysis: &Analysis) -> Marking {
        let is_one = self.reach == Reach::One;
        let unapproved = self.ids.iter().copied().filter(|id| analysis.review.lacks_approval(*id));
        let on_rejected = if is_one { OnRejected::Override } else { OnRejected::Keep };
        let approval = Approval::new(analysis, unapproved, on_rejected);
        if approval.ids.is_empty() && self.reach != Reach::All {
            let ids = self.having(analysis, Verdict::Approved);
            return Marking::Clear { ids, kept_rejected: approval.kept_rejected };
        }
        let caution = if is_one { None } else { self.caution(analysis, &approval) };
        Marking::Approve { approval, caution }
    }

    pub fn reject(&self, analysis: &Analysis) -> Marking {
        let all = self.ids.iter().copied().filter(|id| analysis.review.verdict(*id).is_some());
        let ids: Vec<_> = all.collect();
        if self.having(analysis, Verdict::Rejected) == ids {
            Marking::Clear { ids, kept_rejected: 0 }
        } else {
            Marking::Reject(ids)
        }
    }

    fn having(&self, analysis: &Analysis, verdict: Verdict) -> Vec<ChangeId> {
        let has_verdict = |id: &ChangeId| analysis.review.verdict(*id) == Some(verdict);
        self.ids.iter().copied().filter(has_verdict).collect()
    }

    fn caution(&self, analysis: &Analysis, approval: &Approval) -> Option<String> {
        let (count, high_risk) = (approval.ids.len(), approval.high_risk(&analysis.findings));
        let concerns = [
            (high_risk > 0).then(|| format!("{high_risk} high risk")),
            (approval.destroys > 0).then(|| plural(approval.destroys, "destroy")),
            (self.fuzzy && count > 0).then(|| "fuzzy hits".to_owned()),
        ];
        let concerns: Vec<_> = concerns.into_iter().flatten().collect();
        (!concerns.is_empty())
            .then(|| format!("{} with {}", plural(count, "change"), concerns.join(", ")))
    }
}

impl Marking {
    pub fn caution(&self) -> Option<&str> {
        match self {
            Self::Approve { caution, .. } => caution.as_deref(),
            Self::Reject(_) | Self::Clear { .. } => None,
        }
    }

    pub fn apply(&self, review: &mut Review) {
        match self {
            Self::Approve { approval, .. } => approval.apply(review, None),
            Self::Reject(ids) => review.set(ids, Verdict::Rejected, None),
            Self::Clear { ids, .. } => review.set(ids, Verdict::Unreviewed, None),
        }
    }

    /// The message for the footer. `None` for a single change, whose row shows the result.
    pub fn outcome(&self) -> Option<String> {
        let (verb, ids, kept_rejected) = match self {
            Self::Approve { approval, .. } => ("Approved", &approval.ids, approval.kept_rejected),
            Self::Reject(ids) => ("Rejected", ids, 0),
            Self::Clear { ids, kept_rejected } => ("Cleared", ids, *kept_rejected),
        };
        let done = format!("{verb} {}", plural(ids.len(), "change"));
        match (ids.len(), kept_rejected) {
            (0, 0) => Some("Nothing here needs approval".to_owned()),
            (1, 0) => None,
            (_, 0) => Some(done),
            _ => Some(format!("{done}; {kept_rejected} stay rejected")),
        }
    }
}
