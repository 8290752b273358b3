//! Makes causes of the findings, and hands each on to the changes that follow from it.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::drafts::Drafts;
use super::edits::Edits;
use super::finding::{Fact, Finding, Lead};
use super::objects::Objects;
use super::secrets::SourceMask;
use super::title;
use super::trace::Trace;
use super::{CauseId, Causes, Expected, Explanation, Expression, Input, Trail, TrailEnd};
use crate::diff::MIRRORS;
use crate::eval::syntax::{Expr, Op};
use crate::eval::{ObjectId, Origin};
use crate::plan::{Action, ChangeId, PlanMode, Section, join_with_dot};

/// A longer way back is shown with a gap in the middle.
const MAX_STEPS: usize = 6;

/// No more trails than this are kept for one attribute.
const MAX_TRAILS: usize = 20;

/// The causes of an object, or of one of its attributes.
type CauseSet = Rc<BTreeSet<CauseId>>;

/// Explains the changes of one stack.
pub struct Explainer<'a> {
    input: Input<'a>,
    objects: &'a Objects<'a>,
    traces: &'a [Trace],
    mask: &'a SourceMask<'a>,
    drafts: Drafts<'a>,
    known: HashMap<(ObjectId, Option<Rc<str>>), CauseSet>,
    /// The masked text of each argument, by the id of its node.
    expressions: HashMap<usize, Arc<Expression>>,
}

impl<'a> Explainer<'a> {
    pub fn new(
        input: Input<'a>,
        objects: &'a Objects,
        traces: &'a [Trace],
        edits: &'a Edits,
        mask: &'a SourceMask,
    ) -> Self {
        let drafts = Drafts::new(objects, edits, mask);
        Self {
            input,
            objects,
            traces,
            mask,
            drafts,
            known: HashMap::default(),
            expressions: HashMap::default(),
        }
    }

    pub fn causes(mut self) -> Causes {
        let Input { plan, stack, .. } = self.input;
        let planned = plan.entries_of(stack).filter(|(_, change)| change.is_planned());
        let mut explanations: HashMap<_, _> =
            planned.map(|(id, _)| (id, self.explain(id))).collect();
        let (causes, new_ids) = self.drafts.finish(&explanations);
        for explanation in explanations.values_mut() {
            let causes: BTreeSet<_> = explanation.causes.iter().map(|id| new_ids[id]).collect();
            explanation.causes = causes.into_iter().collect();
            for mut trail in std::mem::take(&mut explanation.trails) {
                if let TrailEnd::Cause(id) = &mut trail.end {
                    *id = new_ids[id];
                }
                if !explanation
                    .trails
                    .iter()
                    .any(|kept| (&kept.attribute, &kept.end) == (&trail.attribute, &trail.end))
                {
                    explanation.trails.push(trail);
                }
            }
        }
        Causes { causes, explanations }
    }

    fn explain(&mut self, id: ChangeId) -> Explanation {
        let (plan, traces) = (self.input.plan, self.traces);
        let change = &plan[id];
        let object =
            self.objects.find(&change.address).filter(|_| change.section == Section::Resource);
        let trigger =
            change.trigger.as_ref().and_then(|trigger| self.objects.find(&trigger.resource));
        let own = [match (trigger, &change.deposed) {
            (Some(trigger), _) => Finding::whole(Lead::Follows(trigger, None)),
            _ if change.section == Section::Invocation => Finding::fact(Fact::Invoke),
            _ if plan[self.input.stack].mode == PlanMode::Destroy => Finding::fact(Fact::Destroy),
            (_, Some(_)) => Finding::fact(Fact::Deposed),
            _ => Finding::fact(Fact::Unknown),
        }];
        let trace = object.filter(|_| change.deposed.is_none()).map(|object| &traces[object.0]);
        let findings = trace
            .map(|trace| &trace.findings[..])
            .filter(|found| !found.is_empty())
            .unwrap_or(&own);
        let (mut causes, mut trails, mut counts) =
            (BTreeSet::new(), Vec::new(), HashMap::default());
        let mut seen = HashSet::default();
        for finding in findings {
            let found = self.causes_of_lead(&finding.lead);
            causes.extend(found.iter());
            let followed = match &finding.lead {
                Lead::Follows(object, name) => self
                    .objects
                    .get(*object)
                    .change
                    .filter(|(_, change)| change.is_planned())
                    .map(|(id, _)| (id, name)),
                _ => None,
            };
            let ends = match followed {
                Some((id, name)) => vec![TrailEnd::Change(id, name.as_deref().map(Arc::from))],
                None => found.iter().copied().map(TrailEnd::Cause).collect(),
            };
            for end in ends {
                let key = match end {
                    TrailEnd::Change(id, _) => Ok(id),
                    TrailEnd::Cause(id) => Err(id),
                };
                let count = counts.entry(&finding.argument).or_insert(0);
                let argument = finding.argument.as_deref();
                let repeats = MIRRORS.iter().any(|(mirror, own)| {
                    argument == Some(mirror) && seen.contains(&(Some(*own), key))
                });
                if *count < MAX_TRAILS && !repeats && seen.insert((argument, key)) {
                    *count += 1;
                    trails.push(self.trail(finding, trace, end));
                }
            }
        }
        let expected = trace
            .iter()
            .flat_map(|trace| &trace.expected)
            .filter(|each| !self.mask.holds_secret(&each.origins))
            .filter_map(|each| {
                let pattern =
                    Some(self.mask.mask(&each.text)).filter(|masked| **masked == each.text)?;
                Some(Expected { path: each.path.clone(), pattern })
            });
        Explanation { causes: causes.into_iter().collect(), trails, expected: expected.collect() }
    }

    fn causes_of_lead(&mut self, lead: &Lead) -> CauseSet {
        match lead {
            Lead::Follows(object, attribute) => self.causes_of(*object, attribute.clone()),
            _ => Rc::new([self.drafts.add(lead)].into()),
        }
    }

    /// Why an object changes, or why one `attribute` of it does.
    fn causes_of(&mut self, id: ObjectId, attribute: Option<Rc<str>>) -> CauseSet {
        if let Some(known) = self.known.get(&(id, attribute.clone())) {
            return Rc::clone(known);
        }
        // A cycle adds nothing.
        self.known.insert((id, attribute.clone()), Rc::default());
        let (object, all) = (self.objects.get(id), &self.traces[id.0].findings);
        let is_about = |finding: &Finding, name: &str| finding.argument.as_deref() == Some(name);
        let mut findings: Vec<_> = all
            .iter()
            .filter(|each| attribute.as_ref().is_some_and(|name| is_about(each, name)))
            .collect();
        if findings.is_empty()
            && attribute.is_some()
            && matches!(object.action(), Action::Replace(_))
        {
            // What the provider computes is unknown for what forces the replacement.
            let forces =
                |name: &Rc<str>| self.traces[id.0].forcing.iter().any(|each| **each == **name);
            let is_input =
                |each: &Finding| attribute.as_deref() == Some("output") && is_about(each, "input");
            findings = all
                .iter()
                .filter(|each| each.argument.as_ref().is_none_or(forces) || is_input(each))
                .collect();
        }
        if findings.is_empty() {
            findings = all.iter().collect();
        }
        let fallback =
            [Finding::fact(if object.change.is_none() { Fact::Data(id) } else { Fact::Unknown })];
        if findings.is_empty() {
            findings.extend(&fallback);
        }
        let mut causes = BTreeSet::new();
        for finding in findings {
            causes.extend(self.causes_of_lead(&finding.lead).iter());
        }
        let causes = Rc::new(causes);
        self.known.insert((id, attribute), Rc::clone(&causes));
        causes
    }

    /// The way from an argument of the object of `trace` to `end`.
    fn trail(&mut self, finding: &Finding, trace: Option<&Trace>, end: TrailEnd) -> Trail {
        let block = trace.and_then(|trace| trace.block.as_ref());
        let is_target = |origin: &Origin| match (&finding.lead, origin) {
            (Lead::Follows(object, _), Origin::Attribute(attribute)) => attribute.object == *object,
            (Lead::Edit(id), Origin::Node(node) | Origin::Element(node)) => {
                node.edit.get() == Some(*id)
            }
            (
                Lead::Inferred(culprit),
                Origin::Node(node) | Origin::Element(node) | Origin::Step(node),
            ) => culprit.nodes.iter().any(|each| Rc::ptr_eq(each, node)),
            _ => false,
        };
        let steps = finding.origins.steps_to(&is_target);
        let is_own = |step: &&Expr| {
            step.op == Op::Entry && block.is_some_and(|block| Rc::ptr_eq(&step.root(), block))
        };
        let innermost = steps.iter().rfind(is_own);
        let argument = innermost.or_else(|| block?.entry(finding.argument.as_deref()?));
        let expression = argument.map(|argument| {
            // An argument of a nested block is shown with the names of the blocks around it.
            let blocks = argument.parent().map(|body| title::path(&body)).unwrap_or_default();
            let text = || self.mask.mask(&join_with_dot(&blocks, &self.mask.argument(argument)));
            let expression =
                || Arc::new(Expression { text: text(), location: argument.location() });
            Arc::clone(self.expressions.entry(argument.id()).or_insert_with(expression))
        });
        let mut names: Vec<_> =
            steps.iter().filter(|step| !is_own(step)).filter_map(step_name).collect();
        names.dedup();
        // The expression shows the first step itself, if it is nothing else.
        let written = argument.and_then(|argument| argument.value().reference());
        names.drain(..usize::from(written.is_some() && names.first() == written.as_ref()));
        if names.len() > MAX_STEPS {
            names.splice(MAX_STEPS / 2..names.len() - MAX_STEPS / 2, ["…".to_owned()]);
        }
        let attribute = finding.argument.as_deref().map(Arc::from);
        let forces_replacement = trace.is_some_and(|trace| {
            trace.forcing.iter().any(|name| Some(&**name) == attribute.as_deref())
        });
        Trail {
            attribute,
            forces_replacement,
            expression,
            steps: names.into_iter().map(Arc::from).collect(),
            end,
        }
    }
}

/// How the next expression refers to `step`, such as `local.tags`.
fn step_name(step: &Expr) -> Option<String> {
    let root = step.root();
    match root.key()?.split_once('.')?.0 {
        _ if step.op != Op::Entry => step.reference(),
        "local" | "var" => root.key().map(str::to_owned),
        "module" if !matches!(step.key()?, "count" | "for_each") => {
            Some(format!("var.{}", step.key()?))
        }
        _ => None,
    }
}
