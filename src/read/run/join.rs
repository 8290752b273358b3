//! Joins the log of `apply FILE`, which has no values, to its plan from another input.

use std::collections::HashMap;

use super::equivalence::{covers, listed};
use super::error_address;
use crate::plan::{
    Address, Change, Completeness, Diagnostic, Operation, OperationKind, PathStep, Severity, Stack,
    Value,
};

/// Merges each apply log into its plan. `inputs` holds the stacks of each input. A log that fits no
/// plan, or several, stays a stack of its own.
pub fn join_applies(inputs: &mut [Vec<Stack>]) {
    for from in 0..inputs.len() {
        for log in std::mem::take(&mut inputs[from]) {
            let lacks_plan = log.apply.expose().has_begun()
                && (!log.format.has_attributes() || listed(&log).is_empty());
            let others = inputs.iter_mut().enumerate().filter(|(at, _)| lacks_plan && *at != from);
            let mut plans = others.flat_map(|(_, runs)| runs).filter(|plan| applies(&log, plan));
            match (plans.next(), plans.next()) {
                (Some(plan), None) => join(plan, log),
                _ => inputs[from].push(log),
            }
        }
    }
}

/// Whether `plan` explains all that `log` did.
fn applies(log: &Stack, plan: &Stack) -> bool {
    let named_apart = log.name.is_some() && plan.name.is_some() && log.name != plan.name;
    !named_apart && !plan.apply.expose().has_begun() && covers(&listed(plan), &listed(log)) && {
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
            && (!log.apply.expose().complete || did_all(log, plan))
    }
}

/// Whether a complete apply worked on every address that it must have.
fn did_all(log: &Stack, plan: &Stack) -> bool {
    let mut planned = plan.changes.iter().filter(|change| change.is_planned());
    planned.all(|change| {
        log.apply.expose().has_worked_on(&change.address) || !OperationKind::is_certain_for(change)
    })
}

fn explains(change: &Change, operation: &Operation) -> bool {
    let has_other_id = || {
        let mut before = change.values.expose().parse().before;
        let id = before.at(&[PathStep::Key("id".into())]);
        matches!((id, &operation.id), (Some(Value::String(planned_id)), Some(id)) if **planned_id != **id)
    };
    match operation.kind {
        OperationKind::Import => change.import.is_some(),
        kind if !OperationKind::needed_for(&change.action).contains(&kind) => false,
        OperationKind::Destroy | OperationKind::Modify => !has_other_id(),
        _ => true,
    }
}

fn join(plan: &mut Stack, log: Stack) {
    // The log's notes are about the plan that it lacked.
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
        plan.diagnostics.expose().iter().any(|said| said.severity == Severity::Error);
    error_address::place_errors(plan);
    log.apply.into_exposed().attach_to(plan);
}
