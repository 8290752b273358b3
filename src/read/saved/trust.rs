//! A saved plan stores the marks that come from a provider's schema only on some sides of some
//! changes: `show -json` adds the others from the schema, which is not in the file.

use std::collections::HashMap;

use super::body::{SavedBody, Stored};
use super::{packed, proto};
use crate::plan::{Action, Change, Engine, Subject, Value};

pub struct Entry {
    /// With a stand-in for its body.
    pub change: Change,
    pub body: SavedBody,
    /// The built-in provider has no sensitive attributes.
    pub is_built_in: bool,
}

pub struct Circumstances {
    pub engine: Engine,
    /// A destroy plan whose source has a `removed` block.
    pub destroys_removed: bool,
}

/// Gives each side whose marks may be lacking the sides that can vouch for it.
pub fn vouch(entries: &mut [Entry], plan: &Circumstances) {
    let mut by_object: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.is_built_in) {
        by_object.entry((&entry.change.address, &entry.change.deposed)).or_default().push(at);
    }
    for object in by_object.into_values().collect::<Vec<_>>() {
        let has_drift = object.iter().any(|at| entries[*at].change.subject == Subject::Drift);
        let doubts: Vec<_> =
            object.iter().map(|at| doubts(&entries[*at].change, plan, has_drift)).collect();
        if doubts.iter().flatten().all(|doubtful| !doubtful) {
            continue;
        }
        let sides =
            object.iter().flat_map(|at| [&entries[*at].body.before, &entries[*at].body.after]);
        let trusted = sides
            .zip(doubts.iter().flatten())
            .filter(|(side, doubtful)| !**doubtful && side.value.is_some());
        let trusted: Vec<Stored> = trusted.map(|(side, _)| side.clone()).collect();
        for (at, doubts) in object.into_iter().zip(doubts) {
            let body = &mut entries[at].body;
            for (side, doubtful) in [&mut body.before, &mut body.after].into_iter().zip(doubts) {
                side.vouched_by = doubtful.then(|| trusted.clone());
            }
        }
    }
}

/// Whether the before side, and the after side, may lack marks.
fn doubts(change: &Change, plan: &Circumstances, has_drift: bool) -> [bool; 2] {
    let terraform = plan.engine == Engine::Terraform;
    if change.subject == Subject::Drift {
        return [true, false];
    }
    let unrefreshed =
        change.action == Action::Forget || change.action == Action::Delete && has_drift;
    let after =
        matches!(change.action, Action::Replace(_)) || change.action == Action::Read && !terraform;
    [terraform && (unrefreshed || plan.destroys_removed), after]
}

/// Whether an update marks an attribute that it had before on its after side only: the sign of
/// `-refresh=false` on state from before marks were stored.
pub fn shows_unmarked_state(change: &proto::Change, body: &SavedBody) -> bool {
    let by_name = change
        .sensitive_after
        .iter()
        .filter(|path| path.steps.last().is_some_and(|s| s.attribute.is_some()));
    by_name
        .map(packed::path)
        .filter(|path| !body.before.marks.iter().any(|mark| path.starts_with(mark)))
        .any(|path| {
            let [before, after] = [&body.before, &body.after]
                .map(|side| side.plain()?.at(&path).map(|value| *value == Value::Null));
            // A null that is given a sensitive value gains its mark in the ordinary way.
            before.is_some_and(|was_null| !was_null || after == Some(true))
        })
}
