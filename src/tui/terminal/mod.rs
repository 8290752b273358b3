//! The terminal itself. Nothing else in the explorer reads or writes it.

mod editor;
pub mod events;
mod progress;
mod screen;
mod tty;

pub use editor::Place;
pub use progress::ProgressReader;
pub use screen::Screen;
pub use tty::Tty;
