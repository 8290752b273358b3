//! Decides whether a risk rule applies to a change. docs/risk.md describes the fields of a rule.

use super::Subject;
use super::rule::{Rule, RuleEvent};
use crate::diff::{DiffNode, Edit, Shape};
use crate::insight::access::{AccessChange, AccessEdit, covers};
use crate::insight::conditions::{Condition, UNKNOWN};
use crate::plan::{Action, Side};

/// What a rule can ask about a row of access.
pub const ROW_FIELDS: &[&str] = &[
    "who",
    "action",
    "on",
    "condition",
    "deny",
    "unknown",
    "anyone",
    "foreign",
    "everything",
    "pass_role",
    "role",
    "port",
    "web",
    "outbound",
];

/// A reason names no more actions than this.
const MAX_ACTIONS_NAMED: usize = 2;

/// The text of the plan that makes a rule apply, and the row of access that it is in.
type Finding = (String, Option<usize>);

/// Editing only these attributes does not trigger a `when = "changes"` rule, unless the rule
/// lists them in `watch`.
const COSMETIC_ATTRIBUTES: &[&str] = &["tags", "tags_all", "labels", "description"];

impl Rule {
    /// What makes the rule apply to `subject`, if anything. The caller has checked `types`.
    pub(super) fn findings(&self, subject: Subject) -> Vec<Finding> {
        let (action, resource) = (&subject.change.action, &*subject.diff.root);
        let has_effect =
            matches!(action, Action::Create | Action::Update | Action::Replace(_) | Action::Delete);
        if !has_effect || !self.on.is_empty() && !self.on.iter().any(|on| on.covers(action)) {
            return Vec::new();
        }
        let found = match self.when {
            RuleEvent::Destroyed => {
                (action.destroys() && self.matches(resource, Side::Before)).then(String::new)
            }
            RuleEvent::Changes => self.is_changed(resource).then(String::new),
            RuleEvent::Gains => self
                .objects(resource)
                .into_iter()
                .any(|object| self.is_gained(object))
                .then(String::new),
            RuleEvent::Provisions => {
                (!subject.provisioners.is_empty()).then(|| subject.provisioners.join(", "))
            }
            RuleEvent::Grants | RuleEvent::Revokes => {
                let rows = subject.access.iter().enumerate();
                return rows
                    .filter_map(|(at, row)| Some((self.found_in(row)?, Some(at))))
                    .collect();
            }
            _ if *action == Action::Delete => None,
            RuleEvent::Loses => self
                .objects(resource)
                .into_iter()
                .any(|object| self.is_lost(object, action))
                .then(String::new),
            RuleEvent::Shrinks | RuleEvent::Zero | RuleEvent::Upgrades => {
                self.compared(resource, action)
            }
        };
        Vec::from_iter(found.map(|text| (text, None)))
    }

    /// `when = "grants"` or `"revokes"`: what matches in `row`. That is its principal if the rule
    /// asks for a foreign one, and otherwise its actions.
    fn found_in(&self, row: &AccessChange) -> Option<String> {
        let widens = row.edit.widens() || row.edit == AccessEdit::Unknown;
        let is_met = |condition: &Condition| {
            condition.paths.iter().any(|field| !matching_texts(row, field, condition).is_empty())
        };
        let exempts = |condition: &Condition| {
            condition.paths.iter().any(|field| {
                let texts = texts(row, field);
                let count = texts.iter().filter(|text| condition.accepts(text)).count();
                count > 0 && (count == texts.len() || field == "condition")
            })
        };
        if widens != (self.when == RuleEvent::Grants)
            || !self.all_of.0.iter().all(is_met)
            || self.unless.0.iter().any(exempts)
        {
            return None;
        }
        // A rule is about an Allow, unless it asks for a Deny.
        let about =
            |field| self.all_of.0.iter().find(|each| each.paths.iter().any(|path| path == field));
        let is_deny = matches!(row.edit, AccessEdit::IsDenied | AccessEdit::IsNoLongerDenied);
        if is_deny && !self.all_of.0.is_empty() && about("deny").is_none() {
            return None;
        }
        if is_deny && row.actions == ["*"] && !row.resources.is_empty() {
            return Some(format!("* on {}", row.resources[0]));
        } else if about("foreign").is_some() {
            return Some(row.who.clone());
        }
        let actions = match about("action") {
            Some(condition) => matching_texts(row, "action", condition),
            None => row.actions.iter().map(String::as_str).collect(),
        };
        let more = if actions.len() > MAX_ACTIONS_NAMED { ", …" } else { "" };
        Some(actions[..actions.len().min(MAX_ACTIONS_NAMED)].join(", ") + more)
    }

    /// `when = "changes"`: whether a watched attribute changes in a resource that matches the rule.
    fn is_changed(&self, resource: &DiffNode) -> bool {
        let is_edited = if self.watch.is_empty() {
            let matters = |node: &&DiffNode| {
                !COSMETIC_ATTRIBUTES.contains(&node.label.key().unwrap_or_default())
                    && !node.is_expected_to_stay()
            };
            resource.children().iter().filter(matters).any(DiffNode::changes_substantially)
        } else {
            self.watch
                .iter()
                .flat_map(|path| watched(resource, path))
                .any(DiffNode::changes_substantially)
        };
        is_edited && (self.matches(resource, Side::Before) || self.matches(resource, Side::After))
    }

    /// The objects that the rule's `at` selects.
    pub(super) fn objects<'a>(&self, resource: &'a DiffNode) -> Vec<&'a DiffNode> {
        if self.at.is_empty() {
            return vec![resource];
        }
        self.at.iter().flat_map(|path| nodes_at(resource, path)).collect()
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
            self.watch.iter().flat_map(|path| watched(object, path)).any(|node| {
                node.any(&is_new_value)
                    || node.label.key() == Some("Condition") && node.edit == Edit::Removed
            })
        };
        object.edit != Edit::Same
            && self.matches(object, Side::After)
            && (!self.matches(object, Side::Before) || watched_grants_more())
    }

    /// `when = "loses"`: whether `object` matched the rule before, and an explicit edit ends that.
    fn is_lost(&self, object: &DiffNode, action: &Action) -> bool {
        // In a replacement, null mostly stands for a default that the provider will fill in.
        let is_explicit_edit = |node: &DiffNode| {
            !node.becomes_unknown()
                && (node.edit == Edit::Changed
                    || node.edit == Edit::Removed && *action == Action::Update)
        };
        // A block that is taken out takes its values along.
        let is_taken_out =
            |node: &DiffNode| node.edit == Edit::Removed && *action == Action::Update;
        // A condition may have several paths, `a | b`. It stays met while one of them has the
        // value, unless the rule sets `each`.
        let stops_being_met = |condition: &Condition| {
            let has = |path, side| has_value(object, path, condition, side);
            let loses_value = |path| {
                has(path, Side::Before)
                    && !has(path, Side::After)
                    && (is_taken_out(object)
                        || nodes_at(object, path).into_iter().any(is_explicit_edit))
            };
            condition.paths.iter().any(loses_value)
                && (self.each || !condition.paths.iter().any(|path| has(path, Side::After)))
        };
        self.matches(object, Side::Before) && self.all_of.0.iter().any(stops_being_met)
    }

    /// Whether one side of `object` meets all of the rule's `match` (`all_of`), and none of its
    /// `unless`.
    pub(super) fn matches(&self, object: &DiffNode, side: Side) -> bool {
        let is_met = |condition: &Condition| {
            condition.paths.iter().any(|path| has_value(object, path, condition, side))
        };
        object.edit.exists_on(side)
            && self.all_of.0.iter().all(is_met)
            && !self.unless.0.iter().any(is_met)
    }
}

/// The texts in one `field` of `row`.
fn texts<'a>(row: &'a AccessChange, field: &str) -> Vec<&'a str> {
    let all = |texts: &'a [String]| Vec::from_iter(texts.iter().map(String::as_str));
    let flag = |is_set| vec![if is_set { "true" } else { "false" }];
    match field {
        "who" => vec![&*row.who],
        "action" => all(&row.actions),
        "on" => all(&row.resources),
        "condition" => all(&row.conditions),
        "deny" => flag(
            matches!(row.edit, AccessEdit::IsDenied | AccessEdit::IsNoLongerDenied)
                && !row.traits.is_moot,
        ),
        "unknown" => flag(row.edit == AccessEdit::Unknown),
        "anyone" => flag(row.traits.anyone),
        "foreign" => flag(row.traits.foreign),
        "everything" => flag(row.traits.everything),
        "pass_role" => flag(row.traits.pass_role),
        "role" => flag(row.traits.role),
        "port" => flag(row.traits.port),
        "web" => flag(row.traits.web),
        "outbound" => flag(row.traits.outbound),
        _ => Vec::new(),
    }
}

/// The texts in one `field` of `row` that meet `condition`. An action or a resource also does if
/// it has a wildcard that takes in one of the values.
fn matching_texts<'a>(row: &'a AccessChange, field: &str, condition: &Condition) -> Vec<&'a str> {
    let mut texts = texts(row, field);
    let takes_in_a_value = |text: &str| {
        let pattern = text.to_ascii_lowercase().replace('+', "*");
        matches!(field, "action" | "on")
            && pattern.contains('*')
            && condition.values.iter().any(|value| {
                !value.contains("...") && covers(&pattern, &value.to_ascii_lowercase())
            })
    };
    texts.retain(|text| condition.accepts(text) || takes_in_a_value(text));
    texts
}

/// Whether a value of `condition` is at `path`, or anywhere below it.
fn has_value(object: &DiffNode, path: &str, condition: &Condition, side: Side) -> bool {
    let is_wanted = |node: &DiffNode| {
        let (before, after) = match &node.shape {
            Shape::Scalar { before, after } => (before, after),
            Shape::Map(entries) if entries.is_empty() => {
                return node.edit.exists_on(side)
                    && condition.values.iter().any(|value| value == "{}");
            }
            _ => return false,
        };
        let scalar = if side == Side::Before { before } else { after };
        node.edit.exists_on(side)
            && match scalar.text() {
                Some(text) => condition.accepts(text),
                None => {
                    scalar.is_unknown() && condition.values.iter().any(|value| value == UNKNOWN)
                }
            }
    };
    any_at(object, path, &mut |found| found.any(&is_wanted))
}

/// The nodes that an entry of `watch` names: an attribute as a whole, or what is at a path.
fn watched<'a>(object: &'a DiffNode, path: &str) -> Vec<&'a DiffNode> {
    object.get(path).map_or_else(|| nodes_at(object, path), |attribute| vec![attribute])
}

pub(super) fn nodes_at<'a>(node: &'a DiffNode, path: &str) -> Vec<&'a DiffNode> {
    let mut found = Vec::new();
    any_at(node, path, &mut |node| {
        found.push(node);
        false
    });
    found
}

/// Whether `test` holds for a node at the dotted `path`. The path goes through every element of any
/// list on the way, and `*` in it through any depth.
fn any_at<'a>(node: &'a DiffNode, path: &str, test: &mut dyn FnMut(&'a DiffNode) -> bool) -> bool {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match &node.shape {
        // A value that becomes unknown cannot be said to gain or lose anything.
        Shape::TypeChange(_) if node.becomes_unknown() => false,
        Shape::List(_) | Shape::TypeChange(_) => {
            node.children().iter().any(|element| any_at(element, path, test))
        }
        _ if path.is_empty() => test(node),
        _ if first == "*" => {
            any_at(node, rest, test)
                || node.children().iter().any(|child| any_at(child, path, test))
        }
        // A key may have dots of its own.
        _ => node.children().iter().any(|child| {
            let rest = child.label.key().and_then(|key| path.strip_prefix(key));
            let rest = rest
                .and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') });
            rest.is_some_and(|rest| any_at(child, rest, test))
        }),
    }
}
