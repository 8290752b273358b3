//! The reviewer's decisions, and how they are stored.
//!
//! In memory a `Review` holds a `Decision` for each `ChangeId`. On disk the `ReviewFile` holds a
//! `Mark` for each address, with a fingerprint of the change that was reviewed. `MarkContext`
//! converts between the two, and finds the marks that have gone stale.

mod against;
mod applied;
mod file;
mod history;
mod mark;
mod provisioners;
mod reads;
mod stale;
mod verdict;

use std::collections::HashSet;
use std::time::Duration;

use rayon::prelude::*;

pub use against::{Aspect, Difference, compare};
pub use applied::{Approvals, approvals, clear_outdated_rejections, renew_marks};
pub use file::{ReviewFile, ReviewFileError};
pub use history::{Note, reviewer};
pub use mark::{Mark, MarkContext, Marks};
pub use provisioners::ProvisionerIndex;
pub use reads::DeferredReads;
pub use verdict::{ReviewProgress, Verdict};

use self::history::History;
use self::stale::StaleReason;
use crate::cause::CauseId;
use crate::plan::{Change, ChangeId, Plan};

/// The verdict and the notes on one change.
#[derive(Clone, Debug, Default)]
pub struct Decision {
    pub verdict: Verdict,
    history: History,
    /// The stored mark that the decision came from, until a new verdict is given.
    pub restored: Option<Box<RestoredMark>>,
    /// The causes of the change that are approved, while others are not. They are not stored.
    approved_causes: Vec<CauseId>,
}

/// A mark from the review file, and why it no longer holds if it is stale.
#[derive(Clone, Debug)]
pub struct RestoredMark {
    pub mark: Mark,
    pub why_stale: Option<StaleReason>,
}

impl Decision {
    fn from_mark(mut mark: Mark, why_stale: Option<StaleReason>) -> Self {
        Self {
            verdict: if why_stale.is_some() { Verdict::Stale } else { mark.verdict },
            history: std::mem::take(&mut mark.history),
            restored: Some(Box::new(RestoredMark { mark, why_stale })),
            approved_causes: Vec::new(),
        }
    }

    pub fn why_stale(&self) -> Option<&StaleReason> {
        self.restored.as_ref()?.why_stale.as_ref()
    }

    /// The notes, oldest first. They are not masked.
    pub fn notes(&self) -> &[Note] {
        &self.history.notes
    }

    pub fn note_by(&self, author: &str) -> Option<&str> {
        self.history.note_by(author)
    }

    /// Who gave the verdict: the author of the stored mark, or else the current `user`.
    pub fn reviewer<'a>(&'a self, user: &'a str) -> Option<&'a str> {
        let by = self.restored.as_ref().map_or(user, |restored| &restored.mark.by);
        (self.verdict != Verdict::Unreviewed).then_some(by)
    }

    /// The verdict as it was given, whether or not it still holds.
    fn given_verdict(&self) -> Verdict {
        self.restored.as_ref().map_or(self.verdict, |restored| restored.mark.verdict)
    }
}

/// One cause of one change.
#[derive(Clone, Copy)]
pub struct ChangeCause {
    pub change: ChangeId,
    pub cause: CauseId,
}

/// A decision with the id of its change.
#[derive(Clone, Debug)]
pub struct ChangeDecision {
    pub id: ChangeId,
    decision: Decision,
}

/// The decisions on all changes of one plan, with undo.
pub struct Review {
    /// The decision for each change id. `None` for an entry that needs no review.
    decisions: Vec<Option<Decision>>,
    /// A compact copy of each verdict in `decisions`, since every frame counts them all.
    verdicts: Vec<Option<Verdict>>,
    /// For each step that can be undone, the decisions that it replaced.
    undo_steps: Vec<Vec<ChangeDecision>>,
    /// The decisions that `take_unsaved` has not yet returned.
    unsaved: Vec<ChangeDecision>,
}

impl Review {
    pub fn new(plan: &Plan) -> Self {
        let undecided = |(_, change): (_, &Change)| change.needs_review().then(Decision::default);
        let decisions = Vec::from_iter(plan.entries().map(undecided));
        let verdicts = decisions.iter().map(|decision| Some(decision.as_ref()?.verdict)).collect();
        Self { decisions, verdicts, undo_steps: Vec::new(), unsaved: Vec::new() }
    }

    /// Merges in decisions from the review file, and returns the changes whose verdict or notes
    /// differ as a result.
    pub fn merge(&mut self, decisions: Vec<ChangeDecision>) -> Vec<ChangeId> {
        let mut changed = Vec::new();
        for ChangeDecision { id, decision: stored } in decisions {
            let Some(ours) = &mut self.decisions[id.index()] else { continue };
            let (given_verdict, notes) = (ours.given_verdict(), ours.notes().to_vec());
            let stored_wins =
                ours.history.merge(given_verdict, &stored.history, stored.given_verdict());
            if stored_wins {
                (ours.verdict, ours.restored) = (stored.verdict, stored.restored);
                ours.approved_causes.clear();
                self.verdicts[id.index()] = Some(ours.verdict);
            }
            if stored_wins || ours.notes() != notes {
                changed.push(id);
            }
        }
        // An undo must not take back what another reviewer has done.
        let changed_by_others: HashSet<_> = changed.iter().collect();
        self.undo_steps.retain_mut(|step| {
            step.retain(|previous| !changed_by_others.contains(&previous.id));
            !step.is_empty()
        });
        changed
    }

    pub fn decision(&self, id: ChangeId) -> Option<&Decision> {
        self.decisions[id.index()].as_ref()
    }

    /// The verdict on a change. `None` if it needs no review.
    pub fn verdict(&self, id: ChangeId) -> Option<Verdict> {
        self.verdicts[id.index()]
    }

    /// Whether the change needs a review, and is not approved as it now stands.
    pub fn lacks_approval(&self, id: ChangeId) -> bool {
        self.verdict(id).is_some_and(|verdict| verdict != Verdict::Approved)
    }

    /// Whether the change was rejected, even if that mark is now stale: someone objected, and has
    /// not said otherwise.
    pub fn was_rejected(&self, id: ChangeId) -> bool {
        self.decision(id).is_some_and(|decision| decision.given_verdict() == Verdict::Rejected)
    }

    /// Whether the change was approved, and that mark is now stale.
    pub fn has_stale_approval(&self, id: ChangeId) -> bool {
        self.verdict(id) == Some(Verdict::Stale) && !self.was_rejected(id)
    }

    pub fn progress(&self, ids: impl IntoIterator<Item = ChangeId>) -> ReviewProgress {
        let mut progress = ReviewProgress::default();
        for verdict in ids.into_iter().filter_map(|id| self.verdict(id)) {
            progress.approved += usize::from(verdict == Verdict::Approved);
            progress.rejected += usize::from(verdict == Verdict::Rejected);
            progress.undecided += usize::from(verdict.needs_decision());
            progress.stale += usize::from(verdict == Verdict::Stale);
        }
        progress
    }

    /// Gives `ids` a verdict, as one step that can be undone. `Unreviewed` also deletes their
    /// notes. `note` replaces the current user's note.
    pub fn set(&mut self, ids: &[ChangeId], verdict: Verdict, note: Option<&str>) {
        let author = reviewer();
        self.modify_as_step(ids, |decision| {
            (decision.verdict, decision.restored) = (verdict, None);
            decision.approved_causes.clear();
            decision.history.decide(verdict);
            if verdict == Verdict::Unreviewed {
                decision.history.reset_notes(&[]);
            }
            note.inspect(|text| decision.history.annotate(&author, text));
        });
    }

    /// The causes of a change that are approved, while the change waits for its others.
    pub fn approved_causes(&self, id: ChangeId) -> &[CauseId] {
        self.decision(id).map_or(&[], |decision| &decision.approved_causes)
    }

    /// Gives `ids` a verdict, and in the same step approves one cause of each change that is
    /// `waiting` for its others. Any other verdict takes that approval back.
    pub fn set_with_causes(&mut self, ids: &[ChangeId], waiting: &[ChangeCause], verdict: Verdict) {
        let step_count = self.undo_steps.len();
        self.set(ids, verdict, None);
        let mut step = self.undo_steps.drain(step_count..).next().unwrap_or_default();
        for &ChangeCause { change: id, cause } in waiting {
            let Some(decision) = &mut self.decisions[id.index()] else { continue };
            step.push(ChangeDecision { id, decision: decision.clone() });
            decision.approved_causes.retain(|other| *other != cause);
            decision.approved_causes.extend((verdict == Verdict::Approved).then_some(cause));
        }
        self.undo_steps.extend((!step.is_empty()).then_some(step));
    }

    /// Replaces the current user's note on `ids`, as one step that can be undone.
    pub fn annotate(&mut self, ids: &[ChangeId], note: &str) {
        let author = reviewer();
        self.modify_as_step(ids, |decision| decision.history.annotate(&author, note));
    }

    /// Undoes the last step, and returns the changes that it was about.
    pub fn undo(&mut self) -> Vec<ChangeId> {
        let step = self.undo_steps.pop().unwrap_or_default();
        for ChangeDecision { id, decision: old } in step.iter().rev() {
            let Some(current) = &mut self.decisions[id.index()] else { continue };
            let had_other_causes = current.approved_causes != old.approved_causes;
            current.approved_causes.clone_from(&old.approved_causes);
            // A step that only marked a cause has stored nothing.
            if had_other_causes && current.verdict == old.verdict {
                continue;
            }
            self.modify(*id, |decision| {
                (decision.verdict, decision.restored) = (old.verdict, old.restored.clone());
                decision.history.decide(old.given_verdict());
                decision.history.reset_notes(old.notes());
            });
        }
        step.iter().map(|previous| previous.id).collect()
    }

    /// Returns the decisions made since the last call, for the caller to save.
    pub fn take_unsaved(&mut self) -> Vec<ChangeDecision> {
        std::mem::take(&mut self.unsaved)
    }

    /// Applies `update` to the decisions on `ids`, as one step that can be undone.
    fn modify_as_step(&mut self, ids: &[ChangeId], update: impl Fn(&mut Decision)) {
        let step: Vec<_> = ids.iter().filter_map(|&id| self.modify(id, &update)).collect();
        if !step.is_empty() {
            self.undo_steps.push(step);
        }
    }

    /// Applies `update` to one decision, and returns the decision as it was before.
    fn modify(&mut self, id: ChangeId, update: impl Fn(&mut Decision)) -> Option<ChangeDecision> {
        let decision = self.decisions[id.index()].as_mut()?;
        let old = ChangeDecision { id, decision: decision.clone() };
        update(decision);
        self.verdicts[id.index()] = Some(decision.verdict);
        self.unsaved.push(ChangeDecision { id, decision: decision.clone() });
        Some(old)
    }
}

impl MarkContext<'_> {
    /// Converts the `wanted` among `marks` into decisions on the plan's changes. `lifetime` is how
    /// long an approval holds.
    pub fn decisions(
        self,
        marks: &Marks,
        lifetime: Option<Duration>,
        wanted: impl Fn(&Mark) -> bool,
    ) -> Vec<ChangeDecision> {
        if marks.is_empty() {
            return Vec::new();
        }
        let reviewable = self.plan.entries().filter(|(_, change)| change.needs_review());
        let found: Vec<_> =
            reviewable.filter_map(|(id, _)| Some((id, self.find(marks, id, &wanted)?))).collect();
        let restore = |(id, mark): (ChangeId, Mark)| {
            // A mark without a verdict has nothing that could go stale.
            let has_verdict = mark.verdict != Verdict::Unreviewed;
            let why_stale = has_verdict.then(|| self.why_stale(&mark, id, lifetime)).flatten();
            ChangeDecision { id, decision: Decision::from_mark(mark, why_stale) }
        };
        found.into_par_iter().map(restore).collect()
    }

    /// Converts decisions into marks for the review file.
    pub fn marks(self, decisions: &[ChangeDecision]) -> Vec<Mark> {
        let to_mark =
            |ChangeDecision { id, decision: Decision { verdict, mut history, restored, .. } }| {
                for note in &mut history.notes {
                    note.text = self.secrets.mask(&note.text).to_string();
                }
                match restored {
                    // A note or an undo keeps the old mark, so that it does not renew an approval.
                    Some(restored) => {
                        let mut mark = restored.mark;
                        mark.history = history;
                        mark
                    }
                    None => self.mark(id, verdict, history),
                }
            };
        decisions.iter().cloned().map(to_mark).collect()
    }
}

#[cfg(test)]
mod tests;
