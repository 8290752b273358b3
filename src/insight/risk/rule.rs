//! A risk rule, as it is written in `assets/risk.toml` and in the config file.

use std::collections::BTreeMap;

use serde::Deserialize;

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
    /// Patterns of resource types. If there are none, the rule only changes the level of the
    /// built-in rule with its id.
    #[serde(default)]
    pub types: Vec<String>,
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
    /// Attribute names. For `gains`, a new value in one triggers the rule even if the object
    /// matched before. For `changes`, only these attributes count.
    #[serde(default)]
    pub watch: Vec<String>,
    /// For `loses`: whether it is enough that one path of `a | b` loses its value while another
    /// keeps it.
    #[serde(default)]
    pub each: bool,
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
}

/// An action in the `on` field of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleAction {
    Create,
    Update,
    Replace,
    Delete,
    /// A replacement or a delete, as `action:destroy` in a query.
    Destroy,
}

/// The `match` or `unless` table of a rule.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "BTreeMap<String, Values>")]
pub struct Conditions(pub Vec<Condition>);

/// One entry of a `match` or `unless` table. It is met if any of the paths holds any of the values.
#[derive(Clone, Debug)]
pub struct Condition {
    pub paths: Vec<String>,
    pub values: Vec<String>,
}

/// The right side of a condition in TOML: one value or a list.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of values. A path with a dot needs quotes")]
enum Values {
    Many(Vec<Literal>),
    One(Literal),
}

/// One value of a condition in TOML. All are compared as text.
#[derive(Deserialize)]
#[serde(untagged)]
enum Literal {
    Text(String),
    Number(i64),
    Flag(bool),
}

impl From<BTreeMap<String, Values>> for Conditions {
    fn from(written: BTreeMap<String, Values>) -> Self {
        let condition = |(paths, values): (String, Values)| Condition {
            paths: paths.split('|').map(|path| path.trim().to_owned()).collect(),
            values: match values {
                Values::Many(values) => values.into_iter().map(Literal::into_text).collect(),
                Values::One(value) => vec![value.into_text()],
            },
        };
        Self(written.into_iter().map(condition).collect())
    }
}

impl Literal {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),
        }
    }
}
