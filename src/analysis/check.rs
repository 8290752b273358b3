//! `tfsift check`: decides whether a plan that is about to be applied is what was reviewed.
//! `report::check` puts the result into words.

use std::collections::HashSet;
use std::path::PathBuf;

use super::LoadedPlan;
use crate::plan::{Address, Change, ChangeId, Completeness, Plan, PlanMode, Stack, StackId};
use crate::query::{MatchMode, Query};
use crate::review::{self, Aspect, Difference, Verdict};

/// The result of a check. It passes if there is no violation.
#[derive(Default)]
pub struct CheckResult {
    pub violations: Vec<Violation>,
    pub notices: Vec<Notice>,
    /// How many changes of the plan need a review.
    pub changes: usize,
}

/// A reason for which a check fails.
#[derive(Debug, PartialEq)]
pub enum Violation {
    /// The change is unreviewed, rejected or stale.
    NotApproved(ChangeId),
    /// The change matches this query of `--deny`.
    Denied {
        id: ChangeId,
        query: String,
    },
    Stack(StackId, StackViolation),
    /// The plan is empty and the reviewed one is not, as happens if the targets match nothing.
    ChangesNothing,
    /// Terragrunt made the plan with the `mock_outputs` of a dependency.
    MockOutputs,
    /// The reviewed plan, in this file if it has one, no longer has the digest of `--digest`.
    Overwritten(Option<PathBuf>),
}

/// A reason for which a whole stack fails a check.
#[derive(Debug, PartialEq)]
pub enum StackViolation {
    /// The last run wrote no plan for the stack, for this reason.
    NotPlanned(&'static str),
    Incomplete,
    Errored,
    DefersChanges,
    /// The plan is a `-json` stream, which has no attributes to verify.
    StreamHasNoAttributes,
    /// The reviewed plan is such a stream.
    ReviewedIsStream,
    NotInReviewedPlan,
    Differs(Difference),
}

/// Something that the user should know, and that does not fail the check.
#[derive(Debug, PartialEq)]
pub enum Notice {
    /// The change is rejected, which `--deny` does not look at.
    Rejected(ChangeId),
    RefreshOnly(StackId),
    OnlyOutputs(StackId),
    /// This change of the reviewed plan is approved, and the checked plan lacks it.
    NotIncluded(Address),
    /// `--against` could not compare these aspects of a stack.
    Unverified(StackId, Vec<Aspect>),
    /// Without `--against`, all that marks do not cover is unverified.
    WithoutReviewedPlan,
    /// Even with `--against`, some values are not known before the apply.
    UnknownValues,
}

/// One `--deny`: a query that no change may match.
pub struct DenyRule {
    /// The query as the user wrote it.
    pub text: String,
    pub query: Query,
}

impl LoadedPlan {
    /// Checks this plan. Without `deny_rules`, every change has to be approved. With them, none may
    /// match one. `against` is the plan that was reviewed.
    pub fn check(&self, deny_rules: &[DenyRule], against: Option<&Self>) -> CheckResult {
        let plan = self.plan();
        let changes = plan.changes().filter(|(_, change)| change.needs_review()).count();
        let mut result = CheckResult { changes, ..CheckResult::default() };
        let CheckResult { violations, notices, .. } = &mut result;
        for (id, stack) in plan.stacks() {
            violations.extend(status_violations(stack).map(|why| Violation::Stack(id, why)));
        }
        for DenyRule { text, query } in deny_rules {
            let matching = self.select(query, MatchMode::Literal).ids;
            for id in matching.into_iter().filter(|id| plan[*id].is_planned()) {
                violations.push(Violation::Denied { id, query: text.clone() });
            }
        }
        if deny_rules.is_empty() {
            let unapproved = self.all_ids().filter(|id| self.review.lacks_approval(*id));
            violations.extend(unapproved.map(Violation::NotApproved));
        } else {
            let rejected = self.all_ids().filter(|id| self.review.was_rejected(*id));
            notices.extend(rejected.map(Notice::Rejected));
        }
        let needs_attributes = deny_rules.is_empty() || against.is_some();
        for (id, stack) in plan.stacks() {
            if needs_attributes && !stack.format.has_attributes() && stack.needs_review() {
                violations.push(Violation::Stack(id, StackViolation::StreamHasNoAttributes));
            } else if stack.mode == PlanMode::RefreshOnly {
                notices.push(Notice::RefreshOnly(id));
            } else if stack.changes_outputs() && !stack.needs_review() {
                notices.push(Notice::OnlyOutputs(id));
            }
        }
        match against {
            Some(reviewed) => self.check_against(reviewed, &mut result),
            None => notices.push(Notice::WithoutReviewedPlan),
        }
        result
    }

    fn check_against(
        &self,
        reviewed: &Self,
        CheckResult { violations, notices, .. }: &mut CheckResult,
    ) {
        let (plan, reviewed_plan) = (self.plan(), reviewed.plan());
        for (id, stack) in plan.stacks() {
            let mut fail = |why| violations.push(Violation::Stack(id, why));
            let Some(other) = reviewed_plan.matching_stack(plan, id) else {
                fail(StackViolation::NotInReviewedPlan);
                continue;
            };
            let has_attributes = |stack: &Stack| stack.format.has_attributes();
            if !has_attributes(&reviewed_plan[other])
                && has_attributes(stack)
                && stack.needs_review()
            {
                fail(StackViolation::ReviewedIsStream);
                continue;
            }
            let secrets = [self, reviewed].map(|loaded| &loaded.analysis.secrets);
            let comparison = review::compare(stack, &reviewed_plan[other], secrets);
            comparison.differences.into_iter().map(StackViolation::Differs).for_each(fail);
            let left_out = reviewed.approved_but_missing_from(other, stack);
            notices
                .extend(left_out.map(|id| Notice::NotIncluded(reviewed_plan[id].address.clone())));
            if !comparison.unverified.is_empty() {
                notices.push(Notice::Unverified(id, comparison.unverified));
            }
        }
        if is_suspiciously_empty(plan, reviewed_plan) {
            violations.push(Violation::ChangesNothing);
        }
        notices.push(Notice::UnknownValues);
    }

    /// The approved changes in `stack` of this plan that `other` does not plan.
    fn approved_but_missing_from(
        &self,
        stack: StackId,
        other: &Stack,
    ) -> impl Iterator<Item = ChangeId> {
        let planned = other.changes.iter().filter(|change| change.is_planned());
        let present: HashSet<_> = planned.map(Change::object_ref).collect();
        let absent = self
            .plan()
            .entries_of(stack)
            .filter(move |(_, change)| !present.contains(&change.object_ref()));
        absent.map(|(id, _)| id).filter(|id| self.review.verdict(*id) == Some(Verdict::Approved))
    }
}

impl Violation {
    /// `Overwritten`, unless every stack of `reviewed` was read from content with this `digest`.
    pub fn from_digest(reviewed: &Plan, digest: &str) -> Option<Self> {
        let mut origins = reviewed.stacks().map(|(_, stack)| stack.origin.as_ref());
        let other = origins.find(|origin| origin.is_none_or(|origin| origin.digest() != digest))?;
        Some(Self::Overwritten(other.and_then(|origin| origin.file.clone())))
    }
}

/// What fails a stack whatever its changes are.
fn status_violations(stack: &Stack) -> impl Iterator<Item = StackViolation> {
    let violations = [
        match stack.status.completeness {
            Completeness::Complete => None,
            Completeness::Partial => Some(StackViolation::Incomplete),
            Completeness::NotPlanned(why) => Some(StackViolation::NotPlanned(why)),
        },
        stack.status.errored.then_some(StackViolation::Errored),
        stack.has_deferred_changes().then_some(StackViolation::DefersChanges),
    ];
    violations.into_iter().flatten()
}

/// Whether `plan` changes nothing although `reviewed` does. Targets that match nothing give such a
/// plan, so it is in order only if it is known to have had no targets.
fn is_suspiciously_empty(plan: &Plan, reviewed: &Plan) -> bool {
    let is_untargeted = |stack: &Stack| stack.format.is_saved_plan() && !stack.targeted;
    let mut reviewed_stacks = plan.stacks().filter_map(|(id, _)| reviewed.matching_stack(plan, id));
    plan.stacks().all(|(_, stack)| !stack.needs_review() && !is_untargeted(stack))
        && reviewed_stacks.any(|id| reviewed[id].needs_review())
}
