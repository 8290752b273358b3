//! Compares role bindings, and the rights that a role is made of.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::condition::Condition;
use super::names::Names;
use super::object::{NOT_SHOWN, Object};
use super::statement::{self, Permission, Statement};
use super::{AccessChange, Traits, account_of};
use crate::insight::conditions::{Paths, Types, Values, matches_pattern};
use crate::plan::Value;

/// A `[[binding]]` table: where some resource types say who may do what. assets/risk/README.md
/// describes its fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BindingSchema {
    pub types: Types,
    #[serde(default)]
    at: Paths,
    #[serde(default)]
    who: Paths,
    action: Paths,
    #[serde(default)]
    on: Paths,
    #[serde(default)]
    conditions: Paths,
    #[serde(default)]
    anyone: Values,
    #[serde(default)]
    is_role: bool,
    #[serde(default)]
    includes: BTreeMap<String, Values>,
}

pub fn changes(schemas: &[Arc<BindingSchema>], sides: &[Value; 2]) -> Vec<AccessChange> {
    let compare = |schema: &Arc<BindingSchema>| {
        let [old, new] = sides.each_ref().map(|side| schema.statements(side));
        let mut rows =
            statement::changes([&old, &new], &|permission| schema.traits(permission, &sides[0]));
        // What blocks that cannot be read seem to lose, they may well keep.
        rows.retain(|row| row.edit.widens() || !Object::new(&sides[1]).hides(&schema.at));
        rows
    };
    schemas.iter().flat_map(compare).collect()
}

impl BindingSchema {
    fn statements(&self, resource: &Value) -> Vec<Statement> {
        let statement = |block: Object| {
            let absent = if block.is_partial() { NOT_SHOWN } else { "" };
            let or_absent =
                |texts: Vec<_>| if texts.is_empty() { vec![absent.to_owned()] } else { texts };
            let mut actions =
                Vec::from_iter(block.first(&self.action).into_iter().map(without_aws_prefix));
            actions.extend(
                (actions.is_empty() && block.is_partial() && !block.first(&self.who).is_empty())
                    .then(|| absent.to_owned()),
            );
            let included = self
                .includes
                .iter()
                .filter(|(role, _)| actions.iter().any(|action| matches_pattern(role, action)));
            let included: Vec<_> = included.flat_map(|(_, names)| names.0.clone()).collect();
            let condition = |path: &str| {
                let (key, values) = (path.trim_start_matches('/').to_owned(), block.texts_at(path));
                // An empty name is the core API group of Kubernetes, and otherwise no condition.
                let is_set = values.iter().any(|value| !value.is_empty() || key.starts_with("api"));
                is_set.then(|| Condition { operator: String::new(), key, values })
            };
            Statement {
                is_deny: false,
                who: Names::new(or_absent(block.first(&self.who))),
                actions: Names::actions(actions).implying(&included),
                resources: Names::new(or_absent(block.first(&self.on))),
                conditions: self.conditions.iter().filter_map(condition).collect(),
            }
        };
        let resource = Object::new(resource);
        let mut blocks = resource.blocks(&self.at);
        blocks.extend(
            (blocks.is_empty() && Object::is_at_resource(&self.action)).then_some(resource),
        );
        blocks.into_iter().map(statement).collect()
    }

    fn traits(&self, permission: Permission, old: &Value) -> Traits {
        let who = permission.who.to_string();
        let names_account = |value: &Value| matches!(value, Value::String(text) if account_of(text) == account_of(&who));
        Traits {
            anyone: self.anyone.0.iter().any(|pattern| matches_pattern(pattern, &who)),
            foreign: account_of(&who).is_some() && !old.any(&names_account),
            role: self.is_role,
            ..Traits::default()
        }
    }
}

/// The name alone of a policy that AWS manages.
fn without_aws_prefix(role: String) -> String {
    let is_managed = role.starts_with("arn:") && role.split(':').nth(4) == Some("aws");
    role.rsplit('/').next().filter(|_| is_managed).map(str::to_owned).unwrap_or(role)
}
