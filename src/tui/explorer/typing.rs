//! Handles keys and pasted text while the search line or a note is being edited.

use tui_input::{Input, InputRequest};

use super::Explorer;
use super::mode::{Mode, NoteInput};
use crate::plan::ChangeId;
use crate::render::{Tone, plural};
use crate::review::reviewer;
use crate::tui::input::{Key, KeyCommand, Motion};

/// A longer paste is refused. It is not a query or a note, and would be slow to insert.
const MAX_PASTE_LEN: usize = 4000;

impl Explorer {
    pub(super) fn paste(&mut self, text: &str) {
        let typed = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
        self.message = None;
        if self.mode.is_typing() && typed.clone().nth(MAX_PASTE_LEN).is_some() {
            self.say(&format!("Not pasted: over {MAX_PASTE_LEN} characters"), Tone::Warning);
        } else if self.mode.is_searching() {
            self.edit_query(typed.map(InputRequest::InsertChar));
        } else if matches!(self.mode, Mode::Note(_)) {
            for c in typed {
                self.type_note(Key::Char(c));
            }
        } else {
            self.say("Pasted text goes in the search line", Tone::Plain);
        }
    }

    pub(super) fn begin_note(&mut self) {
        let rejected = std::mem::take(&mut self.just_rejected);
        let prompt = match rejected[..] {
            [] => "note: ".to_owned(),
            [id] => format!("note on {}: ", self.model.loaded.plan()[id].address),
            _ => format!("note on the {} just rejected: ", rejected.len()),
        };
        let ids = if rejected.is_empty() { self.row_changes() } else { rejected };
        if let Some(text) = self.shared_note(&ids) {
            self.mode = Mode::Note(NoteInput { prompt, input: Input::new(text), ids });
        }
    }

    /// The user's own note on each of the changes that takes one.
    fn own_notes(&self, ids: &[ChangeId]) -> Vec<&str> {
        let author = reviewer();
        let decisions = ids.iter().filter_map(|id| self.model.loaded.review.decision(*id));
        decisions.map(|decision| decision.note_by(&author).unwrap_or_default()).collect()
    }

    /// The user's note if it is the same on all of `ids`, or else an empty one. `None` if none of
    /// them takes a note.
    fn shared_note(&self, ids: &[ChangeId]) -> Option<String> {
        let notes = self.own_notes(ids);
        let first = notes.first()?;
        Some(if notes.iter().all(|note| note == first) {
            (*first).to_owned()
        } else {
            String::new()
        })
    }

    fn save_note(&mut self, NoteInput { input, ids, .. }: &NoteInput) {
        let text = input.value().trim();
        if self.shared_note(ids).is_some_and(|shared| shared == text) {
            return;
        }
        let replaced = self.own_notes(ids).iter().filter(|note| !note.is_empty()).count();
        self.model.loaded.review.annotate(ids, text);
        if ids.len() > 1 && replaced > 0 {
            let undo = self.key(KeyCommand::Undo);
            self.say(
                &format!("Replaced {}: {undo} undoes it", plural(replaced, "note")),
                Tone::Warning,
            );
        }
    }

    pub(super) fn type_note(&mut self, key: Key) {
        let Mode::Note(mut note) = std::mem::take(&mut self.mode) else { return };
        match key {
            Key::Enter => self.save_note(&note),
            Key::Esc => {}
            _ => {
                if let Some(request) = key.edit() {
                    note.input.handle(request);
                }
                self.mode = Mode::Note(note);
            }
        }
    }

    pub(super) fn type_query(&mut self, key: Key) {
        match key {
            Key::Enter if self.filter.error.is_some() => {}
            Key::Enter => self.mode = Mode::Browse,
            Key::Esc => self.clear_query(),
            Key::Backspace if self.filter.input.value().is_empty() => self.clear_query(),
            Key::Up => self.tree.scroll.move_cursor(Motion::Rows(-1)),
            Key::Down => self.tree.scroll.move_cursor(Motion::Rows(1)),
            _ => self.edit_query(key.edit()),
        }
    }

    fn edit_query(&mut self, requests: impl IntoIterator<Item = InputRequest>) {
        if self.filter.edit(requests, &self.model.loaded) {
            self.refilter();
            if !self.filter.query.is_empty()
                && let Some(first_hit) = self.tree.find(|kind| kind.change().is_some())
            {
                self.tree.go_near(first_hit);
            }
        }
    }
}
