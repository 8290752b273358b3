//! Works out who gains or loses which action on what, and which ports open or close.
//!
//! Both sides of a change are read into sets, and each is subtracted from the other. So a policy
//! that is only reordered, split or reformatted changes nothing.
//!
//! | File | Job |
//! | --- | --- |
//! | `aws`, `binding`, `vault` | Read policies and role bindings into `Statement`s |
//! | `statement`, `names`, `condition` | Subtract those |
//! | `firewall`, `ranges` | Read and subtract ports and addresses |

mod aws;
mod binding;
mod condition;
mod firewall;
mod names;
mod object;
mod ranges;
mod statement;
mod vault;

use std::collections::HashSet;
use std::sync::Arc;

pub use aws::{UnknownPolicy, account_of, unknown_policies};
pub use binding::BindingSchema;
pub use firewall::FirewallSchema;
pub use names::covers;

use crate::diff::Diff;
use crate::hash::hash;
use crate::plan::{Action, Change, Side};

/// One row of the table of access.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AccessChange {
    pub edit: AccessEdit,
    /// A principal, or the addresses on the far side of a firewall. Empty for whoever holds a policy.
    pub who: String,
    /// Actions, roles or ports.
    pub actions: Vec<String>,
    pub resources: Vec<String>,
    pub conditions: Vec<String>,
    pub traits: Traits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AccessEdit {
    Gains,
    /// A Deny goes.
    IsNoLongerDenied,
    /// The new policy is unknown or secret.
    Unknown,
    Loses,
    /// A Deny comes.
    IsDenied,
}

/// What a rule can ask about a row, besides its text. docs/risk.md describes each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Traits {
    pub anyone: bool,
    pub foreign: bool,
    pub everything: bool,
    pub pass_role: bool,
    pub role: bool,
    pub port: bool,
    pub web: bool,
    pub outbound: bool,
    /// Whether a Deny goes together with the Allow that it limited.
    pub is_moot: bool,
    /// Whether the row is from one of several policies that the change may have.
    pub is_uncertain: bool,
}

/// Where one resource type keeps its role bindings and its firewall rules.
#[derive(Default)]
pub struct Schemas {
    pub bindings: Vec<Arc<BindingSchema>>,
    pub firewalls: Vec<Arc<FirewallSchema>>,
}

/// Whether other objects of the stack are in the AWS account with this id.
pub type IsOwnAccount<'a> = &'a dyn Fn(&str) -> bool;

/// The rows for one change, gains first.
pub fn access_changes(
    change: &Change,
    diff: &Diff,
    schemas: &Schemas,
    is_own_account: IsOwnAccount,
) -> Vec<AccessChange> {
    let resource_type = change.address.resource_type();
    if !matches!(change.action, Action::Create | Action::Update) && !change.action.destroys() {
        return Vec::new();
    }
    let mut rows = aws::changes(change, &diff.root, is_own_account);
    let is_vault_policy = resource_type == "vault_policy";
    if is_vault_policy || !schemas.bindings.is_empty() || !schemas.firewalls.is_empty() {
        let sides = [Side::Before, Side::After].map(|side| diff.root.value(side));
        rows.extend(binding::changes(&schemas.bindings, &sides));
        rows.extend(firewall::changes(&schemas.firewalls, &sides));
        rows.extend(is_vault_policy.then(|| vault::changes(&sides)).into_iter().flatten());
    }
    let mut seen = HashSet::new();
    rows.retain(|row| seen.insert(hash(row)));
    rows.sort_by_key(|row| row.edit);
    rows
}

/// What a change would widen with each of several policies, which `candidates` names. A Deny counts
/// as lost only if all of them lose it.
pub fn possible_changes(candidates: Vec<(String, Vec<AccessChange>)>) -> Vec<AccessChange> {
    let is_in_all = |row: &AccessChange| candidates.iter().all(|(_, rows)| rows.contains(row));
    let possible = |(name, rows): &(String, Vec<AccessChange>)| {
        let widening = rows
            .iter()
            .filter(|row| row.edit == AccessEdit::Gains || row.edit.widens() && is_in_all(row));
        let uncertain = |row: &AccessChange| AccessChange {
            conditions: row
                .conditions
                .iter()
                .cloned()
                .chain([format!("the policy is {name}")])
                .collect(),
            traits: Traits { is_uncertain: true, ..row.traits },
            ..row.clone()
        };
        Vec::from_iter(widening.map(uncertain))
    };
    candidates.iter().flat_map(possible).collect()
}

impl AccessChange {
    /// The row for an `attribute` whose new value cannot be read.
    fn unknown(attribute: &str) -> Self {
        Self {
            edit: AccessEdit::Unknown,
            who: String::new(),
            actions: Vec::new(),
            resources: vec![attribute.to_owned()],
            conditions: Vec::new(),
            traits: Traits::default(),
        }
    }

    /// The edit as a verb, which is also its name in JSON.
    pub fn verb(&self) -> &'static str {
        match (self.edit, self.traits.port) {
            (AccessEdit::Gains, false) => "gains",
            (AccessEdit::Gains, true) => "opens",
            (AccessEdit::Loses, false) => "loses",
            (AccessEdit::Loses, true) => "closes",
            (AccessEdit::IsDenied, _) => "denies",
            (AccessEdit::IsNoLongerDenied, _) => "stops denying",
            (AccessEdit::Unknown, _) => "unknown",
        }
    }
}

impl AccessEdit {
    /// The edit by which a statement or a firewall rule comes to exist on `side` alone.
    fn new(side: Side, is_deny: bool) -> Self {
        match (side, is_deny) {
            (Side::After, false) => Self::Gains,
            (Side::After, true) => Self::IsDenied,
            (Side::Before, false) => Self::Loses,
            (Side::Before, true) => Self::IsNoLongerDenied,
        }
    }

    pub fn widens(self) -> bool {
        matches!(self, Self::Gains | Self::IsNoLongerDenied)
    }
}

#[cfg(test)]
mod tests;
