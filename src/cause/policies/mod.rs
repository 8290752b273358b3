//! Works out the policies that are known only after apply.
//!
//! Any pending change of what an `aws_iam_policy_document` refers to, even of a tag, puts off its
//! read, and so hides every policy that uses it. But the plan has the read's statements. With the
//! source, the evaluator says which read a policy is, and also gives one that `jsonencode` makes.
//! Otherwise the references do. Where nothing ties the two, as in plan text, each read that might
//! be the policy is a candidate.

mod document;
mod references;

use foldhash::{HashMap, HashSet};

use self::document::{Document, OVERRIDES, PolicyKind, SOURCES};
pub(super) use self::references::DOCUMENT;
use self::references::{References, is_deferred_document, keys};
use super::Causes;
use super::loose::{elements, field, text};
use crate::graph::Graph;
use crate::insight::{UnknownPolicy, account_of};
use crate::plan::{
    Address, AttributePath, BeforeAfter, ChangeId, PathStep, Plan, StackId, Unmasked, Value,
};

/// Documents that include each other deeper than this are unknown.
const DEPTH_LIMIT: usize = 16;

/// What a policy that is known only after apply will be.
pub struct ExpectedPolicy {
    pub path: AttributePath,
    pub expectation: Expectation,
}

/// Each `BeforeAfter` has the old policy and a new one, spelled alike.
pub enum Expectation {
    Document(Unmasked<BeforeAfter>),
    /// It may be one of these, each with the change that it is from.
    OneOf(Vec<(ChangeId, Unmasked<BeforeAfter>)>),
}

/// A policy that is tied to no document.
struct Untied<'a> {
    id: ChangeId,
    policy: &'a UnknownPolicy,
    old: Value,
    /// The documents that it refers to. Empty if those are not known.
    referred: Vec<ChangeId>,
}

struct Rebuilder<'a> {
    plan: &'a Plan,
    stack: StackId,
    /// `None` without a source.
    causes: Option<&'a Causes>,
    references: References<'a>,
    documents: HashMap<ChangeId, Document>,
    /// The documents that some policy, or another document, is known to use.
    used: HashSet<ChangeId>,
}

/// What can be said about the `unknown` policies of `stack`.
pub fn expected_policies(
    plan: &Plan,
    stack: StackId,
    graph: &Graph,
    causes: Option<&Causes>,
    unknown: &[(ChangeId, &UnknownPolicy)],
) -> HashMap<ChangeId, Vec<ExpectedPolicy>> {
    let (references, documents, used) =
        (References::new(plan, stack, graph), Default::default(), Default::default());
    let mut rebuilder = Rebuilder { plan, stack, causes, references, documents, used };
    let (mut found, mut untied): (HashMap<_, Vec<_>>, _) = (HashMap::default(), Vec::new());
    let mut add = |id, policy: &UnknownPolicy, expectation| {
        found
            .entry(id)
            .or_default()
            .push(ExpectedPolicy { path: policy.path.clone(), expectation });
    };
    for &(id, policy) in unknown {
        let old = old_policy(plan, id, &policy.path);
        match rebuilder.value_of(id, &policy.path, 0) {
            Some(new) if new.is_whole => add(id, policy, Expectation::Document(sides(&old, &new))),
            Some(part) => add(id, policy, Expectation::OneOf(vec![(id, sides(&old, &part))])),
            None => {
                let referred = rebuilder.references.of(id, argument(&policy.path));
                let is_known = referred.is_complete || causes.is_some();
                let referred = if is_known { referred.reads } else { Vec::new() };
                untied.push(Untied { id, policy, old, referred });
            }
        }
    }
    for (each, reads) in untied.iter().zip(rebuilder.candidates(&untied)) {
        let candidate = |read| (read, sides(&each.old, &rebuilder.documents[&read]));
        add(each.id, each.policy, Expectation::OneOf(reads.into_iter().map(candidate).collect()));
    }
    found
}

/// The AWS accounts that the existing objects of `stack` are in, and the one that it is planned in.
pub fn accounts(plan: &Plan, stack: StackId) -> HashSet<String> {
    let resources = plan
        .entries_of(stack)
        .filter(|(_, change)| change.address.resource_type().starts_with("aws_"));
    let values = resources.map(|(_, change)| change.values.expose().parse().before);
    let read =
        plan[stack].config_and_state.iter().flat_map(|states| states.expose().data_sources());
    let callers = read.filter(|(address, _)| address.resource_type() == "aws_caller_identity");
    let account = |value: Value| Some(account_of(text(field(&value, "arn"))?)?.to_owned());
    values.chain(callers.map(|(_, value)| value)).filter_map(account).collect()
}

impl Rebuilder<'_> {
    /// The document that is the unknown value at `path` of the change `id`.
    fn value_of(&mut self, id: ChangeId, path: &[PathStep], depth: usize) -> Option<Document> {
        let Some(causes) = self.causes else {
            let referred = self.references.of(id, argument(path));
            return match referred.reads[..] {
                [only] if referred.is_complete => self.take(only, depth),
                _ => None,
            };
        };
        let pattern =
            &causes.explanation(id)?.expected.iter().find(|each| each.path == path)?.pattern;
        match self.read_named_by(pattern) {
            Some(read) => self.take(read, depth),
            None => Document::parse(&Value::String(pattern.to_string())),
        }
    }

    /// The read in a pattern such as `${data.aws_iam_policy_document.a.json}`.
    fn read_named_by(&self, pattern: &str) -> Option<ChangeId> {
        let (address, rest) = Address::parse_prefix(pattern.strip_prefix("${")?)?;
        let is_document =
            address.resource_type() == DOCUMENT && matches!(rest, ".json}" | ".minified_json}");
        self.plan.resource(self.stack, &address).filter(|_| is_document)
    }

    fn take(&mut self, read: ChangeId, depth: usize) -> Option<Document> {
        self.used.insert(read);
        (depth < DEPTH_LIMIT).then(|| self.document(read, depth + 1).clone())
    }

    fn document(&mut self, read: ChangeId, depth: usize) -> &Document {
        if !self.documents.contains_key(&read) {
            let mut arguments = self.plan[read].values.expose().parse().after;
            let explanation = self.causes.and_then(|causes| causes.explanation(read));
            for each in explanation
                .iter()
                .flat_map(|each| &each.expected)
                .filter(|each| argument(&each.path) == "statement")
            {
                if let Some(unknown) = arguments.get_mut(&each.path) {
                    *unknown = Value::String(each.pattern.to_string());
                }
            }
            let included = [SOURCES, OVERRIDES].map(|names| {
                Vec::from_iter(
                    names.into_iter().flat_map(|name| self.included(read, &arguments, name, depth)),
                )
            });
            self.documents.insert(read, Document::new(&arguments, included));
        }
        &self.documents[&read]
    }

    /// The documents in the argument `name` of `read`.
    fn included(
        &mut self,
        read: ChangeId,
        arguments: &Value,
        name: &str,
        depth: usize,
    ) -> Vec<Option<Document>> {
        let (value, key) = (field(arguments, name), PathStep::Key(name.to_owned()));
        if *value == Value::Unknown {
            return vec![self.value_of(read, &[key], depth)];
        }
        // Without a source, the unknown elements are the documents that the argument refers to.
        let mut referred = self.references.of(read, name);
        let unknown_count = elements(value).iter().filter(|each| **each == Value::Unknown).count();
        referred.is_complete &= referred.reads.len() == unknown_count;
        let given = elements(value)
            .iter()
            .enumerate()
            .filter(|(_, each)| text(each) != Some("") && **each != Value::Null);
        let document = |(at, each): (usize, &Value)| match each {
            Value::Unknown if self.causes.is_some() => {
                self.value_of(read, &[key.clone(), PathStep::Index(at)], depth)
            }
            Value::Unknown => {
                self.take(referred.reads.pop().filter(|_| referred.is_complete)?, depth)
            }
            _ => Document::parse(each).filter(|_| !value.is_hidden() && !arguments.is_hidden()),
        };
        given.map(document).collect()
    }

    /// For each of the `untied` policies, the documents that it may be.
    fn candidates(&mut self, untied: &[Untied]) -> Vec<Vec<ChangeId>> {
        let plan = self.plan;
        let is_document = |id: &ChangeId| is_deferred_document(&plan[*id]);
        let all = Vec::from_iter(plan.entries_of(self.stack).map(|(id, _)| id).filter(is_document));
        all.iter().for_each(|read| _ = self.document(*read, 0));
        let value = |read: &ChangeId| &self.documents[read].value;
        let free = Vec::from_iter(all.into_iter().filter(|read| !self.used.contains(read)));
        // A policy and a document that are equal most likely belong together, and change nothing.
        let (old, new): (HashSet<_>, HashSet<_>) =
            (untied.iter().map(|each| &each.old).collect(), free.iter().map(value).collect());
        let may_change = |each: &Untied| each.policy.is_configured && !new.contains(&each.old);
        let mut by_hint: HashMap<_, Vec<_>> = HashMap::default();
        for each in untied.iter().filter(|each| each.referred.is_empty()) {
            for hint in hints(&plan[each.id].address) {
                by_hint.entry((kind_of(plan, each), hint)).or_default().push(each);
            }
        }
        let mut found: HashMap<_, Vec<_>> = HashMap::default();
        for read in free.iter().filter(|read| !old.contains(value(read))) {
            let kind = self.documents[read].kind();
            let alike = Vec::from_iter(
                hints(&plan[*read].address).filter_map(|hint| by_hint.get(&(kind, hint))),
            );
            let closest = alike
                .iter()
                .find(|users| users.iter().copied().any(may_change))
                .or(alike.first())
                .copied();
            let mut users = closest.cloned().unwrap_or_default();
            if users.iter().copied().any(may_change) {
                users.retain(|each| may_change(each));
            }
            users.iter().for_each(|each| {
                found.entry((each.id, &each.policy.path)).or_default().push(*read)
            });
        }
        let of = |each: &Untied| {
            found.get(&(each.id, &each.policy.path)).unwrap_or(&each.referred).clone()
        };
        untied.iter().map(of).collect()
    }
}

/// What a policy and its document are likely to share, the best sign first: an instance key, a
/// module and a name, a name, and nothing.
fn hints(address: &Address) -> impl Iterator<Item = [&str; 2]> {
    let name = address.resource().rsplit('.').next().unwrap_or_default();
    let key = keys(address).last().map(|key| ["", key]);
    key.into_iter().chain([[address.module().as_str(), name], [name, ""], ["", ""]])
}

fn kind_of(plan: &Plan, untied: &Untied) -> PolicyKind {
    let resource_type = plan[untied.id].address.resource_type();
    let is_identity = ["aws_iam_", "aws_ssoadmin_", "aws_organizations_"]
        .iter()
        .any(|start| resource_type.starts_with(start));
    match argument(&untied.policy.path) {
        "assume_role_policy" => PolicyKind::Trust,
        _ if is_identity => PolicyKind::Identity,
        _ => PolicyKind::Resource,
    }
}

/// The policy at `path` before the change `id`. For a block, that is the one with the same name.
fn old_policy(plan: &Plan, id: ChangeId, path: &[PathStep]) -> Value {
    let BeforeAfter { before, after, .. } = plan[id].values.expose().parse();
    let mut policy = field(&before, argument(path));
    if let [_, PathStep::Index(at), PathStep::Key(key)] = path {
        let name =
            elements(field(&after, argument(path))).get(*at).map(|block| field(block, "name"));
        let block = elements(policy).iter().find(|block| Some(field(block, "name")) == name);
        policy = block.map_or(&Value::Null, |block| field(block, key));
    }
    Document::parse(policy).map(|old| old.value).unwrap_or_default()
}

fn sides(old: &Value, new: &Document) -> Unmasked<BeforeAfter> {
    Unmasked::new(BeforeAfter {
        before: old.clone(),
        after: new.value.clone(),
        ..BeforeAfter::default()
    })
}

fn argument(path: &[PathStep]) -> &str {
    if let Some(PathStep::Key(name)) = path.first() { name } else { "" }
}
