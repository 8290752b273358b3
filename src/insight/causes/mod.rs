//! Traces a replacement back to the change that gives its forcing attribute a new value.
//!
//! If `aws_subnet.a` is replaced and its `id` becomes unknown, and `subnet_id` forces the
//! replacement of `aws_instance.web`, then the subnet is the cause of the instance.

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

    pub fn add_stack<'a>(
        &mut self,
        plan: &'a Plan,
        stack: StackId,
        graph: impl FnOnce() -> &'a Graph,
        flow: impl Fn(ChangeId) -> &'a ValueFlow,
    ) {
        let planned =
            || plan.entries_of(stack).filter(|(_, change)| change.is_planned()).map(|(id, _)| id);
        let wanted: HashSet<_> = planned()
            .flat_map(|id| &flow(id).consumed)
            .flat_map(|need| [need.passage, need.passage.as_created()])
            .collect();
        if wanted.is_empty() {
            return;
        }
        let mut origins = ProducerIndex::new(plan, graph());
        for id in planned() {
            origins
                .add(id, flow(id).produced.iter().filter(|offer| wanted.contains(&offer.passage)));
        }
        for id in planned() {
            let mut found: BTreeSet<_> =
                flow(id).consumed.iter().flat_map(|need| origins.producers(id, need)).collect();
            found.remove(&id);
            for cause in found.into_iter().take(MAX_CAUSES) {
                self.causes.entry(id).or_default().push(cause);
                self.effects.entry(cause).or_default().push(id);
            }
        }
    }

    /// The changes that directly cause the replacement `id`.
    pub fn of(&self, id: ChangeId) -> &[ChangeId] {
        self.causes.get(&id).map_or(&[], Vec::as_slice)
    }

    /// How many replacements follow from a change, directly or not. Counting stops just above
    /// `MAX_COUNTED`.
    pub fn consequences(&self, id: ChangeId) -> usize {
        let (mut waiting, mut found) = (vec![id], HashSet::new());
        while let Some(cause) = waiting.pop() {
            for &effect in self.effects.get(&cause).into_iter().flatten() {
                if found.insert(effect) {
                    waiting.push(effect);
                }
                if found.len() > Self::MAX_COUNTED {
                    return found.len();
                }
            }
        }
        found.len()
    }
}
