//! The lines that `tfsift apply` prints when it ends.

use std::collections::BTreeSet;
use std::path::Path;

use super::history::{ApplyHistory, changes_nothing, is_planned};
use super::result::{RunResult, StackOutcome};
use crate::analysis::{Analysis, MaskedDiagnostic};
use crate::diff::Masked;
use crate::plan::{Diagnostic, Plan, Severity, StackId};
use crate::render::{self, Line, Tone, plural, stack_prefix};

/// The value of an output is cut to this many columns.
const MAX_OUTPUT_WIDTH: usize = 200;

/// The engine warns so after every apply of a part. The summary says more exactly what is left.
const TARGETING_WARNING: &str = "Applied changes may be incomplete";

/// What one `tfsift apply` has done, and what it has not.
pub struct Summary {
    pub lines: Vec<Line>,
    /// Whether the last run applied all that it was given, or there is nothing to apply.
    pub is_success: bool,
}

impl Summary {
    pub(super) fn new(history: &ApplyHistory, log: &Path) -> Self {
        let (plan, run) = (history.plan.as_deref(), history.last_run.as_deref());
        let has_no_changes = plan.is_some_and(|analysis| changes_nothing(&analysis.plan));
        let has_failed_plan = plan.is_some_and(|analysis| !is_planned(&analysis.plan));
        let mut lines = Vec::new();
        // A plan that failed also holds the errors of the run before it.
        if let Some(run) = run.filter(|_| !has_failed_plan) {
            lines.extend(problems(run));
        }
        if let Some(analysis) = plan.or(run.map(|run| &*run.analysis)) {
            lines.extend(plan_errors(analysis));
            lines.splice(..0, warnings(analysis, run));
            lines.extend(objects_and_outputs(history, &analysis.plan));
        }
        lines.push(conclusion(history, has_no_changes));
        lines.push(Line::styled(&format!("Log: {}", log.display()), Tone::Muted));
        let is_success = !has_failed_plan && run.map_or(has_no_changes, RunResult::is_success);
        Self { lines, is_success }
    }
}

/// Why stacks of `run` were not applied in full.
fn problems(run: &RunResult) -> Vec<Line> {
    let plan = &run.analysis.plan;
    let mut lines = Vec::new();
    for (id, result) in &run.stacks {
        lines.extend(result.problems().flat_map(|each| diagnostic(plan, *id, each)));
        if result.outcome == StackOutcome::Stopped {
            lines
                .push(stack_prefix(plan, *id).with("Stopped, as you asked.", Tone::Warning.bold()));
        }
    }
    lines
}

/// The summaries of the warnings of a plan and of its `run`, each once. The log has their details.
fn warnings(analysis: &Analysis, run: Option<&RunResult>) -> Vec<Line> {
    let of_stack = |(id, _)| analysis.diagnostics_of(Some(id)).map(|(_, each)| &each.diagnostic);
    let of_run =
        run.into_iter().flat_map(|run| run.stacks.values()).flat_map(|stack| &stack.diagnostics);
    let all = analysis.plan.stacks().flat_map(of_stack).chain(of_run);
    let warnings =
        all.filter(|each| each.severity == Severity::Warning && each.summary != TARGETING_WARNING);
    let summaries = BTreeSet::from_iter(warnings.map(|each| &each.summary));
    let line = |summary: &String| {
        Line::styled("Warning: ", Tone::Warning.bold()).with(summary, Tone::Plain)
    };
    summaries.into_iter().map(line).collect()
}

/// The errors of the stacks that could not be planned. Where there is none, a note says why.
fn plan_errors(analysis: &Analysis) -> Vec<Line> {
    let failed = analysis.plan.stacks().filter(|(_, stack)| !stack.status.is_ok());
    let lines = failed.flat_map(|(id, _)| {
        let diagnostics = || analysis.diagnostics_of(Some(id)).map(|(_, each)| &each.diagnostic);
        let has_error = diagnostics().any(|each| each.severity == Severity::Error);
        let severity = if has_error { Severity::Error } else { Severity::Note };
        let reasons = diagnostics().filter(move |each| each.severity == severity);
        reasons.flat_map(move |each| diagnostic(&analysis.plan, id, each)).collect::<Vec<_>>()
    });
    lines.collect()
}

/// The objects that are missing, the outputs that have new values, and those that are outdated.
fn objects_and_outputs(history: &ApplyHistory, plan: &Plan) -> Vec<Line> {
    let mut lines = Vec::new();
    for (id, _) in plan.stacks() {
        let (stack, start) = (&history[id], || stack_prefix(plan, id));
        let mut missing = Vec::from_iter(&stack.not_recreated);
        missing.sort();
        lines.extend(missing.iter().map(|address| {
            start()
                .with("Destroyed and not created again: ", Tone::Danger.bold())
                .with(address.as_str(), Tone::Plain)
        }));
        // The outputs of many units are mostly each other's inputs, and would hide the rest.
        for (name, value) in stack.new_outputs.iter().filter(|_| plan.stacks().len() == 1) {
            let line = |value: &Masked<String>| {
                Line::styled(&format!("{name} = {}", **value), Tone::Plain)
            };
            lines.extend(value.as_ref().map(|value| line(value).truncated(MAX_OUTPUT_WIDTH)));
        }
        if !stack.outdated_outputs.is_empty() {
            let names =
                Vec::from_iter(stack.outdated_outputs.iter().map(ToString::to_string)).join(", ");
            lines.push(
                start()
                    .with("Outputs that are outdated until the rest is applied: ", Tone::Warning)
                    .with(&names, Tone::Plain),
            );
        }
    }
    lines
}

/// What was applied and what is left, such as `Applied 3 changes: +2 ~1. Left: 1 change.`
fn conclusion(history: &ApplyHistory, has_no_changes: bool) -> Line {
    let run = history.last_run.as_deref();
    let has_applied_stack =
        run.is_some_and(|run| run.stacks.values().any(|s| s.outcome == StackOutcome::Applied));
    let mut line = match history.applied.len() {
        0 if has_applied_stack => {
            Line::styled("Applied: only the state has changed.", Tone::Approved.bold())
        }
        0 if run.is_some_and(RunResult::has_begun_any) => {
            Line::styled("No change was completed.", Tone::Plain.bold())
        }
        0 if has_no_changes => Line::styled("No changes.", Tone::Approved.bold()),
        0 => Line::styled("Nothing was applied.", Tone::Plain.bold()),
        count => {
            Line::styled(&format!("Applied {}: ", plural(count, "change")), Tone::Approved.bold())
                .then(render::counts(history.applied.iter().copied().collect(), " "))
                .with(".", Tone::Plain)
        }
    };
    let to_review =
        |plan: &Plan| plan.changes().filter(|(_, change)| change.needs_review()).count();
    let left = match (&history.plan, run) {
        (Some(analysis), _) => to_review(&analysis.plan),
        (None, Some(run)) if !run.is_complete() => {
            to_review(&run.analysis.plan) - run.applied().count()
        }
        (None, _) => 0,
    };
    if left > 0 {
        line.push(&format!(" Left: {}.", plural(left, "change")), Tone::Plain);
    }
    line
}

/// A diagnostic with its detail indented below it.
fn diagnostic(plan: &Plan, id: StackId, diagnostic: &Masked<Diagnostic>) -> Vec<Line> {
    let masked = MaskedDiagnostic { stack: Some(id), diagnostic: diagnostic.clone(), times: 1 };
    let title = stack_prefix(plan, id).then(render::diagnostic_title(&masked));
    // A failed check has no detail, and its summary has the address.
    let detail = if diagnostic.detail.is_empty() && diagnostic.source.is_empty() {
        Vec::new()
    } else {
        render::diagnostic(&masked)
    };
    let indented = detail
        .into_iter()
        .map(|line| if line.is_empty() { line } else { Line::spaces(2).then(line) });
    [title].into_iter().chain(indented).collect()
}
