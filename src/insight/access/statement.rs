//! Statements that allow or deny, and what one list of them has that another lacks.

use std::collections::{BTreeMap, HashSet};

use super::condition::Condition;
use super::names::{Item, Names, NamesIndex};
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

/// The statements of one side.
struct Statements<'a> {
    all: &'a [Statement],
    /// By principal, by action and by resource.
    indexes: [NamesIndex; 3],
}

/// The rows for what each side has and the other lacks. `traits` is given each such permission.
pub fn changes(
    sides: [&[Statement]; 2],
    traits: &dyn Fn(Permission) -> Traits,
) -> Vec<AccessChange> {
    let [old, new] = sides.map(Statements::new);
    let traits = |permission: Permission| Traits {
        is_moot: permission.statement.is_deny
            && old.any_containing(permission, |each| !each.is_deny)
            && !new.allow_part_of(permission),
        ..traits(permission)
    };
    let mut rows = new.without(&old, Side::After, &traits);
    rows.extend(old.without(&new, Side::Before, &traits));
    rows
}

impl<'a> Statements<'a> {
    fn new(all: &'a [Statement]) -> Self {
        let indexes = [0, 1, 2].map(|at| NamesIndex::new(all.iter().map(|each| each.sets()[at])));
        Self { all, indexes }
    }

    /// What these statements, which are those on `side`, have that `others` lack.
    fn without(
        &self,
        others: &Self,
        side: Side,
        traits: &dyn Fn(Permission) -> Traits,
    ) -> Vec<AccessChange> {
        let unchanged: HashSet<_> = others.all.iter().map(Statement::key).collect();
        let edited = self.all.iter().filter(|each| !unchanged.contains(&each.key()));
        let rows = edited.flat_map(|statement| {
            // An Allow adds nothing where the other side has it, or where its own side denies it.
            let traits_if_left = |permission: Permission| {
                let holds = |other: &Statement, is_deny| {
                    other.is_deny == is_deny && other.holds_whenever(statement)
                };
                let is_covered = others
                    .any_containing(permission, |other| holds(other, statement.is_deny))
                    || !statement.is_deny
                        && self.any_containing(permission, |other| holds(other, true));
                (!is_covered).then(|| traits(permission))
            };
            statement.rows(
                statement.items(others.all),
                AccessEdit::new(side, statement.is_deny),
                &traits_if_left,
            )
        });
        rows.collect()
    }

    fn any_containing(&self, permission: Permission, test: impl Fn(&Statement) -> bool) -> bool {
        let items = [permission.who, permission.action, permission.resource];
        let candidates = self.indexes.iter().zip(items).map(|(index, item)| index.candidates(item));
        let fewest =
            candidates.min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>());
        let mut statements = fewest.into_iter().flatten().flatten().map(|at| &self.all[*at]);
        statements.any(|each| each.contains(permission) && test(each))
    }

    fn allow_part_of(&self, permission: Permission) -> bool {
        let mut allows = self.all.iter().filter(|each| !each.is_deny);
        allows.any(|each| {
            each.actions.overlaps(permission.action) && each.resources.overlaps(permission.resource)
        })
    }
}

impl Statement {
    fn sets(&self) -> [&Names; 3] {
        [&self.who, &self.actions, &self.resources]
    }

    /// The principals, the actions and the resources. A negated set is compared with those of the
    /// `others` that differ from this statement in nothing else that matters.
    fn items<'a>(&'a self, others: &'a [Self]) -> [Vec<Item<'a>>; 3] {
        [0, 1, 2].map(|at| {
            let has_the_rest = |other: &&Self| {
                let mut sets = self
                    .sets()
                    .into_iter()
                    .zip(other.sets())
                    .enumerate()
                    .filter(|(each, _)| *each != at);
                other.is_deny == self.is_deny
                    && other.holds_whenever(self)
                    && sets.all(|(_, (ours, theirs))| {
                        ours.items(std::iter::empty()).into_iter().all(|item| theirs.contains(item))
                    })
            };
            self.sets()[at].items(others.iter().filter(has_the_rest).map(|other| other.sets()[at]))
        })
    }

    /// The rows for those permissions among `items` that have traits. A row has one principal, and
    /// the actions that have the same traits on the same resources.
    fn rows(
        &self,
        [principals, actions, resources]: [Vec<Item>; 3],
        edit: AccessEdit,
        traits: &dyn Fn(Permission) -> Option<Traits>,
    ) -> Vec<AccessChange> {
        let mut grouped: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for (order, &who) in principals.iter().enumerate() {
            for &action in &actions {
                let mut by_traits: BTreeMap<_, Vec<_>> = BTreeMap::new();
                for (at, &resource) in resources.iter().enumerate() {
                    let found = traits(Permission { statement: self, who, action, resource });
                    found.inspect(|traits| by_traits.entry(*traits).or_default().push(at));
                }
                for (traits, indexes) in by_traits {
                    grouped.entry((order, indexes, traits)).or_default().push(action.to_string());
                }
            }
        }
        let row = |((order, indexes, traits), actions): ((usize, Vec<usize>, _), _)| AccessChange {
            edit,
            who: principals[order].to_string(),
            actions,
            resources: indexes
                .into_iter()
                .map(|at| resources[at].to_string())
                .filter(|name| !name.is_empty())
                .collect(),
            conditions: self.conditions.iter().map(Condition::to_string).collect(),
            traits,
        };
        grouped.into_iter().map(row).collect()
    }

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
