//! Makes the policy that an `aws_iam_policy_document` will give, from its planned arguments.
//!
//! The rules are those of the data source's page in the documentation of the AWS provider.

use std::collections::BTreeMap;

use crate::cause::loose::{elements, field, fields, text};
use crate::plan::Value;

const DEFAULT_VERSION: &str = "2012-10-17";

/// The arguments of a statement that hold names, with their keys in a policy.
const NAMES: [(&str, &str); 4] = [
    ("actions", "Action"),
    ("not_actions", "NotAction"),
    ("resources", "Resource"),
    ("not_resources", "NotResource"),
];
const PRINCIPALS: [(&str, &str); 2] =
    [("principals", "Principal"), ("not_principals", "NotPrincipal")];

/// The arguments that take whole documents: those before the statements, and those that override them.
pub const SOURCES: [&str; 2] = ["source_json", "source_policy_documents"];
pub const OVERRIDES: [&str; 2] = ["override_policy_documents", "override_json"];

/// What a policy is for: whoever holds it, who may assume a role, or who may use a resource.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PolicyKind {
    Identity,
    Trust,
    Resource,
}

#[derive(Clone)]
pub struct Document {
    pub value: Value,
    /// Whether all of its statements are known.
    pub is_whole: bool,
}

impl Document {
    /// The document that `arguments` give. `included` has those of `SOURCES` and of `OVERRIDES`,
    /// with `None` for one that is unknown.
    pub fn new(arguments: &Value, included: [Vec<Option<Self>>; 2]) -> Self {
        let arguments = &with_hidden_leaves(arguments, false);
        let blocks = field(arguments, "statement");
        let is_whole = *blocks != Value::Unknown
            && !elements(blocks).contains(&Value::Unknown)
            && included
                .iter()
                .flatten()
                .all(|each| each.as_ref().is_some_and(|each| each.is_whole));
        let [sources, overrides] = included.map(|documents| {
            let statements = |each: Self| elements(field(&each.value, "Statement")).to_vec();
            Vec::from_iter(documents.into_iter().flatten().flat_map(statements))
        });
        let own = elements(blocks).iter().filter(|block| **block != Value::Unknown).map(statement);
        let mut statements: Vec<Value> = Vec::new();
        for next in sources.into_iter().chain(own).chain(overrides) {
            let sid =
                |statement: &Value| text(field(statement, "Sid")).unwrap_or_default().to_owned();
            let id = sid(&next);
            match statements.iter_mut().take_while(|_| !id.is_empty()).find(|each| sid(each) == id)
            {
                Some(overridden) => *overridden = next,
                None => statements.push(next),
            }
        }
        let value = object([
            ("Version", or(field(arguments, "version"), DEFAULT_VERSION)),
            ("Id", field(arguments, "policy_id").clone()),
            ("Statement", Value::List(statements)),
        ]);
        Self { value: canonical(&value), is_whole }
    }

    /// Parses a policy, in which `${…}` may stand for an unknown part. `None` for a secret one.
    pub fn parse(policy: &Value) -> Option<Self> {
        let value = match policy {
            Value::JsonEncoded { document, .. } => (**document).clone(),
            Value::String(json) => Value::from_json(json)
                .or_else(|_| Value::from_json(&with_holes_as_text(json)))
                .ok()?,
            _ => return None,
        };
        let statements = field(&value, "Statement");
        let is_whole = elements(statements).iter().all(|each| matches!(each, Value::Map(_)));
        (*statements != Value::Null).then(|| Self { value: canonical(&value), is_whole })
    }

    pub fn kind(&self) -> PolicyKind {
        let statements = elements(field(&self.value, "Statement"));
        let has_principal =
            |each| PRINCIPALS.iter().any(|(_, key)| *field(each, key) != Value::Null);
        let mut actions = statements.iter().flat_map(|each| elements(field(each, "Action")));
        match statements.iter().any(has_principal) {
            true if actions.any(|each| text(each).is_some_and(|name| name.starts_with("sts:"))) => {
                PolicyKind::Trust
            }
            true => PolicyKind::Resource,
            false => PolicyKind::Identity,
        }
    }
}

fn statement(block: &Value) -> Value {
    let names = NAMES.map(|(name, key)| (key, with_variables(field(block, name))));
    let principals = PRINCIPALS.map(|(name, key)| {
        let by_type = grouped(field(block, name), "type", |blocks| joined(blocks, "identifiers"));
        (
            key,
            Some(field(&by_type, "*").clone()).filter(|any| *any != Value::Null).unwrap_or(by_type),
        )
    });
    let condition = grouped(field(block, "condition"), "test", |blocks| {
        grouped(blocks, "variable", |blocks| joined(blocks, "values"))
    });
    let others = [
        ("Sid", field(block, "sid").clone()),
        ("Effect", or(field(block, "effect"), "Allow")),
        ("Condition", condition),
    ];
    object(names.into_iter().chain(principals).chain(others))
}

/// A map with an entry for each value that `blocks` have in the argument `key`.
fn grouped(blocks: &Value, key: &str, entry: impl Fn(&Value) -> Value) -> Value {
    if *blocks == Value::Unknown {
        return Value::Unknown;
    }
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for block in elements(blocks) {
        groups
            .entry(
                text(field(block, key))
                    .filter(|_| !field(block, key).is_hidden())
                    .unwrap_or("${…}"),
            )
            .or_default()
            .push(block.clone());
    }
    object(groups.into_iter().map(|(key, blocks)| (key, entry(&Value::List(blocks)))))
}

/// All that `blocks` have in the list `name`.
fn joined(blocks: &Value, name: &str) -> Value {
    let of_block = |block| match with_variables(field(block, name)) {
        Value::List(all) => all,
        one => vec![one],
    };
    Value::List(elements(blocks).iter().flat_map(of_block).collect())
}

/// `names` with `${` for `&{`, which is how the provider lets one write a policy variable.
fn with_variables(names: &Value) -> Value {
    match names {
        Value::Sensitive(name) => Value::Sensitive(Box::new(with_variables(name))),
        Value::String(name) => Value::String(name.replace("&{", "${")),
        Value::List(all) => Value::List(all.iter().map(with_variables).collect()),
        other => other.clone(),
    }
}

/// `value` with each scalar in a hidden part of it hidden by itself, so that it stays so wherever it
/// is put.
fn with_hidden_leaves(value: &Value, is_hidden: bool) -> Value {
    let is_hidden = is_hidden || value.is_hidden();
    match value.content() {
        Value::List(all) => {
            Value::List(all.iter().map(|each| with_hidden_leaves(each, is_hidden)).collect())
        }
        Value::Map(_) => fields(value)
            .map(|(key, each)| (key.clone(), with_hidden_leaves(each, is_hidden)))
            .collect(),
        leaf @ (Value::Null | Value::Unknown) => leaf.clone(),
        leaf if is_hidden => Value::Sensitive(Box::new(leaf.clone())),
        leaf => leaf.clone(),
    }
}

fn or(value: &Value, default: &str) -> Value {
    if *value == Value::Null { Value::String(default.to_owned()) } else { value.clone() }
}

fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// One spelling of a policy, out of the many that AWS takes as the same: names are sorted, a list
/// of one is that name, and what is empty is left out.
fn canonical(value: &Value) -> Value {
    let is_empty = |key: &str, value: &Value| match value {
        Value::List(_) | Value::Map(_) => value.children().next().is_none(),
        _ => *value == Value::Null || matches!(key, "Sid" | "Id") && text(value) == Some(""),
    };
    let entry = |(key, value): (&String, &Value)| {
        let value = match key.as_str() {
            "Statement" => Value::List(elements(value).iter().map(canonical).collect()),
            _ => canonical(value),
        };
        (!is_empty(key, &value)).then(|| (key.clone(), value))
    };
    match value {
        Value::Map(_) => fields(value).filter_map(entry).collect(),
        Value::List(all) => {
            let mut all: Vec<_> = all.iter().map(canonical).collect();
            all.sort_by(|a, b| text(a).cmp(&text(b)));
            all.dedup_by(|a, b| a == b && text(a).is_some());
            if all.len() == 1 { all.remove(0) } else { Value::List(all) }
        }
        Value::Bool(flag) => Value::String(flag.to_string()),
        Value::Number(digits) => Value::String(digits.clone()),
        _ => value.clone(),
    }
}

/// `pattern` as valid JSON: each `${…}` has its quotes escaped, and is put in quotes if it is a
/// whole value.
fn with_holes_as_text(pattern: &str) -> String {
    let (mut json, mut rest, mut is_in_string) = (String::new(), pattern, false);
    while let Some(first) = rest.chars().next() {
        let length = match rest.starts_with("${").then(|| rest.find('}')).flatten() {
            Some(end) => {
                let quoted = serde_json::Value::from(&rest[..=end]).to_string();
                json += if is_in_string { &quoted[1..quoted.len() - 1] } else { &quoted };
                rest = &rest[end + 1..];
                continue;
            }
            _ if first == '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
            _ => first.len_utf8(),
        };
        is_in_string ^= first == '"';
        json += &rest[..length];
        rest = &rest[length..];
    }
    json
}
