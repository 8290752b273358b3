//! Reloads the plan, keeping the cursor, the folds, the filter and the marks.
//!
//! The old plan stays on screen and in use while the new one loads. So a key always acts on the
//! plan that the user saw, and the fingerprint of its mark decides whether that holds for the new
//! one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Explorer, Mode};
use crate::analysis::LoadedPlan;
use crate::plan::{ChangeId, Plan};
use crate::render::{self, Line, Tone};
use crate::tui::components::tree::Tree;
use crate::tui::model::Reloaded;

/// A reload that takes less than this looks like the direct result of its key.
const INSTANT_RELOAD: Duration = Duration::from_millis(100);

impl Explorer {
    pub(super) fn start_reload(&mut self) {
        if self.model.can_reload() {
            self.model.start_reload(&self.filter.query);
            self.is_idle = true;
            // A new plan shows its own progress.
            if !self.model.is_planning() {
                self.say("Reloading…", Tone::Plain);
            }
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
        let Some(result) = self.model.finish_reload(timeout) else { return false };
        match result {
            Ok(reloaded) => {
                let is_slow = reloaded.duration >= INSTANT_RELOAD;
                self.decisions_ignored_until =
                    is_slow.then(|| Instant::now() + self.settings.reaction_time);
                let has_dropped_keys = self.drop_queued_after_export();
                let done = if self.model.applier.is_some() { "Planned again" } else { "Reloaded" };
                self.reload_message =
                    Some(match self.reload_warning(&reloaded, has_dropped_keys) {
                        Some(warning) => {
                            Line::styled(&format!("{done}, but {warning}"), Tone::Warning.bold())
                        }
                        None => Line::styled(done, Tone::Plain.bold()),
                    });
                self.show_new_plan(&reloaded.old);
            }
            // Behind the progress there is no plan that could still be reviewed.
            Err(error) if self.progress_list.is_some() => self.ending = Some(Err(error)),
            Err(error) => {
                // A queued export was meant for the new plan.
                self.queue.clear();
                self.say(&format!("Not reloaded: {error}"), Tone::Danger);
            }
        }
        self.lay_out();
        true
    }

    /// Whether a slow reload has ended so recently that a key must have been meant for the old
    /// plan.
    pub(super) fn has_just_reloaded(&self) -> bool {
        self.decisions_ignored_until.is_some_and(|until| Instant::now() < until)
    }

    /// The most important thing that the user would not expect of the new plan.
    fn reload_warning(
        &self,
        Reloaded { old, warnings, .. }: &Reloaded,
        has_dropped_keys: bool,
    ) -> Option<String> {
        let new = self.loaded().plan();
        let gone = self.current_change().filter(|id| same_change(old.plan(), *id, new).is_none());
        if let count @ 1.. = marks_without_stack(old, new) {
            let marks = render::plural(count, "mark");
            Some(format!("without {marks} on a stack that is gone or has another name"))
        } else if has_dropped_keys {
            Some("the keys pressed meanwhile were ignored".to_owned())
        } else if let Some(id) = gone {
            Some(format!("{} is gone, so the cursor has moved", old.plan()[id].address))
        } else {
            warnings.first().map(ToString::to_string)
        }
    }

    /// Drops or translates everything that holds an id of the `old` plan, and builds the screen for
    /// the new one.
    fn show_new_plan(&mut self, old: &LoadedPlan) {
        let new = Arc::clone(&self.loaded().analysis);
        let translate = |id| same_change(old.plan(), id, &new.plan);
        self.before_reload.get_or_insert_with(|| self.tree.state(&old.analysis));
        self.pane.forget_plan(self.current_change().and_then(translate));
        self.tree = Tree::default();
        self.just_rejected = self.just_rejected.iter().copied().filter_map(translate).collect();
        self.filter.reset(&self.model.loaded);
        self.plan_error = render::error_banner(&new);
        self.update_banner();
        self.refilter();
        self.close_progress_list();
        self.wait_briefly_for_marks();
    }
}

/// The id in `new` of the change `id` of `old`.
fn same_change(old: &Plan, id: ChangeId, new: &Plan) -> Option<ChangeId> {
    new.find(&old.change_key(id))
}

/// How many changes of `old` have a verdict, and are in a stack whose name `new` does not have.
fn marks_without_stack(old: &LoadedPlan, new: &Plan) -> usize {
    let plan = old.plan();
    let gone = plan.stacks().filter(|(id, _)| new.stack_with_key(&plan.stack_key(*id)).is_none());
    let progress =
        old.review.progress(gone.flat_map(|(id, _)| plan.entries_of(id)).map(|(id, _)| id));
    progress.approved + progress.rejected
}
