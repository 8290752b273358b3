//! The tables of paths and values in a file of rules, such as `match`.

use std::collections::BTreeMap;

use serde::Deserialize;
use wildmatch::WildMatch;

/// How a value that is known only after apply is written, in a rule and in a row of access.
pub const UNKNOWN: &str = "(known after apply)";

/// A table such as `match` or `unless`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "BTreeMap<String, WrittenCondition>")]
pub struct Conditions(pub Vec<Condition>);

/// One entry of such a table. It is met if any of the paths holds any of the values.
#[derive(Clone, Debug)]
pub struct Condition {
    pub paths: Paths,
    pub values: Vec<String>,
}

/// Dotted paths, written as a list or as `a | b.c`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Values")]
pub struct Paths(Vec<String>);

/// Resource types, in which `*` stands for any text.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Types(Vec<String>);

/// One value or a list, as text.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "WrittenValues")]
pub struct Values(pub Vec<String>);

/// The right side of a condition: its values, or for many paths a table under any name.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of values. A path with a dot needs quotes")]
enum WrittenCondition {
    Values(Values),
    Table { paths: Paths, values: Values },
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a value or a list of values")]
enum WrittenValues {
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

impl Condition {
    pub fn accepts(&self, text: &str) -> bool {
        !text.is_empty() && self.values.iter().any(|value| matches_pattern(value, text))
    }
}

impl Paths {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Types {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, resource_type: &str) -> bool {
        self.0.iter().any(|pattern| match pattern.split_once(['*', '?']) {
            Some((start, _)) => {
                resource_type.starts_with(start) && WildMatch::new(pattern).matches(resource_type)
            }
            None => pattern == resource_type,
        })
    }
}

impl From<Values> for Paths {
    fn from(Values(written): Values) -> Self {
        let paths = written.iter().flat_map(|each| each.split('|'));
        Self(paths.map(|path| path.trim().to_owned()).collect())
    }
}

impl From<WrittenValues> for Values {
    fn from(written: WrittenValues) -> Self {
        let text = |literal| match literal {
            Literal::Text(text) => text,
            Literal::Number(number) => number.to_string(),
            Literal::Flag(flag) => flag.to_string(),
        };
        Self(match written {
            WrittenValues::Many(values) => values.into_iter().map(text).collect(),
            WrittenValues::One(value) => vec![text(value)],
        })
    }
}

impl From<BTreeMap<String, WrittenCondition>> for Conditions {
    fn from(written: BTreeMap<String, WrittenCondition>) -> Self {
        let condition = |(key, written)| match written {
            WrittenCondition::Values(Values(values)) => {
                Condition { paths: Values(vec![key]).into(), values }
            }
            WrittenCondition::Table { paths, values: Values(values) } => {
                Condition { paths, values }
            }
        };
        Self(written.into_iter().map(condition).collect())
    }
}

/// Matches `text` against a value of a rule, ignoring case. `...` at either end stands for any
/// text. `*` is literal, since policies use it.
pub fn matches_pattern(pattern: &str, text: &str) -> bool {
    let without_leading_dots = pattern.strip_prefix("...");
    let without_trailing_dots = without_leading_dots.unwrap_or(pattern).strip_suffix("...");
    let wanted = without_trailing_dots.or(without_leading_dots).unwrap_or(pattern).as_bytes();
    let text = text.as_bytes();
    let Some(last_start) = text.len().checked_sub(wanted.len()) else { return false };
    let mut starts = match (without_leading_dots, without_trailing_dots) {
        (Some(_), Some(_)) => 0..=last_start,
        (Some(_), None) => last_start..=last_start,
        (None, Some(_)) => 0..=0,
        (None, None) => return text.eq_ignore_ascii_case(wanted),
    };
    starts.any(|at| text[at..at + wanted.len()].eq_ignore_ascii_case(wanted))
}

#[cfg(test)]
mod tests {
    use super::matches_pattern;

    #[test]
    fn dots_stand_for_any_text_at_their_end() {
        let patterns = ["ADMIN", "admin...", "...admin", "...admin...", "...", "*"];
        let matching = |text| patterns.map(|pattern| u8::from(matches_pattern(pattern, text)));
        assert_eq!(matching("admin"), [1, 1, 1, 1, 1, 0]);
        assert_eq!(matching("admins"), [0, 1, 0, 1, 1, 0]);
        assert_eq!(matching("é-admin"), [0, 0, 1, 1, 1, 0]);
        assert_eq!(matching("an admin role"), [0, 0, 0, 1, 1, 0]);
        assert_eq!(matching("*"), [0, 0, 0, 0, 1, 1]);
    }
}
