//! The values that differ between the members of a group.

use std::collections::BTreeMap;

use super::text::text;
use crate::diff::{Diff, DiffNode};
use crate::plan::Side;

/// An attribute that has different values within a group.
pub struct Variation {
    pub path: String,
    /// The values, rarest first.
    pub values: Vec<Variant>,
}

/// One value of a `Variation`, and how many members have it.
pub struct Variant {
    pub text: String,
    pub count: usize,
}

/// The changed attributes whose values are not the same throughout a group, the most uniform first.
pub fn variations(diffs: impl Iterator<Item = Diff>) -> Vec<Variation> {
    let mut counts: BTreeMap<String, BTreeMap<String, usize>> = BTreeMap::new();
    let mut members = 0;
    for diff in diffs {
        members += 1;
        for (path, value) in values_by_path(&diff) {
            *counts.entry(path).or_default().entry(value).or_default() += 1;
        }
    }
    let mut variations = Vec::new();
    for (path, counts) in counts {
        let mut values: Vec<_> =
            counts.into_iter().map(|(text, count)| Variant { text, count }).collect();
        values.sort_by_key(|value| value.count);
        if values[0].count < members {
            variations.push(Variation { path, values });
        }
    }
    variations.sort_by_key(|variation| variation.values.len());
    variations
}

/// The edit at each changed path of `diff`, as text. The elements of a list share a path, so their
/// values are joined.
fn values_by_path(diff: &Diff) -> BTreeMap<String, String> {
    let mut values: BTreeMap<String, String> = BTreeMap::new();
    diff.root.for_each_leaf(&mut |leaf| {
        if leaf.node.becomes_unknown() {
            return;
        }
        let joined = values.entry(leaf.keys().collect::<Vec<_>>().join(".")).or_default();
        if !joined.is_empty() {
            joined.push_str(", ");
        }
        joined.push_str(&both_sides(leaf.node));
    });
    values
}

fn both_sides(node: &DiffNode) -> String {
    match (text(node, Side::Before).trim(), text(node, Side::After).trim()) {
        ("", only) | (only, "") => only.to_owned(),
        (old, new) => format!("{old} → {new}"),
    }
}
