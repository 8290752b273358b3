//! Traces a replacement back to the change that gives its forcing attribute a new value. It goes
//! by the values alone, and so needs no source.
//!
//! If `aws_subnet.a` is replaced and its `id` becomes unknown, and `subnet_id` forces the
//! replacement of `aws_instance.web`, then the subnet is the *cause*, and the replacement of the
//! instance is its *effect*.

mod flow;
mod producers;

use std::collections::{BTreeSet, HashMap, HashSet};

pub use flow::ValueFlow;

use crate::graph::Graph;
use crate::plan::{Action, ChangeId, Plan, StackId};
use producers::ProducerIndex;

/// No more causes than this are kept for one replacement.
const MAX_CAUSES: usize = 20;

/// Which changes take their new values from which.
#[derive(Default)]
pub struct Chains {
    /// For a change, the replacements that it directly causes.
    effects: HashMap<ChangeId, Vec<ChangeId>>,
    /// For a replacement or an update, each argument that takes its new value from another change.
    taken: HashMap<ChangeId, Vec<TakenValue>>,
}

/// An argument that takes its new value from the change `from`.
pub struct TakenValue {
    pub argument: Box<str>,
    pub from: ChangeId,
}

impl Chains {
    /// Where counting effects stops. Counting all of them for each change of a long chain would
    /// take quadratic time.
    pub const MAX_COUNTED: usize = 500;

    /// Finds the causes within one stack. `graph` is called only if some change
    /// may have one, since a graph is costly to build.
    pub fn add_stack<'a>(
        &mut self,
        plan: &'a Plan,
        stack: StackId,
        graph: impl FnOnce() -> &'a Graph,
        flow: impl Fn(ChangeId) -> &'a ValueFlow,
    ) {
        let planned =
            || plan.entries_of(stack).filter(|(_, change)| change.is_planned()).map(|(id, _)| id);
        // Only the values that some change consumes are worth indexing.
        let consumed_values: HashSet<_> = planned()
            .flat_map(|id| &flow(id).consumed)
            .flat_map(|consumed| [consumed.hashes, consumed.hashes.as_created()])
            .collect();
        if consumed_values.is_empty() {
            return;
        }
        let mut index = ProducerIndex::new(plan, graph());
        for id in planned() {
            index.add(
                id,
                flow(id)
                    .produced
                    .iter()
                    .filter(|produced| consumed_values.contains(&produced.hashes)),
            );
        }
        for id in planned() {
            let mut taken = Vec::new();
            for consumed in &flow(id).consumed {
                let producers =
                    index.producers(id, consumed).into_iter().filter(|from| *from != id);
                taken.extend(
                    producers.map(|from| TakenValue { argument: consumed.argument.clone(), from }),
                );
            }
            let is_replaced = matches!(plan[id].action, Action::Replace(_));
            let found: BTreeSet<_> =
                taken.iter().filter(|_| is_replaced).map(|value| value.from).collect();
            self.taken.extend((!taken.is_empty()).then_some((id, taken)));
            for cause in found.into_iter().take(MAX_CAUSES) {
                self.effects.entry(cause).or_default().push(id);
            }
        }
    }

    pub fn taken_by(&self, id: ChangeId) -> &[TakenValue] {
        self.taken.get(&id).map_or(&[], Vec::as_slice)
    }

    /// How many replacements follow from a change, directly or not. Counting stops just above
    /// `MAX_COUNTED`.
    pub fn effect_count(&self, id: ChangeId) -> usize {
        let (mut pending, mut found) = (vec![id], HashSet::new());
        while let Some(cause) = pending.pop() {
            for &effect in self.effects.get(&cause).into_iter().flatten() {
                if found.insert(effect) {
                    pending.push(effect);
                }
                if found.len() > Self::MAX_COUNTED {
                    return found.len();
                }
            }
        }
        found.len()
    }
}
