//! Compares a plan with the older one that `--since` names, its baseline.

use std::collections::HashMap;
use std::sync::Arc;

use crate::diff::{ChangePair, make_the_same_edit};
use crate::plan::{Change, ChangeId, Diagnostic, Plan, Stack, StackId};
use crate::query::Since;

/// The older plan, with its changes matched to those of the newer one.
pub struct Baseline {
    plan: Arc<Plan>,
    /// For each change of the newer plan, the older plan's change to the same object.
    counterparts: HashMap<ChangeId, ChangeId>,
    /// The changes that only the older plan has, by their stack in the newer plan.
    gone: HashMap<StackId, Vec<ChangeId>>,
}

impl Baseline {
    /// Matches the changes of the older `plan` to those of `newer`, and adds a note to `newer` that
    /// lists those that are gone.
    pub fn new(plan: Arc<Plan>, newer: &mut Plan) -> Self {
        let (mut counterparts, mut gone) = (HashMap::new(), HashMap::new());
        for (old_stack, _) in plan.stacks() {
            let stack = newer.matching_stack(&plan, old_stack);
            let planned = |(_, change): &(ChangeId, &Change)| change.is_planned();
            let current =
                stack.into_iter().flat_map(|stack| newer.entries_of(stack)).filter(planned);
            let current: HashMap<_, _> =
                current.map(|(id, change)| (change.object_ref(), id)).collect();
            let mut missing = Vec::new();
            for (id, change) in plan.entries_of(old_stack).filter(planned) {
                match current.get(&change.object_ref()) {
                    Some(new) => counterparts.extend([(*new, id)]),
                    None => missing.push(id),
                }
            }
            newer.diagnostics.extend(gone_note(&plan, &plan[old_stack], &missing));
            gone.extend(stack.map(|stack| (stack, missing)));
        }
        Self { plan, counterparts, gone }
    }

    /// The older plan of the stack `id` of `newer`.
    pub fn stack(&self, newer: &Plan, id: StackId) -> Option<&Stack> {
        Some(&self.plan[self.plan.matching_stack(newer, id)?])
    }

    pub fn matching_change(&self, id: ChangeId) -> Option<&Change> {
        self.counterparts.get(&id).map(|old| &self.plan[*old])
    }

    /// How a change compares with the baseline. `None` for an entry that is not compared, such as
    /// an output.
    pub(super) fn since(&self, newer: &Plan, id: ChangeId) -> Option<Since> {
        let is_saved_plan = |plan: &Plan, id| plan[plan.stack_of(id)].format.is_saved_plan();
        let pair = |old| ChangePair {
            changes: [&self.plan[old], &newer[id]],
            same_format: is_saved_plan(&self.plan, old) == is_saved_plan(newer, id),
        };
        newer[id].is_planned().then(|| match self.counterparts.get(&id) {
            None => Since::New,
            Some(old) if make_the_same_edit(pair(*old)) => Since::Same,
            Some(_) => Since::Different,
        })
    }

    pub fn gone_from(&self, stack: StackId) -> impl Iterator<Item = &Change> {
        self.gone.get(&stack).into_iter().flatten().map(|id| &self.plan[*id])
    }
}

fn gone_note(plan: &Plan, stack: &Stack, gone: &[ChangeId]) -> Option<Diagnostic> {
    let list = gone.iter().map(|id| plan[*id].title() + "\n");
    let place = stack.name.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
    (!gone.is_empty()).then(|| {
        Diagnostic::note(
            format!("Gone since the older plan{place}: {}", gone.len()),
            list.collect::<String>(),
        )
    })
}
