//! The state of the screen, and what each event does to it. The other files of this module add
//! methods to `Explorer`, one topic each.

mod applying;
mod commands;
mod dialogs;
mod filtering;
mod following;
mod layout;
mod mode;
mod mouse;
mod queue;
mod reload;
mod reviewing;
mod settings;
mod typing;

use std::sync::Arc;
use std::time::{Duration, Instant};

use ratatui::layout::Size;

pub use mode::Mode;
pub use settings::Settings;

use self::mode::KeyRepeat;
use super::components::filter::Filter;
use super::components::layout::{Areas, Focus};
use super::components::pane::Pane;
use super::components::progress_list::ProgressList;
use super::components::tree::{Folds, Tree, TreeState};
use super::input::{Event, Key, KeyCommand, Motion};
use super::model::Model;
use super::terminal::Place;
use crate::analysis::{ExportOutput, LeafRow, LoadedPlan, MaskedDiagnostic, RowKind};
use crate::apply::RunResult;
use crate::load::LoadError;
use crate::plan::{ChangeId, Severity};
use crate::render::{self, Line, Theme, Tone};

/// The explorer, without a terminal: events go in, and the state and `Effect`s come out.
pub struct Explorer {
    pub model: Model,
    pub settings: Settings,
    pub mode: Mode,
    pub filter: Filter,
    pub tree: Tree,
    pub pane: Pane,
    /// The progress that covers both panes while there is no plan to review: before the first, and
    /// from the start of an apply until the next plan.
    pub progress_list: Option<ProgressList>,
    /// Set once `tfsift apply` ends by itself: it has nothing left to apply, or no plan to show.
    pub ending: Option<Result<(), LoadError>>,
    /// The result of an apply, until the plan after it is on screen.
    last_run: Option<Arc<RunResult>>,
    pub focus: Focus,
    pub areas: Areas,
    /// The line below the header. It is empty, and takes no row, while all is well.
    pub banner: Line,
    /// A message for the footer, which stays until the next key.
    pub message: Option<Line>,
    size: Size,
    /// The columns that the rows of the tree have wanted since it was built.
    tree_width: u16,
    /// Whether the focused pane fills the screen.
    zoomed: bool,
    /// The plan's own error, for the banner.
    plan_error: Option<Line>,
    /// The changes that the last key rejected. A note is for these, though the cursor has moved on.
    just_rejected: Vec<ChangeId>,
    /// The folds of the tree without a query, kept while a query is on.
    folds: Option<Folds>,
    /// Whether the insights were ready when the tree was built.
    tree_has_insights: bool,
    /// The tree as it was before a reload, until the new plan's tree has been built.
    before_reload: Option<TreeState>,
    /// What to say about a reload once the new plan has its marks.
    reload_message: Option<Line>,
    /// The end of the moment after a slow reload in which no key may approve or reject.
    decisions_ignored_until: Option<Instant>,
    /// An event that waits for background work, and all input since. See `queue`.
    queue: Vec<Event>,
    key_repeat: KeyRepeat,
    /// Whether the user has paused since the last input, or that input asked for a reload.
    is_idle: bool,
    effects: Vec<Effect>,
}

/// A request to the event loop, for something that needs the terminal.
#[derive(Debug, PartialEq)]
pub enum Effect {
    /// Leave the explorer, and print this export if there is one.
    Leave(Option<ExportOutput>),
    /// Copy this text to the clipboard.
    Copy(String),
    /// Open the user's editor, and come back when it ends.
    Edit(Place),
    Suspend,
    Repaint,
}

impl Explorer {
    pub fn new(model: Model, settings: Settings, size: Size) -> Self {
        let mut pane = Pane::new(settings.timeout, model.waker().clone());
        pane.options.syntax = settings.theme != Theme::Monochrome;
        (pane.options.folds_deletes, pane.options.muted) = (true, settings.muted.clone());
        pane.moved_hint =
            format!("{} writes them all to moved.tf", settings.keymap.name(KeyCommand::Write));
        let mut filter = Filter {
            named: settings.filters.clone(),
            group_by: settings.group_by,
            ..Filter::default()
        };
        filter.set_text(&settings.filter, &model.loaded);
        let mut explorer = Self {
            plan_error: render::error_banner(&model.loaded.analysis),
            model,
            settings,
            mode: Mode::Browse,
            filter,
            tree: Tree::default(),
            pane,
            progress_list: None,
            ending: None,
            last_run: None,
            focus: Focus::Tree,
            areas: Areas::default(),
            banner: Line::default(),
            message: None,
            size,
            tree_width: 0,
            zoomed: false,
            just_rejected: Vec::new(),
            folds: None,
            tree_has_insights: false,
            before_reload: None,
            reload_message: None,
            decisions_ignored_until: None,
            queue: Vec::new(),
            key_repeat: KeyRepeat::default(),
            is_idle: true,
            effects: Vec::new(),
        };
        explorer.update_banner();
        explorer.refilter();
        explorer.go_to_first_error();
        explorer.start_first_plan();
        explorer.lay_out();
        explorer
    }

    pub fn loaded(&self) -> &LoadedPlan {
        &self.model.loaded
    }

    pub fn handle(&mut self, event: Event) -> Vec<Effect> {
        if !matches!(event, Event::Wake | Event::Resize(_)) {
            self.is_idle = matches!(event, Event::Pause);
        }
        // If another process has changed the marks, a key in such a dialog was meant for what it
        // showed before, and is dropped.
        let is_outdated = self.mode.depends_on_marks() && matches!(event, Event::Key(_)) && {
            let _ = self.model.flusher().flush();
            self.poll_marks(Duration::ZERO)
        };
        if self.has_just_reloaded() && self.is_decision(&event) && !self.mode.is_typing() {
            self.say("The plan has only just appeared, so that key was ignored", Tone::Warning);
        } else if !is_outdated {
            self.dispatch(event);
        }
        self.model.save();
        std::mem::take(&mut self.effects)
    }

    /// The name of the key that is bound to `command`.
    pub fn key(&self, command: KeyCommand) -> String {
        self.settings.keymap.name(command)
    }

    fn dispatch(&mut self, event: Event) {
        if self.has_to_wait(&event) {
            // An open confirmation would hold back the reload that the event may be waiting for.
            self.end_confirmation();
            return self.enqueue(event);
        }
        match event {
            Event::Key(key) => self.press(key),
            Event::Pause => {
                self.key_repeat.pause();
                if matches!(&self.mode, Mode::Confirm(pending) if pending.is_answered) {
                    self.end_confirmation();
                }
            }
            Event::Paste(text) => {
                self.end_confirmation();
                self.paste(&text);
            }
            Event::Click(at) => self.click(at),
            Event::Wheel { at, rows } => self.wheel(at, Motion::Rows(rows)),
            Event::Resize(size) => self.size = size,
            Event::Wake => {
                self.model.poll_watch(Duration::ZERO);
                self.poll_apply();
                if self.filter.pending || self.tree_lacks_renames() {
                    self.refilter();
                }
                self.resume();
            }
        }
        self.lay_out();
    }

    fn press(&mut self, key: Key) {
        let command = self.settings.keymap.command(key);
        let is_held = self.key_repeat.is_held(key);
        if let Mode::Confirm(pending) = &mut self.mode
            && command == Some(pending.command)
        {
            pending.is_answered = !is_held;
            return;
        }
        self.end_confirmation();
        self.message = None;
        if command != Some(KeyCommand::Note) {
            self.just_rejected.clear();
        }
        match (command, &self.mode) {
            (Some(KeyCommand::Interrupt), _) => self.interrupt(),
            (Some(KeyCommand::Suspend), mode)
                if matches!(key, Key::Ctrl(_)) || !mode.is_typing() =>
            {
                self.effects.push(Effect::Suspend)
            }
            (_, mode) if mode.is_asking_to_apply() => self.type_answer(key),
            (_, Mode::Search) => self.type_query(key),
            (_, Mode::Note(_)) => self.type_note(key),
            (Some(command), _) => self.perform(command, false),
            (None, _) => {}
        }
    }

    /// Carries out a command. It is `confirmed` if its key has been pressed a second time.
    fn perform(&mut self, command: KeyCommand, confirmed: bool) {
        match std::mem::take(&mut self.mode) {
            Mode::Dialog(dialog) => {
                let dialog = self.run_in_dialog(dialog, command, confirmed);
                self.mode.set_dialog(dialog);
            }
            _ if self.progress_list.is_some() => self.run_in_progress_list(command),
            _ => self.run_command(command, confirmed),
        }
    }

    /// Ends a pending confirmation, and carries out its command if it was answered.
    fn end_confirmation(&mut self) {
        if let Some(command) = self.mode.end_confirmation() {
            self.message = None;
            self.perform(command, true);
            self.lay_out();
        }
    }

    /// Puts the cursor on an object that an apply did not create again, or else on the first error.
    /// Under `tfsift apply`, an error without details stands for its change, as a failed check does.
    fn go_to_first_error(&mut self) {
        self.go_to_first_diagnostic(Severity::Error);
        let analysis = &self.model.loaded.analysis;
        if self.model.applier.is_some()
            && let Some(RowKind::Leaf(LeafRow::Diagnostic(id))) = self.tree.current_kind()
            && let MaskedDiagnostic { stack: Some(stack), diagnostic, .. } = analysis.diagnostic(id)
            && diagnostic.detail.is_empty()
            && diagnostic.source.is_empty()
            && let Some(id) = diagnostic
                .address
                .as_ref()
                .and_then(|address| analysis.plan.resource(*stack, address))
        {
            self.tree.reveal_change(id);
        }
        self.tree.reveal_first(|kind| {
            kind.change().is_some_and(|id| analysis.plan.is_not_recreated(id))
        });
    }

    fn go_to_first_diagnostic(&mut self, severity: Severity) {
        let analysis = &self.model.loaded.analysis;
        self.tree.reveal_first(|kind| match kind {
            RowKind::Leaf(LeafRow::Diagnostic(id)) => {
                analysis.diagnostic(id).diagnostic.severity == severity
            }
            _ => false,
        });
    }

    fn current_change(&self) -> Option<ChangeId> {
        self.tree.current_kind()?.change()
    }

    /// The changes of the row under the cursor, and of all rows below it.
    fn row_changes(&self) -> Vec<ChangeId> {
        self.tree.current().map(|row| self.tree.outline.changes(row).collect()).unwrap_or_default()
    }

    fn copy(&mut self, text: String, what: &str) {
        self.say(&format!("Sent {what} to the terminal's clipboard"), Tone::Plain);
        self.effects.push(Effect::Copy(text));
    }

    pub fn say(&mut self, text: &str, tone: Tone) {
        self.message = Some(Line::styled(text, tone.bold()));
    }
}
