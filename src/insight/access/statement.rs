//! Statements that allow or deny, and what one list of them has that another lacks.

use std::collections::{BTreeMap, HashSet};

use super::condition::Condition;
use super::names::{Item, Names};
use super::{AccessChange, AccessEdit, Traits};
use crate::plan::Side;

/// Each of `who` may, or may not, take each of `actions` on each of `resources`.
#[derive(Clone, Default)]
pub struct Statement {
    pub is_deny: bool,
    pub who: Names,
    pub actions: Names,
    pub resources: Names,
    pub conditions: Vec<Condition>,
}

/// One action of one principal on one resource, out of a statement.
#[derive(Clone, Copy)]
pub struct Permission<'a> {
    pub statement: &'a Statement,
    pub who: Item<'a>,
    pub action: Item<'a>,
    pub resource: Item<'a>,
}

/// The rows for what each side has and the other lacks. `traits` is given each such permission.
pub fn changes(
    [old, new]: [&[Statement]; 2],
    traits: &dyn Fn(Permission) -> Traits,
) -> Vec<AccessChange> {
    let traits = |permission: Permission| Traits {
        is_moot: permission.statement.is_deny
            && permission.is_allowed_by(old)
            && !permission.is_partly_allowed_by(new),
        ..traits(permission)
    };
    [difference(new, old, Side::After, &traits), difference(old, new, Side::Before, &traits)]
        .concat()
}

/// What `ours`, the statements on `side`, have that `theirs` lack.
fn difference(
    ours: &[Statement],
    theirs: &[Statement],
    side: Side,
    traits: &dyn Fn(Permission) -> Traits,
) -> Vec<AccessChange> {
    let unchanged: HashSet<_> = theirs.iter().map(Statement::key).collect();
    let mut rows = Vec::new();
    for statement in ours.iter().filter(|each| !unchanged.contains(&each.key())) {
        let applies = |other: &&Statement| other.holds_whenever(statement);
        let alike = theirs.iter().filter(|other| other.is_deny == statement.is_deny);
        let denies = ours.iter().filter(|other| other.is_deny && !statement.is_deny);
        // An Allow adds nothing where the other side has it, or where its own side denies it.
        let covering: Vec<_> = alike.clone().chain(denies).filter(applies).collect();
        let actions = statement.actions.items(alike.clone().map(|other| &other.actions));
        let resources = statement.resources.items(alike.clone().map(|other| &other.resources));
        for who in statement.who.items(alike.map(|other| &other.who)) {
            let covering = Vec::from_iter(covering.iter().filter(|other| other.who.contains(who)));
            // The actions, by the resources on which they are left over.
            let mut left: BTreeMap<Vec<usize>, Vec<Item>> = BTreeMap::new();
            for &action in &actions {
                let covering =
                    Vec::from_iter(covering.iter().filter(|other| other.actions.contains(action)));
                let is_left = |at: &usize| {
                    !covering.iter().any(|other| other.resources.contains(resources[*at]))
                };
                left.entry((0..resources.len()).filter(is_left).collect())
                    .or_default()
                    .push(action);
            }
            for (indexes, actions) in left {
                let permissions = indexes.into_iter().map(|at| {
                    let with = |action: &Item<'_>| {
                        traits(Permission {
                            statement,
                            who,
                            action: *action,
                            resource: resources[at],
                        })
                    };
                    // One action that is open to anyone, or that matters, decides for its row.
                    let worst = actions
                        .iter()
                        .map(with)
                        .max_by_key(|each| (each.anyone, each.foreign, !each.is_moot));
                    (worst.unwrap_or_default(), resources[at].to_string())
                });
                let first = rows.len();
                for (traits, resource) in permissions {
                    let same: Option<&mut AccessChange> = rows[first..]
                        .iter_mut()
                        .find(|row: &&mut AccessChange| row.traits == traits);
                    match same {
                        Some(row) => row.resources.push(resource),
                        None => rows.push(AccessChange {
                            edit: AccessEdit::new(side, statement.is_deny),
                            who: who.to_string(),
                            actions: actions.iter().map(Item::to_string).collect(),
                            resources: Vec::from_iter(
                                Some(resource).filter(|name| !name.is_empty()),
                            ),
                            conditions: statement
                                .conditions
                                .iter()
                                .map(Condition::to_string)
                                .collect(),
                            traits,
                        }),
                    }
                }
            }
        }
    }
    rows
}

impl Statement {
    /// What tells two statements apart as they are written.
    fn key(&self) -> impl Eq + std::hash::Hash {
        (self.is_deny, self.who.key(), self.actions.key(), self.resources.key(), &self.conditions)
    }

    fn holds_whenever(&self, other: &Self) -> bool {
        self.conditions.iter().all(|own| other.conditions.iter().any(|each| own.follows_from(each)))
    }

    /// Whether the statement is about all of `permission`, whatever its conditions.
    pub fn contains(&self, permission: Permission) -> bool {
        self.who.contains(permission.who)
            && self.actions.contains(permission.action)
            && self.resources.contains(permission.resource)
    }
}

impl Permission<'_> {
    fn is_allowed_by(self, statements: &[Statement]) -> bool {
        statements.iter().any(|each| !each.is_deny && each.contains(self))
    }

    fn is_partly_allowed_by(self, statements: &[Statement]) -> bool {
        let mut allows = statements.iter().filter(|each| !each.is_deny);
        allows.any(|each| {
            each.actions.overlaps(self.action) && each.resources.overlaps(self.resource)
        })
    }
}
