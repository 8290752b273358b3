//! The explorer's state, and what each event does to it.

mod actions;
mod dialogs;
mod filtering;
mod mouse;
mod reviewing;
mod settings;
mod typing;

use ratatui::layout::Size;

pub use settings::Settings;

use self::typing::NoteInput;
use super::input::{Action, Event, Key, Motion, OnRow};
use super::parts::dialog::Dialog;
use super::parts::drafts::Waker;
use super::parts::filter::Filter;
use super::parts::layout::{Areas, Focus, inner_width};
use super::parts::pane::Pane;
use super::parts::prompt::Prompt;
use super::parts::pulls::Pulls;
use super::parts::tree::{Folds, Tree};
use crate::analysis::{Analysis, Item, Leaf, News, Printout};
use crate::plan::{ChangeId, Outcome, Severity};
use crate::render::{self, Line, Theme, Tone};
use crate::review::{Progress, StoreError};

/// What the banner keeps of a plan's own trouble when it has more to say.
const SHORT_TROUBLE: usize = 40;

pub struct Explorer {
    pub analysis: Analysis,
    pub settings: Settings,
    pub filter: Filter,
    pub tree: Tree,
    pub pane: Pane,
    pub dialog: Option<Dialog>,
    pub focus: Focus,
    pub areas: Areas,
    pub banner: Option<Line>,
    /// Shown in the footer until the next key.
    pub message: Option<Line>,
    pub note: Option<NoteInput>,
    /// What the last key rejected. A note is for these, although the cursor has gone on.
    just_rejected: Vec<ChangeId>,
    pulls: Pulls,
    size: Size,
    zoomed: bool,
    /// The folds of the tree without a query. `None` while it is the tree on screen.
    folds: Option<Folds>,
    prompt: Prompt,
    /// A key that waits for the analysis, and all that the user has done since.
    waiting: Vec<Event>,
    /// Whether the stored marks have yet to arrive.
    awaits_marks: bool,
    effects: Vec<Effect>,
}

/// What only the terminal's side can do.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Leave(Option<Printout>),
    Copy(String),
    Suspend,
    Repaint,
}

impl Explorer {
    pub fn new(analysis: Analysis, settings: Settings, size: Size, wake: Waker) -> Self {
        let pulls = Pulls::new(settings.patience, wake.clone());
        let mut pane = Pane::new(settings.patience, wake);
        pane.view.syntax = settings.theme != Theme::Monochrome;
        let mut filter = Filter {
            named: settings.filters.clone(),
            arrangement: settings.arrangement,
            ..Filter::default()
        };
        filter.set_text(&settings.filter, &analysis);
        let mut explorer = Self {
            banner: render::trouble(&analysis.findings),
            analysis,
            settings,
            filter,
            tree: Tree::default(),
            pane,
            dialog: None,
            focus: Focus::Tree,
            areas: Areas::default(),
            message: None,
            note: None,
            just_rejected: Vec::new(),
            pulls,
            size,
            zoomed: false,
            folds: None,
            prompt: Prompt::default(),
            waiting: Vec::new(),
            awaits_marks: false,
            effects: Vec::new(),
        };
        explorer.refilter();
        explorer.go_to_trouble();
        explorer.lay_out();
        explorer
    }

    pub fn handle(&mut self, event: Event) -> Vec<Effect> {
        self.take_in(event);
        std::mem::take(&mut self.effects)
    }

    /// Whether a key has asked to be pressed again.
    pub fn is_asking(&self) -> bool {
        self.prompt.is_open()
    }

    /// Holds back whatever depends on marks until `News::Restored`.
    pub fn await_marks(&mut self) {
        self.awaits_marks = true;
        self.say("Restoring marks…", Tone::Plain);
    }

    /// Returns whether any mark has changed.
    pub fn hear(&mut self, news: News) -> bool {
        let has_changed = match news {
            News::Restored(entries) => {
                let has_marks = !self.analysis.review.merge(entries).is_empty();
                (self.awaits_marks, self.message) = (false, None);
                self.follow_marks();
                self.greet();
                if has_marks {
                    self.drop_blind_decisions();
                }
                self.resume();
                false
            }
            News::Marks(entries) => self.merge_marks(entries),
            News::SaveFailed(why) => {
                self.warn_unsaved(&why);
                false
            }
        };
        self.lay_out();
        has_changed
    }

    fn take_in(&mut self, event: Event) {
        if self.has_to_wait(&event) {
            self.say("Waiting for the analysis…", Tone::Plain);
            self.waiting.push(event);
            return;
        }
        match event {
            Event::Key(key) => self.press(key),
            Event::Pause => {
                let confirmed = self.prompt.pause();
                self.confirm(confirmed);
            }
            Event::Paste(text) => {
                self.close_prompt();
                self.paste(&text);
            }
            Event::Click(at) => self.click(at),
            Event::Wheel { at, rows } => self.wheel(at, Motion::Rows(rows)),
            Event::Resize(size) => self.size = size,
            Event::Analysed => {
                if self.filter.pending {
                    self.refilter();
                }
                self.resume();
            }
            Event::Drafted => {}
        }
        self.lay_out();
    }

    /// A key that was pressed before the stored marks showed could undo one, or hit another row.
    fn drop_blind_decisions(&mut self) {
        let decides = |event: &Event| {
            let Event::Key(key) = event else { return false };
            self.settings.keymap.action(*key).is_some_and(Action::decides)
        };
        if self.waiting.iter().any(decides) {
            self.waiting.clear();
            self.say("Marks are restored. The keys pressed meanwhile were ignored", Tone::Warning);
        }
    }

    fn resume(&mut self) {
        for event in std::mem::take(&mut self.waiting) {
            self.take_in(event);
        }
    }

    fn press(&mut self, key: Key) {
        let action = self.settings.keymap.action(key);
        if self.prompt.takes(key, action) {
            return;
        }
        self.close_prompt();
        self.message = None;
        if action != Some(Action::Note) {
            self.just_rejected.clear();
        }
        match action {
            Some(Action::Interrupt) => self.effects.push(Effect::Leave(None)),
            Some(Action::Suspend) if matches!(key, Key::Ctrl(_)) || !self.is_typing() => {
                self.effects.push(Effect::Suspend)
            }
            _ if self.filter.editing => self.type_query(key),
            _ if self.note.is_some() => self.type_note(key),
            Some(action) => self.perform(action, false),
            None => {}
        }
    }

    fn perform(&mut self, action: Action, confirmed: bool) {
        match self.dialog.take() {
            Some(dialog) => self.dialog = self.act_in(dialog, action, confirmed),
            None => self.act(action, confirmed),
        }
    }

    fn close_prompt(&mut self) {
        let confirmed = self.prompt.close();
        self.confirm(confirmed);
    }

    fn confirm(&mut self, confirmed: Option<Action>) {
        if let Some(action) = confirmed {
            self.message = None;
            self.perform(action, true);
            self.lay_out();
        }
    }

    /// No decision is made on a query that has no answer yet, and none on many changes without
    /// their risks, or before the stored marks are known. Later input queues up behind it, or the
    /// cursor could move before it is made.
    fn has_to_wait(&self, event: &Event) -> bool {
        let action = match event {
            Event::Key(key) => self.settings.keymap.action(*key),
            Event::Pause | Event::Paste(_) | Event::Click(_) | Event::Wheel { .. } => None,
            Event::Resize(_) | Event::Analysed | Event::Drafted => return false,
        };
        let lacks_risks = self.analysis.findings.insights_so_far().is_none();
        match action {
            Some(Action::Interrupt) => false,
            _ if !self.waiting.is_empty() => true,
            _ if self.is_typing() || self.dialog.is_some() => false,
            Some(action) if self.awaits_marks && action.depends_on_marks() => true,
            Some(Action::Row(OnRow::Approve | OnRow::Reject)) => {
                self.filter.pending || lacks_risks && self.current_change().is_none()
            }
            Some(Action::ApproveAll | Action::Export) => self.filter.pending || lacks_risks,
            _ => false,
        }
    }

    /// Says what has become of earlier marks.
    fn greet(&mut self) {
        let Progress { approved, rejected, stale, .. } =
            self.analysis.review.progress(self.analysis.all_ids());
        let restored = format!("Restored {}", render::plural(approved + rejected, "mark"));
        if stale > 0 {
            self.say(&format!("{restored}, and {stale} went stale"), Tone::Warning);
        } else if approved + rejected > 0 {
            self.say(&restored, Tone::Plain);
        }
    }

    /// Opens on what an apply has lost, or else on the first error.
    fn go_to_trouble(&mut self) {
        let findings = &self.analysis.findings;
        self.tree.reveal_first(|item| match item {
            Item::Leaf(Leaf::Problem(id)) => {
                findings.problem(id).diagnostic.severity == Severity::Error
            }
            _ => false,
        });
        self.tree.reveal_first(|item| {
            item.change().is_some_and(|id| findings.plan[id].outcome == Some(Outcome::Lost))
        });
    }

    fn warn_unsaved(&mut self, why: &StoreError) {
        let trouble = render::trouble(&self.analysis.findings).unwrap_or_default();
        let warning = Line::of("! Marks are not saved: ", Tone::Warning.bold())
            .with(&why.to_string(), Tone::Warning);
        self.banner = Some(Line::joined([trouble.truncated(SHORT_TROUBLE), warning], "  "));
    }

    fn is_typing(&self) -> bool {
        self.filter.editing || self.note.is_some()
    }

    fn current_change(&self) -> Option<ChangeId> {
        self.tree.current_item()?.change()
    }

    /// Those of the row under the cursor, and of all below it.
    fn row_changes(&self) -> Vec<ChangeId> {
        let outline = &self.tree.outline;
        self.tree
            .current()
            .map(|node| outline.changes(outline.span(node)).collect())
            .unwrap_or_default()
    }

    /// What the user has to press for it.
    pub fn key(&self, action: Action) -> String {
        self.settings.keymap.name(action)
    }

    fn copy(&mut self, text: String, what: &str) {
        self.say(&format!("Sent {what} to the terminal's clipboard"), Tone::Plain);
        self.effects.push(Effect::Copy(text));
    }

    fn say(&mut self, text: &str, tone: Tone) {
        self.message = Some(Line::of(text, tone.bold()));
    }

    fn areas_for(&self, tree_rows: usize) -> Areas {
        Areas::new(self.size, self.banner.is_some(), self.zoomed.then_some(self.focus), tree_rows)
    }

    fn lay_out(&mut self) {
        self.pulls.update(&mut self.analysis);
        self.areas = self.areas_for(self.tree.row_count());
        self.tree.scroll.set_height(self.areas.tree.height.into());
        self.pane.view.width = inner_width(self.areas.diff);
        self.pane.scroll.set_height(self.areas.diff.height.into());
        if self.focus != Focus::Diff {
            self.pane.hide_secret();
        }
        self.pane.refresh(&self.analysis, &self.tree);
        if let Some(dialog) = &mut self.dialog {
            dialog.lay_out(
                &self.analysis,
                &self.settings.keymap,
                inner_width(self.areas.body),
                self.areas.body.height.into(),
            );
        }
    }
}
