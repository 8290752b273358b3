//! Names a group by the edit that its members share.

use super::text::{edits, text};
use crate::diff::{Diff, Leaf};
use crate::plan::Side;

const MOST_PARTS: usize = 3;

/// Values up to this length are shown whole.
const SHORT: usize = 12;

/// The edit in a few words, such as `memory 512 → 1024`.
pub fn gist(diff: &Diff) -> String {
    let mut parts = Vec::new();
    diff.root.for_each_leaf(&mut |leaf| {
        if parts.len() < MOST_PARTS && is_telling(&leaf) {
            parts.push(describe(&leaf));
        }
    });
    parts.dedup();
    parts.join(", ")
}

fn is_telling(leaf: &Leaf) -> bool {
    leaf.forces_replacement() || !(leaf.node.becomes_unknown() || leaf.node.is_blank())
}

fn describe(leaf: &Leaf) -> String {
    let name = leaf.keys().last().unwrap_or_default();
    let (old, new) = (text(leaf.node, Side::Before), text(leaf.node, Side::After));
    let is_long = old.len().max(new.len()) > SHORT;
    let (old, new) = match edits(leaf.node, &old, &new).into_iter().next() {
        Some(edit) if is_long => (old[edit.old].trim(), new[edit.new].trim()),
        _ => (old.trim(), new.trim()),
    };
    match (old, new) {
        _ if old == new => name.to_owned(),
        ("", _) => format!("{name} + {new}"),
        (_, "") => format!("{name} - {old}"),
        _ => format!("{name} {old} → {new}"),
    }
}
