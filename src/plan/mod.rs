//! The model that every input format is read into: a `Plan` holds `Stack`s, and a stack holds
//! `Change`s.

mod action;
mod address;
mod annotations;
mod apply_log;
mod change;
mod config_and_state;
mod configuration;
mod diagnostic;
mod json;
mod keys;
mod module;
mod origin;
mod reason;
mod shared_str;
mod stack;
mod unmasked;
mod value;
mod values;

use std::collections::HashMap;
use std::ops::Index;
use std::sync::OnceLock;

pub use action::{Action, ChangeKind, Counts, ReplaceOrder};
pub use address::{Address, AddressStep, ResourceMode, is_redacted_by_ci};
pub use annotations::Annotations;
pub use apply_log::{ApplyLog, Operation, OperationKind, OperationState};
pub use change::{Change, Import, ObjectRef, Outcome, Section, Trigger, TriggerTiming};
pub use config_and_state::{
    ConfigAndState, Files, ModuleSource, ObjectKey, Source, StateDependencies,
};
pub use configuration::{
    Argument, Arguments, Configuration, Declaration, DeclarationName, Location, Module, ModuleCall,
    Provisioner, Reference,
};
pub use diagnostic::{Diagnostic, Severity};
pub use keys::{closing_quote, without_keys};
pub use module::{BlockAddress, ModuleInstance, ModulePath, join_with_dot};
pub use origin::Origin;
pub use reason::Reason;
pub use shared_str::SharedStr;
pub use stack::{
    Commit, Completeness, Engine, InputFormat, MockOutputs, PlanMode, Stack, Status, Variable,
    write_variables,
};
pub use unmasked::Unmasked;
pub use value::{AttributePath, Map, PathStep, Side, Value};
pub use values::{BeforeAfter, LazyValues, NoValues, ValueProblem};

/// Everything that was read from the inputs: one stack for each root module's plan.
pub struct Plan {
    stacks: Vec<Stack>,
    /// For each stack, the id of its first change.
    first_ids: Vec<usize>,
    /// For each change id, its stack.
    stack_of: Vec<StackId>,
    /// For each change id, its summary.
    summaries: Vec<ChangeSummary>,
    /// The stack for each `stack_key`, filled on first use.
    by_key: OnceLock<HashMap<Option<String>, StackId>>,
    /// Diagnostics that belong to no stack.
    pub diagnostics: Unmasked<Vec<Diagnostic>>,
}

/// The fields of a change that are counted. The explorer counts every change each time it draws,
/// and this compact copy makes that cache-friendly.
#[derive(Clone, Copy)]
struct ChangeSummary {
    kind: Option<ChangeKind>,
    is_planned: bool,
    outcome: Option<Outcome>,
}

/// The index of a change in its plan, in display order. It means nothing in another plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChangeId(u32);

/// Identifies a change by its stack and its address, and so holds across plans.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChangeKey {
    stack: Option<String>,
    section: Section,
    object: ObjectKey,
}

/// The index of a stack in its plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StackId(u32);

impl ChangeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl StackId {
    pub const FIRST: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Plan {
    pub fn new(mut stacks: Vec<Stack>) -> Self {
        let mut first_ids = Vec::new();
        let mut stack_of = Vec::new();
        for (stack, id) in stacks.iter_mut().zip(0..) {
            stack.changes.sort_by(|a, b| a.sort_key().cmp(&b.sort_key()));
            first_ids.push(stack_of.len());
            stack_of.extend(stack.changes.iter().map(|_| StackId(id)));
        }
        let summary = |change: &Change| ChangeSummary {
            kind: change.kind(),
            is_planned: change.is_planned(),
            outcome: change.outcome,
        };
        let summaries = stacks.iter().flat_map(|stack| &stack.changes).map(summary).collect();
        Self {
            stacks,
            first_ids,
            stack_of,
            summaries,
            by_key: OnceLock::new(),
            diagnostics: Unmasked::default(),
        }
    }

    pub fn into_stacks(self) -> Vec<Stack> {
        self.stacks
    }

    /// The stacks, for changing anything but their changes and names.
    pub fn stacks_mut(&mut self) -> &mut [Stack] {
        &mut self.stacks
    }

    /// The number of change ids, those of no-ops included.
    pub fn id_count(&self) -> usize {
        self.stack_of.len()
    }

    pub fn stacks(&self) -> impl ExactSizeIterator<Item = (StackId, &Stack)> {
        let numbered = self.stacks.iter().enumerate();
        numbered.map(|(n, stack)| (StackId(n as u32), stack))
    }

    /// The name by which marks and `--stack` know a stack. Among several stacks, an unnamed one
    /// goes by its number.
    pub fn stack_key(&self, id: StackId) -> Option<String> {
        match &self[id].name {
            None if self.stacks.len() > 1 => Some((id.index() + 1).to_string()),
            name => name.clone(),
        }
    }

    /// The stack of this plan that corresponds to the stack `theirs` of `other`. If each plan has a
    /// single stack, their names need not match.
    pub fn matching_stack(&self, other: &Self, theirs: StackId) -> Option<StackId> {
        let both_have_one_stack = self.stacks.len() == 1 && other.stacks.len() == 1;
        if both_have_one_stack {
            Some(StackId::FIRST)
        } else {
            self.stack_with_key(&other.stack_key(theirs))
        }
    }

    pub fn stack_with_key(&self, key: &Option<String>) -> Option<StackId> {
        let by_key = self.by_key.get_or_init(|| {
            // In reverse, so that the first of several stacks with one key wins.
            let last_first = (0..self.stacks.len() as u32).rev().map(StackId);
            last_first.map(|id| (self.stack_key(id), id)).collect()
        });
        by_key.get(key).copied()
    }

    pub fn change_key(&self, id: ChangeId) -> ChangeKey {
        let (stack, change) = (self.stack_key(self.stack_of(id)), &self[id]);
        ChangeKey { stack, section: change.section, object: change.object_key() }
    }

    /// The id of the change with this `key`. If there is none, the id that it would be sorted
    /// before, which may be past the last. `None` if the plan lacks its stack.
    pub fn position_of(&self, key: &ChangeKey) -> Option<ChangeId> {
        let stack = self.stack_with_key(&key.stack)?;
        let wanted = (key.section, &key.object.address, &key.object.deposed);
        let at = self[stack].changes.partition_point(|change| change.sort_key() < wanted);
        Some(ChangeId((self.first_ids[stack.index()] + at) as u32))
    }

    /// The id of the change with this `key`.
    pub fn find(&self, key: &ChangeKey) -> Option<ChangeId> {
        self.position_of(key)
            .filter(|id| id.index() < self.id_count() && self.change_key(*id) == *key)
    }

    pub fn stack_of(&self, id: ChangeId) -> StackId {
        self.stack_of[id.index()]
    }

    /// Every entry of a stack, no-ops included.
    pub fn entries_of(&self, stack: StackId) -> impl Iterator<Item = (ChangeId, &Change)> {
        let first = self.first_ids[stack.index()] as u32;
        (first..).map(ChangeId).zip(&self[stack].changes)
    }

    /// Every entry of every stack, no-ops included.
    pub fn entries(&self) -> impl Iterator<Item = (ChangeId, &Change)> {
        self.stacks().flat_map(|(id, _)| self.entries_of(id))
    }

    /// Every entry except the no-ops.
    pub fn changes(&self) -> impl Iterator<Item = (ChangeId, &Change)> {
        self.entries().filter(|(_, change)| change.kind().is_some())
    }

    /// The ids of the entries that `changes` yields.
    pub fn ids(&self) -> impl Iterator<Item = ChangeId> {
        self.summaries
            .iter()
            .zip(0..)
            .filter(|(summary, _)| summary.kind.is_some())
            .map(|(_, id)| ChangeId(id))
    }

    /// The part of `ids`, which must be ascending, that is in `stack`.
    pub fn ids_in_stack<'a>(&self, stack: StackId, ids: &'a [ChangeId]) -> &'a [ChangeId] {
        let start = ids.partition_point(|id| self.stack_of(*id) < stack);
        &ids[start..ids.partition_point(|id| self.stack_of(*id) <= stack)]
    }

    /// The entry for the current (not deposed) object at `address`, whether it changes or not.
    pub fn resource(&self, stack: StackId, address: &Address) -> Option<ChangeId> {
        let key = (Section::Resource, address, &None);
        let found = self[stack].changes.binary_search_by(|change| change.sort_key().cmp(&key));
        found.ok().map(|at| ChangeId((self.first_ids[stack.index()] + at) as u32))
    }

    /// Counts the planned changes among `ids` by kind.
    pub fn count(&self, ids: impl IntoIterator<Item = ChangeId>) -> Counts {
        let summaries = ids.into_iter().map(|id| self.summaries[id.index()]);
        summaries.filter(|summary| summary.is_planned).filter_map(|summary| summary.kind).collect()
    }

    pub fn outcome(&self, id: ChangeId) -> Option<Outcome> {
        self.summaries[id.index()].outcome
    }

    /// Whether an apply destroyed the object to replace it, and stopped before the new one was made.
    pub fn is_not_recreated(&self, id: ChangeId) -> bool {
        let destroyed = &self[self.stack_of(id)].not_recreated;
        self.outcome(id) == Some(Outcome::NotRecreated)
            || !destroyed.is_empty()
                && self[id].is_planned()
                && destroyed.contains(&self[id].address)
    }
}

impl Index<StackId> for Plan {
    type Output = Stack;

    fn index(&self, id: StackId) -> &Stack {
        &self.stacks[id.index()]
    }
}

impl Index<ChangeId> for Plan {
    type Output = Change;

    fn index(&self, id: ChangeId) -> &Change {
        let stack = self.stack_of(id);
        &self[stack].changes[id.index() - self.first_ids[stack.index()]]
    }
}
