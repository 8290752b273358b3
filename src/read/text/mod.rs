//! Plan text, as the engine prints it for people.

mod block;
mod body;
mod caption;
mod diagnostic;
mod header;
mod heredoc;
mod landmark;
mod legacy;
mod lines;
mod literal;
mod opener;
mod outputs;
mod pair;
mod parser;
mod provisioner;
mod remark;
mod sections;
mod title;

pub use header::{Header, Meaning};
pub use landmark::Landmark;
pub use lines::{Lines, indent};
pub use literal::unescape;
pub use opener::Opener;
pub use sections::{Reading, read};
pub use title::{Occasion, Promised};
