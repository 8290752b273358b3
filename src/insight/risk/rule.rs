//! A risk rule, as it is written in `assets/risk/` and in the config file.

use serde::Deserialize;

use crate::insight::conditions::{Conditions, Paths, Types, Values};
use crate::plan::Action;

/// One `[[rule]]` table. docs/risk.md describes its fields.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    pub level: RiskLevel,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub when: RuleEvent,
    /// If there are no types, the rule only changes the level of the built-in rule with its id.
    #[serde(default)]
    pub types: Types,
    /// The types that the rule is not about, though `types` has them.
    #[serde(default)]
    pub except: Types,
    /// The actions that the rule is about. Empty for all of them.
    #[serde(default)]
    pub on: Vec<RuleAction>,
    /// The paths of the objects that the rule looks at. Empty for the resource itself.
    #[serde(default)]
    pub at: Vec<String>,
    /// The `match` table. An object matches the rule if it meets all of these, and none of
    /// `unless`.
    #[serde(default, rename = "match")]
    pub all_of: Conditions,
    #[serde(default)]
    pub unless: Conditions,
    /// Paths. For `gains`, a new value in one triggers the rule even if the object matched before.
    /// For `changes`, only these count.
    #[serde(default)]
    pub watch: Vec<String>,
    /// For `loses`: whether it is enough that one path of `a | b` loses its value while another
    /// keeps it.
    #[serde(default)]
    pub each: bool,
    /// The ids of rules that take the place of this one where they apply too, whatever their level.
    #[serde(default)]
    pub yields_to: Vec<String>,
    /// The paths of the numbers or versions that the rule compares.
    #[serde(default)]
    pub compare: Paths,
    /// For `shrinks`: the values that mean no limit. `""` is a value that is not set.
    #[serde(default)]
    pub unlimited: Values,
    /// For `upgrades`: how many of a version's numbers make its major version. The default is 1.
    pub parts: Option<usize>,
}

/// How dangerous a change is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RiskLevel {
    #[default]
    Low,
    Medium,
    High,
}

impl RiskLevel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// The `when` field of a rule: what has to happen to a matching object for the rule to apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleEvent {
    /// It is deleted or replaced.
    Destroyed,
    /// It begins to match.
    Gains,
    /// It ceases to match.
    Loses,
    /// Any of its attributes changes.
    #[default]
    Changes,
    /// A number gets smaller.
    Shrinks,
    /// A number goes to zero.
    Zero,
    /// A version gets another major version.
    Upgrades,
    /// A matching row of access widens it.
    Grants,
    /// A matching row of access narrows it.
    Revokes,
    /// It runs a provisioner.
    Provisions,
}

/// An action in the `on` field of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RuleAction {
    Create,
    Update,
    Replace,
    Delete,
    /// A replacement or a delete, as `action:destroy` in a query.
    Destroy,
    /// A delete, or a replacement that does not create first.
    DestroyFirst,
}

impl RuleAction {
    pub fn covers(self, action: &Action) -> bool {
        match (self, action) {
            (Self::DestroyFirst, Action::Replace(order)) => !order.creates_first(),
            (Self::Create, Action::Create)
            | (Self::Update, Action::Update)
            | (Self::Replace | Self::Destroy, Action::Replace(_))
            | (Self::Delete | Self::Destroy | Self::DestroyFirst, Action::Delete) => true,
            _ => false,
        }
    }
}

impl Rule {
    /// The attributes of which one has to change for the rule to apply. `None` if it may without.
    pub fn attributes(&self) -> Option<Vec<&str>> {
        let conditions = self.all_of.0.iter().chain(&self.unless.0);
        let matched = conditions.flat_map(|condition| condition.paths.iter());
        let watched = self.watch.iter().map(String::as_str);
        let paths: Vec<_> = match self.when {
            RuleEvent::Changes if !self.watch.is_empty() => watched.collect(),
            RuleEvent::Destroyed | RuleEvent::Changes => return None,
            RuleEvent::Grants | RuleEvent::Revokes | RuleEvent::Provisions => return None,
            _ if !self.at.is_empty() => self.at.iter().map(String::as_str).collect(),
            RuleEvent::Gains | RuleEvent::Loses => matched.chain(watched).collect(),
            RuleEvent::Shrinks | RuleEvent::Zero | RuleEvent::Upgrades => {
                self.compare.iter().collect()
            }
        };
        let first = |path| str::split(path, '.').next().filter(|name| !matches!(*name, "" | "*"));
        paths.into_iter().map(first).collect()
    }
}
