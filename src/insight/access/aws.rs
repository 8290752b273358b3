//! Compares the IAM policies in a resource of AWS, wherever it keeps them.

use std::collections::HashSet;

use super::condition::Condition;
use super::names::{Item, Names};
use super::object::{NOT_SHOWN, is_unreadable, texts};
use super::statement::{self, Permission, Statement};
use super::{AccessChange, IsOwnAccount, Traits};
use crate::diff::{DiffNode, Edit, Label, Shape};
use crate::insight::conditions::UNKNOWN;
use crate::plan::{Action, AttributePath, Change, Map, PathStep, Side, Value};

/// The names of the attributes that hold a policy. Only an unknown one has to be told by its name.
const POLICY_ATTRIBUTES: &[&str] = &[
    "policy",
    "assume_role_policy",
    "inline_policy",
    "access_policy",
    "access_policies",
    "policy_document",
    "resource_policy",
];

/// The attributes that name whom an inline policy is for.
const HOLDERS: [&str; 3] = ["role", "user", "group"];

const ACCOUNT_DIGITS: usize = 12;

/// A policy that is known only after apply.
#[derive(Clone)]
pub struct UnknownPolicy {
    pub path: AttributePath,
    /// Whether the configuration is sure to set it. Otherwise the provider may compute it.
    pub is_configured: bool,
}

pub fn unknown_policies(change: &Change, resource: &DiffNode) -> Vec<UnknownPolicy> {
    let (resource_type, mut found) = (change.address.resource_type(), Vec::new());
    if !is_aws(resource_type) || !change.needs_review() {
        return found;
    }
    let is_own_type = resource_type.ends_with("_policy") || resource_type.ends_with("_policies");
    for (name, node) in attributes(resource) {
        let key = || PathStep::Key(name.to_owned());
        let is_policy = POLICY_ATTRIBUTES.contains(&name)
            || (resource_type, name) == ("aws_organizations_policy", "content");
        if is_policy && node.becomes_unknown() {
            let is_configured =
                is_own_type || name == "assume_role_policy" || change.action == Action::Update;
            found.push(UnknownPolicy { path: vec![key()], is_configured });
        } else if is_policy {
            // A role has blocks of inline policies.
            for block in node.children() {
                if let Label::Element { after: Some(at), .. } = block.label
                    && block.get("policy").is_some_and(DiffNode::becomes_unknown)
                {
                    let path = vec![key(), PathStep::Index(at), PathStep::Key("policy".to_owned())];
                    found.push(UnknownPolicy { path, is_configured: true });
                }
            }
        }
    }
    found
}

pub fn changes(change: &Change, resource: &DiffNode, is_own: IsOwnAccount) -> Vec<AccessChange> {
    let (resource_type, mut rows) = (change.address.resource_type(), Vec::new());
    if !is_aws(resource_type) {
        return rows;
    }
    let text = |name, side| resource.get(name).and_then(|node| texts(&node.value(side)).pop());
    let holder = |side| {
        let named = |kind| Some(format!("{kind} {}", text(kind, side)?));
        HOLDERS.into_iter().find_map(named).filter(|_| resource_type.starts_with("aws_iam_"))
    };
    let holders = [Side::Before, Side::After].map(|side| holder(side).unwrap_or_default());
    let unknown = unknown_policies(change, resource);
    for (name, node) in attributes(resource) {
        let is_policy = |node: &DiffNode| node.label.key() == Some("Statement");
        let is_secret =
            POLICY_ATTRIBUTES.contains(&name) && node.children().is_empty() && node.is_sensitive();
        let is_unknown = |each: &UnknownPolicy| {
            each.is_configured && matches!(&each.path[0], PathStep::Key(key) if key == name)
        };
        if unknown.iter().any(is_unknown)
            || is_secret && node.edit != Edit::Same && node.edit != Edit::Removed
        {
            rows.push(AccessChange::unknown(name));
        }
        if node.edit == Edit::Same && holders[0] == holders[1] || !node.any(&is_policy) {
            continue;
        }
        let old = statements(node, Side::Before, &holders[0]);
        let new = statements(node, Side::After, &holders[1]);
        let arn = text("arn", Side::Before).or(text("arn", Side::After));
        let policy = Policy::new(resource_type, arn.as_deref(), &old, &new, is_own);
        let mut found = statement::changes([&old, &new], &|permission| policy.traits(permission));
        // What a policy that cannot be read seems to lose, it may well keep.
        let mut policies =
            node.children().iter().filter_map(|block| block.get("policy")).chain([node]);
        if policies.any(is_hidden) {
            found.retain(|row| row.edit == super::AccessEdit::Gains);
        }
        // The policy of an object goes with the object.
        if change.action == Action::Delete && !resource_type.ends_with("_policy") {
            found.iter_mut().for_each(|row| row.traits.is_moot = true);
        }
        rows.extend(found);
    }
    rows
}

/// The id of the account in an ARN, or `name` itself if it is one.
pub fn account_of(name: &str) -> Option<&str> {
    let account = if name.starts_with("arn:") { name.split(':').nth(4)? } else { name };
    let is_id = account.len() == ACCOUNT_DIGITS && account.bytes().all(|b| b.is_ascii_digit());
    is_id.then_some(account)
}

fn is_aws(resource_type: &str) -> bool {
    resource_type.starts_with("aws_") || resource_type.starts_with("awscc_")
}

fn attributes(resource: &DiffNode) -> impl Iterator<Item = (&str, &DiffNode)> {
    resource.children().iter().filter_map(|node| Some((node.label.key()?, node)))
}

/// Whether the new value of `node` is unknown or secret as a whole.
fn is_hidden(node: &DiffNode) -> bool {
    let is_scalar = matches!(node.shape, Shape::Scalar { .. } | Shape::TypeChange(_));
    is_scalar && is_unreadable(&node.value(Side::After))
}

/// The statements on `side` of all policies in `node`. One without a principal is about `holder`.
fn statements(node: &DiffNode, side: Side, holder: &str) -> Vec<Statement> {
    fn add<'a>(node: &'a DiffNode, is_statement: bool, found: &mut Vec<&'a DiffNode>) {
        match node.shape {
            Shape::Map(_) if is_statement => found.push(node),
            _ => node.children().iter().for_each(|child| {
                add(child, is_statement || child.label.key() == Some("Statement"), found)
            }),
        }
    }
    let mut nodes = Vec::new();
    add(node, false, &mut nodes);
    let parse = |(node, number): (&DiffNode, usize)| match node.value(side) {
        Value::Map(map) => Some(statement(&map, holder, number)),
        _ => None,
    };
    nodes.into_iter().zip(1..).filter_map(parse).collect()
}

/// What plan text leaves out is the same only within one statement, which `number` tells apart.
fn statement(map: &Map, holder: &str, number: usize) -> Statement {
    let names = |key: &str, absent: &str, new: fn(Vec<String>) -> Names| {
        let negated = map.entries.get(&format!("Not{key}")).filter(|value| **value != Value::Null);
        let listed = negated.or(map.entries.get(key)).map(texts).filter(|all| !all.is_empty());
        new(listed.unwrap_or_else(|| vec![absent.to_owned()])).negated_if(negated.is_some())
    };
    let absent = &if map.elided > 0 { format!("{NOT_SHOWN} #{number}") } else { String::new() };
    let principals = |listed: Vec<String>| {
        // An account's id and the ARN of its root are two spellings of one principal.
        let short = |name: String| match name.strip_suffix(":root").and(account_of(&name)) {
            Some(account) => account.to_owned(),
            None => name,
        };
        Names::new(listed.into_iter().map(short).collect())
    };
    let actions = |listed: Vec<String>| {
        Names::actions(
            listed.into_iter().map(|name| if name == "*:*" { "*".into() } else { name }).collect(),
        )
    };
    let effect = map.entries.get("Effect").map(texts).unwrap_or_default();
    Statement {
        is_deny: effect.iter().any(|effect| effect.eq_ignore_ascii_case("Deny")),
        who: names("Principal", holder, principals),
        actions: names("Action", absent, actions),
        resources: names("Resource", absent, Names::new),
        conditions: map.entries.get("Condition").map(conditions).unwrap_or_default(),
    }
}

fn conditions(block: &Value) -> Vec<Condition> {
    fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
        let map = if let Value::Map(map) = value { Some(map) } else { None };
        map.into_iter().flat_map(|map| &map.entries)
    }
    let of_operator = |(operator, keys): (&String, &Value)| {
        let condition = |(key, values): (&String, &Value)| Condition {
            operator: operator.clone(),
            key: key.clone(),
            values: texts(values),
        };
        Vec::from_iter(entries(keys).map(condition))
    };
    entries(block).flat_map(of_operator).collect()
}

/// What is needed to judge the permissions of one policy.
struct Policy<'a> {
    /// The Denies that hold for all but certain callers.
    guards: Vec<&'a Statement>,
    /// The accounts that the resource's ARN and the old policy name.
    accounts: HashSet<String>,
    /// `None` if the resource's ARN says which account is its own.
    is_own: Option<IsOwnAccount<'a>>,
    may_pass_any_role: bool,
}

impl<'a> Policy<'a> {
    fn new(
        resource_type: &str,
        arn: Option<&str>,
        old: &'a [Statement],
        new: &'a [Statement],
        is_own: IsOwnAccount<'a>,
    ) -> Self {
        let own = arn.and_then(account_of);
        let names = |each: &'a Statement| {
            let values = each.conditions.iter().flat_map(|condition| &condition.values);
            each.who.listed().iter().chain(each.resources.listed()).chain(values)
        };
        let mut named = Vec::from_iter(old.iter().flat_map(names));
        // A key has to let its own account manage it, so that is the first account that may.
        if own.is_none() && named.is_empty() && resource_type.starts_with("aws_kms_") {
            let managing =
                new.iter().find(|each| each.actions.contains(Item::Name("kms:PutKeyPolicy")));
            named.extend(managing.and_then(|each| each.who.listed().first()));
        }
        let accounts = named.iter().filter_map(|text| account_of(text)).chain(own);
        let passes_any = |each: &Statement| {
            !each.is_deny
                && each.actions.contains(Item::Name("iam:PassRole"))
                && each.resources.items(std::iter::empty()).into_iter().any(is_everything)
        };
        let is_guard = |each: &&Statement| {
            each.is_deny
                && !each.conditions.is_empty()
                && each.conditions.iter().all(Condition::spares_few)
        };
        Self {
            guards: new.iter().filter(is_guard).collect(),
            accounts: accounts.map(str::to_owned).collect(),
            is_own: own.is_none().then_some(is_own),
            may_pass_any_role: new.iter().any(passes_any),
        }
    }

    fn traits(&self, permission: Permission) -> Traits {
        let conditions = &permission.statement.conditions;
        let who = permission.who.to_string();
        let is_holder =
            who.is_empty() || HOLDERS.iter().any(|kind| who.starts_with(&format!("{kind} ")));
        let is_tagged = |each: &Condition| each.key.contains("ResourceTag/");
        Traits {
            anyone: self.is_anyone(permission, &who),
            foreign: self.is_foreign(permission, &who),
            // In the policy of a resource, `*` is that resource alone.
            everything: is_holder
                && is_everything(permission.resource)
                && !conditions.iter().any(is_tagged),
            pass_role: self.may_pass_any_role,
            ..Traits::default()
        }
    }

    fn is_anyone(&self, permission: Permission, who: &str) -> bool {
        let conditions = &permission.statement.conditions;
        let is_issuer = who.contains(":oidc-provider/")
            || matches!(permission.action, Item::Name(action) if action.eq_ignore_ascii_case("sts:AssumeRoleWithWebIdentity"));
        if who.starts_with('*') || who.starts_with("arn:aws:iam::*") {
            !conditions.iter().any(Condition::admits_few)
                && !self.guards.iter().any(|deny| deny.contains(permission))
        } else {
            is_issuer && !conditions.iter().any(Condition::names_subjects)
        }
    }

    fn is_foreign(&self, permission: Permission, who: &str) -> bool {
        let is_foreign = |name: &str| {
            account_of(name).is_some_and(|account| {
                !self.accounts.contains(account)
                    && !self.is_own.is_some_and(|is_own| is_own(account))
            })
        };
        // Load balancers write their logs from accounts that belong to AWS.
        let delivers_logs = matches!(
            (permission.action, permission.resource),
            (Item::Name("s3:PutObject"), Item::Name(resource)) if resource.contains("/AWSLogs/")
        );
        // An identity provider is always registered in the role's own account.
        let is_provider = who.contains(":oidc-provider/") || who.contains(":saml-provider/");
        let callers = permission.statement.conditions.iter().filter(|each| {
            who == "*" && each.admits_few() && each.key.to_ascii_lowercase().contains("principal")
        });
        !delivers_logs && !is_provider && is_foreign(who)
            || callers.flat_map(|each| &each.values).any(|value| is_foreign(value))
    }
}

/// Whether `resource` is all that there is of a kind, as `*` and `arn:aws:iam::1:role/*` are. One
/// that plan text hides may be.
fn is_everything(resource: Item) -> bool {
    let Item::Name(name) = resource else { return true };
    match name.splitn(6, ':').collect::<Vec<_>>()[..] {
        [_, _, "s3", _, _, path] => matches!(path, "*" | "*/*"),
        [_, _, _, _, _, path] => {
            let id = path.split_once(['/', ':']).map_or(path, |(_, id)| id);
            !id.is_empty() && id.bytes().all(|byte| b"*/:".contains(&byte))
        }
        _ => {
            name != UNKNOWN
                && (name.ends_with('*') && !name.contains("${") || name.starts_with(NOT_SHOWN))
        }
    }
}
