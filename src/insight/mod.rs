//! What a reviewer would want pointed out: risk, access, repeated edits, chains of replacements and
//! refactors.

mod access;
mod chains;
mod conditions;
mod documents;
mod groups;
mod refactor;
mod risk;

pub use access::{
    AccessChange, AccessEdit, UnknownPolicy, access_changes, account_of, possible_changes,
    unknown_policies,
};
pub use chains::{Chains, ValueFlow};
pub use documents::with_documents;
pub use groups::{EditGroups, EditKey, has_hidden_values, summary, values_by_path, variations};
pub use refactor::{MovedBlock, Rename, RenameSignature, Renames, Shifts, moved_blocks};
pub use risk::{Risk, RiskLevel, Rule, Rules, Subject};
