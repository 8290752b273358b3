//! The risk of a change, with the access that it changes and the edit that it makes.
//!
//! Most changes are assessed from their diff alone. One that has an unknown policy, or that runs a
//! provisioner, needs the rest of its stack, which the first screen cannot wait for. So it has a
//! first assessment, and then a revised one.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::Analysis;
use crate::cause::{self, Expectation, ExpectedPolicy};
use crate::diff::Diff;
use crate::insight::{self, AccessChange, AccessEdit, EditKey, Risk, RiskLevel, Subject};
use crate::plan::{Action, ChangeId, Section, StackId};

pub struct Assessment {
    pub risk: Risk,
    pub access: Box<[AccessChange]>,
    /// Equal for the changes that make the same edit.
    pub edit: Option<EditKey>,
}

/// What assessments need to know about one stack, each part found on first use.
#[derive(Default)]
pub struct StackContext {
    accounts: OnceLock<HashSet<String>>,
    policies: OnceLock<HashMap<ChangeId, Vec<ExpectedPolicy>>>,
}

impl Analysis {
    /// The final assessment. It may wait for the causes, and so must not run on a thread of Rayon
    /// unless the insights are ready.
    pub fn assessment(&self, id: ChangeId) -> &Assessment {
        let facts = self.facts(id);
        if facts.unknown_policies.is_empty() && self.provisioners(id).is_empty() {
            return &facts.assessment;
        }
        let revised = facts.revised.get_or_init(|| Box::new(self.revise(id)));
        self.set_risk(id, revised.risk.level);
        revised
    }

    /// The best assessment that there is so far.
    pub fn current_assessment(&self, id: ChangeId) -> &Assessment {
        let facts = self.facts(id);
        facts.revised.get().map_or(&facts.assessment, |revised| revised)
    }

    /// Whether the change is of high risk and takes a mark.
    pub fn is_high_risk(&self, id: ChangeId) -> bool {
        self.risk(id) == RiskLevel::High && self.plan[id].is_planned()
    }

    /// The level of the final assessment.
    pub fn risk(&self, id: ChangeId) -> RiskLevel {
        let level = self.risk_if_ready(id).filter(|_| self.insights_if_ready().is_some());
        level.unwrap_or_else(|| self.assessment(id).risk.level)
    }

    /// Whether the entry is known to be of high risk, and is not drift that the plan undoes.
    pub fn is_known_high_risk(&self, id: ChangeId) -> bool {
        self.risk_if_ready(id) == Some(RiskLevel::High) && !self.is_undone(id)
    }

    /// Whether the entry is drift, and the plan puts back all that is dangerous about it.
    pub fn is_undone(&self, id: ChangeId) -> bool {
        let drift = &self.plan[id];
        let planned = self
            .plan
            .resource(self.plan.stack_of(id), &drift.address)
            .filter(|_| drift.section == Section::Drift);
        planned.is_some_and(|planned| {
            let (found, undoing) = (self.current_assessment(id), self.current_assessment(planned));
            let is_taken_back = |row: &AccessChange| {
                undoing.access.iter().any(|other| {
                    !other.edit.widens() && (&other.who, &other.actions) == (&row.who, &row.actions)
                })
            };
            let mut dangerous =
                found.access.iter().enumerate().filter(|(at, _)| found.risk.is_high_for_row(*at));
            // An object that is created again has still lost its data.
            drift.action == Action::Update
                && self.facts(planned).undoes_drift
                && dangerous.all(|(_, row)| is_taken_back(row))
        })
    }

    /// The first assessment, from the change's own `diff`.
    pub(super) fn assess(&self, id: ChangeId, diff: &Diff) -> Assessment {
        let with_documents = insight::with_documents(&self.plan[id], diff);
        let for_rules = with_documents.as_ref().unwrap_or(diff);
        self.with_access(id, for_rules, self.access_changes(id, for_rules), &[])
    }

    fn revise(&self, id: ChangeId) -> Assessment {
        let has_policies = !self.facts(id).unknown_policies.is_empty();
        let policies =
            has_policies.then(|| self.policies(self.plan.stack_of(id)).get(&id)).flatten();
        let diff = self.diff(id);
        let diff = insight::with_documents(&self.plan[id], &diff).unwrap_or(diff);
        let mut access = self.access_changes(id, &diff);
        for ExpectedPolicy { path, expectation } in policies.into_iter().flatten() {
            let Expectation::OneOf(candidates) = expectation else { continue };
            let with = |(source, document): &(ChangeId, _)| {
                let mut diff = diff.clone();
                diff.expect_document(path, document, &self.secrets);
                let mut rows = self.access_changes(id, &diff);
                rows.retain(|row| !access.contains(row));
                let name = if *source == id {
                    "as far as it is known".to_owned()
                } else {
                    self.plan[*source].address.to_string()
                };
                (name, rows)
            };
            access.extend(insight::possible_changes(candidates.iter().map(with).collect()));
        }
        self.with_access(id, &diff, access, &self.provisioners(id))
    }

    fn with_access(
        &self,
        id: ChangeId,
        diff: &Diff,
        access: Vec<AccessChange>,
        provisioners: &[&str],
    ) -> Assessment {
        let change = &self.plan[id];
        let subject = Subject { change, diff, access: &access, provisioners };
        let risk = Risk::new(subject, &self.rules.for_type(change.address.resource_type()));
        // A policy that nobody can read is like no other.
        let is_readable = access.iter().all(|row| row.edit != AccessEdit::Unknown);
        let edit = is_readable.then(|| EditKey::new(change, diff, risk.level)).flatten();
        Assessment { risk, access: access.into(), edit }
    }

    fn access_changes(&self, id: ChangeId, diff: &Diff) -> Vec<AccessChange> {
        let (change, stack) = (&self.plan[id], self.plan.stack_of(id));
        let accounts = &self.stack_contexts[stack.index()].accounts;
        let is_own = |account: &str| {
            accounts.get_or_init(|| cause::accounts(&self.plan, stack)).contains(account)
        };
        insight::access_changes(
            change,
            diff,
            &self.rules.for_type(change.address.resource_type()).schemas,
            &is_own,
        )
    }

    /// The kinds of the provisioners that the change runs, if its stack has its source.
    fn provisioners(&self, id: ChangeId) -> Vec<&str> {
        let (change, stack) = (&self.plan[id], self.plan.stack_of(id));
        let may_run = matches!(change.action, Action::Create | Action::Replace(_) | Action::Delete)
            && self.provisioner_index.may_have_any(&self.plan, stack);
        if may_run { cause::provisioners(self.graph(stack), change) } else { Vec::new() }
    }

    fn policies(&self, stack: StackId) -> &HashMap<ChangeId, Vec<ExpectedPolicy>> {
        self.stack_contexts[stack.index()].policies.get_or_init(|| {
            let of_change =
                |(id, _)| self.facts(id).unknown_policies.iter().map(move |policy| (id, policy));
            let planned = self.plan.entries_of(stack).filter(|(_, change)| change.needs_review());
            let unknown: Vec<_> = planned.flat_map(of_change).collect();
            let is_evaluated =
                self.plan[stack].format.is_plan_file() && self.source_graph(stack).is_some();
            let causes = is_evaluated.then(|| self.causes(stack));
            cause::expected_policies(&self.plan, stack, self.graph(stack), causes, &unknown)
        })
    }

    /// Puts the policies that are expected into `diff`, if those have been worked out.
    pub(super) fn add_expected_policies(&self, id: ChangeId, diff: &mut Diff) {
        let policies = self.stack_contexts[self.plan.stack_of(id).index()].policies.get();
        for ExpectedPolicy { path, expectation } in
            policies.and_then(|all| all.get(&id)).into_iter().flatten()
        {
            if let Expectation::Document(document) = expectation {
                diff.expect_document(path, document, &self.secrets);
            }
        }
    }
}
