//! What came of one run, stack by stack.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::schedule::Results;
use crate::analysis::Analysis;
use crate::diff::{Masked, Secrets};
use crate::plan::{Address, ChangeId, Diagnostic, Outcome, Severity, StackId};

/// The result of applying one `ApplySelection`.
pub struct RunResult {
    /// The plan that was reviewed.
    pub analysis: Arc<Analysis>,
    pub stacks: Results<StackId, StackResult>,
}

/// How a run ended for one stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StackOutcome {
    /// Nothing of it was to be applied.
    #[default]
    Untouched,
    Applied,
    /// Its plan or its apply failed.
    Failed,
    /// What would have been applied is not what was reviewed.
    CheckFailed,
    /// It is a Terragrunt unit that has to wait for another, or for a new review.
    HeldBack,
    /// The user stopped the run.
    Stopped,
}

#[derive(Default)]
pub struct StackResult {
    pub outcome: StackOutcome,
    /// How far each change got that the apply was given.
    pub changes: BTreeMap<ChangeId, Outcome>,
    /// What went wrong, and the warnings of the apply.
    pub diagnostics: Vec<Masked<Diagnostic>>,
    /// Whether the stack is known to have nothing left to apply.
    pub is_complete: bool,
    /// The outputs that the apply changed. A sensitive or removed one has no value.
    pub new_outputs: BTreeMap<Address, Option<Masked<String>>>,
    /// The secrets in the state after an apply that has generated some. They may reach its dependents.
    pub generated_secrets: Secrets,
    /// The outputs that change in the reviewed plan, and that the run has not changed so.
    pub pending_outputs: Vec<Address>,
    /// Whether a dependency's outputs have changed, and the stack has not been planned with them.
    pub has_outdated_inputs: bool,
}

impl RunResult {
    /// Whether all that was selected is applied, and no stack has failed.
    pub fn is_success(&self) -> bool {
        self.stacks.values().all(|stack| stack.outcome.is_success())
    }

    /// Whether there is nothing left to plan.
    pub fn is_complete(&self) -> bool {
        self.stacks.values().all(|stack| stack.is_complete)
    }

    /// Whether the engine has begun to work on any change.
    pub fn has_begun_any(&self) -> bool {
        let mut outcomes = self.stacks.values().flat_map(|stack| stack.changes.values());
        outcomes.any(|outcome| *outcome != Outcome::NotStarted)
    }

    /// The changes that the run has carried out in full.
    pub fn applied(&self) -> impl Iterator<Item = ChangeId> {
        let changes = self.stacks.values().flat_map(|stack| &stack.changes);
        changes.filter(|(_, outcome)| **outcome == Outcome::Applied).map(|(id, _)| *id)
    }
}

impl StackOutcome {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Untouched | Self::Applied)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Untouched => "nothing to apply",
            Self::Applied => "applied",
            Self::Failed => "failed",
            Self::CheckFailed => "check failed",
            Self::HeldBack => "held back",
            Self::Stopped => "stopped",
        }
    }
}

impl StackResult {
    /// The changes that the apply has carried out, in full or by half, ascending.
    pub fn changed(&self) -> Vec<ChangeId> {
        let has_changed = |outcome| {
            matches!(outcome, Outcome::Applied | Outcome::NotRecreated | Outcome::Deposed)
        };
        self.changes
            .iter()
            .filter(|(_, outcome)| has_changed(**outcome))
            .map(|(id, _)| *id)
            .collect()
    }

    /// Why the stack was not applied in full, without repeats.
    pub fn problems(&self) -> impl Iterator<Item = &Masked<Diagnostic>> {
        let mut seen = HashSet::new();
        self.diagnostics
            .iter()
            .filter(move |each| each.severity != Severity::Warning && seen.insert(*each))
    }
}
