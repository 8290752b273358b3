//! Events, keys, and the commands that keys are bound to.

mod action;
mod bindings;
mod event;
mod key;
mod keymap;

pub use action::{Action, Adjustment, Class, Direction, Motion, OnRow};
pub use bindings::{TOPICS, Topic};
pub use event::Event;
pub use key::Key;
pub use keymap::Keymap;
