//! What a reviewer would want pointed out: risk, repeated edits, chains of replacements and renames.

mod chains;
mod groups;
mod renames;
mod risk;

pub use chains::{Chains, ValueFlow};
pub use groups::{EditGroups, EditKey, summary, variations};
pub use renames::{RenameSignature, Renames, moved_block};
pub use risk::{Risk, RiskLevel, Rule, Rules};
