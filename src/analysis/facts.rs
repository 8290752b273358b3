//! A small summary of each change. It is kept in place of the diff, which is too large to keep for
//! every change.

use std::sync::OnceLock;

use super::assessment::Assessment;
use crate::cause;
use crate::diff::{Diff, DiffNode};
use crate::insight::{self, RenameSignature, UnknownPolicy, ValueFlow};
use crate::plan::Change;
use crate::query::Since;

/// No row of the tree has room for more attribute names than this.
const MAX_NAMES: usize = 8;

/// What the tree, queries and reports need to know about one change without diffing it again.
pub struct ChangeFacts {
    /// The names of the attributes that say most about the change. Empty if values only change
    /// between null and empty.
    pub main_attributes: Box<str>,
    /// Whether those attributes force a replacement.
    pub is_forced: bool,
    /// Whether the diff is empty, although the plan lists an action.
    pub shows_no_difference: bool,
    /// Whether all values were read, and at most change between null and empty.
    pub has_no_real_difference: bool,
    /// Whether the change puts back what was changed outside the engine.
    pub undoes_drift: bool,
    /// The assessment from the diff alone, and the one that takes its place if it needs more.
    pub(super) assessment: Assessment,
    pub(super) revised: OnceLock<Box<Assessment>>,
    pub(super) unknown_policies: Box<[UnknownPolicy]>,
    pub flow: ValueFlow,
    pub rename_signature: RenameSignature,
    pub since: Option<Since>,
}

impl ChangeFacts {
    /// `since`, unless the change is the same as in the older plan.
    pub fn new_or_different(&self) -> Option<Since> {
        self.since.filter(|since| *since != Since::Same)
    }

    pub fn new(
        change: &Change,
        diff: &Diff,
        drift: Option<&Change>,
        assessment: Assessment,
        since: Option<Since>,
    ) -> Self {
        Self {
            main_attributes: main_attributes(&diff.root),
            is_forced: forces_replacement(&diff.root),
            shows_no_difference: !diff.root.is_relevant() && diff.problem.is_none(),
            has_no_real_difference: !diff.root.changes_substantially() && diff.problem.is_none(),
            undoes_drift: drift.is_some_and(|drift| cause::undoes_drift(change, drift)),
            revised: OnceLock::new(),
            unknown_policies: insight::unknown_policies(change, &diff.root).into(),
            flow: ValueFlow::new(change, diff),
            rename_signature: RenameSignature::new(change, diff),
            since,
            assessment,
        }
    }
}

/// Names the attributes that force a replacement. Failing those, it names the ones that get a known
/// value, and failing those, all that change.
fn main_attributes(root: &DiffNode) -> Box<str> {
    let names = |is_wanted: fn(&DiffNode) -> bool| {
        let wanted =
            root.children().iter().filter(|node| is_wanted(node) && node.mirrors.is_none());
        let names: Vec<_> = wanted.filter_map(|node| node.label.key()).take(MAX_NAMES).collect();
        (!names.is_empty()).then(|| names.join(", ").into())
    };
    names(forces_replacement)
        .or_else(|| names(|node| node.changes_substantially() && !node.becomes_unknown()))
        .or_else(|| names(DiffNode::changes_substantially))
        .unwrap_or_default()
}

fn forces_replacement(node: &DiffNode) -> bool {
    node.any(&|node| node.forces_replacement)
}
