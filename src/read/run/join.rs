//! Joins the log of `apply FILE`, which has no values, to its plan from another input.

use std::collections::HashMap;

use super::equivalence::{covers, listed_changes};
use super::error_address;
use crate::plan::{
    Address, Change, Completeness, Diagnostic, Operation, OperationKind, PathStep, Severity, Stack,
    Value,
};

/// Merges each apply log into its plan. `inputs` holds the stacks of each input. A log that fits no
/// plan, or several, stays a stack of its own.
pub fn attach_applies_to_plans(inputs: &mut [Vec<Stack>]) {
    for log_input in 0..inputs.len() {
        for log in std::mem::take(&mut inputs[log_input]) {
            let lacks_plan = log.apply.expose().has_begun()
                && (!log.format.has_attributes() || listed_changes(&log).is_empty());
            let others =
                inputs.iter_mut().enumerate().filter(|(at, _)| lacks_plan && *at != log_input);
            let mut plans =
                others.flat_map(|(_, stacks)| stacks).filter(|plan| is_apply_of(&log, plan));
            match (plans.next(), plans.next()) {
                (Some(plan), None) => join_log(plan, log),
                _ => inputs[log_input].push(log),
            }
        }
    }
}

/// Whether `log` can be the apply of `plan`: the plan explains all that the log did, and a complete
/// log did all that was planned.
fn is_apply_of(log: &Stack, plan: &Stack) -> bool {
    let names_differ = log.name.is_some() && plan.name.is_some() && log.name != plan.name;
    !names_differ
        && !plan.apply.expose().has_begun()
        && covers(&listed_changes(plan), &listed_changes(log))
        && {
            let mut planned: HashMap<&Address, Vec<&Change>> = HashMap::new();
            for change in plan.changes.iter().filter(|change| change.is_planned()) {
                planned.entry(&change.address).or_default().push(change);
            }
            let is_explained = |(address, operation)| {
                planned
                    .get(address)
                    .is_some_and(|changes| changes.iter().any(|change| explains(change, operation)))
            };
            log.apply.expose().operations().all(is_explained)
                && (!log.apply.expose().complete || worked_on_all(log, plan))
        }
}

/// Whether `log` worked on every change of `plan` that an apply always reports.
fn worked_on_all(log: &Stack, plan: &Stack) -> bool {
    let mut planned = plan.changes.iter().filter(|change| change.is_planned());
    planned.all(|change| {
        log.apply.expose().has_changed(&change.address)
            || !OperationKind::is_always_reported_for(change)
    })
}

/// Whether applying `change` could cause `operation`. An object that exists already has to have the
/// same `id` in both.
fn explains(change: &Change, operation: &Operation) -> bool {
    let has_other_id = || {
        let mut before = change.values.expose().parse().before;
        let id = before.get_mut(&[PathStep::Key("id".into())]);
        matches!((id, &operation.id), (Some(Value::String(planned_id)), Some(id)) if **planned_id != **id)
    };
    match operation.kind {
        OperationKind::Import => change.import.is_some(),
        kind if !OperationKind::needed_for(&change.action).contains(&kind) => false,
        OperationKind::Destroy | OperationKind::Modify => !has_other_id(),
        _ => true,
    }
}

/// Gives `plan` the operations, errors and warnings of `log`.
fn join_log(plan: &mut Stack, log: Stack) {
    // The log's notes only say that it has no plan or no values, so they are dropped.
    plan.diagnostics.extend(
        log.diagnostics.into_exposed().into_iter().filter(|d| d.severity != Severity::Note),
    );
    if log.apply.expose().is_damaged {
        plan.status.completeness = Completeness::Partial;
        plan.diagnostics.push(Diagnostic::note(
            "Parts of the apply's log cannot be read",
            "Outcomes and errors may be missing. Plan again to see what is left.",
        ));
    }
    plan.status.errored |=
        plan.diagnostics.expose().iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    error_address::fill_error_addresses(plan);
    log.apply.into_exposed().attach_to(plan);
}
