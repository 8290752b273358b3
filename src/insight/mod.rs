//! What a reviewer would want pointed out: risk, repeated edits, causes and renames.

mod causes;
mod groups;
mod renames;
mod risk;

pub use causes::{Causes, ValueFlow};
pub use groups::{EditGroups, EditKey, summary, variations};
pub use renames::{RenameSignature, Renames, moved_block};
pub use risk::{Risk, RiskLevel, Rule, Rules};
