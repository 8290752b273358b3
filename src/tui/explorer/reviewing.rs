//! Marks changes, takes in the marks of the review file, and finds the next change to look at.

use std::time::Duration;

use super::{Explorer, Mode};
use crate::analysis::OutlineRow;
use crate::plan::ChangeId;
use crate::render::{self, Line, Tone};
use crate::review::{ReviewProgress, Verdict};
use crate::tui::components::marking::{MarkScope, MarkTarget, PendingMark};
use crate::tui::input::{Direction, KeyCommand, RowCommand};
use crate::tui::model::MarksUpdate;

/// Stored marks that take longer than this to check are shown after a plan's first frame.
const MARKS_TIMEOUT: Duration = Duration::from_millis(10);

impl Explorer {
    pub(super) fn mark_target(&self, ids: Vec<ChangeId>, scope: MarkScope) -> MarkTarget {
        let row = self.tree.current().filter(|_| scope == MarkScope::Branch);
        let cause = row.and_then(|row| self.tree.outline.cause_of(row));
        MarkTarget { ids, scope, cause, fuzzy: self.filter.selection.highlighter.is_fuzzy() }
    }

    /// Carries out `pending`, or asks for the key of `command` again if it needs a confirmation.
    pub(super) fn mark(&mut self, command: KeyCommand, pending: PendingMark, confirmed: bool) {
        if let Some(caution) = pending.caution().filter(|_| !confirmed) {
            self.mode = Mode::confirm(command, pending.dangerous(self.loaded()));
            self.say(&format!("{caution}: {} again approves", self.key(command)), Tone::Warning);
            return;
        }
        pending.apply(&mut self.model.loaded.review);
        if let Some(message) = pending.message() {
            self.say(&message, Tone::Plain);
        }
        let clears = matches!(&pending, PendingMark::Clear { ids, waiting, .. } if !ids.is_empty() || !waiting.is_empty());
        if matches!(command, KeyCommand::Row(RowCommand::Approve | RowCommand::Reject)) && !clears {
            self.tree.step_over();
        }
        if let PendingMark::Reject(ids) = pending {
            self.just_rejected = ids;
        }
        self.follow_marks();
    }

    /// Gives a newly loaded plan a moment to get its marks, so that a small one is drawn with them.
    pub fn wait_briefly_for_marks(&mut self) {
        self.say("Restoring marks…", Tone::Plain);
        self.poll_marks(MARKS_TIMEOUT);
    }

    /// Takes in what has come from the review file, waiting up to `timeout` if nothing has. Returns
    /// whether another process has changed a mark.
    pub fn poll_marks(&mut self, timeout: Duration) -> bool {
        let mut has_changed = false;
        for update in self.model.poll_marks(timeout) {
            match update {
                MarksUpdate::Restored { any } => self.show_restored_marks(any),
                MarksUpdate::Changed(ids) => {
                    self.show_changed_marks(&ids);
                    has_changed = true;
                }
            }
            self.lay_out();
        }
        has_changed
    }

    fn show_restored_marks(&mut self, any: bool) {
        self.follow_marks();
        let ReviewProgress { approved, rejected, stale, .. } =
            self.loaded().review.progress(self.loaded().all_ids());
        let verb = if self.reload_message.is_some() { "Kept" } else { "Restored" };
        let restored = format!("{verb} {}", render::plural(approved + rejected, "mark"));
        let marks = match (approved + rejected, stale) {
            (0, 0) => Line::default(),
            (_, 0) => Line::styled(&restored, Tone::Plain.bold()),
            (0, _) => Line::styled(
                &format!("{} went stale", render::plural(stale, "mark")),
                Tone::Warning.bold(),
            ),
            _ => Line::styled(&format!("{restored}, and {stale} went stale"), Tone::Warning.bold()),
        };
        let message = Line::joined([self.reload_message.take().unwrap_or_default(), marks], ". ");
        self.message = (!message.is_empty()).then_some(message);
        if any && self.drop_queued_decisions() {
            self.say("Marks are restored. The keys pressed meanwhile were ignored", Tone::Warning);
        }
        self.resume();
    }

    fn show_changed_marks(&mut self, ids: &[ChangeId]) {
        let what = match *ids {
            [id] => {
                let verdict = self.model.loaded.review.verdict(id).unwrap_or_default().name();
                format!("{} is {verdict}", self.model.loaded.plan()[id].address)
            }
            _ => render::plural(ids.len(), "mark"),
        };
        // During an apply, it is the driver that changes the marks.
        if !self.mode.is_confirming() && self.progress_list.is_none() {
            self.say(&format!("The review file has changed: {what}"), Tone::Warning);
        }
        self.follow_marks();
        self.renew_dialog();
    }

    /// Updates what depends on the marks: the pull-ins, and a query such as `is:unreviewed`.
    pub(super) fn follow_marks(&mut self) {
        self.model.outdate_pull_ins();
        if self.filter.query.asks_for_verdicts() {
            self.refilter();
        }
    }

    pub(super) fn undo(&mut self) {
        let ids = self.model.loaded.review.undo();
        self.follow_marks();
        if let [id] = ids[..] {
            self.tree.reveal_change(id);
        }
        match ids.len() {
            0 => self.say("Nothing to undo", Tone::Plain),
            count => {
                self.say(&format!("Undone for {}", render::plural(count, "change")), Tone::Plain)
            }
        }
    }

    pub(super) fn seek_unreviewed(&mut self, direction: Direction) {
        let review = &self.model.loaded.review;
        let is_left = |row: &OutlineRow| {
            row.changes().any(|id| review.verdict(id).is_some_and(Verdict::needs_decision))
        };
        match (
            self.tree.seek(direction, is_left),
            review.progress(self.model.loaded.all_ids()).undecided,
        ) {
            (Some(row), _) => self.tree.reveal(row),
            (None, 0) => {
                let (command, verb) = match self.model.applier {
                    Some(_) => (KeyCommand::Apply, "applies"),
                    None => (KeyCommand::Export, "exports"),
                };
                self.say(&format!("All is reviewed: {} {verb}", self.key(command)), Tone::Approved)
            }
            (None, left) => {
                self.say(&format!("The filter hides the {left} still unreviewed"), Tone::Warning)
            }
        }
    }
}
