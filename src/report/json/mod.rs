//! `show --format json`. Scripts depend on these keys: add to them, but never change one.

mod attribute;

use std::io::{self, Write};

use serde::Serialize;

use self::attribute::{Attribute, attribute};
use crate::analysis::Analysis;
use crate::escape;
use crate::plan::{Action, ChangeId, Moment, Outcome, Reason, StackId, Subject};
use crate::query::Since;

const FORMAT_VERSION: u32 = 1;

/// The top-level object. Here and below, the field names are the JSON keys in docs/commands.md.
#[derive(Serialize)]
struct Report<'a> {
    format_version: u32,
    stacks: Vec<Stack<'a>>,
    diagnostics: Vec<Diagnostic<'a>>,
}

#[derive(Serialize)]
struct Stack<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    gone: Option<Vec<&'a str>>,
    name: Option<&'a str>,
    incomplete: bool,
    errored: bool,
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
    analysis: &'a Analysis,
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
    risk: Option<Risk<'a>>,
    group: Option<u32>,
    caused_by: Option<Vec<&'a str>>,
    renamed_to: Option<&'a str>,
    since: Option<&'static str>,
    outcome: Option<&'static str>,
    review: Option<&'static str>,
    stale_because: Option<String>,
    note: Option<String>,
    notes: Option<Vec<Note<'a>>>,
}

#[derive(Serialize)]
struct Note<'a> {
    by: &'a str,
    text: String,
}

#[derive(Serialize)]
struct Risk<'a> {
    level: &'static str,
    reasons: Vec<&'a str>,
}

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
pub fn write(analysis: &Analysis, ids: &[ChangeId], out: &mut impl Write) -> io::Result<()> {
    // This diffs all changes in parallel, which is faster than one by one below.
    analysis.findings.insights();
    let stacks = analysis.plan().stacks().map(|(id, _)| stack(analysis, id, ids)).collect();
    let diagnostics = diagnostics(analysis, None);
    let json =
        serde_json::to_string(&Report { format_version: FORMAT_VERSION, stacks, diagnostics })?;
    writeln!(out, "{}", escape::in_json(&json))
}

fn stack<'a>(analysis: &'a Analysis, id: StackId, ids: &[ChangeId]) -> Stack<'a> {
    let plan = analysis.plan();
    let entries = |subject| {
        let own = plan.within(id, ids).iter().copied();
        Entries { analysis, ids: own.filter(|id| plan[*id].subject == subject).collect() }
    };
    Stack {
        gone: analysis
            .findings
            .older
            .as_ref()
            .map(|older| older.gone_from(id).map(|change| change.address.as_str()).collect()),
        name: plan[id].name.as_deref(),
        incomplete: plan[id].status.is_incomplete(),
        errored: plan[id].status.errored,
        changes: entries(Subject::Resource),
        invocations: entries(Subject::Invocation),
        steps: entries(Subject::Step),
        deferred: entries(Subject::Deferred),
        drift: entries(Subject::Drift),
        outputs: entries(Subject::Output),
        diagnostics: diagnostics(analysis, Some(id)),
    }
}

fn diagnostics(analysis: &Analysis, stack: Option<StackId>) -> Vec<Diagnostic<'_>> {
    let each_time = analysis.findings.problems_of(stack).flat_map(|(_, problem)| {
        let diagnostic = &problem.diagnostic;
        let entry = Diagnostic {
            severity: diagnostic.severity.name(),
            summary: &diagnostic.summary,
            detail: &diagnostic.detail,
            address: diagnostic.address.as_ref().map(|address| address.as_str()),
            source: Some(&*diagnostic.source).filter(|source| !source.is_empty()),
        };
        std::iter::repeat_n(entry, problem.times)
    });
    each_time.collect()
}

impl Serialize for Entries<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.ids.iter().map(|id| entry(self.analysis, *id)))
    }
}

fn entry(analysis: &Analysis, id: ChangeId) -> Entry<'_> {
    let change = &analysis.plan()[id];
    let diff = analysis.findings.diff(id);
    let (facts, insights) = (analysis.findings.facts(id), analysis.findings.insights());
    let address = |id: ChangeId| analysis.plan()[id].address.as_str();
    let is_output = change.subject == Subject::Output;
    let mut attributes = Vec::new();
    diff.root.for_each_leaf(&mut |leaf| {
        if is_output || !leaf.path.is_empty() {
            attributes.push(attribute(&leaf));
        }
    });
    let replacement = if let Action::Replace(how) = change.action { Some(how) } else { None };
    let (trigger, decision) = (change.trigger.as_deref(), analysis.review.decision(id));
    let notes = analysis.notes(id).into_iter();
    let notes: Vec<_> =
        notes.map(|note| Note { by: note.by, text: note.text.to_string() }).collect();
    Entry {
        address: (!is_output).then(|| change.address.as_str()),
        name: is_output.then(|| change.address.as_str()),
        action: change.action.name(),
        create_before_destroy: replacement.filter(|how| how.creates_first()).map(|_| true),
        forgets: replacement.filter(|how| how.keeps_old_object()).map(|_| true),
        moved_from: change.moved_from.as_ref().map(|address| address.as_str()),
        importing: change.import.as_ref().map(|_| true),
        deposed: change.deposed.as_deref().filter(|key| !key.is_empty()),
        reason: change.reason.as_ref().map(Reason::name),
        triggered_by: trigger.map(|trigger| trigger.resource.as_str()),
        when: trigger.map(|t| if t.moment == Moment::Before { "before" } else { "after" }),
        attributes,
        unparsed: diff.unparsed.as_deref().cloned(),
        stale_because: decision.and_then(|d| d.why_stale()).map(ToString::to_string),
        note: notes.last().map(|note| note.text.clone()),
        notes: (!notes.is_empty()).then_some(notes),
        risk: change.is_planned().then(|| Risk {
            level: facts.risk.level.name(),
            reasons: facts.risk.reasons().collect(),
        }),
        group: insights.groups.number(id),
        caused_by: matches!(change.action, Action::Replace(_))
            .then(|| insights.causes.of(id).iter().copied().map(address).collect()),
        renamed_to: insights
            .renames
            .partner(id)
            .filter(|_| change.action == Action::Delete)
            .map(address),
        since: facts.since.map(Since::name),
        outcome: change.outcome.map(Outcome::name),
        review: change.is_planned().then(|| analysis.review.verdict(id).unwrap_or_default().name()),
    }
}
