//! Decides what the keys that approve and reject do to the changes under them, and when they have
//! to ask first.

use std::collections::HashSet;

use crate::analysis::{Approval, CauseRef, LoadedPlan, OnRejected};
use crate::plan::ChangeId;
use crate::render::plural;
use crate::review::{ChangeCause, Review, Verdict};

/// The changes that a key was pressed on.
pub struct MarkTarget {
    pub ids: Vec<ChangeId>,
    pub scope: MarkScope,
    /// Whether a fuzzy search selected the changes.
    pub fuzzy: bool,
    /// The cause whose row the key was pressed on or below, if any.
    pub cause: Option<CauseRef>,
}

/// How much of the tree a key covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MarkScope {
    /// The row of one change.
    One,
    /// A row with all rows below it.
    Branch,
    /// All that the filter shows, or all that an export pulls in.
    All,
}

/// What a key is about to do.
pub enum PendingMark {
    /// `caution` is why the key has to be pressed again first, if it has to.
    Approve {
        approval: Approval,
        /// The changes that are approved only once their other causes are.
        waiting: Vec<ChangeCause>,
        caution: Option<String>,
    },
    Reject(Vec<ChangeId>),
    /// The key was pressed on changes that have its verdict already, and takes that back.
    Clear {
        ids: Vec<ChangeId>,
        waiting: Vec<ChangeCause>,
        kept_rejected: usize,
    },
}

impl MarkTarget {
    pub fn approve(&self, loaded: &LoadedPlan) -> PendingMark {
        let is_one = self.scope == MarkScope::One;
        let waiting = self
            .cause
            .map(|cause| loaded.waiting_for_other_causes(cause, &self.ids))
            .unwrap_or_default();
        let waits: HashSet<_> = waiting.iter().map(|each| each.change).collect();
        let unapproved = self
            .ids
            .iter()
            .copied()
            .filter(|id| loaded.review.lacks_approval(*id) && !waits.contains(id));
        let on_rejected = if is_one { OnRejected::Override } else { OnRejected::Keep };
        let approval = Approval::new(loaded, unapproved, on_rejected);
        let is_approved =
            |each: &ChangeCause| loaded.review.approved_causes(each.change).contains(&each.cause);
        if approval.ids.is_empty()
            && waiting.iter().all(is_approved)
            && self.scope != MarkScope::All
        {
            let ids = self.with_verdict(loaded, Verdict::Approved);
            return PendingMark::Clear { ids, waiting, kept_rejected: approval.kept_rejected };
        }
        let caution = if is_one { None } else { self.caution(loaded, &approval) };
        PendingMark::Approve { approval, waiting, caution }
    }

    pub fn reject(&self, loaded: &LoadedPlan) -> PendingMark {
        let all = self.ids.iter().copied().filter(|id| loaded.review.verdict(*id).is_some());
        let ids: Vec<_> = all.collect();
        if self.with_verdict(loaded, Verdict::Rejected) == ids {
            PendingMark::Clear { ids, waiting: Vec::new(), kept_rejected: 0 }
        } else {
            PendingMark::Reject(ids)
        }
    }

    fn with_verdict(&self, loaded: &LoadedPlan, verdict: Verdict) -> Vec<ChangeId> {
        let has_verdict = |id: &ChangeId| loaded.review.verdict(*id) == Some(verdict);
        self.ids.iter().copied().filter(has_verdict).collect()
    }

    fn caution(&self, loaded: &LoadedPlan, approval: &Approval) -> Option<String> {
        let (count, high_risk) = (approval.ids.len(), approval.high_risk(&loaded.analysis));
        let reasons = [
            (high_risk > 0).then(|| format!("{high_risk} high risk")),
            (approval.destroys > 0).then(|| plural(approval.destroys, "destroy")),
            (self.fuzzy && count > 0).then(|| "fuzzy hits".to_owned()),
        ];
        let reasons: Vec<_> = reasons.into_iter().flatten().collect();
        (!reasons.is_empty())
            .then(|| format!("{} with {}", plural(count, "change"), reasons.join(", ")))
    }
}

impl PendingMark {
    pub fn caution(&self) -> Option<&str> {
        match self {
            Self::Approve { caution, .. } => caution.as_deref(),
            Self::Reject(_) | Self::Clear { .. } => None,
        }
    }

    /// The changes that a confirmation names: the destroys, and then the other high risks.
    pub fn dangerous(&self, loaded: &LoadedPlan) -> Vec<ChangeId> {
        let Self::Approve { approval, .. } = self else { return Vec::new() };
        let rank = |id: &ChangeId| {
            (!loaded.plan()[*id].action.destroys(), !loaded.analysis.is_high_risk(*id))
        };
        let mut ids =
            Vec::from_iter(approval.ids.iter().copied().filter(|id| rank(id) != (true, true)));
        ids.sort_by_cached_key(rank);
        ids
    }

    pub fn apply(&self, review: &mut Review) {
        match self {
            Self::Approve { approval, waiting, .. } => {
                review.set_with_causes(&approval.ids, waiting, Verdict::Approved)
            }
            Self::Reject(ids) => review.set(ids, Verdict::Rejected, None),
            Self::Clear { ids, waiting, .. } => {
                review.set_with_causes(ids, waiting, Verdict::Unreviewed)
            }
        }
    }

    /// The message for the footer. `None` for a single change, whose row shows the result.
    pub fn message(&self) -> Option<String> {
        let (verb, ids, kept_rejected) = match self {
            Self::Approve { approval, .. } => ("Approved", &approval.ids, approval.kept_rejected),
            Self::Reject(ids) => ("Rejected", ids, 0),
            Self::Clear { ids, kept_rejected, .. } => ("Cleared", ids, *kept_rejected),
        };
        let done = format!("{verb} {}", plural(ids.len(), "change"));
        let waiting_count = match self {
            Self::Approve { waiting, .. } => waiting.len(),
            Self::Clear { waiting, .. } if ids.is_empty() && !waiting.is_empty() => {
                return Some("Cleared".to_owned());
            }
            _ => 0,
        };
        let done = match waiting_count {
            0 => done,
            1 => format!("{done}; 1 has other causes to approve"),
            _ => format!("{done}; {waiting_count} have other causes to approve"),
        };
        match (ids.len(), kept_rejected) {
            (_, 0) if waiting_count > 0 => Some(done),
            (0, 0) => Some("Nothing here needs approval".to_owned()),
            (1, 0) => None,
            (_, 0) => Some(done),
            (_, 1) => Some(format!("{done}; 1 stays rejected")),
            _ => Some(format!("{done}; {kept_rejected} stay rejected")),
        }
    }
}
