//! The rules in force: the built-in ones, and the user's own on top of them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::Deserialize;
use wildmatch::WildMatch;

use super::rule::{Rule, RuleEvent};

const BUILT_IN: &str = include_str!("../../../assets/risk.toml");

/// The built-in rules merged with the user's.
#[derive(Default)]
pub struct Rules {
    /// The rules from the config file.
    configured: Vec<Rule>,
    /// The merged rules, parsed on first use.
    all: OnceLock<Vec<Arc<Rule>>>,
    /// A cache of the rules for each resource type.
    by_type: Mutex<HashMap<String, Arc<[Arc<Rule>]>>>,
}

/// Why a rule in the config file is invalid.
#[derive(Debug, thiserror::Error)]
pub enum RuleError {
    #[error("the rule needs `types`, since no built-in rule has the id `{0}`")]
    UnknownId(String),
    #[error("the rule needs a `reason`")]
    LacksReason,
    #[error("the rule needs a `match`")]
    LacksMatch,
}

/// The layout of `assets/risk.toml`.
#[derive(Deserialize)]
struct RulesFile {
    rule: Vec<Rule>,
}

impl Rules {
    /// The built-in rules with the user's rules added. A user's rule replaces the built-in one with
    /// the same id.
    pub fn new(configured: Vec<Rule>) -> Self {
        Self { configured, ..Self::default() }
    }

    /// Fails if a user's rule could never apply.
    pub fn check(rule: &Rule) -> Result<(), RuleError> {
        if rule.types.is_empty() {
            let is_known = built_in().iter().any(|known| known.id == rule.id);
            if is_known { Ok(()) } else { Err(RuleError::UnknownId(rule.id.clone())) }
        } else if rule.reason.is_empty() {
            Err(RuleError::LacksReason)
        } else if matches!(rule.when, RuleEvent::Gains | RuleEvent::Loses)
            && rule.all_of.0.is_empty()
        {
            Err(RuleError::LacksMatch)
        } else {
            Ok(())
        }
    }

    /// The rules whose `types` match `resource_type`.
    pub(super) fn for_type(&self, resource_type: &str) -> Arc<[Arc<Rule>]> {
        let mut cache = self.by_type.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rules) = cache.get(resource_type) {
            return Arc::clone(rules);
        }
        let covers_type = |rule: &&Arc<Rule>| {
            rule.types.iter().any(|pattern| WildMatch::new(pattern).matches(resource_type))
        };
        let rules =
            self.all.get_or_init(|| self.merged()).iter().filter(covers_type).cloned().collect();
        Arc::clone(cache.entry(resource_type.to_owned()).or_insert(rules))
    }

    fn merged(&self) -> Vec<Arc<Rule>> {
        let mut rules = built_in();
        for configured in &self.configured {
            match rules.iter_mut().find(|rule| rule.id == configured.id) {
                Some(rule) if configured.types.is_empty() => rule.level = configured.level,
                Some(rule) => *rule = configured.clone(),
                None => rules.push(configured.clone()),
            }
        }
        rules.into_iter().map(Arc::new).collect()
    }
}

fn built_in() -> Vec<Rule> {
    toml::from_str::<RulesFile>(BUILT_IN).expect("a test reads the built-in rules").rule
}
