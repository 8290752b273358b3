//! Approves many changes at once, for `tfsift mark approve` and for the explorer's keys, also by cause.

use rayon::prelude::*;

use super::{Analysis, CauseRef, LoadedPlan, Outline, RowId};
use crate::plan::ChangeId;
use crate::review::{ChangeCause, Review, ReviewProgress, Verdict};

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

impl LoadedPlan {
    /// Those of the changes `ids` that have `cause`, and another cause that is not approved.
    pub fn waiting_for_other_causes(&self, cause: CauseRef, ids: &[ChangeId]) -> Vec<ChangeCause> {
        let cause = self.analysis.cause(cause);
        let waiting = |&change: &ChangeId| {
            let (causes, approved) =
                (self.analysis.causes_in_stack_of(change), self.review.approved_causes(change));
            let (ours, others): (Vec<_>, Vec<_>) =
                causes.ids_of(change).iter().partition(|id| causes[**id] == *cause);
            let is_waiting = self.review.lacks_approval(change)
                && !self.review.was_rejected(change)
                && others.iter().any(|id| !approved.contains(id));
            ours.into_iter()
                .filter(move |_| is_waiting)
                .map(move |cause| ChangeCause { change, cause })
        };
        ids.iter().flat_map(waiting).collect()
    }

    /// The verdicts at and below `row`. Under a cause, a change that only waits for its other causes
    /// counts as approved.
    pub fn progress_of_row(&self, outline: &Outline, row: RowId) -> ReviewProgress {
        let Some(cause) = outline.cause_of(row).map(|cause| self.analysis.cause(cause)) else {
            return self.review.progress(outline.changes(row));
        };
        let is_approved = |id: &ChangeId| {
            self.review
                .approved_causes(*id)
                .iter()
                .any(|each| self.analysis.causes_in_stack_of(*id)[*each] == *cause)
        };
        let mut progress = self.review.progress(outline.changes(row).filter(|id| !is_approved(id)));
        progress.approved += outline.changes(row).filter(is_approved).count();
        progress
    }
}
