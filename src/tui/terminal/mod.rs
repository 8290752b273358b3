//! The terminal itself. Nothing else in the explorer reads or writes it.

pub mod events;
mod screen;
mod tty;
mod waiting;

pub use screen::Screen;
pub use tty::Tty;
pub use waiting::Watched;
