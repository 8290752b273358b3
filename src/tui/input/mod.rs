//! Events, keys, and the commands that keys are bound to.

mod bindings;
mod command;
mod event;
mod key;
mod keymap;

pub use bindings::{TOPICS, Topic};
pub use command::{ChangeClass, Direction, ExportCommand, KeyCommand, Motion, RowCommand};
pub use event::Event;
pub use key::Key;
pub use keymap::Keymap;
