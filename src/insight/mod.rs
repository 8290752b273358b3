//! What a reviewer would want pointed out: risk, repeated edits, causes and renames.

mod causes;
mod groups;
mod renames;
mod risk;

pub use causes::{Causes, Flow};
pub use groups::{EditKey, Groups, gist, variations};
pub use renames::{Likeness, Renames, moved_block};
pub use risk::{Level, Risk, Rule, Rules};
