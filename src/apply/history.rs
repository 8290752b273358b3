//! What the earlier plans and runs mean for the next plan, and for the summary.

use std::collections::{BTreeMap, HashSet};
use std::ops::Index;
use std::sync::Arc;

use super::result::RunResult;
use crate::analysis::Analysis;
use crate::diff::{Masked, Secrets};
use crate::plan::{Address, ChangeId, ChangeKind, Outcome, Plan, Stack, StackId};
use crate::targeting::{EngineOption, PlanOptions};

#[derive(Default)]
pub struct ApplyHistory {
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

impl ApplyHistory {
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
        let has_succeeded = is_planned(&analysis.plan);
        if has_succeeded || self.plan.is_none() && self.last_run.is_none() {
            self.secrets = analysis.secrets.clone();
        }
        // Someone else may have created an object again meanwhile.
        for ((id, stack), history) in analysis.plan.stacks().zip(&mut self.stacks) {
            let is_unchanged = |at: &Address| {
                analysis.plan.resource(id, at).is_some_and(|id| !analysis.plan[id].is_planned())
            };
            history
                .not_recreated
                .retain(|address| !(stack.status.is_ok() && is_unchanged(address)));
        }
        self.is_run_followed_up |= has_succeeded;
        self.plan = Some(Arc::clone(analysis));
    }

    pub fn record_run(&mut self, run: &Arc<RunResult>) {
        let plan = &run.analysis.plan;
        self.applied.extend(run.applied().filter_map(|id| plan[id].kind()));
        for (id, result) in &run.stacks {
            let stack = &mut self.stacks[id.index()];
            let changed = result.changed();
            if !changed.is_empty() {
                stack.requests = requests(plan, *id, &changed);
            }
            if !changed.is_empty() || result.is_complete {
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
            stacks[id.index()].diagnostics.extend(result.problems().map(|each| (**each).clone()));
        }
    }

    /// The last run, unless a plan has succeeded since.
    pub fn run_to_follow_up(&self) -> Option<&RunResult> {
        self.last_run.as_deref().filter(|_| !self.is_run_followed_up)
    }
}

impl Index<StackId> for ApplyHistory {
    type Output = StackHistory;

    fn index(&self, id: StackId) -> &StackHistory {
        &self.stacks[id.index()]
    }
}

/// The options that ask for the changes of `stack`, except for the `changed` ones, which are ascending.
fn requests(plan: &Plan, stack: StackId, changed: &[ChangeId]) -> Vec<String> {
    let left = plan.entries_of(stack).filter(|(id, _)| changed.binary_search(id).is_err());
    left.filter_map(|(_, change)| EngineOption::requesting(change)).map(|o| o.to_string()).collect()
}

/// Whether the plan of every stack has succeeded.
pub fn is_planned(plan: &Plan) -> bool {
    plan.stacks().all(|(_, stack)| stack.status.is_ok())
}

/// Whether every stack was planned, and none has anything to apply.
pub fn changes_nothing(plan: &Plan) -> bool {
    is_planned(plan) && plan.stacks().all(|(_, stack)| !stack.changes_state())
}
