//! What is known of an object that is created or deleted, so that the two can be compared.

use crate::diff::{Diff, DiffLeaf, DiffNode, Shape};
use crate::hash::hash;
use crate::plan::{Action, Change, ResourceMode, Section};

/// The attributes by which providers name an object, besides those that end in `_name`.
const NAME_ATTRIBUTES: &[&str] = &[
    "name",
    "Name",
    "bucket",
    "identifier",
    "cluster_identifier",
    "cluster_id",
    "dataset_id",
    "secret_id",
    "account_id",
    "filename",
];

/// Attributes that are unknown in almost any create. An object without a name is recognised only if
/// it has no other unknown attribute.
const ALWAYS_UNKNOWN: &[&str] = &["id", "arn", "output", "tags_all"];

/// Attributes that too many objects share for one to be recognised by them.
const COMMON_ATTRIBUTES: &[&str] = &["region", "location"];

/// The hashes of the known values of an object that is created or deleted.
#[derive(Default)]
pub struct RenameSignature {
    /// A hash of the resource type, the path and the content of each value. Sorted, for binary
    /// search.
    value_hashes: Box<[u64]>,
    /// Those of the values that name the object. For `terraform_data`, that is a plain `input`.
    name_hashes: Box<[u64]>,
    /// Whether a provider knows the object by one of those names.
    pub(super) has_name: bool,
    /// For a create: whether its values tell which object it is. It needs a name, or else a value
    /// outside `COMMON_ATTRIBUTES` and no unknown one outside `ALWAYS_UNKNOWN`.
    pub(super) identifies_object: bool,
    /// Whether the change can be half of a rename.
    pub(super) is_candidate: bool,
}

impl RenameSignature {
    pub fn new(change: &Change, diff: &Diff) -> Self {
        let is_current_managed_object = change.section == Section::Resource
            && change.address.mode() == ResourceMode::Managed
            && change.deposed.is_none();
        let is_create_or_delete = matches!(change.action, Action::Create | Action::Delete);
        if !is_current_managed_object || !is_create_or_delete || diff.problem.is_some() {
            return Self::default();
        }
        let (mut values, mut names) = (Vec::new(), Vec::new());
        let (mut has_name, mut has_specific_value, mut has_unknowns) = (false, false, false);
        diff.root.for_each_leaf(&mut |leaf| {
            let key = leaf.keys().last().unwrap_or_default();
            has_unknowns |= leaf.node.becomes_unknown() && !ALWAYS_UNKNOWN.contains(&key);
            let Some(content) = known_value_hash(leaf.node) else { return };
            let path: Vec<_> = leaf.keys().collect();
            let (is_input, is_name) = (path == ["input"], names_the_object(&leaf, key));
            let value = hash((change.address.resource_type(), path, content));
            values.push(value);
            names.extend((is_name || is_input).then_some(value));
            has_name |= is_name;
            has_specific_value |= !COMMON_ATTRIBUTES.contains(&key);
        });
        values.sort_unstable();
        values.dedup();
        Self {
            value_hashes: values.into(),
            name_hashes: names.into(),
            has_name,
            identifies_object: has_name || has_specific_value && !has_unknowns,
            is_candidate: true,
        }
    }

    pub(super) fn values(&self) -> &[u64] {
        &self.value_hashes
    }

    pub(super) fn names(&self) -> &[u64] {
        &self.name_hashes
    }

    pub(super) fn has_all(&self, values: &[u64]) -> bool {
        values.iter().all(|value| self.has(value))
    }

    /// Whether every known value of this create is also a value of `deleted`.
    pub(super) fn fits(&self, deleted: &Self) -> bool {
        deleted.has_all(self.values())
    }

    /// Whether `deleted` has at least half of the values of this create.
    pub(super) fn resembles(&self, deleted: &Self) -> bool {
        2 * self.values().iter().filter(|value| deleted.has(value)).count() >= self.values().len()
    }

    pub(super) fn differs_in_name(&self, deleted: &Self) -> bool {
        !deleted.names().is_empty() && !deleted.has_all(self.names())
    }

    fn has(&self, value: &u64) -> bool {
        self.value_hashes.binary_search(value).is_ok()
    }
}

/// The hash of a leaf's value. `None` if it is blank, unknown or masked.
fn known_value_hash(node: &DiffNode) -> Option<u64> {
    match &node.shape {
        _ if node.is_blank() => None,
        Shape::Scalar { before, after } => before.text().or(after.text()).map(hash),
        Shape::Lines(lines) => Some(hash(lines.iter().map(|line| &line.text).collect::<Vec<_>>())),
        _ => None,
    }
}

/// Whether `leaf`, whose last key is `key`, is the name of the object. `name`, `metadata.name` and
/// `tags.Name` are, but the `name` in any other nested block is not.
fn names_the_object(leaf: &DiffLeaf, key: &str) -> bool {
    let describes_object_itself =
        leaf.path.len() == 1 || matches!(leaf.keys().next(), Some("metadata" | "tags"));
    // Azure's `resource_group_name` names the group that the object is in.
    let is_name =
        NAME_ATTRIBUTES.contains(&key) || (key.ends_with("_name") && key != "resource_group_name");
    describes_object_itself && is_name
}
