//! `show --format json`. Scripts depend on these keys: add to them, but never change one.

mod attribute;
mod cause;

use std::io::{self, Write};

use serde::Serialize;

use self::attribute::{Attribute, attribute};
use self::cause::{Cause, Place};
use crate::analysis::{Assessment, LoadedPlan};
use crate::escape;
use crate::plan::{Action, ChangeId, Outcome, Reason, Section, StackId};
use crate::query::Since;

const FORMAT_VERSION: u32 = 1;

/// The top-level object. Here and below, the field names are the JSON keys in docs/commands.md.
#[derive(Serialize)]
struct Report<'a> {
    format_version: u32,
    stacks: Vec<Stack<'a>>,
    diagnostics: Vec<Diagnostic<'a>>,
}

/// One stack, with a list for each of its sections.
#[derive(Serialize)]
struct Stack<'a> {
    /// With `--since`: the addresses that changed in the baseline, and no longer do.
    #[serde(skip_serializing_if = "Option::is_none")]
    gone: Option<Vec<&'a str>>,
    name: Option<&'a str>,
    incomplete: bool,
    errored: bool,
    causes: Vec<Cause<'a>>,
    changes: Entries<'a>,
    invocations: Entries<'a>,
    steps: Entries<'a>,
    deferred: Entries<'a>,
    drift: Entries<'a>,
    outputs: Entries<'a>,
    diagnostics: Vec<Diagnostic<'a>>,
}

/// A list of changes. Each is diffed only as it is serialized, so that the diffs are not all in
/// memory at once.
struct Entries<'a> {
    loaded: &'a LoadedPlan,
    ids: Vec<ChangeId>,
}

/// One change, output or other entry of a stack.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct Entry<'a> {
    address: Option<&'a str>,
    name: Option<&'a str>,
    action: &'a str,
    create_before_destroy: Option<bool>,
    forgets: Option<bool>,
    moved_from: Option<&'a str>,
    importing: Option<bool>,
    deposed: Option<&'a str>,
    reason: Option<&'a str>,
    triggered_by: Option<&'a str>,
    when: Option<&'static str>,
    attributes: Vec<Attribute>,
    unparsed: Option<String>,
    risk: Option<Risk>,
    access: Option<Vec<Access<'a>>>,
    group: Option<u32>,
    causes: Option<Vec<usize>>,
    location: Option<Place<'a>>,
    dependents: Option<Vec<String>>,
    provisioners: Option<Vec<&'a str>>,
    caused_by: Option<Vec<&'a str>>,
    renamed_to: Option<&'a str>,
    shifted_from: Option<&'a str>,
    since: Option<&'static str>,
    outcome: Option<&'static str>,
    review: Option<&'static str>,
    stale_because: Option<String>,
    note: Option<String>,
    notes: Option<Vec<Note<'a>>>,
}

/// One reviewer's note on a change.
#[derive(Serialize)]
struct Note<'a> {
    by: &'a str,
    text: String,
}

/// The risk of a planned change, or of drift.
#[derive(Serialize)]
struct Risk {
    level: &'static str,
    reasons: Vec<String>,
}

/// One row of `--view access`.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct Access<'a> {
    change: &'static str,
    who: Option<&'a str>,
    actions: &'a [String],
    on: &'a [String],
    conditions: &'a [String],
    outbound: Option<bool>,
    uncertain: Option<bool>,
    high_risk: bool,
}

/// An error, a warning or a note.
#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize)]
struct Diagnostic<'a> {
    severity: &'static str,
    summary: &'a str,
    detail: &'a str,
    address: Option<&'a str>,
    source: Option<&'a str>,
}

/// Writes the report on `ids`, which must be ascending.
pub fn write(loaded: &LoadedPlan, ids: &[ChangeId], out: &mut impl Write) -> io::Result<()> {
    loaded.analysis.prepare_all();
    let stacks = loaded.plan().stacks().map(|(id, _)| stack(loaded, id, ids)).collect();
    let diagnostics = diagnostics(loaded, None);
    let json =
        serde_json::to_string(&Report { format_version: FORMAT_VERSION, stacks, diagnostics })?;
    writeln!(out, "{}", escape::in_json(&json))
}

fn stack<'a>(loaded: &'a LoadedPlan, id: StackId, ids: &[ChangeId]) -> Stack<'a> {
    let plan = loaded.plan();
    let entries = |section| {
        let in_stack = plan.ids_in_stack(id, ids).iter().copied();
        Entries { loaded, ids: in_stack.filter(|id| plan[*id].section == section).collect() }
    };
    Stack {
        gone: loaded
            .analysis
            .baseline
            .as_ref()
            .map(|baseline| baseline.gone_from(id).map(|change| change.address.as_str()).collect()),
        name: plan[id].name.as_deref(),
        incomplete: plan[id].status.is_incomplete(),
        errored: plan[id].status.errored,
        causes: cause::of_changes(loaded.analysis.causes(id), plan.ids_in_stack(id, ids)),
        changes: entries(Section::Resource),
        invocations: entries(Section::Invocation),
        steps: entries(Section::ApplyStep),
        deferred: entries(Section::Deferred),
        drift: entries(Section::Drift),
        outputs: entries(Section::Output),
        diagnostics: diagnostics(loaded, Some(id)),
    }
}

/// The diagnostics of `stack`, or for `None` those that belong to no stack. Each is repeated as
/// often as it occurred.
fn diagnostics(loaded: &LoadedPlan, stack: Option<StackId>) -> Vec<Diagnostic<'_>> {
    let repeated = loaded.analysis.diagnostics_of(stack).flat_map(|(_, masked)| {
        let diagnostic = &masked.diagnostic;
        let entry = Diagnostic {
            severity: diagnostic.severity.name(),
            summary: &diagnostic.summary,
            detail: &diagnostic.detail,
            address: diagnostic.address.as_ref().map(|address| address.as_str()),
            source: Some(&*diagnostic.source).filter(|source| !source.is_empty()),
        };
        std::iter::repeat_n(entry, masked.times)
    });
    repeated.collect()
}

impl Serialize for Entries<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.ids.iter().map(|id| entry(self.loaded, *id)))
    }
}

fn entry(loaded: &LoadedPlan, id: ChangeId) -> Entry<'_> {
    let change = &loaded.plan()[id];
    let diff = loaded.analysis.planned_diff(id);
    let assessment = loaded.analysis.assessment(id);
    let (facts, insights) = (loaded.analysis.facts(id), loaded.analysis.insights());
    let address = |id: ChangeId| loaded.plan()[id].address.as_str();
    let (causes, graph) =
        (loaded.analysis.causes_in_stack_of(id), loaded.analysis.graph(loaded.plan().stack_of(id)));
    let is_output = change.section == Section::Output;
    let mut attributes = Vec::new();
    diff.root.for_each_leaf(&mut |leaf| {
        // The root is a value only for an output. For a resource it is the whole object.
        if is_output || !leaf.path.is_empty() {
            attributes.push(attribute(&leaf));
        }
    });
    let replacement = if let Action::Replace(order) = change.action { Some(order) } else { None };
    let (trigger, decision) = (change.trigger.as_deref(), loaded.review.decision(id));
    let notes = loaded.notes(id).into_iter();
    let notes: Vec<_> =
        notes.map(|note| Note { by: note.by, text: note.text.to_string() }).collect();
    Entry {
        address: (!is_output).then(|| change.address.as_str()),
        name: is_output.then(|| change.address.as_str()),
        action: change.action.name(),
        create_before_destroy: replacement.filter(|order| order.creates_first()).map(|_| true),
        forgets: replacement.filter(|order| order.keeps_old_object()).map(|_| true),
        moved_from: change.moved_from.as_ref().map(|address| address.as_str()),
        importing: change.import.as_ref().map(|_| true),
        deposed: change.deposed.as_deref().filter(|key| !key.is_empty()),
        reason: change.reason.as_ref().map(Reason::name),
        triggered_by: trigger.map(|trigger| trigger.resource.as_str()),
        when: trigger.map(|trigger| trigger.timing.name()),
        attributes,
        unparsed: diff.unparsed.as_deref().cloned(),
        stale_because: decision.and_then(|d| d.why_stale()).map(ToString::to_string),
        note: notes.last().map(|note| note.text.clone()),
        notes: (!notes.is_empty()).then_some(notes),
        risk: (change.is_planned() || change.section == Section::Drift).then(|| Risk {
            level: assessment.risk.level.name(),
            reasons: assessment.risk.reasons(),
        }),
        access: (!assessment.access.is_empty()).then(|| access(assessment)),
        group: insights.groups.number(id),
        causes: change
            .is_planned()
            .then(|| causes.ids_of(id).iter().map(|cause| cause.number()).collect()),
        location: crate::cause::location(graph, change).map(Place::from),
        dependents: Some(loaded.analysis.dependents(id)).filter(|all| !all.is_empty()),
        provisioners: Some(crate::cause::provisioners(graph, change)).filter(|all| !all.is_empty()),
        caused_by: Some(causes.caused_by(id).into_iter().map(address).collect())
            .filter(|all: &Vec<_>| replacement.is_some() || !all.is_empty()),
        renamed_to: insights.renames.of(id).filter(|it| it.from == id).map(|it| address(it.to)),
        shifted_from: insights.shifts.takes_from(id).map(address),
        since: facts.since.map(Since::name),
        outcome: change.outcome.map(Outcome::name),
        review: change.is_planned().then(|| loaded.review.verdict(id).unwrap_or_default().name()),
    }
}

fn access(assessment: &Assessment) -> Vec<Access<'_>> {
    let rows = assessment.access.iter().enumerate().map(|(index, row)| Access {
        change: row.verb(),
        who: Some(&*row.who).filter(|who| !who.is_empty()),
        actions: &row.actions,
        on: &row.resources,
        conditions: &row.conditions,
        outbound: row.traits.outbound.then_some(true),
        uncertain: row.traits.is_uncertain.then_some(true),
        high_risk: assessment.risk.is_high_for_row(index),
    });
    rows.collect()
}
