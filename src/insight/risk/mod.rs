//! Rates the risk of a change by rules. Only what the change itself does counts: a public bucket
//! whose tags change is no high risk.

mod matching;
mod rule;
mod rules;

use std::sync::Arc;

pub use rule::{RiskLevel, Rule};
pub use rules::Rules;

use crate::diff::Diff;
use crate::plan::{Action, Change};

/// The risk level of one change, with its reasons.
#[derive(Clone, Debug, Default)]
pub struct Risk {
    pub level: RiskLevel,
    /// The rules that apply and have this level.
    rules: Vec<Arc<Rule>>,
    /// The reason to give if no rule applies.
    fallback_reason: &'static str,
}

impl Risk {
    pub fn new(change: &Change, diff: &Diff, rules: &Rules) -> Self {
        let (min_level, fallback_reason) = match change.action {
            Action::Delete => (RiskLevel::Medium, "is destroyed"),
            Action::Replace(_) => (RiskLevel::Medium, "is replaced"),
            Action::Other(_) => (RiskLevel::Medium, "has an action that tfsift does not know"),
            _ => (RiskLevel::Low, "matches no rule"),
        };
        if !change.needs_review() {
            return Self { fallback_reason: "changes no infrastructure", ..Self::default() };
        }
        let candidates = rules.for_type(change.address.resource_type());
        let mut rules: Vec<_> =
            candidates.iter().filter(|rule| rule.applies(change, &diff.root)).cloned().collect();
        let level = rules.iter().map(|rule| rule.level).fold(min_level, RiskLevel::max);
        // Setting a rule to `low` switches it off, so such a rule gives no reason.
        rules.retain(|rule| rule.level == level && level > RiskLevel::Low);
        rules.dedup_by(|later, earlier| later.reason == earlier.reason);
        Self { level, rules, fallback_reason }
    }

    /// The reasons for the level. There is always at least one.
    pub fn reasons(&self) -> impl Iterator<Item = &str> {
        self.rules
            .iter()
            .map(|rule| &*rule.reason)
            .chain(self.rules.is_empty().then_some(self.fallback_reason))
    }

    /// Whether a rule applies, so that the risk says more than the action alone does.
    pub fn is_by_rule(&self) -> bool {
        !self.rules.is_empty()
    }
}
