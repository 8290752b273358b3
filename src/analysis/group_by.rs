//! The ways to group changes in the tree: the values of `--view`.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

use super::assessment::Assessment;
use super::{Analysis, CauseRef};
use crate::insight::RiskLevel;
use crate::plan::{ChangeId, ChangeKind};

/// What the tree groups changes by. The comments on the variants are the help of `--view`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GroupBy {
    /// As in the configuration
    #[default]
    Module,
    /// One row for each edit of the source, or other cause
    Cause,
    /// One row for each edit that repeats
    SameEdit,
    /// The highest risk first
    Risk,
    /// Who gains or loses what, and which ports open or close
    Access,
    /// Deletes and replacements first
    Action,
    /// By resource type
    Type,
}

/// What the changes of a group have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GroupHeading {
    Action(ChangeKind),
    Risk(RiskLevel),
    /// The resource type of this change.
    Type(ChangeId),
    /// The edit that this change makes.
    Edit(ChangeId),
    /// A change with several causes is under each of them.
    Cause(CauseRef),
    /// The row of access at this index of this change. A change is under each of its rows.
    Access(ChangeId, usize),
    NoAccess,
}

/// The changes under one heading.
pub struct Group {
    pub heading: GroupHeading,
    pub ids: Vec<ChangeId>,
}

impl GroupBy {
    /// Whether `groups` can answer without first diffing every change or finding the causes.
    pub fn is_ready(self, analysis: &Analysis) -> bool {
        match self {
            Self::SameEdit | Self::Risk | Self::Access => analysis.insights_if_ready().is_some(),
            Self::Cause => analysis.are_causes_ready(),
            Self::Module | Self::Action | Self::Type => true,
        }
    }

    /// Sorts `ids` into groups, with the dangerous groups first and among those the small ones.
    /// Grouping by module needs no headings, so it gives none.
    pub fn groups(self, analysis: &Analysis, ids: &[ChangeId]) -> Vec<Group> {
        let plan = &analysis.plan;
        let risk = |id| analysis.risk(id);
        let kind = |id: ChangeId| plan[id].kind().unwrap_or(ChangeKind::Other);
        match self {
            Self::Module => Vec::new(),
            Self::Cause => by_cause(analysis, ids),
            Self::Access => by_access(analysis, ids),
            Self::Action => {
                // Deletes come first, then replacements, and then the rest in their usual order.
                let urgency = |kind| {
                    (
                        ![ChangeKind::Delete, ChangeKind::Replace].contains(&kind),
                        kind != ChangeKind::Delete,
                        kind,
                    )
                };
                groups(ids, kind, |id| GroupHeading::Action(kind(id)), |ids| urgency(kind(ids[0])))
            }
            Self::Type => groups(
                ids,
                |id| plan[id].address.resource_type(),
                GroupHeading::Type,
                |ids| plan[ids[0]].address.resource_type(),
            ),
            Self::Risk => {
                groups(ids, risk, |id| GroupHeading::Risk(risk(id)), |ids| Reverse(risk(ids[0])))
            }
            Self::SameEdit => groups(
                ids,
                |id| analysis.insights().groups.number(id),
                GroupHeading::Edit,
                |ids| (Reverse(risk(ids[0])), ids.len(), ids[0]),
            ),
        }
    }
}

/// A group for each cause: variables and the source first, each in the order of its files.
fn by_cause(analysis: &Analysis, ids: &[ChangeId]) -> Vec<Group> {
    let mut by_cause = HashMap::new();
    for &id in ids {
        let (stack, causes) = (analysis.plan.stack_of(id), analysis.causes_in_stack_of(id));
        for &cause in causes.ids_of(id) {
            let first = || (CauseRef { stack, id: cause }, Vec::new());
            by_cause.entry(&causes[cause]).or_insert_with(first).1.push(id);
        }
    }
    let mut groups = Vec::from_iter(by_cause);
    groups.sort_by_key(|(cause, (first, _))| (&cause.kind, first.stack, first.id));
    let group = |(_, (first, mut ids)): (_, (_, Vec<_>))| {
        ids.dedup();
        Group { heading: GroupHeading::Cause(first), ids }
    };
    groups.into_iter().map(group).collect()
}

/// A group for each row of access, the dangerous ones first, and then one for the other changes.
fn by_access(analysis: &Analysis, ids: &[ChangeId]) -> Vec<Group> {
    analysis.insights();
    let (mut by_row, mut others) = (HashMap::new(), Vec::new());
    for &id in ids {
        let Assessment { access, risk, .. } = analysis.current_assessment(id);
        others.extend(access.is_empty().then_some(id));
        for (index, row) in access.iter().enumerate() {
            let order = (!risk.is_high_for_row(index), row.edit, id, index);
            by_row.entry((row, order.0)).or_insert((order, Vec::new())).1.push(id);
        }
    }
    let mut rows = Vec::from_iter(by_row.into_values());
    rows.sort();
    let group = |((_, _, id, index), ids)| Group { heading: GroupHeading::Access(id, index), ids };
    let others =
        (!others.is_empty()).then_some(Group { heading: GroupHeading::NoAccess, ids: others });
    rows.into_iter().map(group).chain(others).collect()
}

/// Splits `ids` by `key`, names each group after its first change, and sorts the groups by `order`.
fn groups<K: Hash + Eq, O: Ord>(
    ids: &[ChangeId],
    key: impl Fn(ChangeId) -> K,
    heading: impl Fn(ChangeId) -> GroupHeading,
    order: impl Fn(&[ChangeId]) -> O,
) -> Vec<Group> {
    let group = |ids: Vec<ChangeId>| Group { heading: heading(ids[0]), ids };
    let mut groups = Vec::from_iter(split_by(ids, key).into_iter().map(group));
    groups.sort_by_cached_key(|group| order(&group.ids));
    groups
}

/// Splits `ids` by `key`. The parts are in the order of their first changes.
pub fn split_by<K: Hash + Eq>(ids: &[ChangeId], key: impl Fn(ChangeId) -> K) -> Vec<Vec<ChangeId>> {
    let (mut parts, mut places) = (Vec::new(), HashMap::new());
    for &id in ids {
        let place = *places.entry(key(id)).or_insert_with(|| {
            parts.push(Vec::new());
            parts.len() - 1
        });
        parts[place].push(id);
    }
    parts
}
