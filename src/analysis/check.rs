//! The proof that what is about to be applied is what was reviewed.

use std::collections::HashSet;

use super::Analysis;
use crate::plan::{Change, ChangeId, Goal, Stack, StackId};
use crate::query::{Looseness, Query};
use crate::review::{self, Verdict};

const UNVERIFIED_ALONE: &str =
    "not verified: secrets, variables, source and backend. --against REVIEWED_PLAN compares those";
const NEVER_VERIFIED: &str =
    "not verified: values known only after apply, and what a provider takes from the environment";

const NO_ATTRIBUTES: &str =
    "the `plan -json` stream holds no attributes, so none can be verified. Check the saved plan";
const REFRESH_ONLY: &str =
    "this is a -refresh-only plan: applying it changes the state, which no approval covers";
const ONLY_OUTPUTS: &str = "only outputs change, which no approval covers";

#[derive(Default)]
pub struct Checked {
    /// Each is enough to fail.
    pub objections: Vec<String>,
    pub remarks: Vec<String>,
    pub changes: usize,
}

/// A query that no change may match.
pub struct Denial {
    pub text: String,
    pub query: Query,
}

impl Analysis {
    /// With `denials`, a change is objected to for matching one, not for lacking approval.
    pub fn check(&self, denials: &[Denial], against: Option<&Self>) -> Checked {
        let plan = self.plan();
        let changes = plan.changes().filter(|(_, change)| change.needs_review()).count();
        let mut checked = Checked { changes, ..Checked::default() };
        for (id, stack) in plan.stacks() {
            checked.objections.extend(faults(stack).map(|fault| self.about(id, &fault)));
        }
        for Denial { text, query } in denials {
            let matching = self.select(query, Looseness::Literal).ids;
            for id in matching.into_iter().filter(|id| plan[*id].is_planned()) {
                checked.objections.push(self.objection(id, &format!("denied by `{text}`")));
            }
        }
        if denials.is_empty() {
            checked.objections.extend(self.all_ids().filter_map(|id| self.lack_of_approval(id)));
        } else {
            let rejected = self.all_ids().filter(|id| self.review.was_rejected(*id));
            let named = rejected.filter_map(|id| self.lack_of_approval(id));
            checked.remarks.extend(named.map(|line| format!("warning: {line}")));
        }
        for (id, stack) in plan.stacks() {
            if stack.lacks_values && stack.has_work() && (denials.is_empty() || against.is_some()) {
                checked.objections.push(self.about(id, NO_ATTRIBUTES));
            } else if stack.goal == Goal::RefreshOnly {
                checked.remarks.push(self.about(id, REFRESH_ONLY));
            } else if stack.changes_outputs() && !stack.has_work() {
                checked.remarks.push(self.about(id, ONLY_OUTPUTS));
            }
        }
        match against {
            Some(reviewed) => self.check_against(reviewed, &mut checked),
            None => checked.remarks.push(UNVERIFIED_ALONE.to_owned()),
        }
        checked
    }

    fn lack_of_approval(&self, id: ChangeId) -> Option<String> {
        let decision = self.review.decision(id).filter(|d| d.verdict != Verdict::Approved)?;
        let mut why = decision.verdict.name().to_owned();
        for more in decision.why_stale().map(ToString::to_string).iter().chain(&self.note(id)) {
            why += &format!(", {more}");
        }
        Some(self.objection(id, &why))
    }

    fn check_against(&self, reviewed: &Self, checked: &mut Checked) {
        let (plan, full) = (self.plan(), reviewed.plan());
        for (id, stack) in plan.stacks() {
            let Some(other) = full.counterpart(plan, id) else {
                checked.objections.push(
                    self.about(id, "the reviewed plan has no such stack. Name it with --stack"),
                );
                continue;
            };
            if full[other].lacks_values && !stack.lacks_values && stack.has_work() {
                checked
                    .objections
                    .push(self.about(id, &format!("the reviewed plan: {NO_ATTRIBUTES}")));
                continue;
            }
            let secrets = [self, reviewed].map(|analysis| &analysis.findings.secrets);
            let comparison = review::compare(stack, &full[other], secrets);
            checked
                .objections
                .extend(comparison.differences.iter().map(|difference| self.about(id, difference)));
            checked.remarks.extend(
                reviewed
                    .approved_beyond(other, stack)
                    .map(|id| format!("approved, but not in this plan: {}", full[id].address)),
            );
            if !comparison.unverified.is_empty() {
                let aspects = comparison.unverified.join(", ");
                let remark = format!("not verified, for want of two saved plans: {aspects}");
                checked.remarks.push(self.about(id, &remark));
            }
        }
        // Targets that match nothing give an empty plan. One that is known to have none is no slip.
        let is_untargeted = |stack: &Stack| stack.is_packed() && !stack.targeted;
        if plan.stacks().all(|(_, stack)| !stack.has_work() && !is_untargeted(stack))
            && plan
                .stacks()
                .filter_map(|(id, _)| full.counterpart(plan, id))
                .any(|id| full[id].has_work())
        {
            checked.objections.push("the plan changes nothing".to_owned());
        }
        checked.remarks.push(NEVER_VERIFIED.to_owned());
    }

    fn approved_beyond(&self, own: StackId, other: &Stack) -> impl Iterator<Item = ChangeId> {
        let planned = other.changes.iter().filter(|change| change.is_planned());
        let present: HashSet<_> = planned.map(Change::identity).collect();
        let absent = self
            .plan()
            .entries_of(own)
            .filter(move |(_, change)| !present.contains(&change.identity()));
        absent.map(|(id, _)| id).filter(|id| self.review.verdict(*id) == Some(Verdict::Approved))
    }

    fn objection(&self, id: ChangeId, why: &str) -> String {
        self.about(self.plan().stack_of(id), &format!("{}: {why}", self.findings.title(id)))
    }

    fn about(&self, stack: StackId, text: &str) -> String {
        self.plan().stack_key(stack).map_or(text.to_owned(), |name| format!("[{name}] {text}"))
    }
}

/// What fails a plan whatever its changes are.
fn faults(stack: &Stack) -> impl Iterator<Item = String> {
    let faults = [
        stack.incomplete.then(|| match &stack.why_not_planned {
            Some(why) => format!("it was not planned: {why}"),
            None => "the plan is cut off".to_owned(),
        }),
        stack.errored.then(|| "the engine failed".to_owned()),
        stack.defers().then(|| "the plan defers changes".to_owned()),
    ];
    faults.into_iter().flatten()
}
