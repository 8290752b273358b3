//! Updates marks after an apply: approvals are spent, rejections of changes that no longer exist
//! are cleared, and marks are renewed where unknown values have only become known.

use std::collections::{BTreeMap, HashMap};

use super::against::compare;
use super::mark::{Mark, MarkContext, Marks};
use super::verdict::Verdict;
use crate::diff::{ChangePair, has_only_become_known};
use crate::plan::{Change, ChangeId, PlanMode, Section, Stack, StackId};

/// The stored approvals of some changes.
pub type Approvals = BTreeMap<ChangeId, Mark>;

/// The approvals that `marks` has for the changes `ids`. `Mark::ended` spends one.
pub fn approvals(marks: &Marks, context: MarkContext, ids: &[ChangeId]) -> Approvals {
    let approval = |id: &ChangeId| {
        let stack = &context.plan[context.plan.stack_of(*id)];
        let mark = context.find(marks, *id, |_| true)?;
        (mark.verdict == Verdict::Approved && mark.state_mismatch(stack).is_none())
            .then_some((*id, mark))
    };
    ids.iter().filter_map(approval).collect()
}

/// The marks to save for the changes of `stack` that an apply has left over, and that differ in
/// the `later` plan only because unknown values are now known. Both plans have to come from the same
/// source and variables, so that nothing but the apply explains those values.
///
/// `is_acceptable` has the last word. It gets a change's id in the `earlier` and the `later` plan.
pub fn renew_marks(
    marks: &Marks,
    stack: StackId,
    earlier: MarkContext,
    later: MarkContext,
    is_acceptable: impl Fn(ChangeId, ChangeId) -> bool,
) -> Vec<Mark> {
    let renewed = |(id, change): (ChangeId, &Change)| {
        let mark = earlier.find(marks, id, |mark| mark.verdict != Verdict::Unreviewed)?;
        let later_id = later.plan.find(&earlier.plan.change_key(id))?;
        let pair = ChangePair { changes: [&later.plan[later_id], change], same_format: true };
        // The renewed mark keeps its date, so it expires when the old one would have.
        let lifetime = None;
        let is_renewed = mark.verdict != Verdict::Unreviewed
            && later.why_stale(&mark, later_id, lifetime).is_some()
            && earlier.why_stale(&mark, id, lifetime).is_none()
            && has_only_become_known(pair)
            && is_acceptable(id, later_id);
        is_renewed.then(|| later.renew(mark, later_id))
    };
    let reviewable = earlier.plan.entries_of(stack).filter(|(_, change)| change.needs_review());
    let mut renewed: Vec<_> = reviewable.filter_map(renewed).collect();
    let has_other_inputs = || {
        let secrets = [later.secrets, earlier.secrets];
        let comparison = compare(&later.plan[stack], &earlier.plan[stack], secrets);
        comparison.differences.iter().any(|difference| !difference.is_in_a_change())
    };
    if !renewed.is_empty() && has_other_inputs() {
        renewed.clear();
    }
    renewed
}

/// The marks to save in place of the rejections that are over. A rejection is over if the plan is
/// later than it, plans nothing for its object, and the object no longer has the values that the
/// rejection saw.
pub fn clear_outdated_rejections(marks: &Marks, context: MarkContext) -> Vec<Mark> {
    let stacks = context.plan.stacks().filter(|(_, stack)| lists_every_change(stack));
    stacks.flat_map(|(id, _)| clear_outdated_rejections_in(id, marks, context)).collect()
}

/// Whether an object that the plan does not change can be trusted to need no change.
fn lists_every_change(stack: &Stack) -> bool {
    stack.status.is_ok()
        && !stack.targeted
        && !stack.has_deferred_changes()
        && stack.mode == PlanMode::Normal
}

fn clear_outdated_rejections_in(id: StackId, marks: &Marks, context: MarkContext) -> Vec<Mark> {
    let stack = &context.plan[id];
    let resources = stack.changes.iter().filter(|change| change.section == Section::Resource);
    let mut objects: HashMap<_, &Change> = HashMap::new();
    for change in resources {
        for address in [Some(&change.address), change.moved_from.as_deref()].into_iter().flatten() {
            objects.insert((address.as_str(), change.deposed.as_deref()), change);
        }
    }
    let predates_plan =
        |mark: &Mark| mark.time().zip(stack.planned_at).is_some_and(|(a, b)| a <= b);
    let object_has_changed = |mark: &Mark| {
        let object = objects.get(&(&*mark.key.address, mark.key.deposed.as_deref()));
        mark.old_values.as_ref().is_some_and(|old| match object {
            Some(change) => !change.needs_review() && old.differ_from(change, context.secrets),
            // The object is gone, unless it was never created. But the plan of another
            // configuration would lack it too. Only a lineage, which only a saved plan has, rules
            // that out.
            None => mark.shares_lineage(stack) && mark.action != "create",
        })
    };
    marks
        .values()
        .filter(|mark| mark.verdict == Verdict::Rejected && context.is_about(id, mark))
        .filter(|mark| mark.state_mismatch(stack).is_none())
        .filter(|mark| predates_plan(mark) && object_has_changed(mark))
        .map(Mark::ended)
        .collect()
}
