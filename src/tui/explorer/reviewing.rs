//! Marking changes, and finding the next one to look at.

use super::Explorer;
use crate::analysis::Leaf;
use crate::plan::ChangeId;
use crate::render::{self, Tone};
use crate::review::{Entry, Verdict};
use crate::tui::input::{Action, Direction, OnRow};
use crate::tui::parts::layout::Focus;
use crate::tui::parts::marking::{Marking, Reach, Scope};

impl Explorer {
    pub(super) fn scope(&self, ids: Vec<ChangeId>, reach: Reach) -> Scope {
        Scope { ids, reach, fuzzy: self.filter.selection.highlighter.is_fuzzy() }
    }

    pub(super) fn mark(&mut self, action: Action, marking: Marking, confirmed: bool) {
        if let Some(caution) = marking.caution.as_ref().filter(|_| !confirmed) {
            self.prompt.ask(action);
            self.say(&format!("{caution}: {} again approves", self.key(action)), Tone::Warning);
            return;
        }
        self.analysis.review.set(&marking.ids, marking.verdict, None);
        if marking.verdict == Verdict::Rejected {
            self.just_rejected.clone_from(&marking.ids);
        }
        if marking.ids.len() != 1 || marking.spared > 0 {
            self.say(&marking.outcome(), Tone::Plain);
        }
        let clears = marking.verdict == Verdict::Unreviewed && !marking.ids.is_empty();
        if matches!(action, Action::Row(OnRow::Approve | OnRow::Reject)) && !clears {
            self.tree.step_over();
        }
        self.follow_marks();
    }

    /// Takes in what another writer has decided, and returns whether that changes anything.
    pub(super) fn merge_marks(&mut self, entries: Vec<Entry>) -> bool {
        let ids = self.analysis.review.merge(entries);
        let what = match ids[..] {
            [] => return false,
            [id] => {
                let verdict = self.analysis.review.verdict(id).unwrap_or_default().name();
                format!("{} is {verdict}", self.analysis.plan()[id].address)
            }
            _ => render::plural(ids.len(), "mark"),
        };
        if !self.prompt.is_open() {
            self.say(&format!("The review file has changed: {what}"), Tone::Warning);
        }
        self.follow_marks();
        self.renew_export();
        true
    }

    pub(super) fn follow_marks(&mut self) {
        self.pulls.outdate();
        if self.filter.query.asks_for_verdicts() {
            self.refilter();
        }
    }

    pub(super) fn undo(&mut self) {
        let ids = self.analysis.review.undo();
        self.follow_marks();
        if let [id] = ids[..] {
            self.tree.reveal_first(|item| item.change() == Some(id));
        }
        match ids.len() {
            0 => self.say("Nothing to undo", Tone::Plain),
            count => {
                self.say(&format!("Undone for {}", render::plural(count, "change")), Tone::Plain)
            }
        }
    }

    pub(super) fn seek_unreviewed(&mut self, direction: Direction) {
        let review = &self.analysis.review;
        let is_left = |leaf| matches!(leaf, Leaf::Change(id) if review.verdict(id).is_some_and(Verdict::is_open));
        match (self.tree.seek(direction, is_left), review.progress(self.analysis.all_ids()).left) {
            (Some(node), _) => self.tree.reveal(node),
            (None, 0) => self.say(
                &format!("All is reviewed: {} exports", self.key(Action::Export)),
                Tone::Approved,
            ),
            (None, left) => {
                self.say(&format!("The filter hides the {left} still unreviewed"), Tone::Warning)
            }
        }
    }

    /// Every change that a query leaves in the tree is a hit.
    pub(super) fn seek_hit(&mut self, direction: Direction) {
        if self.filter.query.is_empty() {
            self.say(
                &format!("No search is on: {} starts one", self.key(Action::Search)),
                Tone::Plain,
            );
            return;
        }
        let is_in_diff =
            self.focus == Focus::Diff && self.pane.seek(direction, |row| row.line.has_hit());
        if !is_in_diff && let Some(node) = self.tree.seek(direction, |_| true) {
            self.tree.reveal(node);
        }
    }

    pub(super) fn go_to_cause(&mut self) {
        let insights = self.analysis.findings.insights_so_far();
        let cause = self.current_change().and_then(|id| insights?.causes.of(id).first().copied());
        match cause.map(|cause| self.tree.find(|item| item.change() == Some(cause))) {
            Some(Some(node)) => self.tree.reveal(node),
            Some(None) => self.say("The filter hides its cause", Tone::Warning),
            None => self.say("No other change is known to cause this one", Tone::Plain),
        }
    }
}
