//! A question that is answered by pressing a key again, which holding the key down must not do.
//!
//! Terminals report a held key as so many presses, the first of them after a delay. So the answer
//! counts only once a pause or another key shows that no more are coming.

use crate::tui::input::{Action, Key};

#[derive(Default)]
pub struct Prompt {
    /// The action that has asked to be given again.
    asked: Option<Action>,
    is_answered: bool,
    last_key: Option<Key>,
    /// How often that key has come without a pause.
    presses: usize,
}

impl Prompt {
    pub fn ask(&mut self, action: Action) {
        (self.asked, self.is_answered) = (Some(action), false);
    }

    pub fn is_open(&self) -> bool {
        self.asked.is_some()
    }

    /// Whether the key is the one that is asked for, and so must do nothing else.
    pub fn takes(&mut self, key: Key, action: Option<Action>) -> bool {
        self.presses = if self.last_key.replace(key) == Some(key) { self.presses + 1 } else { 1 };
        let is_asked_for = action.is_some() && action == self.asked;
        if is_asked_for {
            self.is_answered = self.presses <= 2;
        }
        is_asked_for
    }

    /// Returns the action if it is confirmed. Otherwise the question stands.
    pub fn pause(&mut self) -> Option<Action> {
        self.last_key = None;
        self.asked.take_if(|_| self.is_answered)
    }

    /// Ends the question, and returns the action if it is confirmed.
    pub fn close(&mut self) -> Option<Action> {
        self.asked.take().filter(|_| self.is_answered)
    }
}
