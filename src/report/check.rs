//! The output of `tfsift check`: a line for each violation and each notice, and the conclusion.

use crate::analysis::{CheckResult, LoadedPlan, Notice, StackViolation, Violation};
use crate::plan::{ChangeId, Plan, Stack, StackId};
use crate::render::plural;

const NO_ATTRIBUTES: &str =
    "the `plan -json` stream holds no attributes, so none can be verified. Check the saved plan";

/// The lines to print, not yet escaped. `has_deny_rules` is whether `--deny` was given.
pub fn lines(loaded: &LoadedPlan, checked: &CheckResult, has_deny_rules: bool) -> Vec<String> {
    let conclusion = match checked.violations.len() {
        0 if has_deny_rules => "check passed: nothing is denied".to_owned(),
        0 => format!("check passed: {} approved", plural(checked.changes, "change")),
        count => format!("check failed: {}", plural(count, "violation")),
    };
    let violations = checked.violations.iter().map(|each| violation(loaded, each));
    let notices = checked.notices.iter().map(|each| notice(loaded, each));
    violations.chain(notices).chain([conclusion]).collect()
}

fn violation(loaded: &LoadedPlan, violation: &Violation) -> String {
    let plan = loaded.plan();
    match violation {
        Violation::NotApproved(id) => verdict(loaded, *id),
        Violation::Denied { id, query } => about_change(plan, *id, &format!("denied by `{query}`")),
        Violation::Stack(id, why) => about_stack(plan, *id, &stack_violation(&plan[*id], why)),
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
        StackViolation::NoAttributes => NO_ATTRIBUTES.to_owned(),
        StackViolation::ReviewedHasNoAttributes => format!("the reviewed plan: {NO_ATTRIBUTES}"),
        StackViolation::NotInReviewedPlan => {
            "the reviewed plan has no such stack. Name it with --stack".to_owned()
        }
        StackViolation::Differs(difference) => difference.to_string(),
    }
}

fn notice(loaded: &LoadedPlan, notice: &Notice) -> String {
    let about = |id: &StackId, text: &str| about_stack(loaded.plan(), *id, text);
    match notice {
        Notice::Rejected(id) => format!("warning: {}", verdict(loaded, *id)),
        Notice::RefreshOnly(id) => about(
            id,
            "this is a -refresh-only plan: applying it changes the state, which no approval covers",
        ),
        Notice::OnlyOutputs(id) => about(id, "only outputs change, which no approval covers"),
        Notice::NotIncluded(address) => format!("approved, but not in this plan: {address}"),
        Notice::Unverified(id, aspects) => {
            let names = Vec::from_iter(aspects.iter().map(|aspect| aspect.name())).join(", ");
            about(id, &format!("not verified, since that takes two saved plans: {names}"))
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
fn verdict(loaded: &LoadedPlan, id: ChangeId) -> String {
    let why_stale = loaded.review.decision(id).and_then(|decision| decision.why_stale());
    let parts = [
        loaded.review.verdict(id).map(|verdict| verdict.name().to_owned()),
        why_stale.map(ToString::to_string),
        loaded.note(id),
    ];
    about_change(loaded.plan(), id, &Vec::from_iter(parts.into_iter().flatten()).join(", "))
}

fn about_change(plan: &Plan, id: ChangeId, text: &str) -> String {
    about_stack(plan, plan.stack_of(id), &format!("{}: {text}", plan[id].title()))
}

fn about_stack(plan: &Plan, stack: StackId, text: &str) -> String {
    plan.stack_key(stack).map_or(text.to_owned(), |name| format!("[{name}] {text}"))
}
