//! A run is the output of one `plan` or `apply`. This module collects runs, checks each against its
//! `Plan:` line, and merges them into stacks.

mod equivalence;
mod error_address;
mod join;
mod merge;
mod progress;
mod runs;
mod summary;

pub use join::attach_applies_to_plans;
pub use merge::merge;
pub use progress::{ProgressLine, Stage};
pub use runs::Runs;
pub use summary::PlanSummary;

use std::collections::HashMap;

use crate::plan::{Action, Address, ApplyLog, Change, PlanMode, Section, Stack};

/// The output of one `plan` or `apply`, and the stack that is being built from it.
#[derive(Default)]
pub struct Run {
    pub stack: Stack,
    /// The heading above the run, which names it if nothing better does.
    caption: Option<String>,
    pub phase: Phase,
    /// The counts of its `Plan:` line.
    summary: Option<PlanSummary>,
    /// What the progress lines say was applied.
    pub apply: ApplyLog,
    /// The `id` of each object that was refreshed.
    refreshed: HashMap<Address, Box<str>>,
    /// For a `-json` stream, the time of its first event.
    pub started: Option<String>,
    /// For the `-json` stream of an apply, the counts of its last summary.
    pub applied: Option<PlanSummary>,
    /// A sentence on each part that is known to be missing.
    pub missing_parts: Vec<String>,
    /// Whether the run is plan JSON or a saved plan, which need no check against a `Plan:` line.
    pub is_document: bool,
}

/// How far Terraform has got with printing its plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    #[default]
    NotStarted,
    /// The notes on changes made outside Terraform.
    Drift,
    /// The key to the symbols.
    Legend,
    /// The list of changes.
    Changes,
    /// The `Plan:` line, or whatever else ends a plan, has been read.
    Finished,
}

impl Run {
    /// The run for a stack that was read from plan JSON or a saved plan.
    pub fn from_document(stack: Stack) -> Self {
        Self { stack, phase: Phase::Finished, is_document: true, ..Self::default() }
    }

    /// Whether the run has no plan, no diagnostic and no apply.
    pub fn is_empty(&self) -> bool {
        self.phase == Phase::NotStarted
            && self.stack.diagnostics.expose().is_empty()
            && !self.apply.has_begun()
    }

    /// How many reasons there are to doubt that the run is complete.
    pub fn problem_count(&self) -> usize {
        self.missing_parts.len() + usize::from(self.summary_mismatch().is_some())
    }

    fn resources(&self) -> impl Iterator<Item = &Change> {
        self.stack.changes.iter().filter(|change| change.section == Section::Resource)
    }

    /// Says how the listed changes disagree with the `Plan:` line, or that the line is missing.
    fn summary_mismatch(&self) -> Option<String> {
        if self.is_document {
            return None;
        }
        let listed = PlanSummary::from_changes(&self.stack.changes);
        match &self.summary {
            Some(stated) if stated.agrees_with(&listed) => None,
            Some(stated) => Some(format!("The plan has {stated}, but the input lists {listed}")),
            // The stream of `apply FILE` lists the plan, and sums up only the apply.
            None if self.applied.as_ref().is_some_and(|stated| stated.agrees_with(&listed)) => None,
            // If that apply fails, its stream may have no summary at all.
            None if self.started.is_some()
                && self.apply.has_begun()
                && self.stack.status.errored =>
            {
                None
            }
            None if self.resources().next().is_some() => {
                Some("The input has no `Plan:` line, so changes may be missing".to_owned())
            }
            // A plan that changes no resource, or that failed, has no `Plan:` line.
            None if self.phase == Phase::Finished || self.stack.status.errored => None,
            None if self.apply.has_begun() => {
                Some("The log shows an apply, but not its plan".to_owned())
            }
            None => Some("The input ends before the plan does".to_owned()),
        }
    }

    /// Finishes the stack, which is incomplete if anything is missing.
    fn into_stack(mut self) -> Stack {
        self.apply.is_damaged = !self.missing_parts.is_empty();
        let missing: Vec<_> =
            self.summary_mismatch().into_iter().chain(self.missing_parts.drain(..)).collect();
        if !self.is_document
            && self.stack.mode == PlanMode::Normal
            && self.looks_like_destroy_plan()
        {
            self.stack.mode = PlanMode::MaybeDestroy;
        }
        let mut stack = self.stack;
        if let Some((first, more)) = missing.split_first() {
            stack.set_incomplete(first.clone(), more);
        }
        error_address::fill_error_addresses(&mut stack);
        self.apply.attach_to(&mut stack);
        stack
    }

    /// Whether the changes could be those of `plan -destroy`. In another plan, a deletion has a
    /// reason, such as that its block is gone.
    fn looks_like_destroy_plan(&self) -> bool {
        let not_deposed = || self.resources().filter(|change| change.deposed.is_none());
        not_deposed().any(|change| change.action == Action::Delete)
            && not_deposed()
                .all(|c| matches!(c.action, Action::Delete | Action::Forget) && c.reason.is_none())
    }
}
