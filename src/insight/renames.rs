//! Finds probable renames: a delete and a create of the same object, as a refactor without a
//! `moved` block leaves.
//!
//! The two are paired if every known value of the create is also a value of the delete, and neither
//! fits any other change.

use std::collections::HashMap;

use crate::diff::{Diff, DiffLeaf, DiffNode, Shape};
use crate::hash::hash;
use crate::plan::{Action, Address, Change, ChangeId, Plan, ResourceMode, Section};

/// The attributes by which providers name an object, besides those that end in `_name`.
const NAMES: &[&str] = &[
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

/// An object without a name is recognised only if these are its only unknown attributes.
const ALWAYS_UNKNOWN: &[&str] = &["id", "arn", "output", "tags_all"];

/// Attributes that too many objects share for one to be recognised by them.
const COMMON_ATTRIBUTES: &[&str] = &["region", "location"];

/// The hashes of the known values of an object that is created or deleted.
#[derive(Default)]
pub struct RenameSignature {
    sorted: Box<[u64]>,
    /// For a create: whether its values say enough to tell which object it is.
    is_telling: bool,
}

impl RenameSignature {
    pub fn new(change: &Change, diff: &Diff) -> Self {
        let is_object = change.section == Section::Resource
            && change.address.mode() == ResourceMode::Managed
            && change.deposed.is_none();
        let comes_or_goes = matches!(change.action, Action::Create | Action::Delete);
        if !is_object || !comes_or_goes || diff.problem.is_some() {
            return Self::default();
        }
        let mut values = Vec::new();
        let (mut has_name, mut has_own_value, mut has_unknowns) = (false, false, false);
        diff.root.for_each_leaf(&mut |leaf| {
            let key = leaf.keys().last().unwrap_or_default();
            has_unknowns |= leaf.node.becomes_unknown() && !ALWAYS_UNKNOWN.contains(&key);
            let Some(content) = hash_of_known(leaf.node) else { return };
            let path: Vec<_> = leaf.keys().collect();
            values.push(hash((change.address.resource_type(), path, content)));
            has_name |= names_the_object(&leaf, key);
            has_own_value |= !COMMON_ATTRIBUTES.contains(&key);
        });
        values.sort_unstable();
        values.dedup();
        Self { sorted: values.into(), is_telling: has_name || has_own_value && !has_unknowns }
    }

    fn is_part_of(&self, other: &Self) -> bool {
        self.sorted.iter().all(|value| other.sorted.binary_search(value).is_ok())
    }
}

fn hash_of_known(node: &DiffNode) -> Option<u64> {
    match &node.shape {
        _ if node.is_blank() => None,
        Shape::Scalar { before, after } => before.text().or(after.text()).map(hash),
        Shape::Lines(lines) => Some(hash(lines.iter().map(|line| &line.text).collect::<Vec<_>>())),
        _ => None,
    }
}

fn names_the_object(leaf: &DiffLeaf, key: &str) -> bool {
    let is_own = leaf.path.len() == 1 || matches!(leaf.keys().next(), Some("metadata" | "tags"));
    let is_name = NAMES.contains(&key) || (key.ends_with("_name") && key != "resource_group_name");
    is_own && is_name
}

/// The probable renames of a plan. Each pair is stored in both directions.
#[derive(Default)]
pub struct Renames(HashMap<ChangeId, ChangeId>);

impl Renames {
    pub fn new<'a>(plan: &Plan, signature: impl Fn(ChangeId) -> &'a RenameSignature) -> Self {
        let having = |action: Action| {
            plan.changes().filter(move |(_, change)| change.action == action).map(|(id, _)| id)
        };
        // The deletes that hold each value.
        let mut holders: HashMap<_, Vec<ChangeId>> = HashMap::new();
        let creates: Vec<_> =
            having(Action::Create).filter(|id| signature(*id).is_telling).collect();
        for delete in having(Action::Delete).filter(|_| !creates.is_empty()) {
            for &value in &signature(delete).sorted {
                holders.entry((plan.stack_of(delete), value)).or_default().push(delete);
            }
        }
        // A pair counts only if neither end could be paired with another.
        let mut successors: HashMap<ChangeId, Vec<ChangeId>> = HashMap::new();
        for create in creates {
            let created = signature(create);
            let holding = |value: &u64| {
                holders.get(&(plan.stack_of(create), *value)).map_or(&[][..], Vec::as_slice)
            };
            let fewest = created.sorted.iter().map(holding).min_by_key(|deletes| deletes.len());
            let mut fitting = fewest
                .into_iter()
                .flatten()
                .filter(|&&delete| created.is_part_of(signature(delete)));
            if let Some(delete) = fitting.next()
                && fitting.next().is_none()
            {
                successors.entry(*delete).or_default().push(create);
            }
        }
        let mut partners = HashMap::new();
        for (delete, creates) in successors {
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

pub fn moved_block(from: &Address, to: &Address) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")
}
