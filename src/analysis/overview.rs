//! What the overview lists, as far as the analysis has got.

use std::cmp::Reverse;

use super::group_by::split_by;
use super::{Analysis, DiagnosticId, Group, GroupBy};
use crate::plan::{ChangeId, Outcome, Plan, Severity};

/// The answers to a reviewer's first questions. It never waits for background work.
pub struct Overview {
    pub errors: Vec<DiagnosticId>,
    /// The changes that an apply began and did not finish.
    pub failed: Vec<ChangeId>,
    /// The changes that destroy an object, those of high risk first.
    pub destroys: Vec<ChangeId>,
    /// The same changes, grouped by their action and resource type.
    pub destroys_by_type: Vec<Vec<ChangeId>>,
    /// `None` until every change is diffed. Until then the next two are empty.
    pub high_risks: Option<Vec<RiskGroup>>,
    pub undoing_drift: Vec<ChangeId>,
    /// The deletes that are probably renames.
    pub renames: Vec<ChangeId>,
    /// The causes, those with the most changes first. `None` until they are found, and empty without
    /// a source.
    pub causes: Option<Vec<Group>>,
}

/// Changes of one type and action that have a high risk for the same reasons.
pub struct RiskGroup {
    pub reasons: String,
    pub ids: Vec<ChangeId>,
}

impl Overview {
    pub fn new(analysis: &Analysis) -> Self {
        let plan = &analysis.plan;
        let planned = Vec::from_iter(plan.ids().filter(|id| plan[*id].is_planned()));
        let matching = |is_wanted: &dyn Fn(ChangeId) -> bool| {
            Vec::from_iter(planned.iter().copied().filter(|id| is_wanted(*id)))
        };
        let stacks = std::iter::once(None).chain(plan.stacks().map(|(id, _)| Some(id)));
        let errors = stacks
            .flat_map(|stack| analysis.diagnostics_of(stack))
            .filter(|(_, masked)| masked.diagnostic.severity == Severity::Error);
        let has_failed = |id| {
            let is_unfinished =
                |outcome| !matches!(outcome, Outcome::Applied | Outcome::NotStarted);
            plan.is_not_recreated(id) || plan.outcome(id).is_some_and(is_unfinished)
        };
        let mut overview = Self {
            errors: errors.map(|(id, _)| id).collect(),
            failed: matching(&has_failed),
            destroys: matching(&|id| plan[id].action.destroys()),
            destroys_by_type: Vec::new(),
            high_risks: None,
            undoing_drift: Vec::new(),
            renames: Vec::new(),
            causes: (!analysis.has_source()).then(Vec::new),
        };
        if let Some(insights) = analysis.insights_if_ready() {
            overview.destroys.sort_by_key(|id| !analysis.is_high_risk(*id));
            overview.high_risks =
                Some(risk_groups(analysis, &matching(&|id| analysis.is_high_risk(id))));
            overview.undoing_drift = matching(&|id| analysis.facts(id).undoes_drift);
            overview.renames =
                matching(&|id| insights.renames.of(id).is_some_and(|it| it.from == id));
        }
        overview.destroys_by_type = by_type(plan, &overview.destroys);
        if analysis.has_source() && analysis.are_causes_ready() {
            let mut causes = GroupBy::Cause.groups(analysis, &planned);
            causes.sort_by_key(|group| Reverse(group.ids.len()));
            overview.causes = Some(causes);
        }
        overview
    }

    /// Whether the analysis has got further since the overview was made.
    pub fn is_outdated(&self, analysis: &Analysis) -> bool {
        self.high_risks.is_none() && analysis.insights_if_ready().is_some()
            || self.causes.is_none() && analysis.are_causes_ready()
    }
}

/// Groups `ids` by action and resource type, in the order in which each group first occurs.
fn by_type(plan: &Plan, ids: &[ChangeId]) -> Vec<Vec<ChangeId>> {
    let mut groups = split_by(ids, |id| (plan[id].kind(), plan[id].address.resource_type()));
    // Sorted ids keep the changes of one stack together.
    groups.iter_mut().for_each(|group| group.sort());
    groups
}

/// Groups the high risks `ids`, with destroys first and then the rare ones.
fn risk_groups(analysis: &Analysis, ids: &[ChangeId]) -> Vec<RiskGroup> {
    let reasons = |id| analysis.current_assessment(id).risk.to_string();
    let key =
        |id| (reasons(id), analysis.plan[id].kind(), analysis.plan[id].address.resource_type());
    let group = |ids: Vec<ChangeId>| RiskGroup { reasons: reasons(ids[0]), ids };
    let mut groups = Vec::from_iter(split_by(ids, key).into_iter().map(group));
    groups.sort_by_key(|RiskGroup { ids, .. }| {
        (!analysis.plan[ids[0]].action.destroys(), ids.len(), ids[0])
    });
    groups
}
