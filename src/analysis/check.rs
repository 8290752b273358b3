//! The proof that what is about to be applied is what was reviewed.

use std::collections::HashSet;

use super::Analysis;
use crate::plan::{ChangeId, Stack, StackId, Subject};
use crate::query::{Looseness, Query};
use crate::review::{self, Verdict};

#[derive(Default)]
pub struct Checked {
    /// Each is enough to fail.
    pub objections: Vec<String>,
    pub remarks: Vec<String>,
    pub changes: usize,
}

impl Analysis {
    /// With queries to `deny`, a change is objected to for matching one, not for lacking approval.
    pub fn check(&self, deny: &[(String, Query)], against: Option<&Self>) -> Checked {
        let plan = self.plan();
        let reviewable: Vec<_> = self.all_ids().filter(|id| plan[*id].needs_review()).collect();
        let mut checked = Checked { changes: reviewable.len(), ..Checked::default() };
        for (id, stack) in plan.stacks() {
            let faults = [
                (stack.incomplete, "the plan is cut off"),
                (stack.errored, "the engine failed"),
                (
                    stack.changes.iter().any(|change| change.subject == Subject::Deferred),
                    "the plan defers changes",
                ),
            ];
            checked.objections.extend(
                faults.iter().filter(|(holds, _)| *holds).map(|(_, fault)| self.about(id, fault)),
            );
        }
        for (text, query) in deny {
            let matching = self
                .select(query, Looseness::Literal)
                .ids
                .into_iter()
                .filter(|id| plan[*id].is_planned());
            checked
                .objections
                .extend(matching.map(|id| self.objection(id, &format!("denied by `{text}`"))));
        }
        for &id in reviewable
            .iter()
            .filter(|id| deny.is_empty() && self.review.verdict(**id) != Some(Verdict::Approved))
        {
            let decision = self.review.decision(id).cloned().unwrap_or_default();
            let why = decision
                .restored
                .and_then(|restored| restored.why_stale)
                .into_iter()
                .chain(decision.note);
            let words: Vec<_> =
                std::iter::once(decision.verdict.name().to_owned()).chain(why).collect();
            checked.objections.push(self.objection(id, &words.join(", ")));
        }
        match against {
            Some(reviewed) => self.check_against(reviewed, &mut checked),
            None => checked.remarks.push("not verified: secrets, variables, source and backend. --against REVIEWED_PLAN compares those".to_owned()),
        }
        checked
    }

    fn check_against(&self, reviewed: &Self, checked: &mut Checked) {
        let (plan, full) = (self.plan(), reviewed.plan());
        for (id, stack) in plan.stacks() {
            let both_alone = plan.stacks().len() == 1 && full.stacks().len() == 1;
            let facing = full
                .stacks()
                .find(|(other, _)| both_alone || full.stack_key(*other) == plan.stack_key(id));
            let Some((other, original)) = facing else {
                checked.objections.push(
                    self.about(id, "the reviewed plan has no such stack. Name it with --stack"),
                );
                continue;
            };
            let comparison = review::compare(stack, original);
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
                checked.remarks.push(
                    self.about(
                        id,
                        &format!("not verified, for want of two saved plans: {aspects}"),
                    ),
                );
            }
        }
        checked.remarks.push("not verified: values known only after apply, and what a provider takes from the environment".to_owned());
    }

    fn approved_beyond(&self, own: StackId, other: &Stack) -> impl Iterator<Item = ChangeId> {
        let present: HashSet<_> = other
            .changes
            .iter()
            .filter(|c| c.is_planned())
            .map(|c| (&c.address, &c.deposed))
            .collect();
        let approved = self
            .plan()
            .entries_of(own)
            .filter(|(id, _)| self.review.verdict(*id) == Some(Verdict::Approved));
        approved
            .filter(move |(_, c)| !present.contains(&(&c.address, &c.deposed)))
            .map(|(id, _)| id)
    }

    fn objection(&self, id: ChangeId, why: &str) -> String {
        let change = &self.plan()[id];
        self.about(
            self.plan().stack_of(id),
            &format!("{} {}: {why}", change.action.name(), change.address),
        )
    }

    fn about(&self, stack: StackId, text: &str) -> String {
        self.plan().stack_key(stack).map_or(text.to_owned(), |name| format!("[{name}] {text}"))
    }
}
