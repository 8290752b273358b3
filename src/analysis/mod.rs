//! A loaded plan: the plan, what is computed from it, and its review.
//!
//! Every command and the explorer work on a `LoadedPlan`. Its `Analysis` depends on the plan alone,
//! and its `Review` is the part that changes. The other files here answer one kind of
//! question about the two each.

mod approval;
mod assessment;
mod baseline;
mod causes;
mod check;
mod diagnostics;
mod exports;
mod facts;
mod group_by;
mod left_dependents;
mod outline;
mod overview;
mod peers;
mod refactor;
mod results;

use std::collections::HashMap;
use std::sync::Arc;

pub use approval::{Approval, OnRejected};
pub use assessment::Assessment;
pub use causes::CauseRef;
pub use check::{CheckResult, DenyRule, Notice, StackViolation, Violation};
pub use diagnostics::{DiagnosticId, MaskedDiagnostic};
pub use exports::{ExportOutput, NothingToExport};
pub use group_by::{Group, GroupBy, GroupHeading};
pub use outline::{LeafRow, Outline, OutlineOptions, OutlineRow, OutlineSection, RowId, RowKind};
pub use overview::{Overview, RiskGroup};
pub use peers::{PeerDifference, Peers};
pub use results::Analysis;

use crate::diff::Masked;
use crate::insight::Rules;
use crate::plan::{ChangeId, Plan, StackId};
use crate::query::{Candidate, MatchMode, Query, QueryWarning, Selection};
use crate::review::{self, Decision, Marks, Review, ReviewFile, ReviewFileError, Verdict};
use crate::targeting::PullIn;

/// One plan with its analysis and the decisions on it.
pub struct LoadedPlan {
    pub analysis: Arc<Analysis>,
    pub review: Review,
    /// The changes that the approved ones pull in. `None` unless the explorer has worked them out.
    pub pull_ins: Option<HashMap<ChangeId, PullIn>>,
}

/// A reviewer's note that is safe to show.
pub struct MaskedNote<'a> {
    pub by: &'a str,
    pub text: Masked<String>,
}

/// Why a valid query cannot be answered for this input.
#[derive(Debug, thiserror::Error)]
pub enum UnsupportedQuery {
    #[error(
        "the query asks about attributes, and the `plan -json` stream holds none. \
         Give it the saved plan"
    )]
    StreamHasNoAttributes,
    #[error("is:new, is:different and is:same need --since OLD_PLAN")]
    NoOlderPlan,
    #[error("is:mine needs --base REF, or --since with an older saved plan")]
    NoOlderSource,
}

impl LoadedPlan {
    /// A plan on which nothing is decided yet. `baseline` is the older plan of `--since`.
    pub fn new(plan: Plan, baseline: Option<Arc<Plan>>, rules: Rules) -> Self {
        Self::undecided(Arc::new(Analysis::new(plan, baseline, rules)))
    }

    /// The plan of `analysis`, with nothing decided.
    pub fn undecided(analysis: Arc<Analysis>) -> Self {
        Self { pull_ins: None, review: Review::new(&analysis.plan), analysis }
    }

    /// Restores the decisions from a review file, and returns all marks in that file.
    pub fn restore_marks(&mut self, review_file: &ReviewFile) -> Result<Marks, ReviewFileError> {
        let marks = review_file.load()?;
        self.review.merge(self.analysis.mark_context().decisions(
            &marks,
            review_file.lifetime,
            |_| true,
        ));
        Ok(marks)
    }

    /// Restores the decisions on one stack, without the cost of fingerprinting the others.
    pub fn restore_marks_of(
        &mut self,
        stack: StackId,
        review_file: &ReviewFile,
    ) -> Result<(), ReviewFileError> {
        let (marks, context) = (review_file.load()?, self.analysis.mark_context());
        let is_wanted = |mark: &_| context.is_about(stack, mark);
        self.review.merge(context.decisions(&marks, review_file.lifetime, is_wanted));
        Ok(())
    }

    pub fn plan(&self) -> &Plan {
        &self.analysis.plan
    }

    pub fn ensure_supported(&self, query: &Query) -> Result<(), UnsupportedQuery> {
        if query.needs_diff()
            && self.plan().stacks().any(|(_, stack)| !stack.format.has_attributes())
        {
            Err(UnsupportedQuery::StreamHasNoAttributes)
        } else if query.compares_plans() && self.analysis.baseline.is_none() {
            Err(UnsupportedQuery::NoOlderPlan)
        } else if query.compares_sources() && !self.analysis.knows_edits() {
            Err(UnsupportedQuery::NoOlderSource)
        } else {
            Ok(())
        }
    }

    /// Fails like `ensure_supported`, or else returns the terms of `query` that look like mistakes.
    pub fn validate(&self, query: &Query) -> Result<Vec<QueryWarning>, UnsupportedQuery> {
        self.ensure_supported(query)?;
        Ok(query.warnings(self.plan()))
    }

    /// Whether `select` can answer without first diffing every change or finding the causes.
    pub fn is_ready_for(&self, query: &Query) -> bool {
        (!query.needs_diff() || self.analysis.insights_if_ready().is_some())
            && (!query.needs_causes() || self.analysis.are_causes_ready())
    }

    /// The changes that match `query`.
    pub fn select(&self, query: &Query, match_mode: MatchMode) -> Selection {
        let plan = self.plan();
        let (needs_diff, needs_causes) = (query.needs_diff(), query.needs_causes());
        if needs_diff && !self.is_ready_for(query) {
            self.analysis.prepare_search();
            self.analysis.insights();
        }
        let stacks: Vec<_> =
            plan.stacks().map(|(id, _)| plan.stack_key(id).unwrap_or_default()).collect();
        let user = review::reviewer();
        let candidate = |(id, change)| Candidate {
            id,
            change,
            stack: &stacks[plan.stack_of(id).index()],
            verdict: self.review.verdict(id),
            reviewer: self.review.decision(id).and_then(|decision| decision.reviewer(&user)),
            was_rejected: self.review.was_rejected(id),
            drifted: self.analysis.drift_of(id).is_some(),
            search_index: needs_diff.then(|| self.analysis.search_index(id)),
            risk: needs_diff.then(|| self.analysis.risk(id)),
            is_renamed: needs_diff && self.analysis.rename_if_ready(id).is_some(),
            since: needs_diff.then(|| self.analysis.facts(id).since).flatten(),
            causes: needs_causes.then(|| self.analysis.causes_in_stack_of(id)),
        };
        query.select(&plan.changes().map(candidate).collect::<Vec<_>>(), match_mode)
    }

    /// The notes on a change, oldest first.
    pub fn notes(&self, id: ChangeId) -> Vec<MaskedNote<'_>> {
        let notes = self.review.decision(id).into_iter().flat_map(Decision::notes);
        notes
            .map(|note| MaskedNote { by: &note.by, text: self.analysis.secrets.mask(&note.text) })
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
    pub fn pull_in(&self, id: ChangeId) -> Option<&PullIn> {
        self.pull_ins.as_ref()?.get(&id)
    }
}
