//! The short list of choices at the foot of a dialog.

use crate::render::{Line, Tone};
use crate::tui::input::{KeyCommand, Keymap};

/// The column at which the keys of the choices stand, if the width allows.
const KEY_COLUMN: usize = 64;

/// One thing to do next, in plain words. Its command's key does the same.
pub struct Choice {
    pub text: String,
    pub command: KeyCommand,
}

#[derive(Default)]
pub struct Menu {
    choices: Vec<Choice>,
    cursor: usize,
}

impl Choice {
    pub fn new(command: KeyCommand, text: impl Into<String>) -> Self {
        Self { text: text.into(), command }
    }
}

impl Menu {
    /// Replaces the choices. The cursor stays on its command if that is still offered, and otherwise
    /// goes to the first.
    pub fn set_choices(&mut self, choices: Vec<Choice>) {
        let current = self.current();
        self.cursor =
            choices.iter().position(|choice| Some(choice.command) == current).unwrap_or(0);
        self.choices = choices;
    }

    pub fn len(&self) -> usize {
        self.choices.len()
    }

    pub fn is_empty(&self) -> bool {
        self.choices.is_empty()
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn current(&self) -> Option<KeyCommand> {
        self.choices.get(self.cursor).map(|choice| choice.command)
    }

    pub fn move_cursor(&mut self, rows: isize) {
        self.cursor = self.cursor.saturating_add_signed(rows).min(self.len().saturating_sub(1));
    }

    pub fn go_to_first(&mut self) {
        self.cursor = 0;
    }

    pub fn lines(&self, keymap: &Keymap, width: usize) -> impl Iterator<Item = Line> {
        self.choices.iter().enumerate().map(move |(at, Choice { text, command })| {
            let mut line = Line::spaces(2).with(text, Tone::Plain).with("  ", Tone::Plain);
            line.pad_to(KEY_COLUMN.min(width.saturating_sub(2)));
            // The first choice has no key of its own.
            line.with(&if at == 0 { String::new() } else { keymap.name(*command) }, Tone::Muted)
        })
    }
}
