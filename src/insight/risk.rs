//! Judges a change, not its resource: only what the change itself does raises an alarm.

use std::sync::Arc;

use serde::Deserialize;

use super::rules::{On, Rule, Rules, When};
use crate::diff::{Diff, Edit, Node, Shape};
use crate::plan::{Action, Change, Side};

/// A change to these alone changes no access.
const COSMETIC: &[&str] = &["tags", "tags_all", "labels", "description"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Low,
    Medium,
    High,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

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

impl Rule {
    fn applies(&self, change: &Change, root: &Node) -> bool {
        let action = match change.action {
            Action::Create => On::Create,
            Action::Update => On::Update,
            Action::Replace(_) => On::Replace,
            Action::Delete => On::Delete,
            _ => return false,
        };
        (self.on.is_empty() || self.on.contains(&action))
            && match self.when {
                When::Destroyed => change.action.destroys() && self.matches(root, Side::Before),
                When::Changes => {
                    let counts = |node: &Node| {
                        node.changes_substantially()
                            && !COSMETIC.contains(&node.label.key().unwrap_or(""))
                    };
                    let watched = |node: &&Node| {
                        self.watch.is_empty()
                            || self.watch.iter().any(|name| node.label.key() == Some(name))
                    };
                    root.children().iter().filter(watched).any(counts)
                        && (self.matches(root, Side::Before) || self.matches(root, Side::After))
                }
                When::Gains => self.any_object(root, &|object| self.is_gained(object)),
                When::Loses => {
                    action != On::Delete
                        && self.any_object(root, &|object| self.is_lost(object, action))
                }
            }
    }

    fn any_object(&self, root: &Node, test: &dyn Fn(&Node) -> bool) -> bool {
        let at = |path: &String| match path.strip_prefix("*.") {
            Some(name) => {
                root.any(&|node| node.label.key() == Some(name) && any_at(node, "", test))
            }
            None => any_at(root, path, test),
        };
        if self.at.is_empty() { test(root) } else { self.at.iter().any(at) }
    }

    fn is_gained(&self, object: &Node) -> bool {
        // Taking an entry off a list that is watched only narrows it.
        let widens = |node: &Node| {
            node.edit != Edit::Removed
                && node.children().is_empty()
                && node.edit != Edit::Same
                && !node.is_blank()
                && !node.becomes_unknown()
        };
        let watched = || {
            self.watch.iter().filter_map(|name| object.get(name)).any(|node| {
                node.any(&widens)
                    || node.label.key() == Some("Condition") && node.edit == Edit::Removed
            })
        };
        object.edit != Edit::Same
            && self.matches(object, Side::After)
            && (!self.matches(object, Side::Before) || watched())
    }

    fn is_lost(&self, object: &Node, action: On) -> bool {
        // In a replacement, null mostly stands for a default that the provider will fill in.
        let switched = |node: &Node| {
            !node.becomes_unknown()
                && (node.edit == Edit::Changed
                    || node.edit == Edit::Removed && action == On::Update)
        };
        let lost = |path: &str, values: &[String]| {
            holds(object, path, values, Side::Before)
                && !holds(object, path, values, Side::After)
                && any_at(object, path, &switched)
        };
        let lost_in = |(paths, values): (&String, &Vec<String>)| {
            paths.split('|').any(|path| lost(path.trim(), values))
                && (self.each || !any_holds(object, paths, values, Side::After))
        };
        self.matches(object, Side::Before) && self.all_of.iter().any(lost_in)
    }

    fn matches(&self, object: &Node, side: Side) -> bool {
        let is_met =
            |(paths, values): (&String, &Vec<String>)| any_holds(object, paths, values, side);
        object.edit.is_on(side) && self.all_of.iter().all(is_met) && !self.unless.iter().any(is_met)
    }
}

fn any_holds(object: &Node, paths: &str, values: &[String], side: Side) -> bool {
    paths.split('|').any(|path| holds(object, path.trim(), values, side))
}

/// Whether one of `values` is at `path`, or anywhere below it.
fn holds(object: &Node, path: &str, values: &[String], side: Side) -> bool {
    let is_wanted = |node: &Node| {
        let Shape::Scalar { before, after } = &node.shape else { return false };
        let text = if side == Side::Before { before } else { after }
            .text()
            .filter(|_| node.edit.is_on(side));
        text.is_some_and(|text| !text.is_empty() && values.iter().any(|value| is_like(value, text)))
    };
    any_at(object, path, &|found| found.any(&is_wanted))
}

/// Follows a dotted path, through every element of any list on the way.
fn any_at(node: &Node, path: &str, test: &dyn Fn(&Node) -> bool) -> bool {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match &node.shape {
        // Of what becomes unknown, nothing can be said to be gained or lost.
        Shape::Swap(_) if node.becomes_unknown() => false,
        Shape::List(_) | Shape::Swap(_) => {
            node.children().iter().any(|element| any_at(element, path, test))
        }
        _ if path.is_empty() => test(node),
        _ => node.get(first).is_some_and(|child| any_at(child, rest, test)),
    }
}

/// `...` at either end stands for any text. `*` is itself, as it is in a policy.
fn is_like(pattern: &str, text: &str) -> bool {
    let part = match (pattern.strip_prefix("..."), pattern.strip_suffix("...")) {
        (Some(end), _) => {
            text.len().checked_sub(end.len()).and_then(|at| text.get(at..)).zip(Some(end))
        }
        (_, Some(start)) => text.get(..start.len()).zip(Some(start)),
        _ => Some((text, pattern)),
    };
    part.is_some_and(|(text, pattern)| text.eq_ignore_ascii_case(pattern))
}
