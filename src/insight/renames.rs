//! Notices a delete and a create that are the same object, as after a refactor with no `moved`.

use std::collections::HashMap;

use crate::diff::{Diff, Shape};
use crate::hash::hash;
use crate::plan::{Action, Address, Change, ChangeId, Mode, Plan, Subject};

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

/// An object without a name is recognised only if no more than these are unknown.
const ALWAYS_UNKNOWN: &[&str] = &["id", "arn", "output", "tags_all"];

/// The known values of an object that is created or deleted.
#[derive(Default)]
pub struct Likeness {
    sorted: Box<[u64]>,
    /// Of a create, the value that says most about which object it is.
    mark: Option<u64>,
}

impl Likeness {
    pub fn of(change: &Change, diff: &Diff) -> Self {
        let is_object = change.subject == Subject::Resource
            && change.address.mode() == Mode::Managed
            && change.deposed.is_none();
        if !is_object
            || !matches!(change.action, Action::Create | Action::Delete)
            || diff.caveat.is_some()
        {
            return Self::default();
        }
        let (mut values, mut name, mut text, mut doubtful) = (Vec::new(), None, None, false);
        diff.root.for_each_leaf(&mut |leaf| {
            let key = leaf.keys().last().unwrap_or_default();
            doubtful |= leaf.node.becomes_unknown() && !ALWAYS_UNKNOWN.contains(&key);
            let known = match &leaf.node.shape {
                _ if leaf.node.is_blank() => None,
                Shape::Scalar { before, after } => before.text().or(after.text()).map(hash),
                Shape::Lines(lines) => {
                    Some(hash(lines.iter().map(|line| &line.text).collect::<Vec<_>>()))
                }
                _ => None,
            };
            let Some(known) = known else { return };
            let value =
                hash((change.address.resource_type(), leaf.keys().collect::<Vec<_>>(), known));
            let is_own =
                leaf.path.len() == 1 || matches!(leaf.keys().next(), Some("metadata" | "tags"));
            let is_name = is_own
                && (NAMES.contains(&key) || key.ends_with("_name") && key != "resource_group_name");
            name = name.or(is_name.then_some(value));
            text = text.or((key != "region" && key != "location").then_some(value));
            values.push(value);
        });
        values.sort_unstable();
        Self {
            sorted: values.into(),
            mark: name.or(text.filter(|_| !doubtful)).filter(|_| change.action == Action::Create),
        }
    }
}

/// Each pair, from either end.
#[derive(Default)]
pub struct Renames(HashMap<ChangeId, ChangeId>);

impl Renames {
    pub fn new<'a>(plan: &Plan, likeness: impl Fn(ChangeId) -> &'a Likeness) -> Self {
        let having = |action: Action| {
            plan.changes().filter(move |(_, change)| change.action == action).map(|(id, _)| id)
        };
        let mut deletes: HashMap<_, Vec<ChangeId>> = having(Action::Create)
            .filter_map(|id| Some(((plan.stack_of(id), likeness(id).mark?), Vec::new())))
            .collect();
        for id in having(Action::Delete) {
            for value in &likeness(id).sorted {
                deletes
                    .get_mut(&(plan.stack_of(id), *value))
                    .into_iter()
                    .for_each(|holders| holders.push(id));
            }
        }
        let mut creates: HashMap<ChangeId, Vec<ChangeId>> = HashMap::new();
        for create in having(Action::Create) {
            let own = likeness(create);
            let holders = own.mark.map_or(&[][..], |mark| &deletes[&(plan.stack_of(create), mark)]);
            let mut equal = holders.iter().filter(|delete| {
                own.sorted
                    .iter()
                    .all(|value| likeness(**delete).sorted.binary_search(value).is_ok())
            });
            if let Some(delete) = equal.next().filter(|first| equal.all(|other| other == *first)) {
                creates.entry(*delete).or_default().push(create);
            }
        }
        let only = creates.into_iter().filter(|(_, creates)| creates.len() == 1);
        Self(
            only.flat_map(|(delete, creates)| [(delete, creates[0]), (creates[0], delete)])
                .collect(),
        )
    }

    /// For a delete its create, and for a create its delete.
    pub fn partner(&self, id: ChangeId) -> Option<ChangeId> {
        self.0.get(&id).copied()
    }
}

pub fn moved_block(from: &Address, to: &Address) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")
}
