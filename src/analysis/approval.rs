//! Approves many changes at once, for `tfsift mark approve` and for the explorer's keys.

use rayon::prelude::*;

use super::{Analysis, LoadedPlan};
use crate::plan::ChangeId;
use crate::review::{Review, Verdict};

/// What an approval does to a change that someone has rejected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnRejected {
    /// The rejection stands. A key that covers many changes must not undo one unseen.
    Keep,
    /// The change is approved. That takes `mark approve`, or the key on the change's own row.
    Override,
}

/// An approval that has yet to be applied, with what the user should be told about it.
pub struct Approval {
    /// The changes that it approves.
    pub ids: Vec<ChangeId>,
    /// How many rejected changes it leaves as they are.
    pub kept_rejected: usize,
    /// How many of `ids` were rejected until now.
    pub overridden: usize,
    /// How many of `ids` destroy an object.
    pub destroys: usize,
}

impl Approval {
    /// Prepares to approve those of `ids` that need a review.
    pub fn new(
        loaded: &LoadedPlan,
        ids: impl IntoIterator<Item = ChangeId>,
        on_rejected: OnRejected,
    ) -> Self {
        let mut approval = Self { ids: Vec::new(), kept_rejected: 0, overridden: 0, destroys: 0 };
        for id in ids.into_iter().filter(|id| loaded.plan()[*id].needs_review()) {
            let was_rejected = loaded.review.was_rejected(id);
            if was_rejected && on_rejected == OnRejected::Keep {
                approval.kept_rejected += 1;
            } else {
                approval.ids.push(id);
                approval.overridden += usize::from(was_rejected);
                approval.destroys += usize::from(loaded.plan()[id].action.destroys());
            }
        }
        approval
    }

    /// How many of `ids` have a high risk. This diffs those that have not been diffed yet.
    pub fn high_risk(&self, analysis: &Analysis) -> usize {
        self.ids.par_iter().for_each(|id| _ = analysis.facts(*id));
        self.ids.iter().filter(|id| analysis.is_high_risk(**id)).count()
    }

    pub fn apply(&self, review: &mut Review, note: Option<&str>) {
        review.set(&self.ids, Verdict::Approved, note);
    }
}
