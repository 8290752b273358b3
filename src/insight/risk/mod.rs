//! Rates the risk of a change by rules. Only what the change itself does counts: a public bucket
//! whose tags change is no high risk.

mod comparing;
mod matching;
mod rule;
mod rules;

use std::fmt;
use std::sync::Arc;

use foldhash::HashSet;
pub use rule::{RiskLevel, Rule};
pub use rules::Rules;

use self::rules::TypeRules;
use super::AccessChange;
use crate::diff::Diff;
use crate::plan::{Action, Change, Section};

/// Where a rule's reason takes the words that made it apply.
const PLACEHOLDER: &str = "{}";

/// The risk level of one change, with its reasons.
#[derive(Clone, Debug, Default)]
pub struct Risk {
    pub level: RiskLevel,
    /// The rules that apply and have this level.
    reasons: Vec<Reason>,
    /// The reason to give if no rule applies.
    fallback_reason: &'static str,
}

/// A rule that applies.
#[derive(Clone, Debug)]
pub struct Reason {
    rule: Arc<Rule>,
    /// The text of the plan that the rule found, such as an action or two versions.
    found: String,
    /// The row of access that the rule applies to.
    row: Option<usize>,
    /// Whether that row is from a policy that the change only may have.
    is_uncertain: bool,
}

/// All that the rules can ask about a change.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub change: &'a Change,
    pub diff: &'a Diff,
    pub access: &'a [AccessChange],
    /// The kinds of the provisioners that the change runs.
    pub provisioners: &'a [&'a str],
}

impl Risk {
    pub fn new(subject: Subject, rules: &TypeRules) -> Self {
        let change = subject.change;
        let (min_level, fallback_reason) = match change.action {
            Action::Delete => (RiskLevel::Medium, "is destroyed"),
            Action::Replace(_) => (RiskLevel::Medium, "is replaced"),
            Action::Other(_) => (RiskLevel::Medium, "has an action that tfsift does not know"),
            _ => (RiskLevel::Low, "matches no rule"),
        };
        if !change.needs_review() && change.section != Section::Drift {
            return Self { fallback_reason: "changes no infrastructure", ..Self::default() };
        }
        let mut reasons = Vec::new();
        for rule in rules.candidates(&subject.diff.root) {
            let reason = |(found, row): (_, Option<usize>)| {
                let is_uncertain = row.is_some_and(|at| subject.access[at].traits.is_uncertain);
                Reason { rule: Arc::clone(rule), found, row, is_uncertain }
            };
            reasons.extend(rule.findings(subject).into_iter().map(reason));
        }
        let found: HashSet<_> =
            reasons.iter().map(|each| (each.rule.id.clone(), each.row)).collect();
        reasons.retain(|each| {
            !each.rule.yields_to.iter().any(|id| found.contains(&(id.clone(), each.row)))
        });
        let level = reasons.iter().map(|each| each.rule.level).fold(min_level, RiskLevel::max);
        // Setting a rule to `low` switches it off, so such a rule gives no reason.
        reasons.retain(|each| each.rule.level == level && level > RiskLevel::Low);
        Self { level, reasons, fallback_reason }
    }

    /// The reasons for the level, with `quote` applied to any text of the plan. There is always at
    /// least one, and only the first for each wording.
    pub fn reasons_with(&self, quote: impl Fn(&str) -> String) -> Vec<String> {
        let mut firsts: Vec<&Reason> = Vec::new();
        for reason in &self.reasons {
            if firsts.iter().all(|first| first.rule.reason != reason.rule.reason) {
                firsts.push(reason);
            }
        }
        let text = |reason: &Reason| {
            let text = reason.rule.reason.replace(PLACEHOLDER, &quote(&reason.found));
            if reason.is_uncertain { format!("perhaps {text}") } else { text }
        };
        let fallback = firsts.is_empty().then(|| self.fallback_reason.to_owned());
        firsts.into_iter().map(text).chain(fallback).collect()
    }

    pub fn reasons(&self) -> Vec<String> {
        self.reasons_with(str::to_owned)
    }

    /// Whether the row of access at `index` makes the risk high.
    pub fn is_high_for_row(&self, index: usize) -> bool {
        self.level == RiskLevel::High && self.reasons.iter().any(|each| each.row == Some(index))
    }

    /// Whether a rule applies, so that the risk says more than the action alone does.
    pub fn is_by_rule(&self) -> bool {
        !self.reasons.is_empty()
    }
}

/// The reasons, separated by commas.
impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.reasons().join(", "))
    }
}

#[cfg(test)]
mod tests;
