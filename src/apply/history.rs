//! What the earlier plans and runs mean for the next plan, for the marks, and for the summary.

use std::collections::{BTreeMap, HashSet};
use std::ops::Index;
use std::sync::Arc;

use super::Driver;
use super::result::RunResult;
use crate::analysis::{Analysis, LoadedPlan};
use crate::diff::{Masked, Secrets, has_unknown_values};
use crate::plan::{Address, ChangeId, ChangeKind, Outcome, Plan, Severity, Stack, StackId};
use crate::query::Query;
use crate::review::{self, Verdict};
use crate::targeting::{EngineOption, PlanOptions};

#[derive(Default)]
pub struct History {
    /// The secrets of the last plan that did not fail.
    pub secrets: Secrets,
    /// The latest plan, unless a run has come after it.
    pub plan: Option<Arc<Analysis>>,
    pub last_run: Option<Arc<RunResult>>,
    /// Whether a plan has succeeded since `last_run`, and so has shown its errors and renewed its marks.
    is_run_followed_up: bool,
    /// The kind of each change that any run has applied.
    pub applied: Vec<ChangeKind>,
    pub stacks: Vec<StackHistory>,
}

#[derive(Default)]
pub struct StackHistory {
    /// The `-replace` and `-invoke` options that have not been applied yet.
    pub requests: Vec<String>,
    pub not_recreated: HashSet<Address>,
    /// The outputs that a run has changed.
    pub new_outputs: BTreeMap<Address, Option<Masked<String>>>,
    /// The outputs that the apply of a part has left behind.
    pub outdated_outputs: Vec<Address>,
}

impl History {
    pub fn new(plan: &Plan, options: &PlanOptions) -> Self {
        let stack = |_| StackHistory { requests: options.requests(), ..StackHistory::default() };
        Self { stacks: plan.stacks().map(stack).collect(), ..Self::default() }
    }

    /// Records a plan that the user gave, whose options are known only from its changes.
    pub fn record_given_plan(&mut self, analysis: &Arc<Analysis>) {
        for (id, _) in analysis.plan.stacks() {
            self.stacks[id.index()].requests = requests(&analysis.plan, id, &[]);
        }
        self.record_plan(analysis);
    }

    pub fn record_plan(&mut self, analysis: &Arc<Analysis>) {
        let has_succeeded = analysis.plan.stacks().all(|(_, stack)| stack.status.is_ok());
        if has_succeeded || self.plan.is_none() && self.last_run.is_none() {
            self.secrets = analysis.secrets.clone();
        }
        self.is_run_followed_up |= has_succeeded;
        self.plan = Some(Arc::clone(analysis));
    }

    pub fn record_run(&mut self, run: &Arc<RunResult>) {
        let plan = &run.analysis.plan;
        self.applied.extend(run.applied().filter_map(|id| plan[id].kind()));
        for (id, result) in &run.stacks {
            let stack = &mut self.stacks[id.index()];
            let spent = result.spent();
            if !spent.is_empty() {
                stack.requests = requests(plan, *id, &spent);
            }
            if !spent.is_empty() || result.is_complete {
                stack.outdated_outputs.clone_from(&result.pending_outputs);
            }
            stack.new_outputs.extend(result.new_outputs.clone());
            for (id, outcome) in &result.changes {
                match outcome {
                    Outcome::NotRecreated => {
                        _ = stack.not_recreated.insert(plan[*id].address.clone())
                    }
                    Outcome::Applied => _ = stack.not_recreated.remove(&plan[*id].address),
                    _ => {}
                }
            }
        }
        (self.last_run, self.plan, self.is_run_followed_up) = (Some(Arc::clone(run)), None, false);
    }

    /// Gives the `stacks` of a new plan what the runs have left: the objects to create again, and
    /// the errors of the last.
    pub fn annotate(&self, stacks: &mut [Stack]) {
        for (stack, history) in stacks.iter_mut().zip(&self.stacks) {
            stack.not_recreated.clone_from(&history.not_recreated);
        }
        for (id, result) in self.run_to_follow_up().iter().flat_map(|run| &run.stacks) {
            let problems =
                result.diagnostics.iter().filter(|each| each.severity != Severity::Warning);
            stacks[id.index()].diagnostics.extend(problems.map(|each| (**each).clone()));
        }
    }

    fn run_to_follow_up(&self) -> Option<&RunResult> {
        self.last_run.as_deref().filter(|_| !self.is_run_followed_up)
    }
}

impl Index<StackId> for History {
    type Output = StackHistory;

    fn index(&self, id: StackId) -> &StackHistory {
        &self.stacks[id.index()]
    }
}

/// The options that ask for the changes of `stack`, except for the `spent` ones, which are ascending.
fn requests(plan: &Plan, stack: StackId, spent: &[ChangeId]) -> Vec<String> {
    let left = plan.entries_of(stack).filter(|(id, _)| spent.binary_search(id).is_err());
    left.filter_map(|(_, change)| EngineOption::requesting(change)).map(|o| o.to_string()).collect()
}

// An error in saving these marks is ignored: they then stay stale or rejected, which passes nothing.
impl Driver {
    /// Renews the marks that have gone stale in the `later` plan only because the last run has made
    /// unknown values known. A change whose risk has risen needs a new review.
    pub(super) fn renew_marks(&self, history: &History, later: &Analysis) {
        let (Some(run), Ok(review_file)) = (history.run_to_follow_up(), self.loader.review_file())
        else {
            return;
        };
        let contexts = [run.analysis.mark_context(), later.mark_context()];
        let is_no_riskier =
            |old, new| later.facts(new).risk.level <= run.analysis.facts(old).risk.level;
        let applied_in = run.stacks.iter().filter(|(_, result)| !result.spent().is_empty());
        let _ = review_file.update(|marks| {
            applied_in
                .flat_map(|(id, _)| review::renew_marks(marks, *id, contexts, is_no_riskier))
                .collect()
        });
    }

    /// Brings the marks up to date before tfsift exits: it clears the rejections that are over, and
    /// plans once more if that could renew a mark.
    pub(super) fn settle_marks(&self, history: &mut History) {
        let Ok(review_file) = self.loader.review_file() else { return };
        let needs_plan =
            history.run_to_follow_up().filter(|_| history.plan.is_none()).is_some_and(|run| {
                let mut left = LoadedPlan::undecided(Arc::clone(&run.analysis));
                let plan = &run.analysis.plan;
                let may_be_renewed = |left: &LoadedPlan, id: ChangeId| {
                    matches!(left.review.verdict(id), Some(Verdict::Approved | Verdict::Rejected))
                        && has_unknown_values(&plan[id])
                };
                let mut applied_in =
                    run.stacks.iter().filter(|(_, r)| !r.is_complete && !r.spent().is_empty());
                applied_in.any(|(stack, _)| {
                    left.restore_marks_of(*stack, &review_file).is_ok()
                        && plan.entries_of(*stack).any(|(id, _)| may_be_renewed(&left, id))
                })
            });
        let applied = history.last_run.clone().filter(|run| run.is_success());
        let unchanged = history.plan.clone().filter(|analysis| changes_nothing(&analysis.plan));
        for analysis in applied.map(|run| Arc::clone(&run.analysis)).into_iter().chain(unchanged) {
            let _ = review_file
                .update(|marks| review::clear_outdated_rejections(marks, analysis.mark_context()));
        }
        if needs_plan && !self.is_stopping() {
            let _ = self.plan_all(history, &Query::default());
            // Nobody asked for that plan, so the summary does not go by it.
            history.plan = None;
        }
    }
}

/// Whether every stack was planned, and none has anything to apply.
pub fn changes_nothing(plan: &Plan) -> bool {
    plan.stacks().all(|(_, stack)| stack.status.is_ok() && !stack.changes_state())
}
