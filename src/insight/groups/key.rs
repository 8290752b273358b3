//! The hash by which changes are grouped. It covers the words that change, not the whole values, so
//! `web:1.4 → web:1.5` and `api:1.4 → api:1.5` are the same edit.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ptr;

use super::text::{edits, text};
use crate::diff::{Diff, DiffLeaf, DiffNode, Edit};
use crate::insight::RiskLevel;
use crate::plan::{Action, Change, Reason, Side};

/// Attributes that identify a rule. The same edit to two elements that differ in one of these
/// counts as two different edits.
const RULE_IDENTIFIERS: &[&str] =
    &["Effect", "access", "direction", "protocol", "port", "from_port", "to_port"];

/// Identifies the edit that a change makes.
#[derive(Clone, Copy, Debug)]
pub struct EditKey {
    /// Equal for the changes of one group.
    pub(super) edit: u64,
    /// The hash of the whole old and new values, in which the members of a group may differ.
    pub(super) values: u64,
}

impl EditKey {
    /// `None` if the change was not read in full, and so cannot be called the same as any other.
    pub fn new(change: &Change, diff: &Diff, risk: RiskLevel) -> Option<Self> {
        if diff.problem.is_some() {
            return None;
        }
        let (mut hasher, mut values) = (DefaultHasher::new(), DefaultHasher::new());
        let tag = change.reason.as_ref().and_then(Reason::tag);
        (&change.action, change.address.resource_type(), risk, tag, change.outcome)
            .hash(&mut hasher);
        (change.moved_from.is_some(), change.import.is_some(), change.deposed.is_some())
            .hash(&mut hasher);
        if matches!(change.action, Action::Update | Action::Replace(_)) {
            // The leaves of a large element share their ancestors, which are costly to hash again.
            let mut steps = HashMap::new();
            diff.root.for_each_leaf(&mut |leaf| {
                for &step in leaf.path {
                    let known = steps.entry(ptr::from_ref(step));
                    known.or_insert_with(|| hash_step(step)).hash(&mut hasher);
                }
                hash_edit(&leaf, &mut hasher, &mut values);
            });
        } else {
            change.address.block().hash(&mut hasher);
            hash_attributes(diff, &mut hasher);
        }
        Some(Self { edit: hasher.finish(), values: values.finish() })
    }

    /// The part of the key that all changes of a group share.
    pub fn group(self) -> u64 {
        self.edit
    }
}

/// Hashes which attributes are set, ignoring their values and the lengths of lists.
fn hash_attributes(diff: &Diff, hasher: &mut DefaultHasher) {
    let mut previous = Vec::new();
    diff.root.for_each_leaf(&mut |leaf| {
        if !leaf.node.is_blank() && !leaf.keys().eq(previous.iter().copied()) {
            previous = leaf.keys().collect();
            previous.hash(hasher);
        }
    });
}

fn hash_edit(leaf: &DiffLeaf, hasher: &mut DefaultHasher, values: &mut DefaultHasher) {
    let node = leaf.node;
    (leaf.forces_replacement(), node.detail, node.becomes_unknown()).hash(hasher);
    if node.becomes_unknown() {
        return;
    }
    (node.edit, node.is_sensitive()).hash(hasher);
    let (old, new) = (text(node, Side::Before), text(node, Side::After));
    (&old, &new).hash(values);
    let edits = edits(node, &old, &new);
    edits.len().hash(hasher);
    for edit in edits {
        (&old[edit.old], &new[edit.new]).hash(hasher);
    }
}

fn hash_step(step: &DiffNode) -> u64 {
    let hasher = &mut DefaultHasher::new();
    // The index of an added or removed element depends on the length of its list, so it does not
    // count.
    let place = if step.edit == Edit::Changed { step.label.index() } else { None };
    (step.label.key(), place).hash(hasher);
    if step.label.index().is_some() {
        let decisive = RULE_IDENTIFIERS.iter().filter_map(|name| step.get(name));
        for kept in decisive.filter(|node| node.edit == Edit::Same) {
            text(kept, Side::After).hash(hasher);
        }
    }
    hasher.finish()
}
