//! Finds probable renames: a delete and a create of the same object, as a refactor without a
//! `moved` block leaves.
//!
//! A create *fits* a delete of the same stack and type if every known value of the create is also a
//! value of the delete. A create that fits several deletes, or whose values do not identify an
//! object, is ignored. Each other create is paired with the delete that it fits, unless a second
//! such create fits that delete too.

use std::collections::HashMap;

use crate::diff::{Diff, DiffLeaf, DiffNode, Shape};
use crate::hash::hash;
use crate::plan::{Action, Address, Change, ChangeId, Plan, ResourceMode, Section};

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
    /// For a create: whether its values tell which object it is. It needs a name, or else a value
    /// outside `COMMON_ATTRIBUTES` and no unknown one outside `ALWAYS_UNKNOWN`.
    identifies_object: bool,
}

impl RenameSignature {
    /// The signature is empty for a change that cannot be half of a rename.
    pub fn new(change: &Change, diff: &Diff) -> Self {
        let is_current_managed_object = change.section == Section::Resource
            && change.address.mode() == ResourceMode::Managed
            && change.deposed.is_none();
        let is_create_or_delete = matches!(change.action, Action::Create | Action::Delete);
        if !is_current_managed_object || !is_create_or_delete || diff.problem.is_some() {
            return Self::default();
        }
        let mut values = Vec::new();
        let (mut has_name, mut has_specific_value, mut has_unknowns) = (false, false, false);
        diff.root.for_each_leaf(&mut |leaf| {
            let key = leaf.keys().last().unwrap_or_default();
            has_unknowns |= leaf.node.becomes_unknown() && !ALWAYS_UNKNOWN.contains(&key);
            let Some(content) = known_value_hash(leaf.node) else { return };
            let path: Vec<_> = leaf.keys().collect();
            values.push(hash((change.address.resource_type(), path, content)));
            has_name |= names_the_object(&leaf, key);
            has_specific_value |= !COMMON_ATTRIBUTES.contains(&key);
        });
        values.sort_unstable();
        values.dedup();
        Self {
            value_hashes: values.into(),
            identifies_object: has_name || has_specific_value && !has_unknowns,
        }
    }

    /// Whether `other` has every value that this has.
    fn fits(&self, other: &Self) -> bool {
        self.value_hashes.iter().all(|value| other.value_hashes.binary_search(value).is_ok())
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

/// The probable renames of a plan. Each pair is stored in both directions.
#[derive(Default)]
pub struct Renames(HashMap<ChangeId, ChangeId>);

impl Renames {
    pub fn new<'a>(plan: &Plan, signature: impl Fn(ChangeId) -> &'a RenameSignature) -> Self {
        let with_action = |action: Action| {
            plan.changes().filter(move |(_, change)| change.action == action).map(|(id, _)| id)
        };
        // The deletes that hold each value.
        let mut deletes_by_value: HashMap<_, Vec<ChangeId>> = HashMap::new();
        let creates: Vec<_> =
            with_action(Action::Create).filter(|id| signature(*id).identifies_object).collect();
        for delete in with_action(Action::Delete).filter(|_| !creates.is_empty()) {
            for &value in &signature(delete).value_hashes {
                deletes_by_value.entry((plan.stack_of(delete), value)).or_default().push(delete);
            }
        }
        // For each delete, the creates that fit it and no other.
        let mut creates_by_delete: HashMap<ChangeId, Vec<ChangeId>> = HashMap::new();
        for create in creates {
            let created = signature(create);
            let deletes_with = |value: &u64| {
                deletes_by_value
                    .get(&(plan.stack_of(create), *value))
                    .map_or(&[][..], Vec::as_slice)
            };
            // A delete has to hold every value, so only those with the rarest one need to be
            // compared.
            let candidates =
                created.value_hashes.iter().map(deletes_with).min_by_key(|deletes| deletes.len());
            let mut fitting =
                candidates.into_iter().flatten().filter(|&&delete| created.fits(signature(delete)));
            if let Some(delete) = fitting.next()
                && fitting.next().is_none()
            {
                creates_by_delete.entry(*delete).or_default().push(create);
            }
        }
        let mut partners = HashMap::new();
        for (delete, creates) in creates_by_delete {
            if let [create] = creates[..] {
                partners.extend([(delete, create), (create, delete)]);
            }
        }
        Self(partners)
    }

    /// For a delete its create, and for a create its delete.
    pub fn partner(&self, id: ChangeId) -> Option<ChangeId> {
        self.0.get(&id).copied()
    }
}

/// The `moved` block that tells Terraform of a rename.
pub fn moved_block(from: &Address, to: &Address) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")
}
