//! Finds why one object changes, by comparing what the source gives for it with its old values.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::mpsc;
use std::thread;

use foldhash::HashSet;

use super::compare::{Comparison, Difference};
use super::drift;
use super::edited::EditedArguments;
use super::edits::Edits;
use super::existence::{Level, levels};
use super::expected::{self, Pattern};
use super::finding::{Fact, Finding, Lead};
use super::loose::{self, field};
use super::objects::{Object, Objects, forces_replacement};
use super::secrets::Exposure;
use crate::diff::MIRRORS;
use crate::eval::syntax::{EditId, Expr, Node};
use crate::eval::{Entry, Kind, ObjectId, Origin, Origins, Role, Scope, Traced};
use crate::plan::{Action, Address, BeforeAfter, Reason, Value};

/// How many objects are parsed ahead at a time.
const BATCH: usize = 64;

/// The arguments that change an object without being passed to it.
const INDIRECT_ARGUMENTS: &[&str] = &["source", "version", "provider", "providers", "lifecycle"];

/// Traces the objects of one stack, and gathers what they prove about each other.
pub struct Tracer<'a> {
    pub objects: &'a Objects<'a>,
    pub root: Scope<'a>,
    /// The root module of the older source.
    pub older: Option<Scope<'a>>,
    pub edits: &'a Edits,
    /// The origins of all that stays the same.
    pub unchanged: Vec<Origins>,
    /// The blocks and instances whose origins are in `unchanged`.
    pub kept: HashSet<&'a str>,
    pub exposure: Exposure,
    /// See `find_edited_data`.
    pub edited_data: HashSet<ObjectId>,
}

/// What the source says about one object.
#[derive(Default)]
pub struct Trace {
    pub findings: Vec<Finding>,
    pub expected: Vec<Pattern>,
    /// The arguments that force a replacement.
    pub forcing: Vec<String>,
    /// The block that declares the object.
    pub block: Option<Expr>,
}

/// A resource instance as one source has it.
struct Declared<'a> {
    levels: Vec<Level<'a>>,
    block: Expr,
    scope: Scope<'a>,
    arguments: Traced,
}

impl<'a> Declared<'a> {
    fn find(root: &Scope<'a>, address: &'a Address) -> Option<Self> {
        let levels = levels(root, address);
        let level = levels.last().filter(|level| level.step.instance == address.as_str())?;
        let (block, instance) = level.found()?;
        let (block, scope) = (Rc::clone(block), level.scope.instance(instance));
        let arguments = with_provider_defaults(scope.arguments(&block), &scope, &block, address);
        Some(Self { levels, block, scope, arguments })
    }
}

impl<'a> Tracer<'a> {
    /// Traces every object. Their values are parsed ahead, on another thread.
    pub fn trace_all(&mut self) -> Vec<Trace> {
        let objects: Vec<_> = self.objects.iter().map(|(_, object)| object).collect();
        let (sender, parsed) = mpsc::sync_channel(2);
        let mut batches = objects.chunks(BATCH);
        thread::scope(|scope| {
            let parse =
                |batch: &[&Object]| Vec::from_iter(batch.iter().map(|object| object.values()));
            scope.spawn(move || batches.try_for_each(|batch| sender.send(parse(batch))));
            objects
                .iter()
                .zip(parsed.into_iter().flatten())
                .map(|(object, values)| self.trace(object, &values))
                .collect()
        })
    }

    fn trace(&mut self, object: &Object<'a>, values: &BeforeAfter) -> Trace {
        let (address, change) = (object.address, object.change.map(|(_, change)| change));
        let mut trace = Trace::default();
        let declared = Declared::find(&self.root, address);
        if let Some(declared) = &declared {
            self.keep_instances(&declared.levels);
            if values.before.any(&Value::is_hidden) || values.after.any(&Value::is_hidden) {
                self.exposure.add(&declared.arguments, &[&values.before, &values.after]);
            }
            if *object.action() != Action::Create {
                trace.findings = self.changed_arguments(object, declared, values);
            }
            if *object.action() != Action::NoOp {
                trace.expected = expected::patterns(&declared.arguments, values);
            }
            if change.is_some_and(|change| change.reason == Some(Reason::Triggered)) {
                trace.findings.extend(triggers(declared));
            }
            trace.forcing = values
                .annotations
                .keys()
                .filter(|name| forces_replacement(values, name))
                .cloned()
                .collect();
            trace.block = Some(Rc::clone(&declared.block));
        }
        if object.is_data() && object.previous.is_none() {
            let is_certain =
                |finding: &Finding| object.is_new_data || matches!(finding.lead, Lead::Edit(_));
            trace.findings.extend(self.creation(address).into_iter().filter(is_certain));
        }
        let Some(change) = change else { return trace };
        trace.findings.extend(match change.action {
            Action::Create
                if object.drift.is_some_and(|drift| drift::is_recreated(change, drift)) =>
            {
                vec![Finding::fact(Fact::Drift)]
            }
            Action::Create => self.creation(address),
            Action::Forget => Some(self.naming_block("removed", address))
                .filter(|found| !found.is_empty())
                .unwrap_or_else(|| self.deletion(address)),
            Action::Delete => self.deletion(address),
            _ => Vec::new(),
        });
        if let Some(from) = &change.moved_from {
            // An object moves without a `moved` block if its block gains or loses `count`.
            let moved = self.naming_block("moved", address);
            trace.findings.extend(if moved.is_empty() { self.deletion(from) } else { moved });
        }
        trace
            .findings
            .extend(change.import.iter().flat_map(|_| self.naming_block("import", address)));
        trace
    }

    /// Why the arguments of an object that exists already are different.
    fn changed_arguments(
        &mut self,
        object: &Object<'a>,
        declared: &Declared<'a>,
        values: &BeforeAfter,
    ) -> Vec<Finding> {
        let (mut old, mut findings) = (Cow::Borrowed(&values.before), Vec::new());
        if let Some((drift, (_, change))) = object.drift.zip(object.change)
            && let Value::Map(attributes) = old.to_mut()
        {
            // What drifted is compared with the last apply, which shows any edit besides.
            let applied = drift.values.expose().parse().before;
            for name in drift::undone(change, &applied, &values.before, &values.after) {
                findings.push(Finding::of_argument(&name, Lead::Fact(Fact::Drift)));
                attributes.entries.insert(name.clone(), field(&applied, &name).clone());
            }
            // The tags that the provider reports may hold an old default.
            if let Some(tags) = attributes
                .entries
                .get_mut("tags")
                .filter(|_| *field(&applied, "tags_all") != Value::Null)
            {
                *tags = field(&applied, "tags").clone();
            }
        }
        let differences = self.differences(object, &declared.arguments, &old, &values.after);
        if differences.is_empty() {
            return findings;
        }
        let older =
            self.older.as_ref().and_then(|older| Declared::find(older, object.old_address()));
        older.iter().for_each(|older| self.exposure.add(&older.arguments, &[&values.before]));
        let edited = older
            .as_ref()
            .map(|older| EditedArguments::new(self, &older.arguments, &declared.arguments))
            .unwrap_or_default();
        let indirect = indirect_edits(older.iter().chain([declared]));
        for difference in differences {
            self.exposure.add_difference(&difference, &values.after);
            let edits = edited.making(self, &difference);
            let found = self.leads(difference, edits);
            let is_open = |finding: &Finding| {
                matches!(finding.lead, Lead::Suspects(_)) && !indirect.is_empty()
            };
            for finding in found {
                match is_open(&finding) {
                    true => findings.extend(
                        indirect
                            .iter()
                            .map(|id| Finding { lead: Lead::Edit(*id), ..finding.clone() }),
                    ),
                    false => findings.push(finding),
                }
            }
        }
        // A data source without old values differs everywhere. An object that has yet to be read or
        // created lacks some defaults of its provider. Neither proves anything.
        let is_blind = object.is_data() && object.previous.is_none();
        let is_noise = |each: &Difference| match each.path.first() {
            _ if object.is_data() => is_blind || each.is_unset && !each.texts[0].is_empty(),
            Some(name) => {
                each.is_unset
                    && *object.action() != Action::Update
                    && !forces_replacement(values, name)
            }
            None => false,
        };
        // Next to a value that is known after apply, what cannot be worked out is no sign of an edit.
        let follows = findings.iter().filter(|finding| matches!(finding.lead, Lead::Follows(..)));
        let following: HashSet<_> = follows.map(|finding| finding.argument.clone()).collect();
        let is_unclear = |each: &Difference| {
            following.contains(&each.path.first().cloned())
                && (each.is_unknown
                    || each.origins.iter().any(|each| matches!(each.origin, Origin::Inexact)))
        };
        findings.retain(|finding| !matches!(&finding.lead, Lead::Suspects(each) if is_noise(each) || is_unclear(each)));
        findings
    }

    fn differences(
        &mut self,
        object: &Object,
        arguments: &Traced,
        old: &Value,
        new: &Value,
    ) -> Vec<Difference> {
        let of_argument = |name: &str, origins| Difference {
            path: vec![name.into()],
            ..Difference::new(origins)
        };
        let is_data = object.is_data();
        if is_data && object.previous.is_none() {
            return arguments
                .entries()
                .map(|entry| of_argument(entry.name(), entry.value.all_origins()))
                .collect();
        }
        let mut comparison = Comparison::default();
        comparison.compare(arguments, old, new);
        self.unchanged.append(&mut comparison.unchanged);
        let mut differences = comparison.differences;
        let is_set =
            |name: &str| arguments.as_collection().is_some_and(|all| all.get(name).is_some());
        let is_computed = |name: &str| is_data || MIRRORS.iter().any(|(mirror, _)| *mirror == name);
        differences
            .retain(|each| each.path.first().is_none_or(|name| is_set(name) || !is_computed(name)));
        // An argument that differs in no part, such as a list in another order, is suspected whole.
        for entry in arguments.entries().filter(|_| *object.action() == Action::Update) {
            let name = entry.name();
            let is_explained = differences
                .iter()
                .any(|each| each.path.first().is_some_and(|first| &**first == name));
            if !is_explained
                && loose::differs(field(old, name), field(new, name))
                && !loose::has_unknown(field(new, name))
                && !is_computed(name)
                && loose::differs(field(old, name), &entry.value.to_value())
            {
                differences.push(of_argument(name, entry.value.all_origins().as_choice()));
            }
        }
        differences
    }

    /// Finds the data sources that an edit bears on, and whose old values are not in the plan. What
    /// takes a different value from one of them has that edit as its cause.
    pub fn find_edited_data(&mut self) {
        let objects = self.objects;
        let is_blind = |object: &Object| object.change.is_none() && object.previous.is_none();
        let mut pending: Vec<_> =
            objects.iter().filter(|(_, object)| self.older.is_some() && is_blind(object)).collect();
        // One data source may take a value from another.
        loop {
            let count = pending.len();
            pending.retain(|(id, object)| {
                self.trace(object, &object.values()).findings.is_empty()
                    || !self.edited_data.insert(*id)
            });
            if pending.len() == count {
                return;
            }
        }
    }

    /// The edits that bear on a value with these `origins`.
    pub fn edits_among(&self, origins: &Origins) -> Vec<EditId> {
        let is_settled = |outcome| {
            self.older.iter().chain([&self.root]).all(|root| root.evaluator.has_outcome(outcome))
        };
        self.edits.closest(self.edits.among(origins.iter_except(is_settled)))
    }

    /// Where a difference leads: to the `edits` that make it, to other changes, or else to its
    /// suspects.
    pub fn leads(&self, difference: Difference, edits: Vec<EditId>) -> Vec<Finding> {
        let mut leads: Vec<_> = edits.into_iter().map(Lead::Edit).collect();
        if !self.edited_data.is_empty() {
            leads.extend(difference.origins.iter().filter_map(|each| match each.origin {
                Origin::Data(id) if each.role != Role::Context && self.edited_data.contains(id) => {
                    Some(Lead::Follows(*id, None))
                }
                _ => None,
            }));
        }
        let attributes = |wanted| {
            difference.origins.iter().filter(move |each| each.role == wanted).filter_map(|each| {
                match each.origin {
                    Origin::Attribute(attribute) => {
                        Some(Lead::Follows(attribute.object, Some(Rc::clone(&attribute.name))))
                    }
                    _ => None,
                }
            })
        };
        let edit_count = leads.len();
        leads.extend(attributes(Role::Content));
        if leads.is_empty() || difference.is_unknown && leads.len() == edit_count {
            leads.extend(attributes(Role::Choice));
        }
        let (argument, origins) = (difference.path.first().cloned(), difference.origins.clone());
        if leads.is_empty() {
            leads.push(Lead::Suspects(Box::new(difference)));
        }
        leads
            .into_iter()
            .map(|lead| Finding { argument: argument.clone(), origins: origins.clone(), lead })
            .collect()
    }
}

/// The changes in the `replace_triggered_by` of a resource.
fn triggers(declared: &Declared) -> Vec<Finding> {
    let rules = declared.block.blocks("lifecycle").iter();
    let lists = rules.filter_map(|rules| rules.entry("replace_triggered_by"));
    let origins: Origins = lists.map(|list| declared.scope.value(list).all_origins()).collect();
    let changes = origins.iter().filter_map(|each| match each.origin {
        Origin::Attribute(attribute) if each.role == Role::Content => Some(attribute),
        _ => None,
    });
    let finding = |lead| Finding { argument: None, origins: origins.clone(), lead };
    changes
        .map(|changed| finding(Lead::Follows(changed.object, Some(Rc::clone(&changed.name)))))
        .collect()
}

/// The edits of `INDIRECT_ARGUMENTS` in the block of an object and in the calls around it, such as a
/// new version of a module.
fn indirect_edits<'a, 'b: 'a>(versions: impl Iterator<Item = &'a Declared<'b>>) -> Vec<EditId> {
    let blocks = versions
        .flat_map(|declared| &declared.levels)
        .filter_map(|level| Some(&level.block.as_ref()?.0));
    let arguments = blocks.flat_map(|block| {
        let is_call = block.key().is_some_and(|name| name.starts_with("module."));
        let names = INDIRECT_ARGUMENTS
            .iter()
            .filter(move |name| is_call || !matches!(**name, "source" | "version"));
        names.filter_map(|name| block.entry(name))
    });
    let mut edits: Vec<_> =
        arguments.flat_map(Node::descendants).filter_map(|node| node.edit.get()).collect();
    edits.sort_unstable();
    edits.dedup();
    edits
}

/// `arguments` with the attribute in which the provider merges its own default tags or labels.
fn with_provider_defaults(
    arguments: Traced,
    scope: &Scope,
    block: &Expr,
    address: &Address,
) -> Traced {
    let implied = address.resource_type().split('_').next().unwrap_or_default();
    let (merged, own) = match implied {
        "aws" => ("tags_all", "tags"),
        "google" => ("terraform_labels", "labels"),
        _ => return arguments,
    };
    let name = block.entry("provider").and_then(|name| name.value().reference());
    let provider = scope.provider(name.as_deref().unwrap_or(implied));
    let defaults = provider.map(|(scope, provider)| {
        let tags =
            provider.blocks("default_tags").first().and_then(|defaults| defaults.entry("tags"));
        let defaults = tags.or(provider.entry("default_labels"));
        match defaults {
            Some(defaults) => scope.value(defaults).through(
                &defaults
                    .ancestors()
                    .filter(|node| node.edit.get().is_some())
                    .map(|node| Origins::node(&node))
                    .collect(),
            ),
            None => Traced::collection(
                Kind::Map,
                Vec::new(),
                Origins::node(provider.value()).as_context(),
            ),
        }
    });
    let own = arguments.entries().find(|entry| entry.name() == own).map(|entry| entry.value);
    let parts: Vec<_> = defaults.into_iter().chain(own).collect();
    let value = match parts.iter().any(Traced::is_unknown) {
        true => Traced::unknown(parts.iter().map(Traced::all_origins).collect()),
        false => Traced::collection(
            Kind::Map,
            parts.iter().flat_map(Traced::entries).collect(),
            parts.iter().map(Traced::shape).collect(),
        ),
    };
    let entries = arguments.entries().chain([Entry::named(merged, value)]);
    Traced::collection(Kind::Block, entries.collect(), arguments.shape())
}
