//! The ways to group changes in the tree: the values of `--view`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use super::Findings;
use crate::insight::Level;
use crate::plan::{ChangeId, Kind};

/// What the tree groups changes by. The comments on the variants are the help of `--view`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arrangement {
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
pub enum Heading {
    Action(Kind),
    Risk(Level),
    /// The resource type of this change.
    Type(ChangeId),
    /// The edit that this change makes.
    Edit(ChangeId),
}

/// The changes under one heading.
pub struct Chapter {
    pub heading: Heading,
    pub ids: Vec<ChangeId>,
}

impl Arrangement {
    /// Whether grouping has to wait until every change has been diffed.
    pub fn needs_insights(self) -> bool {
        matches!(self, Self::SameEdit | Self::Risk)
    }

    /// Sorts `ids` into groups, with the dangerous groups first and among those the small ones.
    /// Grouping by module needs no headings, so it gives none.
    pub fn chapters(self, findings: &Findings, ids: &[ChangeId]) -> Vec<Chapter> {
        let plan = &findings.plan;
        let risk = |id| findings.facts(id).risk.level;
        let kind = |id: ChangeId| plan[id].kind().unwrap_or(Kind::Other);
        match self {
            Self::Module => Vec::new(),
            Self::Action => {
                let urgency = |kind| {
                    (![Kind::Delete, Kind::Replace].contains(&kind), kind != Kind::Delete, kind)
                };
                chapters(ids, kind, |id| Heading::Action(kind(id)), |ids| urgency(kind(ids[0])))
            }
            Self::Type => chapters(
                ids,
                |id| plan[id].address.resource_type(),
                Heading::Type,
                |ids| plan[ids[0]].address.resource_type(),
            ),
            Self::Risk => {
                chapters(ids, risk, |id| Heading::Risk(risk(id)), |ids| Reverse(risk(ids[0])))
            }
            Self::SameEdit => chapters(
                ids,
                |id| findings.insights().groups.number(id),
                Heading::Edit,
                |ids| (Reverse(risk(ids[0])), ids.len(), ids[0]),
            ),
        }
    }
}

/// Splits `ids` by `key`, names each group after its first change, and sorts the groups by `order`.
fn chapters<K: Hash + Eq, O: Ord>(
    ids: &[ChangeId],
    key: impl Fn(ChangeId) -> K,
    heading: impl Fn(ChangeId) -> Heading,
    order: impl Fn(&[ChangeId]) -> O,
) -> Vec<Chapter> {
    let mut by_key: HashMap<K, Vec<ChangeId>> = HashMap::new();
    for &id in ids {
        by_key.entry(key(id)).or_default().push(id);
    }
    let mut chapters: Vec<_> =
        by_key.into_values().map(|ids| Chapter { heading: heading(ids[0]), ids }).collect();
    chapters.sort_by_cached_key(|chapter| order(&chapter.ids));
    chapters
}
