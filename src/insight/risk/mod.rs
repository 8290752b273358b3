//! Judges a change, not its resource: only what the change itself does raises an alarm.

mod matching;
mod rule;
mod rules;

use std::sync::Arc;

pub use rule::{Level, Rule};
pub use rules::Rules;

use crate::diff::Diff;
use crate::plan::{Action, Change};

#[derive(Clone, Debug, Default)]
pub struct Risk {
    pub level: Level,
    /// Those of that level that apply.
    rules: Vec<Arc<Rule>>,
    /// The reason if no rule gives one.
    otherwise: &'static str,
}

impl Risk {
    pub fn of(change: &Change, diff: &Diff, rules: &Rules) -> Self {
        let (floor, otherwise) = match change.action {
            Action::Delete => (Level::Medium, "is destroyed"),
            Action::Replace(_) => (Level::Medium, "is replaced"),
            Action::Other(_) => (Level::Medium, "has an action that tfsift does not know"),
            _ => (Level::Low, "matches no rule"),
        };
        if !change.needs_review() {
            return Self { otherwise: "changes no infrastructure", ..Self::default() };
        }
        let candidates = rules.for_type(change.address.resource_type());
        let mut rules: Vec<_> =
            candidates.iter().filter(|rule| rule.applies(change, &diff.root)).cloned().collect();
        let level = rules.iter().map(|rule| rule.level).fold(floor, Level::max);
        rules.retain(|rule| rule.level == level && level > Level::Low);
        rules.dedup_by(|later, earlier| later.reason == earlier.reason);
        Self { level, rules, otherwise }
    }

    /// Never empty.
    pub fn reasons(&self) -> impl Iterator<Item = &str> {
        self.rules
            .iter()
            .map(|rule| &*rule.reason)
            .chain(self.rules.is_empty().then_some(self.otherwise))
    }

    /// Whether it says more than the action does.
    pub fn is_by_rule(&self) -> bool {
        !self.rules.is_empty()
    }
}
