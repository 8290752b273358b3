//! Compares two policies of Vault, which give capabilities on paths.

use hcl_edit::structure::Block;

use super::names::Names;
use super::object::{is_unreadable, texts};
use super::statement::{self, Statement};
use super::{AccessChange, Traits};
use crate::plan::Value;

pub fn changes(sides: &[Value; 2]) -> Vec<AccessChange> {
    match sides.each_ref().map(|side| statements(entry(side, "policy"))) {
        [old, Some(new)] => {
            statement::changes([&old.unwrap_or_default(), &new], &|_| Traits::default())
        }
        _ => vec![AccessChange::unknown("policy")],
    }
}

/// `None` if the policy cannot be read.
fn statements(policy: &Value) -> Option<Vec<Statement>> {
    let of_block = |block: &Block| {
        let capabilities = block.body.get_attribute("capabilities")?.value.as_array()?;
        let capabilities = capabilities.iter().filter_map(|each| each.as_str().map(str::to_owned));
        Some(statement(block.labels.first()?.as_str(), capabilities.collect()))
    };
    match (policy, entry(policy, "path")) {
        (Value::String(text), _) => {
            hcl_edit::parser::parse_body(text).ok()?.get_blocks("path").map(of_block).collect()
        }
        // The policy is written in JSON.
        (_, Value::Map(paths)) => {
            let all = paths.entries.iter();
            Some(
                all.map(|(path, rule)| statement(path, texts(entry(rule, "capabilities"))))
                    .collect(),
            )
        }
        _ => (!is_unreadable(policy)).then(Vec::new),
    }
}

fn statement(path: &str, capabilities: Vec<String>) -> Statement {
    let is_deny = capabilities.iter().any(|each| each == "deny");
    // `+` stands for one segment of a path.
    let implied = [path.replace('+', "*")];
    Statement {
        is_deny,
        who: Names::new(vec![String::new()]),
        actions: Names::actions(if is_deny { vec!["*".to_owned()] } else { capabilities }),
        resources: Names::new(vec![path.to_owned()]).implying(&implied),
        conditions: Vec::new(),
    }
}

fn entry<'a>(value: &'a Value, name: &str) -> &'a Value {
    match value {
        Value::Map(map) => map.entries.get(name).unwrap_or(&Value::Null),
        _ => &Value::Null,
    }
}
