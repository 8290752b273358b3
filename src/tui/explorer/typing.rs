//! Keys that go into a query or a note.

use tui_input::{Input, InputRequest};

use super::Explorer;
use crate::render::{Tone, plural};
use crate::tui::input::{Action, Key, Motion};

impl Explorer {
    pub(super) fn paste(&mut self, text: &str) {
        let typed = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
        if self.filter.editing {
            self.edit_query(typed.map(InputRequest::InsertChar));
        } else if self.note.is_some() {
            for c in typed {
                self.type_note(Key::Char(c));
            }
        } else {
            self.say("Pasted text goes in the search line", Tone::Plain);
        }
    }

    pub(super) fn begin_note(&mut self) {
        self.note = self.shared_note().map(Input::new);
    }

    /// That of all the row's changes, or else an empty one. `None` if none of them takes a note.
    fn shared_note(&self) -> Option<String> {
        let decisions =
            self.row_changes().into_iter().filter_map(|id| self.analysis.review.decision(id));
        let mut notes = decisions.map(|decision| decision.note.as_deref().unwrap_or_default());
        let first = notes.next()?;
        Some(if notes.all(|note| note == first) { first.to_owned() } else { String::new() })
    }

    fn keep_note(&mut self, text: &str) {
        if self.shared_note().is_some_and(|shared| shared == text) {
            return;
        }
        let ids = self.row_changes();
        let replaced = ids.iter().filter(|id| self.analysis.note(**id).is_some()).count();
        self.analysis.review.annotate(&ids, text);
        if ids.len() > 1 && replaced > 0 {
            let undo = self.key(Action::Undo);
            self.say(
                &format!("Replaced {}: {undo} undoes it", plural(replaced, "note")),
                Tone::Warning,
            );
        }
    }

    pub(super) fn type_note(&mut self, key: Key) {
        match (key, self.note.take()) {
            (Key::Enter, Some(note)) => self.keep_note(note.value().trim()),
            (Key::Esc, _) | (_, None) => {}
            (_, Some(mut note)) => {
                if let Some(request) = key.edit() {
                    note.handle(request);
                }
                self.note = Some(note);
            }
        }
    }

    pub(super) fn type_query(&mut self, key: Key) {
        match key {
            Key::Enter => self.filter.editing = self.filter.error.is_some(),
            Key::Esc => self.clear_query(),
            Key::Backspace if self.filter.input.value().is_empty() => self.clear_query(),
            Key::Up => self.tree.scroll.move_cursor(Motion::Rows(-1)),
            Key::Down => self.tree.scroll.move_cursor(Motion::Rows(1)),
            _ => self.edit_query(key.edit()),
        }
    }

    fn edit_query(&mut self, requests: impl IntoIterator<Item = InputRequest>) {
        if self.filter.edit(requests, &self.analysis) {
            self.refilter();
            if !self.filter.query.is_empty()
                && let Some(first_hit) = self.tree.find(|item| item.change().is_some())
            {
                self.tree.go_near(first_hit);
            }
        }
    }
}
