//! Decides whether a risk rule applies to a change. docs/risk.md describes the fields of a rule.

use super::rule::{Condition, Rule, RuleAction, RuleEvent};
use crate::diff::{DiffNode, Edit, Shape};
use crate::plan::{Action, Change, Side};

/// Editing only these attributes does not trigger a `when = "changes"` rule, unless the rule
/// lists them in `watch`.
const COSMETIC_ATTRIBUTES: &[&str] = &["tags", "tags_all", "labels", "description"];

impl Rule {
    /// Whether the rule applies to `change`, whose diff is `resource`. The caller has checked
    /// `types`.
    pub(super) fn applies(&self, change: &Change, resource: &DiffNode) -> bool {
        let action = match change.action {
            Action::Create => RuleAction::Create,
            Action::Update => RuleAction::Update,
            Action::Replace(_) => RuleAction::Replace,
            Action::Delete => RuleAction::Delete,
            _ => return false,
        };
        let covers_action = |on: &RuleAction| {
            *on == action
                || *on == RuleAction::Destroy
                    && matches!(action, RuleAction::Replace | RuleAction::Delete)
        };
        if !self.on.is_empty() && !self.on.iter().any(covers_action) {
            return false;
        }
        match self.when {
            RuleEvent::Destroyed => {
                change.action.destroys() && self.matches(resource, Side::Before)
            }
            RuleEvent::Changes => self.is_changed(resource),
            RuleEvent::Gains => self.any_object(resource, &|object| self.is_gained(object)),
            RuleEvent::Loses if action == RuleAction::Delete => false,
            RuleEvent::Loses => self.any_object(resource, &|object| self.is_lost(object, action)),
        }
    }

    /// `when = "changes"`: whether a watched attribute changes in a resource that matches the rule.
    fn is_changed(&self, resource: &DiffNode) -> bool {
        let is_watched = |attribute: &&DiffNode| {
            let name = attribute.label.key().unwrap_or_default();
            if self.watch.is_empty() {
                !COSMETIC_ATTRIBUTES.contains(&name)
            } else {
                self.watch.iter().any(|watched| watched == name)
            }
        };
        resource.children().iter().filter(is_watched).any(DiffNode::changes_substantially)
            && (self.matches(resource, Side::Before) || self.matches(resource, Side::After))
    }

    /// Whether `test` holds for any of the objects that the rule's `at` selects.
    fn any_object(&self, resource: &DiffNode, test: &dyn Fn(&DiffNode) -> bool) -> bool {
        // `*.Statement` selects that key at any depth.
        let holds_at = |path: &String| match path.strip_prefix("*.") {
            Some(name) => {
                resource.any(&|node| node.label.key() == Some(name) && any_at(node, "", test))
            }
            None => any_at(resource, path, test),
        };
        if self.at.is_empty() { test(resource) } else { self.at.iter().any(holds_at) }
    }

    /// `when = "gains"`: whether `object` matches the rule now, and either did not before or has a
    /// new value in a watched attribute.
    fn is_gained(&self, object: &DiffNode) -> bool {
        // Removing an entry from a watched list grants nothing new, so it does not count.
        let is_new_value = |node: &DiffNode| {
            node.edit != Edit::Removed
                && node.children().is_empty()
                && node.edit != Edit::Same
                && !node.is_blank()
                && !node.becomes_unknown()
        };
        // Removing the `Condition` of a policy statement does grant more, and so counts.
        let watched_grants_more = || {
            self.watch.iter().filter_map(|name| object.get(name)).any(|node| {
                node.any(&is_new_value)
                    || node.label.key() == Some("Condition") && node.edit == Edit::Removed
            })
        };
        object.edit != Edit::Same
            && self.matches(object, Side::After)
            && (!self.matches(object, Side::Before) || watched_grants_more())
    }

    /// `when = "loses"`: whether `object` matched the rule before, and an explicit edit ends that.
    fn is_lost(&self, object: &DiffNode, action: RuleAction) -> bool {
        // In a replacement, null mostly stands for a default that the provider will fill in.
        let is_explicit_edit = |node: &DiffNode| {
            !node.becomes_unknown()
                && (node.edit == Edit::Changed
                    || node.edit == Edit::Removed && action == RuleAction::Update)
        };
        let loses_value = |path: &str, values: &[String]| {
            has_value(object, path, values, Side::Before)
                && !has_value(object, path, values, Side::After)
                && any_at(object, path, &is_explicit_edit)
        };
        // A condition may have several paths, `a | b`. It stays met while one of them has the
        // value, unless the rule sets `each`.
        let stops_being_met = |Condition { paths, values }: &Condition| {
            paths.iter().any(|path| loses_value(path, values))
                && (self.each
                    || !paths.iter().any(|path| has_value(object, path, values, Side::After)))
        };
        self.matches(object, Side::Before) && self.all_of.0.iter().any(stops_being_met)
    }

    /// Whether one side of `object` meets all of the rule's `match` (`all_of`), and none of its
    /// `unless`.
    fn matches(&self, object: &DiffNode, side: Side) -> bool {
        let is_met = |Condition { paths, values }: &Condition| {
            paths.iter().any(|path| has_value(object, path, values, side))
        };
        object.edit.exists_on(side)
            && self.all_of.0.iter().all(is_met)
            && !self.unless.0.iter().any(is_met)
    }
}

/// Whether one of `values` is at `path`, or anywhere below it.
fn has_value(object: &DiffNode, path: &str, values: &[String], side: Side) -> bool {
    let is_wanted = |node: &DiffNode| {
        let Shape::Scalar { before, after } = &node.shape else { return false };
        let text = if side == Side::Before { before } else { after }
            .text()
            .filter(|_| node.edit.exists_on(side));
        text.is_some_and(|text| {
            !text.is_empty() && values.iter().any(|value| matches_pattern(value, text))
        })
    };
    any_at(object, path, &|found| found.any(&is_wanted))
}

/// Whether `test` holds for a node at the dotted `path`. The path goes through every element of any
/// list on the way.
fn any_at(node: &DiffNode, path: &str, test: &dyn Fn(&DiffNode) -> bool) -> bool {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match &node.shape {
        // A value that becomes unknown cannot be said to gain or lose anything.
        Shape::TypeChange(_) if node.becomes_unknown() => false,
        Shape::List(_) | Shape::TypeChange(_) => {
            node.children().iter().any(|element| any_at(element, path, test))
        }
        _ if path.is_empty() => test(node),
        _ => node.get(first).is_some_and(|child| any_at(child, rest, test)),
    }
}

/// Matches `text` against a value of a rule, ignoring case. `...` at either end stands for any
/// text. `*` is literal, since policies use it.
fn matches_pattern(pattern: &str, text: &str) -> bool {
    let without_leading_dots = pattern.strip_prefix("...");
    let without_trailing_dots = without_leading_dots.unwrap_or(pattern).strip_suffix("...");
    let wanted = without_trailing_dots.or(without_leading_dots).unwrap_or(pattern).as_bytes();
    let text = text.as_bytes();
    let Some(last_start) = text.len().checked_sub(wanted.len()) else { return false };
    let mut starts = match (without_leading_dots, without_trailing_dots) {
        (Some(_), Some(_)) => 0..=last_start,
        (Some(_), None) => last_start..=last_start,
        (None, Some(_)) => 0..=0,
        (None, None) => return text.eq_ignore_ascii_case(wanted),
    };
    starts.any(|at| text[at..at + wanted.len()].eq_ignore_ascii_case(wanted))
}

#[cfg(test)]
mod tests {
    use super::matches_pattern;

    #[test]
    fn dots_stand_for_any_text_at_their_end() {
        let patterns = ["ADMIN", "admin...", "...admin", "...admin...", "...", "*"];
        let matching = |text| patterns.map(|pattern| u8::from(matches_pattern(pattern, text)));
        assert_eq!(matching("admin"), [1, 1, 1, 1, 1, 0]);
        assert_eq!(matching("admins"), [0, 1, 0, 1, 1, 0]);
        assert_eq!(matching("é-admin"), [0, 0, 1, 1, 1, 0]);
        assert_eq!(matching("an admin role"), [0, 0, 0, 1, 1, 0]);
        assert_eq!(matching("*"), [0, 0, 0, 0, 1, 1]);
    }
}
