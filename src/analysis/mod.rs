//! A plan together with its marks and with what has been found out about it.

mod arrangement;
mod check;
mod exports;
mod facts;
mod findings;
mod keeper;
mod outline;
mod problems;
mod since;

use std::collections::HashMap;
use std::sync::Arc;

pub use arrangement::{Arrangement, Chapter, Heading};
pub use check::Denial;
pub use exports::{NoExport, Printout};
pub use findings::Findings;
pub use keeper::{Keeper, News};
pub use outline::{Item, Leaf, Node, Outline, Section};
pub use problems::{Problem, ProblemId};

use crate::diff::Masked;
use crate::insight::Rules;
use crate::plan::{Action, Change, ChangeId, Kind, Plan};
use crate::query::{Candidate, Looseness, Query, Selection};
use crate::review::{Decision, Marks, Review, Store, StoreError, Verdict};

pub struct Analysis {
    pub findings: Arc<Findings>,
    pub review: Review,
    /// The changes that the approved ones bring along, each with the reason.
    pub pulled: HashMap<ChangeId, String>,
}

pub struct ShownNote<'a> {
    pub by: &'a str,
    pub text: Masked<String>,
}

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
    /// `older` is the plan to compare it with.
    pub fn new(plan: Plan, older: Option<Plan>, rules: Rules) -> Self {
        Self {
            pulled: HashMap::new(),
            review: Review::new(&plan),
            findings: Arc::new(Findings::new(plan, older, rules)),
        }
    }

    /// Takes in the stored marks, and returns them.
    pub fn restore(&mut self, store: &Store) -> Result<Marks, StoreError> {
        let marks = store.load()?;
        self.review.merge(self.findings.marker().decisions(&marks, store.lifetime, |_| true));
        Ok(marks)
    }

    pub fn plan(&self) -> &Plan {
        &self.findings.plan
    }

    pub fn ensure_answerable(&self, query: &Query) -> Result<(), Unanswerable> {
        if query.looks_inside() && self.plan().stacks().any(|(_, stack)| stack.lacks_values) {
            Err(Unanswerable::NoAttributes)
        } else if query.compares_plans() && self.findings.older.is_none() {
            Err(Unanswerable::NoOlderPlan)
        } else {
            Ok(())
        }
    }

    /// Whether `select` can answer without first diffing every change.
    pub fn is_ready_for(&self, query: &Query) -> bool {
        !query.looks_inside() || self.findings.insights_so_far().is_some()
    }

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

    /// The oldest first.
    pub fn notes(&self, id: ChangeId) -> Vec<ShownNote<'_>> {
        let notes = self.review.decision(id).into_iter().flat_map(Decision::notes);
        notes
            .map(|note| ShownNote { by: &note.by, text: self.findings.secrets.mask(&note.text) })
            .collect()
    }

    /// All of its notes in one line, with their authors if they are several.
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
}

/// Its action, or `move` or `import` if that is all that happens.
fn verb(change: &Change) -> &str {
    match change.action {
        Action::NoOp => change.kind().map_or("", Kind::name),
        _ => change.action.name(),
    }
}
