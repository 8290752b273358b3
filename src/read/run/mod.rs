//! A run is what a log shows of one invocation of Terraform. This module collects runs, checks each
//! against its `Plan:` line, and merges them into stacks.

mod blame;
mod join;
mod likeness;
mod merge;
mod open;
mod progress;
mod summary;

pub use join::join_applies;
pub use merge::merge;
pub use open::Runs;
pub use progress::{Progress, Stage};
pub use summary::Summary;

use std::collections::HashMap;

use crate::plan::{Action, Address, Apply, Change, Goal, Stack, Subject};

/// A stack that is still being read.
#[derive(Default)]
pub struct Run {
    pub stack: Stack,
    /// The heading above the run, which names it if nothing better does.
    caption: Option<String>,
    pub phase: Phase,
    /// The counts of its `Plan:` line.
    summary: Option<Summary>,
    pub apply: Apply,
    /// The `id` of each object that was refreshed.
    refreshed: HashMap<Address, Box<str>>,
    /// For a `-json` stream, the time of its first event.
    pub started: Option<String>,
    /// For the `-json` stream of an apply, the counts of its last summary.
    pub applied: Option<Summary>,
    /// A sentence on each part that is known to be missing.
    pub missing: Vec<String>,
    /// Whether the run is plan JSON or a saved plan, which need no check against a `Plan:` line.
    pub is_document: bool,
}

/// How far Terraform has got with printing its plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    #[default]
    Silent,
    /// The notes on changes made outside Terraform.
    Drift,
    /// The key to the symbols.
    Legend,
    Changes,
    Concluded,
}

impl Run {
    /// The run for a stack that was read from plan JSON or a saved plan.
    pub fn whole(stack: Stack) -> Self {
        Self { stack, phase: Phase::Concluded, is_document: true, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.phase == Phase::Silent
            && self.stack.diagnostics.expose().is_empty()
            && !self.apply.has_begun()
    }

    /// How many reasons there are to doubt that the run is complete.
    pub fn flaws(&self) -> usize {
        self.missing.len() + usize::from(self.shortfall().is_some())
    }

    fn resources(&self) -> impl Iterator<Item = &Change> {
        self.stack.changes.iter().filter(|change| change.subject == Subject::Resource)
    }

    /// Says how the listed changes disagree with the `Plan:` line, or that the line is missing.
    fn shortfall(&self) -> Option<String> {
        if self.is_document {
            return None;
        }
        let listed = Summary::of(&self.stack.changes);
        match &self.summary {
            Some(said) if said.agrees_with(&listed) => None,
            Some(said) => Some(format!("The plan has {said}, but the input lists {listed}")),
            // The stream of `apply FILE` lists the plan, and sums up only the apply.
            None if self.applied.as_ref().is_some_and(|said| said.agrees_with(&listed)) => None,
            None if self.started.is_some()
                && self.apply.has_begun()
                && self.stack.status.errored =>
            {
                None
            }
            None if self.resources().next().is_some() => {
                Some("The input has no `Plan:` line, so changes may be missing".to_owned())
            }
            None if self.phase == Phase::Concluded || self.stack.status.errored => None,
            None if self.apply.has_begun() => {
                Some("The log shows an apply, but not its plan".to_owned())
            }
            None => Some("The input ends before the plan does".to_owned()),
        }
    }

    fn into_stack(mut self) -> Stack {
        self.apply.is_damaged = !self.missing.is_empty();
        let missing: Vec<_> = self.shortfall().into_iter().chain(self.missing.drain(..)).collect();
        if !self.is_document && self.stack.goal == Goal::Normal && self.only_destroys() {
            self.stack.goal = Goal::PerhapsDestroy;
        }
        let mut stack = self.stack;
        if let Some((first, more)) = missing.split_first() {
            stack.mark_incomplete(first.clone(), more);
        }
        blame::place_errors(&mut stack);
        self.apply.record_in(&mut stack);
        stack
    }

    fn only_destroys(&self) -> bool {
        let current = || self.resources().filter(|change| change.deposed.is_none());
        current().any(|change| change.action == Action::Delete)
            && current()
                .all(|c| matches!(c.action, Action::Delete | Action::Forget) && c.reason.is_none())
    }
}
