//! All that can happen to the explorer, whatever terminal it runs in.

use std::sync::Arc;

use ratatui::layout::{Position, Size};

use super::key::Key;
use crate::review::StoreError;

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
    /// The worker has been through every change.
    Analysed,
    /// Something that took a while is ready to be drawn.
    Drafted,
    SaveFailed(Arc<StoreError>),
}
