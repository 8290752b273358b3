//! The explorer's state, and what each event does to it.

mod mouse;
mod reviewing;
mod typing;

use ratatui::layout::Size;
use tui_input::{Input, InputRequest};

use super::Settings;
use super::dialog::{Content, Dialog};
use super::drafts::Waker;
use super::events::Event;
use super::export::{self, ExportDialog};
use super::filter::Filter;
use super::keys::{Action, Direction, Key};
use super::layout::{Areas, Focus, inner_width};
use super::marking::Reach;
use super::pane::Pane;
use super::pulls::Pulls;
use super::scroll::Motion;
use super::tree::{Folds, Tree};
use crate::analysis::{Analysis, Item, Leaf, Printout};
use crate::plan::{ChangeId, Outcome, Severity};
use crate::render::{self, Line, Theme, Tone};
use crate::review::Progress;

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
    /// The note that is being written for the row under the cursor.
    pub note: Option<Input>,
    pulls: Pulls,
    size: Size,
    zoomed: bool,
    /// The folds of the tree without a query. `None` while it is the tree on screen.
    folds: Option<Folds>,
    /// The action that has asked to be given again.
    armed: Option<Action>,
    /// Keys that wait for a query's answer.
    waiting: Vec<Key>,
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
        filter.set_text(&settings.filter);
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
            pulls,
            size,
            zoomed: false,
            folds: None,
            armed: None,
            waiting: Vec::new(),
            effects: Vec::new(),
        };
        explorer.greet();
        explorer.refilter();
        let findings = &explorer.analysis.findings;
        let is_error = |item| matches!(item, Item::Leaf(Leaf::Problem(id)) if findings.problem(id).diagnostic.severity == Severity::Error);
        explorer.tree.reveal_first(is_error);
        explorer.tree.reveal_first(|item| {
            item.change().is_some_and(|id| findings.plan[id].outcome == Some(Outcome::Lost))
        });
        explorer.lay_out();
        explorer
    }

    pub fn handle(&mut self, event: Event) -> Vec<Effect> {
        match event {
            Event::Key(key) => self.press(key),
            Event::Paste(text) if self.filter.editing => {
                let typed = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
                self.edit_query(typed.map(InputRequest::InsertChar));
            }
            Event::Paste(text) if self.note.is_some() => {
                text.chars().filter(|c| !c.is_control()).for_each(|c| self.type_note(Key::Char(c)))
            }
            Event::Paste(_) => self.say("Pasted text goes in the search line", Tone::Plain),
            Event::Click(at) => self.click(at),
            Event::Wheel { at, rows } => self.wheel(at, Motion::Rows(rows)),
            Event::Resize(size) => self.size = size,
            Event::Analysed => {
                if self.filter.pending {
                    self.refilter();
                }
                std::mem::take(&mut self.waiting).into_iter().for_each(|key| self.press(key));
            }
            Event::Drafted => {}
            Event::SaveFailed(why) => self.warn_unsaved(&why),
        }
        self.lay_out();
        std::mem::take(&mut self.effects)
    }

    fn press(&mut self, key: Key) {
        let action = self.settings.keymap.action(key);
        let decides = matches!(
            action,
            Some(Action::Approve | Action::Reject | Action::ApproveAll | Action::Export)
        );
        // The guard on a key for many changes needs their risks.
        let is_single = matches!(action, Some(Action::Approve | Action::Reject))
            && self.tree.current_item().and_then(Item::change).is_some();
        let unanswered =
            self.filter.pending || !is_single && self.analysis.findings.insights_so_far().is_none();
        let waits = !self.waiting.is_empty()
            || unanswered
                && decides
                && !self.filter.editing
                && self.note.is_none()
                && self.dialog.is_none();
        if waits && action != Some(Action::Interrupt) {
            self.say("Waiting for the analysis…", Tone::Plain);
            return self.waiting.push(key);
        }
        self.message = None;
        let confirmed = self.armed.take().is_some_and(|armed| Some(armed) == action);
        match action {
            Some(Action::Interrupt) => self.effects.push(Effect::Leave(None)),
            Some(Action::Suspend)
                if matches!(key, Key::Ctrl(_)) || !self.filter.editing && self.note.is_none() =>
            {
                self.effects.push(Effect::Suspend)
            }
            _ if self.filter.editing => self.type_query(key),
            _ if self.note.is_some() => self.type_note(key),
            Some(action) if self.dialog.is_some() => self.act_in_dialog(action),
            Some(action) => self.act(action, confirmed),
            None => {}
        }
    }

    fn act(&mut self, action: Action, confirmed: bool) {
        match action {
            Action::Search => (self.filter.editing, self.focus) = (true, Focus::Tree),
            Action::Toggle(class) => {
                self.filter.toggle(class);
                self.refilter();
            }
            Action::ApproveAll => {
                let ids = self.filter.selection.ids.clone();
                self.mark(action, self.scope(ids, Reach::All).approve(&self.analysis), confirmed);
            }
            Action::NextView => {
                self.filter.arrangement = export::next(self.filter.arrangement);
                self.refilter();
            }
            Action::Cause => self.go_to_cause(),
            Action::CopyMoved => match self
                .tree
                .current_item()
                .and_then(Item::change)
                .and_then(|id| render::moved_block(&self.analysis.findings, id))
            {
                Some(block) => self.copy(Some(block), "the moved block"),
                None => self.say("This is not a probable rename", Tone::Plain),
            },
            Action::Undo => self.undo(),
            Action::Unreviewed(direction) => self.seek_unreviewed(direction),
            Action::Hit(direction) => self.seek_hit(direction),
            Action::UnfoldAll | Action::FoldAll => {
                self.tree.set_all_open(action == Action::UnfoldAll)
            }
            Action::SwitchPane if self.focus == Focus::Tree => self.focus = Focus::Diff,
            Action::SwitchPane => self.focus = Focus::Tree,
            Action::Zoom => self.zoomed = !self.zoomed,
            Action::ScrollDiff(motion) => self.pane.scroll.move_window(motion),
            Action::Unchanged => self.pane.view.unchanged = !self.pane.view.unchanged,
            Action::ChangedLine(direction) => {
                self.focus = Focus::Diff;
                self.pane.seek_change(direction);
            }
            Action::SideBySide => self.pane.view.side_by_side = !self.pane.view.side_by_side,
            Action::Reveal => self.reveal(),
            Action::Original => {
                let change = self.tree.current_item().and_then(Item::change);
                if self.pane.original
                    || change.is_some_and(|id| self.analysis.plan()[id].body.original().is_some())
                {
                    self.pane.original = !self.pane.original;
                } else {
                    self.say("Only a change that was read from text has an original", Tone::Plain);
                }
            }
            Action::Back => self.back(),
            Action::Copy => {
                let address =
                    self.tree.current_item().and_then(|item| item.address(&self.analysis.findings));
                self.copy(address.map(str::to_owned), "the address");
            }
            Action::Export => {
                let Settings { writer, widen, excludes, .. } = &self.settings;
                match ExportDialog::new(&self.analysis, writer.clone(), *widen, *excludes) {
                    Ok(export) => self.dialog = Some(Dialog::new(Content::Export(export))),
                    Err(why) => self.say(why, Tone::Warning),
                }
            }
            Action::Note => {
                let first =
                    self.row_changes().into_iter().find_map(|id| self.analysis.review.decision(id));
                self.note =
                    first.map(|decision| Input::new(decision.note.clone().unwrap_or_default()));
            }
            Action::Help => self.dialog = Some(Dialog::new(Content::Help)),
            Action::Repaint => self.effects.push(Effect::Repaint),
            Action::Quit => self.effects.push(Effect::Leave(None)),
            _ if self.focus == Focus::Tree => self.act_in_tree(action, confirmed),
            _ => self.act_in_diff(action),
        }
    }

    fn act_in_tree(&mut self, action: Action, confirmed: bool) {
        let Some(node) = self.tree.current() else { return };
        let (is_branch, is_open) = (self.tree.outline.has_children(node), self.tree.is_open(node));
        match action {
            Action::Move(motion) => self.tree.scroll.move_cursor(motion),
            Action::Unfold if is_open => self.tree.scroll.move_cursor(Motion::Rows(1)),
            Action::Unfold | Action::Enter if is_branch => self.tree.set_open(node, !is_open),
            Action::Enter => self.focus = Focus::Diff,
            Action::Fold if is_open => self.tree.set_open(node, false),
            Action::Fold => self.tree.go_to_parent(),
            Action::Approve | Action::Reject => {
                let scope = self
                    .scope(self.row_changes(), if is_branch { Reach::Branch } else { Reach::One });
                let marking = match action {
                    Action::Approve => scope.approve(&self.analysis),
                    _ => scope.reject(&self.analysis),
                };
                self.mark(action, marking, confirmed);
            }
            _ => {}
        }
    }

    fn act_in_diff(&mut self, action: Action) {
        match action {
            Action::Move(motion) => self.pane.scroll.move_cursor(motion),
            Action::Unfold => drop(self.pane.set_open(Some(true))),
            Action::Enter => drop(self.pane.set_open(None)),
            Action::Fold if !self.pane.set_open(Some(false)) => self.focus = Focus::Tree,
            // Here space pages, as in a pager, and so must never approve.
            Action::Approve => self.pane.scroll.move_window(Motion::HalfPages(2)),
            Action::Reject => self.say("Marks are made in the tree", Tone::Plain),
            _ => {}
        }
    }

    fn act_in_dialog(&mut self, action: Action) {
        let Some(dialog) = &mut self.dialog else { return };
        match (action, &mut dialog.content) {
            (Action::Move(motion), _) => dialog.scroll.move_window(motion),
            (Action::Approve, _) => dialog.scroll.move_window(Motion::HalfPages(2)),
            (Action::Back | Action::Quit, _) | (Action::Help | Action::Enter, Content::Help) => {
                self.dialog = None
            }
            (Action::Help, _) => self.dialog = Some(Dialog::new(Content::Help)),
            (Action::Enter | Action::Copy | Action::Write, Content::Export(export)) => {
                match export.printout(&self.analysis) {
                    Err(_) => self.say("Not exported: see why at the top", Tone::Danger),
                    Ok(printout) if action == Action::Enter => {
                        self.effects.push(Effect::Leave(Some(printout)))
                    }
                    Ok(printout) if action == Action::Copy => {
                        self.copy(Some(printout.text), "the export")
                    }
                    Ok(printout) => match export.write_file(&printout.text) {
                        Ok(name) => self.say(&format!("Wrote {name}"), Tone::Plain),
                        Err(error) => self.say(&format!("Not written: {error}"), Tone::Danger),
                    },
                }
            }
            (_, Content::Export(export)) => {
                dialog.laid_out_for = None;
                if let Err(why) = export.adjust(action, &self.analysis) {
                    self.say(why, Tone::Warning);
                }
            }
            _ => {}
        }
    }

    /// Says what has become of earlier marks.
    fn greet(&mut self) {
        let Progress { approved, rejected, stale, .. } =
            self.analysis.review.progress(self.analysis.all_ids());
        if approved + rejected + stale > 0 {
            let text = format!(
                "Restored {}, and {stale} went stale",
                render::plural(approved + rejected, "mark")
            );
            self.say(&text, if stale > 0 { Tone::Warning } else { Tone::Plain });
        }
    }

    pub fn warn_unsaved(&mut self, why: &str) {
        let warning =
            Line::of("! Marks are not saved: ", Tone::Warning.bold()).with(why, Tone::Warning);
        self.banner = Some(Line::joined(
            render::trouble(&self.analysis.findings)
                .map(|line| line.truncated(40))
                .into_iter()
                .chain([warning]),
            "  ",
        ));
    }

    fn row_changes(&self) -> Vec<ChangeId> {
        self.tree
            .current()
            .into_iter()
            .flat_map(|node| self.tree.outline.changes(self.tree.outline.span(node)))
            .collect()
    }

    fn back(&mut self) {
        if self.zoomed || self.focus == Focus::Diff {
            (self.zoomed, self.focus) = (false, Focus::Tree);
        } else if self.filter.is_active() {
            if self.filter.query.is_empty() {
                self.filter.hidden_classes.clear();
            }
            self.clear_query();
        }
    }

    /// Only a secret that the cursor is already on is revealed.
    fn reveal(&mut self) {
        let from_text = self
            .tree
            .current_item()
            .and_then(Item::change)
            .is_some_and(|id| self.analysis.plan()[id].body.original().is_some());
        if from_text {
            return self.say("Plan text does not hold its secrets", Tone::Plain);
        }
        if self.focus == Focus::Diff && self.pane.toggle_secret() {
            return;
        }
        let on_secret = self.pane.current().is_some_and(|row| row.is_secret);
        if on_secret
            || [Direction::Forward, Direction::Backward]
                .into_iter()
                .any(|way| self.pane.seek(way, |row| row.is_secret))
        {
            self.focus = Focus::Diff;
            self.say(
                &format!("{} again reveals this secret", self.settings.keymap.name(Action::Reveal)),
                Tone::Warning,
            );
        } else {
            self.say("No secret is hidden here", Tone::Plain);
        }
    }

    fn copy(&mut self, text: Option<String>, what: &str) {
        let Some(text) = text else { return self.say("This row has no address", Tone::Plain) };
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
