//! A risk rule, as it is written in `assets/risk.toml` and in the config file.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    pub level: Level,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub when: When,
    /// Without any, it keeps all but the level from the built-in rule with its id.
    #[serde(default)]
    pub types: Vec<String>,
    /// The actions that it is about. All, if empty.
    #[serde(default)]
    pub on: Vec<On>,
    /// The paths of the objects that it looks at. The resource itself, if empty.
    #[serde(default)]
    pub at: Vec<String>,
    #[serde(default, rename = "match")]
    pub all_of: Conditions,
    #[serde(default)]
    pub unless: Conditions,
    /// Attributes whose change counts although the object matched before.
    #[serde(default)]
    pub watch: Vec<String>,
    /// Whether each path of `a | b` is judged on its own.
    #[serde(default)]
    pub each: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Low,
    Medium,
    High,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum When {
    Destroyed,
    Gains,
    Loses,
    #[default]
    Changes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum On {
    Create,
    Update,
    Replace,
    Delete,
    /// Either of the last two, as in a query.
    Destroy,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "BTreeMap<String, Values>")]
pub struct Conditions(pub Vec<Condition>);

/// Met if any of the paths holds any of the values.
#[derive(Clone, Debug)]
pub struct Condition {
    pub paths: Vec<String>,
    pub values: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of values. A path with a dot needs quotes")]
enum Values {
    Many(Vec<Literal>),
    One(Literal),
}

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
