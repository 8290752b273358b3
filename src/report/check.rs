//! The output of `tfsift check`: a line for each violation and each notice, and the conclusion.

use crate::analysis::{CheckResult, LoadedPlan, Notice, StackViolation, Violation};
use crate::plan::{ChangeId, Plan, Stack, StackId};
use crate::render::plural;

const NO_ATTRIBUTES: &str =
    "the `plan -json` stream holds no attributes, so none can be verified. Check the saved plan";

/// The lines to print, not yet escaped. `has_deny_rules` is whether `--deny` was given.
pub fn lines(loaded: &LoadedPlan, result: &CheckResult, has_deny_rules: bool) -> Vec<String> {
    let conclusion = match result.violations.len() {
        0 if has_deny_rules => "check passed: nothing is denied".to_owned(),
        0 => format!("check passed: {} approved", plural(result.changes, "change")),
        count => format!("check failed: {}", plural(count, "violation")),
    };
    let violations = result.violations.iter().map(|each| violation(loaded, each));
    let notices = result.notices.iter().map(|each| notice(loaded, each));
    violations.chain(notices).chain([conclusion]).collect()
}

/// One violation in words, not yet escaped.
pub fn violation(loaded: &LoadedPlan, violation: &Violation) -> String {
    let plan = loaded.plan();
    match violation {
        Violation::NotApproved(id) => verdict_message(loaded, *id),
        Violation::Denied { id, query } => {
            change_message(plan, *id, &format!("denied by `{query}`"))
        }
        Violation::Stack(id, why) => stack_message(plan, *id, &stack_violation(&plan[*id], why)),
        Violation::ChangesNothing => "the plan changes nothing".to_owned(),
        Violation::MockOutputs => "the plan was made with mock outputs, \
            since the dependency that Terragrunt names has no outputs"
            .to_owned(),
        Violation::Overwritten(file) => format!(
            "{} is no longer the plan that was reviewed. Review it, and export again",
            file.as_ref().map_or("the plan".to_owned(), |file| file.display().to_string())
        ),
    }
}

fn stack_violation(stack: &Stack, violation: &StackViolation) -> String {
    match violation {
        StackViolation::NotPlanned(why) => format!("it was not planned: {why}"),
        StackViolation::Incomplete => "the plan is cut off".to_owned(),
        StackViolation::Errored => format!("{} failed", stack.engine),
        StackViolation::DefersChanges => "the plan defers changes".to_owned(),
        StackViolation::StreamHasNoAttributes => NO_ATTRIBUTES.to_owned(),
        StackViolation::ReviewedIsStream => {
            format!("the reviewed plan: {NO_ATTRIBUTES}")
        }
        StackViolation::NotInReviewedPlan => {
            "the reviewed plan has no such stack. Name it with --stack".to_owned()
        }
        StackViolation::Differs(difference) => difference.to_string(),
    }
}

fn notice(loaded: &LoadedPlan, notice: &Notice) -> String {
    let message = |id: &StackId, text: &str| stack_message(loaded.plan(), *id, text);
    match notice {
        Notice::Rejected(id) => format!("warning: {}", verdict_message(loaded, *id)),
        Notice::RefreshOnly(id) => message(
            id,
            "this is a -refresh-only plan: applying it changes the state, which no approval covers",
        ),
        Notice::OnlyOutputs(id) => message(id, "only outputs change, which no approval covers"),
        Notice::NotIncluded(address) => format!("approved, but not in this plan: {address}"),
        Notice::Unverified(id, aspects) => {
            let names = Vec::from_iter(aspects.iter().map(|aspect| aspect.name())).join(", ");
            message(id, &format!("not verified, since that takes two saved plans: {names}"))
        }
        Notice::WithoutReviewedPlan => "not verified: secrets, variables, source and backend. \
            --against REVIEWED_PLAN compares those"
            .to_owned(),
        Notice::UnknownValues => "not verified: values known only after apply, \
            and what a provider takes from the environment"
            .to_owned(),
    }
}

/// A change with its verdict, the reason if that is stale, and its notes.
fn verdict_message(loaded: &LoadedPlan, id: ChangeId) -> String {
    let why_stale = loaded.review.decision(id).and_then(|decision| decision.why_stale());
    let parts = [
        loaded.review.verdict(id).map(|verdict| verdict.name().to_owned()),
        why_stale.map(ToString::to_string),
        loaded.note(id),
    ];
    change_message(loaded.plan(), id, &Vec::from_iter(parts.into_iter().flatten()).join(", "))
}

/// `text` after the stack and the title of a change.
fn change_message(plan: &Plan, id: ChangeId, text: &str) -> String {
    stack_message(plan, plan.stack_of(id), &format!("{}: {text}", plan[id].title()))
}

/// `text` after `[name]`, if the stack has a name.
fn stack_message(plan: &Plan, stack: StackId, text: &str) -> String {
    plan.stack_key(stack).map_or(text.to_owned(), |name| format!("[{name}] {text}"))
}
