//! Finds the causes of one stack, from start to end.

use foldhash::HashSet;

use super::edits::Edits;
use super::explain::Explainer;
use super::finding::{Fact, Finding, Lead};
use super::loose::{self, field};
use super::objects::{DataSources, Object, Objects};
use super::references::PendingChanges;
use super::secrets::{Exposure, SourceMask};
use super::trace::{Trace, Tracer};
use super::variables::Variables;
use super::versions::{Checkout, Files, FilesOn};
use super::{Causes, Input, drift, infer};
use crate::eval::{Evaluator, Program, Scope};
use crate::plan::{Action, BeforeAfter, PlanMode, Reason, Side, Source, Stack, Unmasked};
use crate::read::source::GitTree;

pub fn causes(input: Input) -> Causes {
    let stack = &input.plan[input.stack];
    let has_work =
        stack.format.is_plan_file() && stack.changes.iter().any(|change| change.is_planned());
    let source = has_work.then(|| stack.applied_source()).flatten();
    source
        .and_then(|source| with_source(input, source.expose()))
        .unwrap_or_else(|| without_source(input))
}

/// The causes that the plan itself tells of.
pub fn without_source(input: Input) -> Causes {
    let data = DataSources::default();
    let objects = Objects::new(input.plan, input.stack, &data);
    let traces = objects.iter().map(|_| Trace::default()).collect();
    finish(input, &objects, traces, &Edits::default(), &Exposure::default())
}

fn with_source(input: Input, source: &Source) -> Option<Causes> {
    let stack = &input.plan[input.stack];
    let data = DataSources::new(stack);
    let objects = Objects::new(input.plan, input.stack, &data).with_instances();
    let (checkout, base, edits) =
        (Checkout::find(stack), stack.base.as_ref().map(GitTree), Edits::default());
    let folder = checkout.as_ref().map(|checkout| &*checkout.working_directory);
    let files = Files::new(stack, checkout.as_ref(), base.as_ref(), &edits);
    let [old_files, new_files] = [Side::Before, Side::After].map(|side| FilesOn(side, &files));
    let variables_of = |stack: &Stack, program: &Program, folder| {
        let evaluator = Evaluator::new(program, &objects, Side::After);
        Scope::root(&evaluator)
            .map(|root| Variables::find(stack, &root, folder))
            .unwrap_or_default()
    };

    let mut program = Program::new(source, &new_files);
    let variables = variables_of(stack, &program, folder);
    program.variables = variables.entries.clone();

    let older_plan = input.older.filter(|older| base.is_none() && older.format.is_saved_plan());
    let older_source = match (&base, &checkout) {
        (Some(base), Some(checkout)) => checkout.older_source(stack, base, source),
        _ => older_plan.and_then(Stack::applied_source).map(Unmasked::into_exposed),
    };
    let older_program = older_source.as_ref().map(|source| {
        let mut older = Program::new(source, &old_files);
        older.variables = match (older_plan, base.as_ref().zip(folder)) {
            (Some(plan), _) => variables_of(plan, &older, None).entries,
            (None, at_base) => {
                at_base.map(|(base, folder)| variables.older(base, folder)).unwrap_or_default()
            }
        };
        tag_edits(&older, &program, &edits);
        older
    });

    let evaluator_of = |program, side| {
        let mut evaluator = Evaluator::new(program, &objects, side);
        evaluator.outcomes = older_program.is_some().then(Default::default);
        evaluator
    };
    let evaluator = evaluator_of(&program, Side::After);
    let older = older_program.as_ref().map(|older| evaluator_of(older, Side::Before));
    let (unchanged, kept, exposure, edited_data) = Default::default();
    let (root, older) = (Scope::root(&evaluator)?, older.as_ref().and_then(Scope::root));
    let mut tracer = Tracer {
        objects: &objects,
        root,
        older,
        edits: &edits,
        unchanged,
        kept,
        exposure,
        edited_data,
    };
    tracer.find_edited_data();
    let mut traces = tracer.trace_all();
    convict(&mut traces, &tracer);
    tracer.exposure.hidden.extend(evaluator.secrets.take());
    Some(finish(input, &objects, traces, &edits, &tracer.exposure))
}

fn tag_edits(older: &Program, newer: &Program, edits: &Edits) {
    edits.tag_declarations(&older.variables, &newer.variables);
    let mut compared = HashSet::default();
    for (old, new) in newer.paths().filter_map(|path| older.module(path).zip(newer.module(path))) {
        let ((old_folder, old), (new_folder, new)) = (old, new);
        if compared.insert((old_folder, new_folder)) && !old.is_partial && !new.is_partial {
            edits.tag_declarations(&old.declarations, &new.declarations);
        }
    }
}

/// Replaces each list of suspects with the culprit among them.
fn convict(traces: &mut [Trace], tracer: &Tracer) {
    let leads = traces.iter().flat_map(|trace| &trace.findings).map(|finding| &finding.lead);
    let differences: Vec<_> = leads
        .filter_map(|lead| if let Lead::Suspects(each) = lead { Some(&**each) } else { None })
        .collect();
    let culprits = infer::culprits(&differences, &tracer.unchanged);
    let mut culprits = culprits.into_iter();
    for trace in traces {
        for finding in std::mem::take(&mut trace.findings) {
            let leads = match &finding.lead {
                Lead::Suspects(difference) => match culprits.next().unwrap_or_default() {
                    none if none.is_empty() && !difference.is_optional => {
                        vec![Lead::Fact(Fact::Unknown)]
                    }
                    found => found.into_iter().map(Lead::Inferred).collect(),
                },
                lead => vec![lead.clone()],
            };
            let Finding { argument, origins, .. } = finding;
            let with_lead =
                |lead| Finding { argument: argument.clone(), origins: origins.clone(), lead };
            trace.findings.extend(leads.into_iter().map(with_lead));
        }
    }
}

/// Adds what the plan itself says to the `traces` of the objects, and makes causes of it all.
fn finish(
    input: Input,
    objects: &Objects,
    mut traces: Vec<Trace>,
    edits: &Edits,
    exposure: &Exposure,
) -> Causes {
    let Input { plan, stack, .. } = input;
    let mut pending = None;
    for ((_, object), trace) in objects.iter().zip(&mut traces) {
        let Some((id, change)) = object.change.filter(|(_, change)| change.is_planned()) else {
            continue;
        };
        if plan[stack].mode == PlanMode::Destroy {
            trace.findings = vec![Finding::fact(Fact::Destroy)];
            continue;
        }
        if trace.block.is_none() && trace.findings.is_empty() {
            trace.findings = from_values(input, objects, object);
        }
        trace.findings.extend(change.reason.as_ref().and_then(Fact::request).map(Finding::fact));
        if change.action == Action::Read {
            let pending = pending
                .get_or_insert_with(|| PendingChanges::new(plan, stack, input.lazy.graph(stack)));
            let is_deferred =
                trace.findings.iter().any(|finding| matches!(finding.lead, Lead::Follows(..)));
            let changes = pending
                .before(id, !is_deferred && change.reason == Some(Reason::DependencyPending));
            let followed = changes.into_iter().filter_map(|id| objects.find(&plan[id].address));
            trace
                .findings
                .extend(followed.map(|object| Finding::whole(Lead::Follows(object, None))));
        }
    }
    Explainer::new(input, objects, &traces, edits, &SourceMask::new(exposure, input.secrets))
        .causes()
}

/// What the plan alone says about an object: drift, a block that is gone, and other changes.
fn from_values(input: Input, objects: &Objects, object: &Object) -> Vec<Finding> {
    let Some((id, change)) = object.change else { return Vec::new() };
    let removed = |address: String| vec![Finding::fact(Fact::Removed(address))];
    match (&change.action, &change.reason) {
        (_, Some(Reason::NoResourceConfig)) => return removed(change.address.block().to_string()),
        (_, Some(Reason::NoModule))
            if !change.address.module().has_key() && change.address.modules().count() == 1 =>
        {
            return removed(change.address.module().path().to_string());
        }
        _ if object.drift.is_some_and(|drift| drift::is_recreated(change, drift)) => {
            return vec![Finding::fact(Fact::Drift)];
        }
        (Action::Update | Action::Replace(_), _) => {}
        _ => return Vec::new(),
    }
    let taken = input.lazy.chains().taken_by(id);
    if taken.is_empty()
        && object.drift.is_none()
        && change.reason.as_ref().and_then(Fact::request).is_none()
    {
        return Vec::new();
    }
    let BeforeAfter { before, after, .. } = object.values();
    let applied =
        object.drift.map(|drift| drift.values.expose().parse().before).unwrap_or_default();
    let undone =
        object.drift.map(|_| drift::undone(change, &applied, &before, &after)).unwrap_or_default();
    let mut findings: Vec<_> =
        undone.iter().map(|name| Finding::of_argument(name, Lead::Fact(Fact::Drift))).collect();
    for taken in taken {
        let from = objects.find(&input.plan[taken.from].address);
        findings.extend(
            from.map(|from| Finding::of_argument(&taken.argument, Lead::Follows(from, None))),
        );
    }
    for name in loose::keys_of_both(&before, &after) {
        let is_followed = findings.iter().any(|each| {
            each.argument.as_deref() == Some(name) && matches!(each.lead, Lead::Follows(..))
        });
        let (old, new) = (
            field(if undone.contains(name) { &applied } else { &before }, name),
            field(&after, name),
        );
        if !is_followed && loose::differs(old, new) && !(loose::is_zero(old) && loose::is_zero(new))
        {
            findings.push(Finding::of_argument(name, Lead::Fact(Fact::Unknown)));
        }
    }
    findings
}
