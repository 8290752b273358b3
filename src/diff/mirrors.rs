//! Finds mirrors: attributes in which a provider repeats another, merged with its own defaults, as
//! `tags_all` repeats `tags`.

use std::collections::HashSet;

use super::{DiffNode, Edit, Label, Scalar, Shape};

/// Each mirror, with the attribute that it repeats. From the docs of the AWS and Google providers.
const MIRRORS: &[(&str, &str)] = &[
    ("tags_all", "tags"),
    ("effective_labels", "labels"),
    ("effective_labels", "resource_labels"),
    ("effective_annotations", "annotations"),
    ("terraform_labels", "labels"),
    ("terraform_labels", "resource_labels"),
];

/// Sets `Node::mirrors` on each entry that only repeats an edit, and on a map that has no other
/// edit.
pub fn annotate(attributes: &mut [DiffNode]) {
    for &(mirror, source) in MIRRORS {
        let changed_map = |name| {
            let at = attributes.iter().position(|node| node.label.key() == Some(name))?;
            let node = &attributes[at];
            (node.edit != Edit::Same && matches!(node.shape, Shape::Map(_))).then_some(at)
        };
        if let Some(at) = changed_map(mirror)
            && let Some(source_at) = changed_map(source)
            && let Ok([mirror, original]) = attributes.get_disjoint_mut([at, source_at])
        {
            let edits: HashSet<_> = original.children().iter().filter_map(edit).collect();
            let is_repeated =
                |entry| edit(entry).is_some_and(|entry_edit| edits.contains(&entry_edit));
            let repeated: Vec<_> = mirror.children().iter().map(is_repeated).collect();
            for (entry, is_repeated) in mirror.children_mut().iter_mut().zip(&repeated) {
                entry.mirrors = is_repeated.then_some(source);
            }
            let is_own = |entry: &DiffNode| entry.is_relevant() && entry.mirrors.is_none();
            if repeated.contains(&true) && !mirror.children().iter().any(is_own) {
                mirror.mirrors = Some(source);
            }
        }
    }
}

/// The visible edit of a map entry. `None` for a secret, since two secrets look alike even if they
/// differ.
fn edit(entry: &DiffNode) -> Option<(&Label, Edit, [&Scalar; 2])> {
    let Shape::Scalar { before, after } = &entry.shape else { return None };
    let is_plain_edit = entry.edit != Edit::Same && !entry.is_sensitive();
    is_plain_edit.then_some((&entry.label, entry.edit, [before, after]))
}
