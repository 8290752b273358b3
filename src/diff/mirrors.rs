//! Finds mirrors: attributes in which a provider repeats another, merged with its own defaults, as
//! `tags_all` repeats `tags`.

use std::collections::HashSet;

use super::{DiffNode, Edit, Label, Scalar, Shape};

/// Each mirror, with the attribute that it repeats. From the docs of the AWS and Google providers.
pub const MIRRORS: &[(&str, &str)] = &[
    ("tags_all", "tags"),
    ("effective_labels", "labels"),
    ("effective_labels", "resource_labels"),
    ("effective_annotations", "annotations"),
    ("terraform_labels", "labels"),
    ("terraform_labels", "resource_labels"),
];

/// Sets `DiffNode::mirrors` on each entry that only repeats an edit, and on a map that has no other
/// edit.
pub fn annotate(attributes: &mut [DiffNode]) {
    for &(mirror_name, source_name) in MIRRORS {
        let changed_map_index = |name| {
            let at = attributes.iter().position(|node| node.label.key() == Some(name))?;
            let node = &attributes[at];
            (node.edit != Edit::Same && matches!(node.shape, Shape::Map(_))).then_some(at)
        };
        if let Some(mirror_at) = changed_map_index(mirror_name)
            && let Some(source_at) = changed_map_index(source_name)
            && let Ok([mirror, source]) = attributes.get_disjoint_mut([mirror_at, source_at])
        {
            let source_edits: HashSet<_> =
                source.children().iter().filter_map(visible_edit).collect();
            let is_repeated = |entry| {
                visible_edit(entry).is_some_and(|entry_edit| source_edits.contains(&entry_edit))
            };
            let repeated: Vec<_> = mirror.children().iter().map(is_repeated).collect();
            for (entry, is_repeated) in mirror.children_mut().iter_mut().zip(&repeated) {
                entry.mirrors = is_repeated.then_some(source_name);
            }
            let is_unrepeated_edit =
                |entry: &DiffNode| entry.is_relevant() && entry.mirrors.is_none();
            if repeated.contains(&true) && !mirror.children().iter().any(is_unrepeated_edit) {
                mirror.mirrors = Some(source_name);
            }
        }
    }
}

/// The visible edit of a map entry. `None` for a secret, since two secrets look alike even if they
/// differ.
fn visible_edit(entry: &DiffNode) -> Option<(&Label, Edit, [&Scalar; 2])> {
    let Shape::Scalar { before, after } = &entry.shape else { return None };
    let is_plain_edit = entry.edit != Edit::Same && !entry.is_sensitive();
    is_plain_edit.then_some((&entry.label, entry.edit, [before, after]))
}
