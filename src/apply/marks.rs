//! Keeps the marks that a run has left over in step with the state.
//!
//! An error in saving these is ignored: they then stay stale or rejected, which passes nothing.

use super::Driver;
use super::history::{ApplyHistory, changes_nothing};
use crate::analysis::{Analysis, LoadedPlan};
use crate::plan::ChangeId;
use crate::query::Query;
use crate::review::{self, Verdict};

impl Driver {
    /// Whether a change that is still marked has unknown values, and depends on one that the last run
    /// has applied.
    pub(super) fn may_renew_marks(&self, history: &ApplyHistory) -> bool {
        let Some(run) = history.run_to_follow_up().filter(|run| !run.is_complete()) else {
            return false;
        };
        let mut left = LoadedPlan::undecided(run.analysis.clone());
        if !self.loader.review_file().is_ok_and(|file| left.restore_marks(&file).is_ok()) {
            return false;
        }
        let is_marked_and_unknown = |id: &ChangeId| {
            matches!(left.review.verdict(*id), Some(Verdict::Approved | Verdict::Rejected))
                && left.plan()[*id].has_unknown_values()
        };
        let marked: Vec<_> = left.all_ids().filter(is_marked_and_unknown).collect();
        let changed: Vec<_> = run.stacks.values().flat_map(|stack| stack.changed()).collect();
        run.analysis.pulled_in_by(&marked).any(|each| changed.binary_search(&each.id).is_ok())
    }

    /// Renews the marks that have gone stale in the `later` plan only because the last run has made
    /// unknown values known. A change whose risk has risen needs a new review.
    pub(super) fn renew_marks(&self, history: &ApplyHistory, later: &Analysis) {
        let (Some(run), Ok(review_file)) = (history.run_to_follow_up(), self.loader.review_file())
        else {
            return;
        };
        let earlier = &run.analysis;
        let is_no_riskier =
            |old, new| later.assessment(new).risk.level <= earlier.assessment(old).risk.level;
        let changed_stacks = run.stacks.iter().filter(|(_, result)| !result.changed().is_empty());
        let _ = review_file.update(|marks| {
            let renew = |(id, _): (&_, _)| {
                review::renew_marks(
                    marks,
                    *id,
                    earlier.mark_context(),
                    later.mark_context(),
                    is_no_riskier,
                )
            };
            changed_stacks.flat_map(renew).collect()
        });
    }

    /// Brings the marks up to date before tfsift exits: it clears the rejections that are over, and
    /// plans once more if that could renew a mark.
    pub(super) fn settle_marks(&self, history: &mut ApplyHistory) {
        let Ok(review_file) = self.loader.review_file() else { return };
        let applied =
            history.last_run.as_ref().filter(|run| run.is_success()).map(|run| &run.analysis);
        let unchanged = history.plan.as_ref().filter(|analysis| changes_nothing(&analysis.plan));
        for analysis in applied.into_iter().chain(unchanged) {
            let _ = review_file
                .update(|marks| review::clear_outdated_rejections(marks, analysis.mark_context()));
        }
        if history.plan.is_none() && !self.control.is_stopping() && self.may_renew_marks(history) {
            let _ = self.plan_all(history, &Query::default());
            // Nobody asked for that plan, so the summary does not go by it.
            history.plan = None;
        }
    }
}
