//! Reloads the plan, keeping the cursor, the folds, the filter and the marks.
//!
//! The old plan stays on screen and in use while the new one loads. So a key always acts on the
//! plan that the user saw, and the fingerprint of its mark decides whether that holds for the new
//! one.

use std::sync::Arc;
use std::time::Duration;

use super::{Explorer, Mode};
use crate::render::{self, Line, Tone};
use crate::tui::components::tree::Tree;

impl Explorer {
    pub(super) fn start_reload(&mut self) {
        if self.model.can_reload() {
            self.model.start_reload(&self.filter.query);
            self.is_idle = true;
            self.say("Reloading…", Tone::Plain);
        } else {
            self.say("Only a plan from a file or a folder can be reloaded", Tone::Warning);
        }
    }

    /// Switches to the reloaded plan if it is ready, or gets ready within `timeout`, and the user
    /// is not in the middle of something. Returns whether the reload has ended.
    pub fn finish_reload(&mut self, timeout: Duration) -> bool {
        // A note and a confirmation hold change ids, and a run of keys is meant for one screen.
        let is_busy = matches!(self.mode, Mode::Note(_) | Mode::Confirm(_)) || !self.is_idle;
        if is_busy || !self.queue_allows_reload() {
            return false;
        }
        let old = Arc::clone(&self.loaded().analysis);
        let Some(result) = self.model.finish_reload(timeout) else { return false };
        match result {
            Ok(warnings) => {
                self.before_reload.get_or_insert_with(|| self.tree.state(&old));
                let warning = warnings.first().map(|warning| format!("Reloaded, but {warning}"));
                self.reload_message = Some(match warning {
                    _ if self.drop_queued_after_export() => Line::styled(
                        "Reloaded. The keys pressed meanwhile were ignored",
                        Tone::Warning.bold(),
                    ),
                    Some(warning) => Line::styled(&warning, Tone::Warning.bold()),
                    None => Line::styled("Reloaded", Tone::Plain.bold()),
                });
                self.show_new_plan();
            }
            Err(error) => {
                // A queued export was meant for the new plan.
                self.queue.clear();
                self.say(&format!("Not reloaded: {error}"), Tone::Danger);
            }
        }
        self.lay_out();
        true
    }

    /// Drops everything that holds an id of the old plan, and builds the screen for the new one.
    fn show_new_plan(&mut self) {
        self.tree = Tree::default();
        self.pane.clear();
        self.just_rejected.clear();
        self.filter.reset(&self.model.loaded);
        self.plan_error = render::error_banner(&self.loaded().analysis);
        self.update_banner();
        self.refilter();
        self.wait_briefly_for_marks();
    }
}
