//! What the explorer does under `tfsift apply`: it plans, asks, applies, and plans what is left.

use super::dialogs::ApprovalKey;
use super::{Effect, Explorer, Mode};
use crate::apply::{NothingToApply, RunResult, StackOutcome, changes_nothing};
use crate::plan::Severity;
use crate::render::{self, Line, Tone, capitalised, plural};
use crate::targeting::Strategy;
use crate::tui::components::apply_prompt::{ApplyPrompt, YES};
use crate::tui::components::dialog::{Dialog, DialogContent};
use crate::tui::components::progress_list::ProgressList;
use crate::tui::input::{ExportCommand, Key, KeyCommand, Motion, RowCommand};
use crate::tui::model::Applier;

const ONLY_UNDER_APPLY: &str = "Only `tfsift apply` runs plan and apply";

impl Explorer {
    pub fn is_applying(&self) -> bool {
        self.model.applier.as_ref().is_some_and(Applier::is_applying)
    }

    /// Starts to plan, unless the user has given a plan or this is not `tfsift apply`.
    pub(super) fn start_first_plan(&mut self) {
        if self.model.applier.as_ref().is_some_and(|applier| !applier.driver.has_given_plan()) {
            self.progress_list = Some(ProgressList::default());
            self.start_reload();
        }
    }

    pub(super) fn open_apply_prompt(&mut self) {
        let Some(applier) = &self.model.applier else {
            let export = self.key(KeyCommand::Export);
            return self.say(&format!("{ONLY_UNDER_APPLY}. Here, {export} exports"), Tone::Plain);
        };
        match ApplyPrompt::new(&applier.driver, self.loaded(), Strategy::Target) {
            Ok(prompt) => self.mode = Mode::Dialog(Dialog::new(DialogContent::Apply(prompt))),
            Err(why) => self.say_why_not(&why),
        }
    }

    /// Makes `prompt` anew from the marks, with `strategy`. Returns whether there is anything to
    /// apply then. If not, `prompt` is left as it is.
    pub(super) fn renew_apply_prompt(
        &mut self,
        prompt: &mut ApplyPrompt,
        strategy: Strategy,
    ) -> bool {
        let Some(applier) = &self.model.applier else { return false };
        let renewed = ApplyPrompt::new(&applier.driver, self.loaded(), strategy);
        renewed.map(|renewed| *prompt = renewed).map_err(|why| self.say_why_not(&why)).is_ok()
    }

    /// Carries out one of the two ways to deal with unapproved pull-ins.
    pub(super) fn run_in_apply_prompt(
        &mut self,
        prompt: &mut ApplyPrompt,
        command: ExportCommand,
        approval: ApprovalKey,
    ) {
        if command == ExportCommand::ApprovePullIns {
            self.approve_pull_ins(prompt.unapproved.clone(), approval);
            // A message would hide the question.
            if self.renew_apply_prompt(prompt, prompt.strategy) && prompt.is_asking() {
                self.message = None;
            }
        } else if command == ExportCommand::Trim {
            self.renew_apply_prompt(prompt, Strategy::Trim);
        }
    }

    /// Puts the cursor on a change that keeps `prompt` from asking. A rejected one comes first, since
    /// only its own row can override that.
    pub(super) fn go_to_unapproved(&mut self, prompt: &ApplyPrompt) {
        let first = prompt
            .unapproved
            .iter()
            .copied()
            .min_by_key(|id| !self.loaded().review.was_rejected(*id));
        if self.tree.find(|kind| kind.change() == first).is_none() {
            self.clear_filter();
        }
        self.tree.reveal_first(|kind| kind.change() == first);
    }

    fn clear_filter(&mut self) {
        self.filter.hidden_classes.clear();
        self.filter.set_text("", &self.model.loaded);
        self.refilter();
    }

    pub(super) fn type_answer(&mut self, key: Key) {
        let Mode::Dialog(Dialog { content: DialogContent::Apply(prompt), scroll, .. }) =
            &mut self.mode
        else {
            return;
        };
        match key {
            Key::Enter if prompt.answer.value().trim() == YES => self.start_apply(),
            // Keys may have been dropped when the marks changed, and the user has yet to see why.
            Key::Enter if prompt.has_changed => prompt.answer.reset(),
            Key::Enter | Key::Esc => {
                self.mode = Mode::Browse;
                self.say("Nothing was applied", Tone::Plain);
            }
            Key::Up => scroll.move_window(Motion::Rows(-1)),
            Key::Down => scroll.move_window(Motion::Rows(1)),
            Key::PageUp => scroll.move_window(Motion::HalfPages(-2)),
            Key::PageDown => scroll.move_window(Motion::HalfPages(2)),
            _ => _ = key.edit().map(|request| prompt.answer.handle(request)),
        }
    }

    fn start_apply(&mut self) {
        if let Mode::Dialog(Dialog { content: DialogContent::Apply(prompt), .. }) =
            std::mem::take(&mut self.mode)
        {
            match self.model.start_apply(prompt.selection) {
                Ok(()) => self.progress_list = Some(ProgressList::default()),
                Err(why) => self
                    .say(&format!("Not applied, since marks are not saved: {why}"), Tone::Danger),
            }
        }
    }

    /// Stops a plan or an apply that is under way, and leaves unless that is an apply.
    pub(super) fn interrupt(&mut self) {
        self.model.applier.iter().for_each(|applier| applier.driver.control.stop());
        if !self.is_applying() {
            self.effects.push(Effect::Leave(None));
        }
    }

    pub(super) fn open_output(&mut self) {
        let Some(applier) = &self.model.applier else {
            return self.say(ONLY_UNDER_APPLY, Tone::Plain);
        };
        let title = applier.driver.log_path().display().to_string();
        self.mode = Mode::Dialog(Dialog::new(DialogContent::Output { title, taken: 0 }));
    }

    /// Carries out a command while the progress covers the panes.
    pub(super) fn run_in_progress_list(&mut self, command: KeyCommand) {
        match command {
            KeyCommand::Row(RowCommand::Move(motion)) => {
                self.progress_list.iter_mut().for_each(|list| list.scroll.move_window(motion))
            }
            KeyCommand::Quit if self.is_applying() => {
                let stop = self.key(KeyCommand::Interrupt);
                self.say(&format!("The apply is still running: {stop} stops it"), Tone::Warning)
            }
            KeyCommand::Quit => self.effects.push(Effect::Leave(None)),
            KeyCommand::Output | KeyCommand::Help | KeyCommand::Repaint => {
                self.run_command(command, false)
            }
            _ => {}
        }
    }

    /// Takes in the progress. If the apply has ended, this goes on to plan what is left.
    pub(super) fn poll_apply(&mut self) {
        let Some(run) = self.model.applier.as_mut().and_then(Applier::poll) else {
            return;
        };
        if run.is_complete() {
            self.ending = Some(Ok(()));
        } else {
            self.last_run = Some(run);
            // The filter was for what has been applied, and would hide the rest and the errors.
            self.clear_filter();
            self.start_reload();
        }
    }

    /// Takes the progress off the screen, now that the plan after it is there.
    pub(super) fn close_progress_list(&mut self) {
        if self.progress_list.take().is_none() {
            return;
        }
        let run = self.last_run.take();
        if changes_nothing(self.loaded().plan()) && run.as_deref().is_none_or(RunResult::is_success)
        {
            self.ending = Some(Ok(()));
        }
        self.plan_error =
            self.plan_error.take().or_else(|| run.as_deref().and_then(failure_banner));
        if run.as_deref().is_some_and(|run| !run.is_success()) {
            // Unless there is an error to go to, a note says why a unit was held back.
            self.go_to_first_diagnostic(Severity::Note);
        }
        self.reload_message = run.map(|run| match run.applied().count() {
            0 if run.has_begun_any() => {
                Line::styled("No change was completed", Tone::Warning.bold())
            }
            0 => Line::styled("Nothing was applied", Tone::Warning.bold()),
            count => {
                Line::styled(&format!("Applied {}", plural(count, "change")), Tone::Approved.bold())
            }
        });
        self.go_to_first_error();
    }

    fn say_why_not(&mut self, why: &NothingToApply) {
        let remedy = match why {
            NothingToApply::NothingApproved => {
                let [one, all] = [KeyCommand::Row(RowCommand::Approve), KeyCommand::ApproveAll]
                    .map(|c| self.key(c));
                format!(": {one} approves a row, and {all} all of them")
            }
            NothingToApply::PlanFailed => format!(": {} plans again", self.key(KeyCommand::Reload)),
            NothingToApply::NoChanges | NothingToApply::AllTrimmed => String::new(),
        };
        self.say(&(capitalised(&why.to_string()) + &remedy), Tone::Warning);
    }
}

/// The banner for the worst that has happened to a stack in `run`. `None` if all went well.
fn failure_banner(run: &RunResult) -> Option<Line> {
    let failures = run.stacks.iter().filter(|(_, result)| !result.outcome.is_success());
    let (id, result) =
        failures.min_by_key(|(_, result)| result.outcome == StackOutcome::HeldBack)?;
    let plan = &run.analysis.plan;
    let stack = if plan.stacks().len() > 1 {
        format!(" in {}", render::stack_name(plan, *id))
    } else {
        String::new()
    };
    let reason = result.problems().next().map_or("", |reason| &reason.summary);
    let (title, reason, tone) = match result.outcome {
        StackOutcome::Stopped => (format!("! The apply was stopped{stack}"), "", Tone::Warning),
        StackOutcome::HeldBack => {
            (format!("! {}", render::stack_prefix(plan, *id)), reason, Tone::Warning)
        }
        StackOutcome::CheckFailed => {
            (format!("! {}", render::stack_prefix(plan, *id)), reason, Tone::Danger)
        }
        _ => (format!("! The apply failed{stack}: "), reason, Tone::Danger),
    };
    Some(Line::styled(&title, tone.bold()).with(reason, tone))
}
