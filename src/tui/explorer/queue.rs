//! Holds input back while a decision would rest on something that is not known yet.
//!
//! Moving and searching never wait. But no change is marked before the stored marks are known or
//! while the filter has no result, and many are not marked at once without their risks. All later
//! input queues up behind such a key, or the cursor could move before it takes effect.

use super::Explorer;
use crate::render::Tone;
use crate::tui::input::{Event, KeyCommand, RowCommand};

impl Explorer {
    pub(super) fn has_to_wait(&self, event: &Event) -> bool {
        if matches!(event, Event::Resize(_) | Event::Wake) {
            return false;
        }
        let lacks_risks = self.loaded().analysis.insights_if_ready().is_none();
        match self.command_of(event) {
            Some(KeyCommand::Interrupt) => false,
            _ if !self.queue.is_empty() => true,
            _ if self.mode.is_typing() || self.mode.dialog().is_some() => false,
            _ if self.progress_list.is_some() => false,
            Some(KeyCommand::Apply | KeyCommand::Export) if self.model.is_planning() => false,
            Some(command) if self.model.is_restoring_marks() && command.depends_on_marks() => true,
            Some(KeyCommand::Row(RowCommand::Approve | RowCommand::Reject)) => {
                self.filter.pending || lacks_risks && self.current_change().is_none()
            }
            Some(KeyCommand::Export) if self.model.is_reloading() => true,
            Some(KeyCommand::ApproveAll | KeyCommand::CopyMoved | KeyCommand::Write) => {
                self.filter.pending || lacks_risks
            }
            Some(KeyCommand::Apply | KeyCommand::Export | KeyCommand::Cause | KeyCommand::Edit) => {
                self.filter.pending || lacks_risks || !self.loaded().analysis.are_causes_ready()
            }
            _ => false,
        }
    }

    pub(super) fn enqueue(&mut self, event: Event) {
        self.say("Waiting for the analysis…", Tone::Plain);
        self.queue.push(event);
    }

    /// Handles the queued events, up to the first that still has to wait.
    pub(super) fn resume(&mut self) {
        for event in std::mem::take(&mut self.queue) {
            self.dispatch(event);
        }
    }

    /// Whether the queue is empty, or only waits for a reload to finish.
    pub(super) fn queue_allows_reload(&self) -> bool {
        self.queue.first().is_none_or(|event| self.command_of(event) == Some(KeyCommand::Export))
    }

    /// Drops the input that is queued behind an export, and returns whether that included a key.
    /// Such a key was pressed before the user could see the new plan's export.
    pub(super) fn drop_queued_after_export(&mut self) -> bool {
        self.queue.drain(self.queue.len().min(1)..).any(|event| matches!(event, Event::Key(_)))
    }

    /// Empties the queue if it holds a decision, and returns whether it did. This is for when the
    /// screen has changed under the queued keys: one could undo a mark or hit another row.
    pub(super) fn drop_queued_decisions(&mut self) -> bool {
        let has_decision = self.queue.iter().any(|event| self.is_decision(event));
        if has_decision {
            self.queue.clear();
        }
        has_decision
    }

    /// Whether `event` is a key that approves or rejects.
    pub(super) fn is_decision(&self, event: &Event) -> bool {
        self.command_of(event).is_some_and(KeyCommand::decides)
    }

    fn command_of(&self, event: &Event) -> Option<KeyCommand> {
        let Event::Key(key) = event else { return None };
        self.settings.keymap.command(*key)
    }
}
