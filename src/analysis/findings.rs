//! The small facts that are kept of each change, so that its diff need not be.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;

use super::Leaf;
use super::problems::{self, Problem, ProblemId};
use crate::diff::{Diff, Node, Secrets};
use crate::graph::Graph;
use crate::plan::{Address, ChangeId, Plan, StackId, Subject};
use crate::query::Searchable;
use crate::review::Marker;

/// A body up to this size is diffed in a millisecond or two, so nobody need wait for the worker.
const LIGHT: usize = 32 << 10;

/// All that can be shared with a worker.
pub struct Findings {
    pub plan: Plan,
    pub secrets: Secrets,
    problems: Vec<Problem>,
    /// For a resource that has drifted, and for that drift itself, the entry of the drift.
    drift: HashMap<ChangeId, ChangeId>,
    /// The invocations that a change sets off.
    invocations: HashMap<ChangeId, Vec<ChangeId>>,
    facts: Vec<OnceLock<Facts>>,
    graphs: Vec<OnceLock<Graph>>,
    complete: AtomicBool,
}

pub struct Facts {
    /// The attributes that say most about the change. Empty if only null and empty trade places.
    pub headline: Box<str>,
    pub searchable: Searchable,
}

impl Findings {
    pub(super) fn new(plan: Plan) -> Self {
        let secrets = Secrets::of(&plan);
        let mut drift = HashMap::new();
        let mut invocations: HashMap<_, Vec<_>> = HashMap::new();
        for (id, change) in plan.entries() {
            let resource = |address| plan.resource(plan.stack_of(id), address);
            if change.subject == Subject::Drift {
                drift
                    .extend(resource(&change.address).into_iter().chain([id]).map(|own| (own, id)));
            } else if let Some(trigger) =
                change.trigger.as_ref().and_then(|t| resource(&t.resource))
            {
                invocations.entry(trigger).or_default().push(id);
            }
        }
        Self {
            problems: problems::of(&plan, &secrets),
            facts: (0..plan.id_count()).map(|_| OnceLock::new()).collect(),
            graphs: plan.stacks().map(|_| OnceLock::new()).collect(),
            complete: AtomicBool::new(false),
            plan,
            secrets,
            drift,
            invocations,
        }
    }

    pub fn marker(&self) -> Marker<'_> {
        Marker { plan: &self.plan, secrets: &self.secrets }
    }

    pub fn graph(&self, stack: StackId) -> &Graph {
        self.graphs[stack.index()].get_or_init(|| Graph::of(&self.plan, stack))
    }

    pub fn diff(&self, id: ChangeId) -> Diff {
        Diff::of(&self.plan[id], &self.secrets)
    }

    pub fn facts(&self, id: ChangeId) -> &Facts {
        self.facts[id.index()].get_or_init(|| Facts::of(&self.diff(id)))
    }

    /// The facts, unless finding them would keep the user waiting.
    pub fn facts_at_hand(&self, id: ChangeId) -> Option<&Facts> {
        if self.is_light(id) { Some(self.facts(id)) } else { self.facts[id.index()].get() }
    }

    pub fn is_light(&self, id: ChangeId) -> bool {
        self.plan[id].body.size() <= LIGHT
    }

    pub fn are_complete(&self) -> bool {
        self.complete.load(Ordering::Acquire)
    }

    pub fn complete(&self) {
        for (id, _) in self.plan.changes() {
            self.facts(id);
        }
        self.complete.store(true, Ordering::Release);
    }

    pub fn complete_in_background(self: &Arc<Self>, when_done: impl FnOnce() + Send + 'static) {
        let findings = Arc::clone(self);
        thread::spawn(move || {
            findings.complete();
            when_done();
        });
    }

    pub fn drift_of(&self, id: ChangeId) -> Option<ChangeId> {
        self.drift.get(&id).copied()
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

impl Facts {
    fn of(diff: &Diff) -> Self {
        Self { headline: headline(&diff.root), searchable: Searchable::of(diff) }
    }
}

/// What forces a replacement; failing that, what changes to a known value; failing that, the rest.
fn headline(root: &Node) -> Box<str> {
    let tests: [fn(&Node) -> bool; 3] = [
        |node| node.any(&|node| node.forces_replacement),
        |node| node.changes_substantially() && !node.becomes_unknown(),
        Node::changes_substantially,
    ];
    let names = |test: fn(&Node) -> bool| {
        let passing = root.children().iter().filter(|node| test(node));
        passing.filter_map(|node| node.label.key()).take(8).collect::<Vec<_>>().join(", ")
    };
    tests.into_iter().map(names).find(|names| !names.is_empty()).unwrap_or_default().into()
}
