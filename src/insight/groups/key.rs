//! The hash by which changes are grouped. It covers the words that change, not the whole values, so
//! `web:1.4 → web:1.5` and `api:1.4 → api:1.5` are the same edit.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ptr;

use super::text::{changed_ranges, is_tag_map, side_text, token_around};
use crate::diff::{Diff, DiffLeaf, DiffNode, Edit};
use crate::insight::RiskLevel;
use crate::plan::{Action, Change, Reason, Side};

/// Attributes that tell apart the elements of a list, such as firewall rules or policy statements.
/// The same edit to two elements that differ in one of these counts as two different edits.
const ELEMENT_IDENTIFIERS: &[&str] =
    &["Effect", "access", "direction", "protocol", "port", "from_port", "to_port"];

/// Identifies the edit that a change makes.
#[derive(Clone, Copy, Debug)]
pub struct EditKey {
    /// Equal for the changes of one group.
    pub(super) group: u64,
    /// The hash of the whole old and new values, in which the members of a group may differ.
    pub(super) values: u64,
    /// The hash of the tokens that change, such as `1.4.0` and `1.5.0`. They may differ too.
    pub(super) tokens: u64,
}

impl EditKey {
    /// `None` if the change was not read in full, and so cannot be called the same as any other.
    pub fn new(change: &Change, diff: &Diff, risk: RiskLevel) -> Option<Self> {
        if diff.problem.is_some() {
            return None;
        }
        let [mut hasher, mut values, mut tokens] = [(); 3].map(|()| DefaultHasher::new());
        let is_of_tags = change.action == Action::Update && changes_only_tags(&diff.root);
        let resource_type = (!is_of_tags).then(|| change.address.resource_type());
        let reason_tag = change.reason.as_ref().and_then(Reason::tag);
        (&change.action, resource_type, risk, reason_tag, change.outcome).hash(&mut hasher);
        (change.moved_from.is_some(), change.import.is_some(), change.deposed.is_some())
            .hash(&mut hasher);
        if matches!(change.action, Action::Update | Action::Replace(_)) {
            // The leaves of a large element share their ancestors, which are costly to hash again.
            let mut node_hashes = HashMap::new();
            diff.root.for_each_leaf(&mut |leaf| {
                // Only some types have a mirror, or an empty map where others have null.
                if is_of_tags && (leaf.is_trivial() || leaf.node.mirrors.is_some()) {
                    return;
                }
                for &node in leaf.path {
                    let cached = node_hashes.entry(ptr::from_ref(node));
                    cached.or_insert_with(|| path_node_hash(node)).hash(&mut hasher);
                }
                hash_edit(&leaf, [&mut hasher, &mut values, &mut tokens]);
            });
        } else {
            // Other actions, such as a create, have no edit to compare. They are grouped if they
            // are instances of one block and set the same attributes.
            change.address.block().hash(&mut hasher);
            hash_attribute_names(diff, &mut hasher);
        }
        Some(Self { group: hasher.finish(), values: values.finish(), tokens: tokens.finish() })
    }

    /// The part of the key that all changes of a group share.
    pub fn group(self) -> u64 {
        self.group
    }
}

/// Hashes which attributes are set, ignoring their values and the lengths of lists.
fn hash_attribute_names(diff: &Diff, hasher: &mut DefaultHasher) {
    let mut previous = Vec::new();
    diff.root.for_each_leaf(&mut |leaf| {
        if !leaf.node.is_blank() && !leaf.keys().eq(previous.iter().copied()) {
            previous = leaf.keys().collect();
            previous.hash(hasher);
        }
    });
}

/// Whether tags or labels are all that changes. Such an edit means the same for every type.
fn changes_only_tags(root: &DiffNode) -> bool {
    let mut edited = root.children().iter().filter(|node| node.is_relevant());
    root.changes_substantially() && edited.all(is_tag_map)
}

/// Hashes the words that change in `leaf`, its whole values, and the tokens that change.
fn hash_edit(leaf: &DiffLeaf, [hasher, values, tokens]: [&mut DefaultHasher; 3]) {
    let node = leaf.node;
    (leaf.forces_replacement(), node.detail, node.becomes_unknown()).hash(hasher);
    if node.becomes_unknown() || node.is_expected_to_stay() {
        return;
    }
    (node.edit, node.is_sensitive()).hash(hasher);
    let (old, new) = (side_text(node, Side::Before), side_text(node, Side::After));
    (&old, &new).hash(values);
    let ranges = changed_ranges(node, &old, &new);
    ranges.len().hash(hasher);
    for range in ranges {
        (&old[token_around(&old, &range.old)], &new[token_around(&new, &range.new)]).hash(tokens);
        (&old[range.old], &new[range.new]).hash(hasher);
    }
}

/// The hash of one node on the path to a leaf: its key or index, and for a list element its
/// unchanged `ELEMENT_IDENTIFIERS`.
fn path_node_hash(node: &DiffNode) -> u64 {
    let hasher = &mut DefaultHasher::new();
    // The index of an added or removed element depends on the length of its list, so it does not
    // count.
    let index = if node.edit == Edit::Changed { node.label.index() } else { None };
    (node.label.key(), index).hash(hasher);
    if node.label.index().is_some() {
        let identifiers = ELEMENT_IDENTIFIERS.iter().filter_map(|name| node.get(name));
        for unchanged in identifiers.filter(|attribute| attribute.edit == Edit::Same) {
            side_text(unchanged, Side::After).hash(hasher);
        }
    }
    hasher.finish()
}
