//! Opens the terminal directly, so that stdin can be the plan and stdout can carry the export.

use std::env;

use crossterm::style::Print;
use crossterm::{execute, terminal};

use crate::os;

pub struct Tty(pub(super) os::Terminal);

impl Tty {
    /// `None` if there is no terminal, or one that cannot move its cursor.
    pub fn open() -> Option<Self> {
        let terminal = os::Terminal::open().ok()?;
        env::var_os("TERM").is_none_or(|term| term != "dumb").then_some(Self(terminal))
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
