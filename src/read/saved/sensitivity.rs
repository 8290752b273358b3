//! Completes the sensitivity of the values in a saved plan.
//!
//! A value is sensitive either because the configuration says so, or because the provider's schema
//! does. A saved plan stores the schema's sensitive paths only on some sides of some changes.
//! `show -json` adds the rest from the schema (Terraform's `internal/command/jsonplan/plan.go`),
//! but the schema is not in the file.
//!
//! For example, when an `aws_db_instance` is replaced, `password` is flagged on the before side and
//! not on the after side. Shown as stored, the new password would be in the clear.
//!
//! So a side whose paths may be incomplete inherits those of the reliable sides of the same object.
//! A block that no reliable side has is hidden as possibly sensitive.

use std::collections::HashMap;

use super::values::{SavedSide, SavedValues};
use super::{msgpack, proto};
use crate::plan::{Action, AttributePath, Change, Engine, Section, Value};

/// A resource change whose values are not yet attached.
pub struct SavedChange {
    /// The change, with `NoValues` for now.
    pub change: Change,
    pub values: SavedValues,
    /// Whether the resource is of the built-in provider, which has no sensitive attributes.
    pub is_built_in: bool,
}

/// The facts about a plan that decide which sides are reliable.
pub struct PlanContext {
    pub engine: Engine,
    /// Whether this is a destroy plan whose source may have a `removed` block.
    pub destroys_removed: bool,
}

/// Which sides of a change may have incomplete sensitive paths.
struct UnreliableSides {
    before: bool,
    after: bool,
}

/// Gives each unreliable side the reliable sides of the same object to inherit from.
pub fn inherit_sensitivity(entries: &mut [SavedChange], context: &PlanContext) {
    // One object can have several entries, such as its drift and its planned change.
    let mut by_object: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.is_built_in) {
        by_object.entry(entry.change.object_ref()).or_default().push(at);
    }
    for indexes in by_object.into_values().collect::<Vec<_>>() {
        let has_drift = indexes.iter().any(|at| entries[*at].change.section == Section::Drift);
        let unreliable: Vec<_> = indexes
            .iter()
            .map(|at| unreliable_sides(&entries[*at].change, context, has_drift))
            .collect();
        if !unreliable.iter().any(|sides| sides.before || sides.after) {
            continue;
        }
        let mut reliable = Vec::new();
        for (at, sides) in indexes.iter().zip(&unreliable) {
            let SavedValues { before, after, .. } = &entries[*at].values;
            for (side, is_unreliable) in [(before, sides.before), (after, sides.after)] {
                if !is_unreliable && side.value.is_some() {
                    reliable.push(side.clone());
                }
            }
        }
        for (at, sides) in indexes.into_iter().zip(unreliable) {
            let SavedValues { before, after, .. } = &mut entries[at].values;
            before.inherits_from = sides.before.then(|| reliable.clone());
            after.inherits_from = sides.after.then(|| reliable.clone());
        }
    }
}

/// The sides of `change` on which the engine may not have stored the schema's sensitive paths.
/// `has_drift` says whether the plan also lists drift of the same object.
fn unreliable_sides(change: &Change, context: &PlanContext, has_drift: bool) -> UnreliableSides {
    if change.section == Section::Drift {
        // A refresh adds the schema's paths, and the before side of drift is from before the
        // refresh.
        return UnreliableSides { before: true, after: false };
    }
    let action = &change.action;
    let is_terraform = context.engine == Engine::Terraform;
    let is_unrefreshed = *action == Action::Forget || *action == Action::Delete && has_drift;
    UnreliableSides {
        before: is_terraform && (is_unrefreshed || context.destroys_removed),
        after: matches!(action, Action::Replace(_)) || *action == Action::Read && !is_terraform,
    }
}

/// Whether an update flags an existing attribute on its after side only. That is the sign of
/// `-refresh=false` on a state from before sensitive paths were stored, where no before side is
/// reliable.
pub fn suggests_unflagged_state(change: &proto::Change, values: &SavedValues) -> bool {
    // Only an attribute can be sensitive by its schema, so a path to an element is no sign.
    let is_attribute =
        |path: &&proto::Path| path.steps.last().is_some_and(|s| s.attribute.is_some());
    let after_paths = change.sensitive_after.iter().filter(is_attribute).map(msgpack::path);
    let mut only_after = after_paths
        .filter(|path| !values.before.sensitive_paths.iter().any(|old| path.starts_with(old)));
    only_after.any(|path| match is_null_at(&values.before, &path) {
        // A null that is given a sensitive value becomes sensitive in the ordinary way.
        Some(true) => is_null_at(&values.after, &path) == Some(true),
        Some(false) => true,
        None => false,
    })
}

/// Whether the value at `path` is null. `None` if the side has no such path.
fn is_null_at(side: &SavedSide, path: &AttributePath) -> Option<bool> {
    Some(*side.decode()?.get_mut(path)? == Value::Null)
}
