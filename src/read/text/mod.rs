//! Plan text, as the engine prints it for people.

mod block;
mod body;
mod diagnostic;
mod header;
mod landmark;
mod legacy;
mod lines;
mod literal;
mod pair;
mod sections;
mod title;

pub use header::{Header, Opener};
pub use landmark::Landmark;
pub use lines::{Lines, indent};
pub use literal::unescape;
pub use sections::{Reading, read};
