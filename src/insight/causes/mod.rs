//! Traces a replacement back to the change that gives its forcing attribute a new value.
//!
//! If `aws_subnet.a` is replaced and its `id` becomes unknown, and `subnet_id` forces the
//! replacement of `aws_instance.web`, then the subnet is the *cause*, and the replacement of the
//! instance is its *effect*.

mod flow;
mod producers;

use std::collections::{BTreeSet, HashMap, HashSet};

pub use flow::ValueFlow;

use crate::graph::Graph;
use crate::plan::{ChangeId, Plan, StackId};
use producers::ProducerIndex;

/// No more causes than this are kept for one replacement.
const MAX_CAUSES: usize = 20;

/// The causes of each replacement, and the reverse.
#[derive(Default)]
pub struct Causes {
    causes: HashMap<ChangeId, Vec<ChangeId>>,
    effects: HashMap<ChangeId, Vec<ChangeId>>,
}

impl Causes {
    /// Where counting effects stops. Counting all of them for each change of a long chain would
    /// take quadratic time.
    pub const MAX_COUNTED: usize = 500;

    /// Finds the causes within one stack. `graph` is called only if a new value forces some
    /// replacement, since a graph is costly to build.
    pub fn add_stack<'a>(
        &mut self,
        plan: &'a Plan,
        stack: StackId,
        graph: impl FnOnce() -> &'a Graph,
        flow: impl Fn(ChangeId) -> &'a ValueFlow,
    ) {
        let planned =
            || plan.entries_of(stack).filter(|(_, change)| change.is_planned()).map(|(id, _)| id);
        // Only the values that force a replacement are worth indexing.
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
            let mut found: BTreeSet<_> = flow(id)
                .consumed
                .iter()
                .flat_map(|consumed| index.producers(id, consumed))
                .collect();
            found.remove(&id);
            for cause in found.into_iter().take(MAX_CAUSES) {
                self.causes.entry(id).or_default().push(cause);
                self.effects.entry(cause).or_default().push(id);
            }
        }
    }

    /// The changes that directly cause the replacement `id`.
    pub fn direct_causes(&self, id: ChangeId) -> &[ChangeId] {
        self.causes.get(&id).map_or(&[], Vec::as_slice)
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
