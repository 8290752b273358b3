//! A plan with everything that can be computed from it, each part on first use.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::assessment::StackContext;
use super::baseline::Baseline;
use super::causes::StackCauses;
use super::diagnostics::{DiagnosticId, Diagnostics, MaskedDiagnostic};
use super::facts::ChangeFacts;
use crate::diff::{Diff, Secrets};
use crate::graph::{Graph, Graphs};
use crate::insight::{Chains, EditGroups, Renames, RiskLevel, Rules, Shifts};
use crate::plan::{Action, ChangeId, Plan, Section, StackId};
use crate::query::SearchIndex;
use crate::review::{DeferredReads, MarkContext, ProvisionerIndex};
use crate::targeting::UnitCache;

/// Values up to this size are diffed in a millisecond or two, which is fast enough for a frame.
const CHEAP_DIFF_SIZE: usize = 32 << 10;

const RISKS: [Option<RiskLevel>; 4] =
    [None, Some(RiskLevel::Low), Some(RiskLevel::Medium), Some(RiskLevel::High)];

/// A plan and a cache of what is computed from it. It knows no marks, never changes once it is
/// filled, and is shared with background jobs.
///
/// A method blocks until its result is computed, unless its name ends in `_if_ready` or
/// `_if_cheap`. Those return `None` instead, and are for drawing the screen.
pub struct Analysis {
    pub plan: Plan,
    pub secrets: Secrets,
    /// The older plan of `--since`.
    pub baseline: Option<Baseline>,
    pub(super) units: UnitCache,
    pub(super) rules: Rules,
    diagnostics: Diagnostics,
    /// For a resource that has drifted, and for that drift itself, the entry of the drift.
    drift: HashMap<ChangeId, ChangeId>,
    /// For a change, the action invocations that it triggers.
    invocations: HashMap<ChangeId, Vec<ChangeId>>,
    facts: Vec<OnceLock<ChangeFacts>>,
    /// A compact copy of each risk level in `facts`, since every frame counts them all. It is an
    /// index into `RISKS`.
    risks: Vec<AtomicU8>,
    search_indexes: Vec<OnceLock<SearchIndex>>,
    graphs: Graphs,
    reads: DeferredReads,
    pub(super) provisioner_index: ProvisionerIndex,
    chains: OnceLock<Chains>,
    pub(super) stack_contexts: Vec<StackContext>,
    insights: OnceLock<Insights>,
    pub(super) stack_causes: Vec<StackCauses>,
}

/// The insights that relate changes to each other, and so need the diff of every one.
pub struct Insights {
    pub groups: EditGroups,
    pub renames: Renames,
    pub shifts: Shifts,
}

impl Analysis {
    pub(super) fn new(mut plan: Plan, baseline: Option<Arc<Plan>>, rules: Rules) -> Self {
        let secrets = Secrets::new(std::iter::once(&plan).chain(baseline.as_deref()));
        let baseline = baseline.map(|baseline| Baseline::new(baseline, &mut plan));
        let mut drift = HashMap::new();
        let mut invocations: HashMap<_, Vec<_>> = HashMap::new();
        for (id, change) in plan.entries() {
            let resource = |address| plan.resource(plan.stack_of(id), address);
            if change.section == Section::Drift {
                drift.insert(id, id);
                drift.extend(resource(&change.address).map(|drifted| (drifted, id)));
            } else if let Some(trigger) =
                change.trigger.as_ref().and_then(|t| resource(&t.resource))
            {
                invocations.entry(trigger).or_default().push(id);
            }
        }
        Self {
            diagnostics: Diagnostics::new(&plan, &secrets),
            facts: empty_cache(&plan),
            risks: (0..plan.id_count()).map(|_| AtomicU8::default()).collect(),
            search_indexes: empty_cache(&plan),
            graphs: Graphs::new(&plan),
            reads: DeferredReads::new(&plan),
            provisioner_index: ProvisionerIndex::new(&plan),
            chains: OnceLock::new(),
            stack_contexts: plan.stacks().map(|_| StackContext::default()).collect(),
            units: UnitCache::default(),
            insights: OnceLock::new(),
            stack_causes: plan.stacks().map(|_| StackCauses::default()).collect(),
            plan,
            secrets,
            baseline,
            rules,
            drift,
            invocations,
        }
    }

    pub fn mark_context(&self) -> MarkContext<'_> {
        let Self { plan, secrets, graphs, reads, provisioner_index: provisioners, .. } = self;
        MarkContext { plan, secrets, graphs, reads, provisioners }
    }

    pub fn graph(&self, stack: StackId) -> &Graph {
        self.graphs.get(&self.plan, stack)
    }

    /// Diffs a change for a reader. The diff has the expected values and policies, once those are
    /// found.
    pub fn diff(&self, id: ChangeId) -> Diff {
        let mut diff = self.planned_diff(id);
        self.add_expected_policies(id, &mut diff);
        diff
    }

    /// Diffs a change, with a policy that is unknown left unknown. The diff is not cached, but the
    /// facts that come from it are.
    pub fn planned_diff(&self, id: ChangeId) -> Diff {
        let mut diff = Diff::new(&self.plan[id], &self.secrets);
        self.facts[id.index()].get_or_init(|| self.new_facts(id, &diff));
        for expected in self.explanation_if_ready(id).iter().flat_map(|each| &each.expected) {
            diff.expect(&expected.path, &expected.pattern);
        }
        diff
    }

    pub fn is_cheap_to_diff(&self, id: ChangeId) -> bool {
        self.plan[id].size() <= CHEAP_DIFF_SIZE
    }

    pub fn facts(&self, id: ChangeId) -> &ChangeFacts {
        self.facts[id.index()]
            .get_or_init(|| self.new_facts(id, &Diff::new(&self.plan[id], &self.secrets)))
    }

    fn new_facts(&self, id: ChangeId, diff: &Diff) -> ChangeFacts {
        let since = self.baseline.as_ref().and_then(|baseline| baseline.since(&self.plan, id));
        let drift = self.drift_of(id).filter(|drift| *drift != id).map(|drift| &self.plan[drift]);
        let assessment = self.assess(id, diff);
        self.set_risk(id, assessment.risk.level);
        ChangeFacts::new(&self.plan[id], diff, drift, assessment, since)
    }

    /// The facts of a change, unless they need a diff that is too slow for a frame.
    pub fn facts_if_cheap(&self, id: ChangeId) -> Option<&ChangeFacts> {
        if self.is_cheap_to_diff(id) { Some(self.facts(id)) } else { self.facts[id.index()].get() }
    }

    /// The risk level of a change so far. `None` until the change has been diffed.
    pub fn risk_if_ready(&self, id: ChangeId) -> Option<RiskLevel> {
        RISKS[usize::from(self.risks[id.index()].load(Ordering::Relaxed))]
    }

    pub(super) fn set_risk(&self, id: ChangeId, level: RiskLevel) {
        self.risks[id.index()].store(level as u8 + 1, Ordering::Relaxed);
    }

    /// Whether the entry is drift in which values only change between null and empty, as is common
    /// after a first apply.
    pub fn is_trivial_drift(&self, id: ChangeId) -> bool {
        self.is_drift_in_place(id) && self.facts(id).has_no_real_difference
    }

    pub fn is_trivial_drift_if_cheap(&self, id: ChangeId) -> Option<bool> {
        Some(self.is_drift_in_place(id) && self.facts_if_cheap(id)?.has_no_real_difference)
    }

    fn is_drift_in_place(&self, id: ChangeId) -> bool {
        let change = &self.plan[id];
        (change.section, &change.action) == (Section::Drift, &Action::Update)
            && change.moved_from.is_none()
    }

    pub fn search_index(&self, id: ChangeId) -> &SearchIndex {
        self.search_indexes[id.index()].get_or_init(|| SearchIndex::new(&self.planned_diff(id)))
    }

    /// The insights, for which this diffs all remaining changes on every core.
    pub fn insights(&self) -> &Insights {
        self.insights.get_or_init(|| {
            let plan = &self.plan;
            self.for_each_change_in_parallel(|id| _ = self.facts(id));
            self.chains();
            plan.ids().for_each(|id| _ = self.assessment(id));
            Insights {
                groups: EditGroups::new(plan, |id| self.assessment(id).edit),
                renames: Renames::new(plan, |id| &self.facts(id).rename_signature),
                shifts: Shifts::new(plan, |id| self.planned_diff(id)),
            }
        })
    }

    /// The chains of replacements. They are ready if the insights are.
    pub fn chains(&self) -> &Chains {
        self.chains.get_or_init(|| {
            let mut chains = Chains::default();
            for (stack, _) in self.plan.stacks() {
                chains.add_stack(
                    &self.plan,
                    stack,
                    || self.graph(stack),
                    |id| &self.facts(id).flow,
                );
            }
            chains
        })
    }

    pub fn insights_if_ready(&self) -> Option<&Insights> {
        self.insights.get()
    }

    /// Computes all that the explorer can ask for, on one core so that another is free for keys.
    /// It stops early if `is_cancelled` returns true.
    pub fn precompute(&self, is_cancelled: impl Fn() -> bool) {
        for id in self.plan.ids() {
            if is_cancelled() {
                return;
            }
            self.search_index(id);
        }
        self.insights();
    }

    pub(super) fn prepare_search(&self) {
        self.for_each_change_in_parallel(|id| _ = self.search_index(id));
    }

    fn for_each_change_in_parallel(&self, work: impl Fn(ChangeId) + Send + Sync) {
        let ids: Vec<_> = self.plan.ids().collect();
        ids.into_par_iter().for_each(work);
    }

    pub fn drift_of(&self, id: ChangeId) -> Option<ChangeId> {
        self.drift.get(&id).copied()
    }

    pub fn invocations_of(&self, id: ChangeId) -> &[ChangeId] {
        self.invocations.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The diagnostics of one stack, or with `None` those that belong to no stack.
    pub fn diagnostics_of(
        &self,
        stack: Option<StackId>,
    ) -> impl Iterator<Item = (DiagnosticId, &MaskedDiagnostic)> {
        self.diagnostics.in_stack(stack)
    }

    pub fn diagnostic(&self, id: DiagnosticId) -> &MaskedDiagnostic {
        &self.diagnostics[id]
    }
}

/// One empty slot for each change id of `plan`.
fn empty_cache<T>(plan: &Plan) -> Vec<OnceLock<T>> {
    (0..plan.id_count()).map(|_| OnceLock::new()).collect()
}
