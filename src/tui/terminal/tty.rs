//! Opens the terminal directly, so that stdin can be the plan and stdout can carry the export.

use std::env;
use std::fs::File;

use crossterm::style::Print;
use crossterm::{execute, terminal};

use crate::unix;

pub struct Tty(pub(super) File);

impl Tty {
    /// `None` if there is no terminal, or one that cannot move its cursor.
    pub fn open() -> Option<Self> {
        let file = unix::open_terminal().ok()?;
        env::var_os("TERM").is_none_or(|term| term != "dumb").then_some(Self(file))
    }

    /// Overwrites the current line with `text`, outside full-screen mode.
    pub(super) fn status(&self, text: &str) {
        let _ = execute!(
            &self.0,
            Print('\r'),
            terminal::Clear(terminal::ClearType::CurrentLine),
            Print(text)
        );
    }
}
