//! The events that the explorer handles, independent of any terminal library.

use ratatui::layout::{Position, Size};

use super::key::Key;

#[derive(Debug)]
pub enum Event {
    Key(Key),
    Paste(String),
    Click(Position),
    Wheel {
        at: Position,
        rows: isize,
    },
    Resize(Size),
    /// A background job has a result.
    Wake,
    /// No key has come for longer than a held key takes to repeat.
    Pause,
}
