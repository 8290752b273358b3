//! The values that differ between the members of a group.

use std::collections::BTreeMap;

use super::text::side_text;
use crate::diff::{Diff, DiffNode, Edit, EditDetail};
use crate::plan::Side;

/// An attribute that has different values within a group.
pub struct Variation {
    pub path: String,
    /// The values, rarest first.
    pub values: Vec<ValueCount>,
}

/// One value of a `Variation`, and how many members have it.
pub struct ValueCount {
    pub text: String,
    pub count: usize,
}

/// How the members of a group compare.
pub struct Variations {
    /// The changed attributes whose values are not the same throughout, the most uniform first.
    pub varying: Vec<Variation>,
    /// Whether some new value is unknown or secret, and so may vary too.
    pub has_hidden_values: bool,
}

pub fn variations(diffs: impl Iterator<Item = Diff>) -> Variations {
    let mut any_hidden = false;
    let mut counts: BTreeMap<String, BTreeMap<String, usize>> = BTreeMap::new();
    let mut member_count = 0;
    for diff in diffs {
        member_count += 1;
        any_hidden = any_hidden || has_hidden_values(&diff);
        for (path, value) in values_by_path(&diff) {
            *counts.entry(path).or_default().entry(value).or_default() += 1;
        }
    }
    let mut variations = Vec::new();
    for (path, counts) in counts {
        let mut values: Vec<_> =
            counts.into_iter().map(|(text, count)| ValueCount { text, count }).collect();
        values.sort_by_key(|value| value.count);
        // Unless every member has the rarest value, the values differ or some members lack the
        // path.
        if values[0].count < member_count {
            variations.push(Variation { path, values });
        }
    }
    variations.sort_by_key(|variation| variation.values.len());
    Variations { varying: variations, has_hidden_values: any_hidden }
}

/// Whether some new value of `diff` is unknown or secret.
pub fn has_hidden_values(diff: &Diff) -> bool {
    diff.root.any(&|node| {
        node.becomes_unknown()
            || node.detail == Some(EditDetail::Expected)
            || node.edit != Edit::Same && node.children().is_empty() && node.is_sensitive()
    })
}

/// The edit at each changed path of `diff`, as text. The elements of a list share a path, so their
/// values are joined.
pub fn values_by_path(diff: &Diff) -> BTreeMap<String, String> {
    let mut values: BTreeMap<String, String> = BTreeMap::new();
    diff.root.for_each_leaf(&mut |leaf| {
        let node = leaf.node;
        if node.becomes_unknown() || node.is_expected_to_stay() || node.mirrors.is_some() {
            return;
        }
        let joined = values.entry(leaf.keys().collect::<Vec<_>>().join(".")).or_default();
        if !joined.is_empty() {
            joined.push_str(", ");
        }
        joined.push_str(&both_sides(node));
    });
    values
}

/// `old → new`, or just one of them if the other is empty.
fn both_sides(node: &DiffNode) -> String {
    match (side_text(node, Side::Before).trim(), side_text(node, Side::After).trim()) {
        ("", only) | (only, "") => only.to_owned(),
        (old, new) => format!("{old} → {new}"),
    }
}
