//! The ways to group changes in the tree: the values of `--view`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use super::Analysis;
use crate::insight::RiskLevel;
use crate::plan::{ChangeId, ChangeKind};

/// What the tree groups changes by. The comments on the variants are the help of `--view`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GroupBy {
    /// As in the configuration
    #[default]
    Module,
    /// One row for each edit that repeats
    SameEdit,
    /// The highest risk first
    Risk,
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
}

/// The changes under one heading.
pub struct Group {
    pub heading: GroupHeading,
    pub ids: Vec<ChangeId>,
}

impl GroupBy {
    /// Whether grouping has to wait until every change has been diffed.
    pub fn needs_insights(self) -> bool {
        matches!(self, Self::SameEdit | Self::Risk)
    }

    /// Sorts `ids` into groups, with the dangerous groups first and among those the small ones.
    /// Grouping by module needs no headings, so it gives none.
    pub fn groups(self, analysis: &Analysis, ids: &[ChangeId]) -> Vec<Group> {
        let plan = &analysis.plan;
        let risk = |id| analysis.facts(id).risk.level;
        let kind = |id: ChangeId| plan[id].kind().unwrap_or(ChangeKind::Other);
        match self {
            Self::Module => Vec::new(),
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

/// Splits `ids` by `key`, names each group after its first change, and sorts the groups by `order`.
fn groups<K: Hash + Eq, O: Ord>(
    ids: &[ChangeId],
    key: impl Fn(ChangeId) -> K,
    heading: impl Fn(ChangeId) -> GroupHeading,
    order: impl Fn(&[ChangeId]) -> O,
) -> Vec<Group> {
    let mut by_key: HashMap<K, Vec<ChangeId>> = HashMap::new();
    for &id in ids {
        by_key.entry(key(id)).or_default().push(id);
    }
    let mut groups: Vec<_> =
        by_key.into_values().map(|ids| Group { heading: heading(ids[0]), ids }).collect();
    groups.sort_by_cached_key(|group| order(&group.ids));
    groups
}
