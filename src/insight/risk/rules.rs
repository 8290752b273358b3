//! The rules in force: the built-in ones, and the user's own on top of them.

use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::thread;

use foldhash::HashMap;
use serde::Deserialize;

use super::matching::ROW_FIELDS;
use super::rule::{Rule, RuleEvent};
use crate::diff::{DiffNode, Edit};
use crate::insight::access::{BindingSchema, FirewallSchema, Schemas};
use crate::insight::conditions::Conditions;

/// The files of built-in rules. A change's reasons are given in this order.
const FILES: &[&str] = &[
    include_str!("../../../assets/risk/data.toml"),
    include_str!("../../../assets/risk/retention.toml"),
    include_str!("../../../assets/risk/outages.toml"),
    include_str!("../../../assets/risk/versions.toml"),
    include_str!("../../../assets/risk/exposure.toml"),
    include_str!("../../../assets/risk/firewalls.toml"),
    include_str!("../../../assets/risk/rights.toml"),
    include_str!("../../../assets/risk/protections.toml"),
];

static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(BuiltIn::parse);

/// The built-in rules merged with the user's.
#[derive(Default)]
pub struct Rules {
    /// The rules from the config file.
    configured: Vec<Rule>,
    /// The merged rules, made on first use.
    all: OnceLock<Vec<Arc<Rule>>>,
    by_type: Mutex<HashMap<String, Arc<TypeRules>>>,
}

/// The rules for one resource type.
#[derive(Default)]
pub struct TypeRules {
    rules: Vec<Arc<Rule>>,
    /// The indexes of the rules that need a change of an attribute, by its name, and of the others.
    by_attribute: HashMap<String, Vec<usize>>,
    others: Vec<usize>,
    pub schemas: Schemas,
}

/// Why a rule in the config file is invalid.
#[derive(Debug, thiserror::Error)]
pub enum RuleError {
    #[error("the rule needs `types`, since no built-in rule has the id `{0}`")]
    UnknownId(String),
    #[error("the rule needs a `{0}`")]
    Lacks(&'static str),
    #[error("a row of access has no `{0}`. It has {fields}", fields = ROW_FIELDS.join(", "))]
    UnknownField(String),
}

/// The layout of a file in `assets/risk/`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RulesFile {
    rule: Vec<Rule>,
    binding: Vec<BindingSchema>,
    firewall: Vec<FirewallSchema>,
    /// The settings by which a destroy only takes an object out of the state.
    kept: Conditions,
}

#[derive(Default)]
struct BuiltIn {
    rules: Vec<Arc<Rule>>,
    schemas: Schemas,
}

impl Rules {
    /// The built-in rules with the user's rules added. A user's rule replaces the built-in ones with
    /// the same id.
    pub fn new(configured: Vec<Rule>) -> Self {
        Self { configured, ..Self::default() }
    }

    /// Begins to parse the built-in rules on another thread, so that the first screen need not.
    pub fn preload() {
        _ = thread::Builder::new().spawn(|| LazyLock::force(&BUILT_IN));
    }

    /// Fails if a user's rule could never apply.
    pub fn check(rule: &Rule) -> Result<(), RuleError> {
        let conditions = rule.all_of.0.iter().chain(&rule.unless.0);
        let mut fields = conditions.flat_map(|condition| condition.paths.iter());
        match rule.when {
            _ if rule.types.is_empty() => {
                let is_known = BUILT_IN.rules.iter().any(|known| known.id == rule.id);
                if is_known { Ok(()) } else { Err(RuleError::UnknownId(rule.id.clone())) }
            }
            _ if rule.reason.is_empty() => Err(RuleError::Lacks("reason")),
            RuleEvent::Gains | RuleEvent::Loses if rule.all_of.0.is_empty() => {
                Err(RuleError::Lacks("match"))
            }
            RuleEvent::Shrinks | RuleEvent::Zero | RuleEvent::Upgrades
                if rule.compare.is_empty() =>
            {
                Err(RuleError::Lacks("compare"))
            }
            RuleEvent::Grants | RuleEvent::Revokes => fields
                .find(|field| !ROW_FIELDS.contains(field))
                .map_or(Ok(()), |field| Err(RuleError::UnknownField(field.to_owned()))),
            _ => Ok(()),
        }
    }

    pub fn for_type(&self, resource_type: &str) -> Arc<TypeRules> {
        let mut cache = self.by_type.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rules) = cache.get(resource_type) {
            return Arc::clone(rules);
        }
        let rules = Arc::new(TypeRules::new(self.all(), resource_type));
        Arc::clone(cache.entry(resource_type.to_owned()).or_insert(rules))
    }

    pub(super) fn all(&self) -> &[Arc<Rule>] {
        self.all.get_or_init(|| {
            let mut rules = BUILT_IN.rules.clone();
            for configured in &self.configured {
                if configured.types.is_empty() {
                    let same = rules.iter_mut().filter(|rule| rule.id == configured.id);
                    same.for_each(|rule| Arc::make_mut(rule).level = configured.level);
                } else {
                    rules.retain(|rule| rule.id != configured.id);
                    rules.push(Arc::new(configured.clone()));
                }
            }
            rules
        })
    }
}

impl TypeRules {
    fn new(all: &[Arc<Rule>], resource_type: &str) -> Self {
        let mut found = Self::default();
        let covers = |rule: &&Arc<Rule>| {
            rule.types.contains(resource_type) && !rule.except.contains(resource_type)
        };
        for (index, rule) in all.iter().filter(covers).enumerate() {
            match rule.attributes() {
                Some(names) => names.into_iter().for_each(|name| {
                    found.by_attribute.entry(name.to_owned()).or_default().push(index)
                }),
                None => found.others.push(index),
            }
            found.rules.push(Arc::clone(rule));
        }
        let Schemas { bindings, firewalls } = &BUILT_IN.schemas;
        found.schemas = Schemas {
            bindings: bindings
                .iter()
                .filter(|each| each.types.contains(resource_type))
                .cloned()
                .collect(),
            firewalls: firewalls
                .iter()
                .filter(|each| each.types.contains(resource_type))
                .cloned()
                .collect(),
        };
        found
    }

    /// The rules that may apply to a change whose diff is `resource`, in their order.
    pub(super) fn candidates(&self, resource: &DiffNode) -> impl Iterator<Item = &Arc<Rule>> {
        let changed = resource.children().iter().filter(|node| node.edit != Edit::Same);
        let triggered = changed.filter_map(|node| self.by_attribute.get(node.label.key()?));
        let mut indexes: Vec<_> = triggered.flatten().chain(&self.others).collect();
        indexes.sort_unstable();
        indexes.dedup();
        indexes.into_iter().map(|index| &self.rules[*index])
    }
}

impl BuiltIn {
    fn parse() -> Self {
        let (mut all, mut kept) = (Self::default(), Vec::new());
        for text in FILES {
            let file: RulesFile = toml::from_str(text).expect("a test reads the built-in rules");
            kept.extend(file.kept.0);
            for mut rule in file.rule {
                if rule.when == RuleEvent::Destroyed {
                    rule.unless.0.extend(kept.iter().cloned());
                }
                all.rules.push(Arc::new(rule));
            }
            all.schemas.bindings.extend(file.binding.into_iter().map(Arc::new));
            all.schemas.firewalls.extend(file.firewall.into_iter().map(Arc::new));
        }
        all
    }
}
