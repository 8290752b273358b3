//! Risk rules as they are written in `assets/risk.toml` and in the config file.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::Deserialize;

use super::Level;

const BUILT_IN: &str = include_str!("../../assets/risk.toml");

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

/// For paths such as `a.b | c`, the values that are looked for there.
pub type Conditions = BTreeMap<String, Vec<String>>;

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
}

#[derive(Default)]
pub struct Rules {
    own: Vec<Rule>,
    all: OnceLock<Vec<Arc<Rule>>>,
    by_type: Mutex<HashMap<String, Arc<[Arc<Rule>]>>>,
}

#[derive(Deserialize)]
struct File {
    rule: Vec<Rule>,
}

impl Rules {
    /// The built-in rules, of which the user's `own` replace those with the same id.
    pub fn with(own: Vec<Rule>) -> Self {
        Self { own, ..Self::default() }
    }

    /// Why a user's rule could never apply, if so.
    pub fn fault_of(rule: &Rule) -> Option<String> {
        match (rule.types.is_empty(), rule.when) {
            (true, _) if built_in().iter().all(|known| known.id != rule.id) => Some(format!(
                "the rule needs `types`, since no built-in rule has the id `{}`",
                rule.id
            )),
            (false, _) if rule.reason.is_empty() => Some("the rule needs a `reason`".to_owned()),
            (false, When::Gains | When::Loses) if rule.all_of.is_empty() => {
                Some("the rule needs a `match`".to_owned())
            }
            _ => None,
        }
    }

    pub(super) fn for_type(&self, resource_type: &str) -> Arc<[Arc<Rule>]> {
        let mut known = self.by_type.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rules) = known.get(resource_type) {
            return Arc::clone(rules);
        }
        let applies =
            |rule: &&Arc<Rule>| rule.types.iter().any(|pattern| glob(pattern, resource_type));
        let rules =
            self.all.get_or_init(|| self.merged()).iter().filter(applies).cloned().collect();
        Arc::clone(known.entry(resource_type.to_owned()).or_insert(rules))
    }

    fn merged(&self) -> Vec<Arc<Rule>> {
        let mut rules = built_in();
        for own in &self.own {
            match rules.iter_mut().find(|rule| rule.id == own.id) {
                Some(rule) if own.types.is_empty() => rule.level = own.level,
                Some(rule) => *rule = own.clone(),
                None => rules.push(own.clone()),
            }
        }
        rules.into_iter().map(Arc::new).collect()
    }
}

fn built_in() -> Vec<Rule> {
    toml::from_str::<File>(BUILT_IN).expect("a test reads the built-in rules").rule
}

fn glob(pattern: &str, text: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == text,
        Some((start, rest)) => text.strip_prefix(start).is_some_and(|text| {
            text.char_indices()
                .map(|(at, _)| at)
                .chain([text.len()])
                .any(|at| glob(rest, &text[at..]))
        }),
    }
}
