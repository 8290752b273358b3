//! Keys that go into a query or a note.

use tui_input::{Input, InputRequest};

use super::Explorer;
use crate::render::Tone;
use crate::tui::input::{Key, Motion};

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
        let first = self.row_changes().into_iter().find_map(|id| self.analysis.review.decision(id));
        self.note = first.map(|decision| Input::new(decision.note.clone().unwrap_or_default()));
    }

    pub(super) fn type_note(&mut self, key: Key) {
        match (key, self.note.take()) {
            (Key::Enter, Some(note)) => {
                self.analysis.review.annotate(&self.row_changes(), note.value().trim())
            }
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
        if self.filter.edit(requests) {
            self.refilter();
            if !self.filter.query.is_empty()
                && let Some(first_hit) = self.tree.find(|item| item.change().is_some())
            {
                self.tree.go_near(first_hit);
            }
        }
    }
}
