//! A loaded plan: the plan, what is computed from it, and its review.
//!
//! Every command and the explorer work on a `LoadedPlan`. Its `Analysis` depends on the plan alone,
//! and its `Review` is the part that changes. The other files here answer questions about the two:
//! `check`, `exports`, `approval` and `outline`.

mod approval;
mod arrangement;
mod check;
mod exports;
mod facts;
mod findings;
mod outline;
mod problems;
mod since;

use std::collections::HashMap;
use std::sync::Arc;

pub use approval::{Approval, OnRejected};
pub use arrangement::{Arrangement, Chapter, Heading};
pub use check::{Checked, Denial, Notice, StackViolation, Violation};
pub use exports::{NoExport, Printout};
pub use findings::Findings;
pub use outline::{Item, Leaf, Node, Outline, RowId, Section};
pub use problems::{Problem, ProblemId};

use crate::diff::Masked;
use crate::insight::Rules;
use crate::plan::{ChangeId, Plan};
use crate::query::{Candidate, Doubt, Looseness, Query, Selection};
use crate::review::{Decision, Marks, Review, Store, StoreError, Verdict};
use crate::targeting::Pulled;

/// One plan with its analysis and the decisions on it.
pub struct Analysis {
    pub findings: Arc<Findings>,
    pub review: Review,
    /// The changes that the approved ones pull in. `None` unless the explorer has worked them out.
    pub pulled: Option<HashMap<ChangeId, Pulled>>,
}

/// A reviewer's note that is safe to show.
pub struct ShownNote<'a> {
    pub by: &'a str,
    pub text: Masked<String>,
}

/// Why a valid query cannot be answered for this input.
#[derive(Debug, thiserror::Error)]
pub enum Unanswerable {
    #[error(
        "the query asks about attributes, and the `plan -json` stream holds none. \
         Give it the saved plan"
    )]
    NoAttributes,
    #[error("is:new, is:different and is:same need --since OLD_PLAN")]
    NoOlderPlan,
}

impl Analysis {
    /// A plan on which nothing is decided yet. `baseline` is the older plan of `--since`.
    pub fn new(plan: Plan, older: Option<Arc<Plan>>, rules: Rules) -> Self {
        Self {
            pulled: None,
            review: Review::new(&plan),
            findings: Arc::new(Findings::new(plan, older, rules)),
        }
    }

    /// Restores the decisions from a review file, and returns all marks in that file.
    pub fn restore(&mut self, store: &Store) -> Result<Marks, StoreError> {
        let marks = store.load()?;
        self.review.merge(self.findings.marker().decisions(&marks, store.lifetime, |_| true));
        Ok(marks)
    }

    pub fn plan(&self) -> &Plan {
        &self.findings.plan
    }

    pub fn ensure_answerable(&self, query: &Query) -> Result<(), Unanswerable> {
        if query.looks_inside()
            && self.plan().stacks().any(|(_, stack)| !stack.format.has_attributes())
        {
            Err(Unanswerable::NoAttributes)
        } else if query.compares_plans() && self.findings.older.is_none() {
            Err(Unanswerable::NoOlderPlan)
        } else {
            Ok(())
        }
    }

    /// Fails like `ensure_supported`, or else returns the terms of `query` that look like mistakes.
    pub fn validate(&self, query: &Query) -> Result<Vec<Doubt>, Unanswerable> {
        self.ensure_answerable(query)?;
        Ok(query.doubts(self.plan()))
    }

    /// Whether `select` can answer without first diffing every change.
    pub fn is_ready_for(&self, query: &Query) -> bool {
        !query.looks_inside() || self.findings.insights_so_far().is_some()
    }

    /// The changes that match `query`.
    pub fn select(&self, query: &Query, looseness: Looseness) -> Selection {
        let plan = self.plan();
        let looks_inside = query.looks_inside();
        if !self.is_ready_for(query) {
            self.findings.prepare_search();
        }
        let stacks: Vec<_> =
            plan.stacks().map(|(id, _)| plan.stack_key(id).unwrap_or_default()).collect();
        let candidate = |(id, change)| Candidate {
            id,
            change,
            stack: &stacks[plan.stack_of(id).index()],
            verdict: self.review.verdict(id),
            was_rejected: self.review.was_rejected(id),
            drifted: self.findings.drift_of(id).is_some(),
            inside: looks_inside.then(|| self.findings.searchable(id)),
            risk: looks_inside.then(|| self.findings.facts(id).risk.level),
            since: looks_inside.then(|| self.findings.facts(id).since).flatten(),
        };
        query.select(&plan.changes().map(candidate).collect::<Vec<_>>(), looseness)
    }

    /// The notes on a change, oldest first.
    pub fn notes(&self, id: ChangeId) -> Vec<ShownNote<'_>> {
        let notes = self.review.decision(id).into_iter().flat_map(Decision::notes);
        notes
            .map(|note| ShownNote { by: &note.by, text: self.findings.secrets.mask(&note.text) })
            .collect()
    }

    /// The notes on a change in one line, with their authors if there are several.
    pub fn note(&self, id: ChangeId) -> Option<String> {
        match &self.notes(id)[..] {
            [] => None,
            [note] => Some(note.text.to_string()),
            notes => Some(
                Vec::from_iter(notes.iter().map(|n| format!("{}: {}", n.by, *n.text))).join("; "),
            ),
        }
    }

    pub fn all_ids(&self) -> impl Iterator<Item = ChangeId> {
        self.plan().ids()
    }

    pub fn with_verdict(&self, verdict: Verdict) -> Vec<ChangeId> {
        self.all_ids().filter(|id| self.review.verdict(*id) == Some(verdict)).collect()
    }

    /// Why the approved changes pull in the change `id`, if they are known to.
    pub fn pull_in(&self, id: ChangeId) -> Option<&Pulled> {
        self.pulled.as_ref()?.get(&id)
    }
}
