//! A plan with all that has been found out about it, which can be shared with a worker.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;

use rayon::prelude::*;

use super::Leaf;
use super::facts::Facts;
use super::problems::{self, Problem, ProblemId};
use super::since::Older;
use super::verb;
use crate::diff::{Diff, Secrets};
use crate::graph::{Graph, Graphs};
use crate::insight::{Causes, Groups, Level, Renames, Rules};
use crate::plan::{Action, Address, ChangeId, Plan, StackId, Subject};
use crate::query::Searchable;
use crate::review::{Marker, Provisioners, Reads};

/// A body up to this size is diffed in a millisecond or two, so nobody need wait for the worker.
const LIGHT: usize = 32 << 10;

pub struct Findings {
    pub plan: Plan,
    pub secrets: Secrets,
    pub older: Option<Older>,
    rules: Rules,
    problems: Vec<Problem>,
    /// For a resource that has drifted, and for that drift itself, the entry of the drift.
    drift: HashMap<ChangeId, ChangeId>,
    /// The invocations that a change sets off.
    invocations: HashMap<ChangeId, Vec<ChangeId>>,
    facts: Vec<OnceLock<Facts>>,
    /// Apart from the facts, since each frame goes through all of these.
    high_risks: Vec<AtomicBool>,
    searchables: Vec<OnceLock<Searchable>>,
    graphs: Graphs,
    reads: Reads,
    provisioners: Provisioners,
    insights: OnceLock<Insights>,
}

/// What takes every change to tell.
pub struct Insights {
    pub groups: Groups,
    pub causes: Causes,
    pub renames: Renames,
}

impl Findings {
    pub(super) fn new(mut plan: Plan, older: Option<Plan>, rules: Rules) -> Self {
        let secrets = Secrets::of(std::iter::once(&plan).chain(&older));
        let older = older.map(|older| Older::new(older, &mut plan));
        let mut drift = HashMap::new();
        let mut invocations: HashMap<_, Vec<_>> = HashMap::new();
        for (id, change) in plan.entries() {
            let resource = |address| plan.resource(plan.stack_of(id), address);
            if change.subject == Subject::Drift {
                drift.insert(id, id);
                if let Some(own) = resource(&change.address) {
                    drift.insert(own, id);
                }
            } else if let Some(trigger) =
                change.trigger.as_ref().and_then(|t| resource(&t.resource))
            {
                invocations.entry(trigger).or_default().push(id);
            }
        }
        Self {
            problems: problems::of(&plan, &secrets),
            facts: (0..plan.id_count()).map(|_| OnceLock::new()).collect(),
            high_risks: (0..plan.id_count()).map(|_| AtomicBool::new(false)).collect(),
            searchables: (0..plan.id_count()).map(|_| OnceLock::new()).collect(),
            graphs: Graphs::of(&plan),
            reads: Reads::of(&plan),
            provisioners: Provisioners::of(&plan),
            insights: OnceLock::new(),
            plan,
            secrets,
            older,
            rules,
            drift,
            invocations,
        }
    }

    pub fn marker(&self) -> Marker<'_> {
        let Self { plan, secrets, graphs, reads, provisioners, .. } = self;
        Marker { plan, secrets, graphs, reads, provisioners }
    }

    pub fn graph(&self, stack: StackId) -> &Graph {
        self.graphs.get(&self.plan, stack)
    }

    /// Keeps the change's facts while its diff is at hand.
    pub fn diff(&self, id: ChangeId) -> Diff {
        let diff = Diff::of(&self.plan[id], &self.secrets);
        self.facts[id.index()].get_or_init(|| {
            let change = &self.plan[id];
            let since = self.older.as_ref().and_then(|older| older.since(&self.plan, id));
            let facts = Facts::of(change, &diff, &self.rules, since);
            self.high_risks[id.index()].store(facts.risk.level == Level::High, Ordering::Relaxed);
            facts
        });
        diff
    }

    pub fn facts(&self, id: ChangeId) -> &Facts {
        if self.facts[id.index()].get().is_none() {
            self.diff(id);
        }
        self.facts[id.index()].wait()
    }

    /// The facts, unless finding them would keep the user waiting.
    pub fn facts_at_hand(&self, id: ChangeId) -> Option<&Facts> {
        if self.is_light(id) { Some(self.facts(id)) } else { self.facts[id.index()].get() }
    }

    /// False until the change has been looked at.
    pub fn is_known_high_risk(&self, id: ChangeId) -> bool {
        self.high_risks[id.index()].load(Ordering::Relaxed)
    }

    pub fn searchable(&self, id: ChangeId) -> &Searchable {
        self.searchables[id.index()].get_or_init(|| Searchable::of(&self.diff(id)))
    }

    pub fn is_light(&self, id: ChangeId) -> bool {
        self.plan[id].body.size() <= LIGHT
    }

    /// `None` until every change has been looked at.
    pub fn insights_so_far(&self) -> Option<&Insights> {
        self.insights.get()
    }

    pub fn insights(&self) -> &Insights {
        self.insights.get_or_init(|| {
            let plan = &self.plan;
            self.for_each_change_in_parallel(|id| _ = self.facts(id));
            let mut causes = Causes::default();
            for (stack, _) in plan.stacks() {
                causes.add_stack(plan, stack, || self.graph(stack), |id| &self.facts(id).flow);
            }
            Insights {
                groups: Groups::new(plan, |id| self.facts(id).edit),
                causes,
                renames: Renames::new(plan, |id| &self.facts(id).likeness),
            }
        })
    }

    /// What is drawn uses the risks and insights that are known, so a report needs this first.
    pub fn finish(&self) {
        self.insights();
    }

    pub(super) fn prepare_search(&self) {
        self.for_each_change_in_parallel(|id| _ = self.searchable(id));
    }

    fn for_each_change_in_parallel(&self, work: impl Fn(ChangeId) + Send + Sync) {
        let ids: Vec<_> = self.plan.ids().collect();
        ids.into_par_iter().for_each(work);
    }

    /// On one thread, so that another is free for the keys.
    pub fn complete(&self) {
        for id in self.plan.ids() {
            self.searchable(id);
        }
        self.insights();
    }

    pub fn complete_in_background(self: &Arc<Self>, when_done: impl FnOnce() + Send + 'static) {
        let findings = Arc::clone(self);
        thread::spawn(move || {
            findings.complete();
            when_done();
        });
    }

    /// Such as `update aws_vpc.this`.
    pub fn title(&self, id: ChangeId) -> String {
        format!("{} {}", verb(&self.plan[id]), self.plan[id].address)
    }

    pub fn drift_of(&self, id: ChangeId) -> Option<ChangeId> {
        self.drift.get(&id).copied()
    }

    /// Whether it is drift with no real difference, as after the first apply of many resources.
    pub fn is_slight_drift(&self, id: ChangeId) -> bool {
        let change = &self.plan[id];
        (change.subject, &change.action) == (Subject::Drift, &Action::Update)
            && change.moved_from.is_none()
            && self.facts_at_hand(id).is_some_and(|facts| facts.has_no_real_difference)
    }

    pub fn invocations_of(&self, id: ChangeId) -> &[ChangeId] {
        self.invocations.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Those of one stack, or with `None` those of no stack.
    pub fn problems_of(
        &self,
        stack: Option<StackId>,
    ) -> impl Iterator<Item = (ProblemId, &Problem)> {
        let start = self.problems.partition_point(|problem| problem.stack < stack);
        let own = self.problems[start..].iter().take_while(move |problem| problem.stack == stack);
        (start..).map(ProblemId).zip(own)
    }

    pub fn problem(&self, id: ProblemId) -> &Problem {
        &self.problems[id.0]
    }

    pub fn address_of(&self, leaf: Leaf) -> Option<&Address> {
        match leaf {
            Leaf::Change(id) => Some(&self.plan[id].address),
            Leaf::Problem(id) | Leaf::ProblemInPlace(id) => {
                self.problem(id).diagnostic.address.as_ref()
            }
        }
    }
}
