//! Decides whether a stack may be applied now. Each refusal is a `StackResult` that says why.

use std::collections::HashSet;

use super::result::{StackOutcome, StackResult};
use super::schedule::Results;
use crate::analysis::{LoadedPlan, StackViolation, Violation};
use crate::diff::{ChangePair, make_the_same_edit};
use crate::plan::{
    Address, Change, ChangeId, Diagnostic, InputFormat, MockOutputs, Plan, PlanMode, Section,
    Severity, StackId,
};
use crate::report;
use crate::review::{self, Approvals, Difference, Mark, ReviewFile, ReviewFileError};

/// No more objections than this are listed for one stack.
const MAX_OBJECTIONS: usize = 20;

/// The checks for one stack of the reviewed plan.
#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub reviewed: &'a LoadedPlan,
    pub id: StackId,
    /// The changes of the stack that the user has confirmed, ascending.
    pub confirmed: &'a [ChangeId],
    /// The marks are read again for each check, so that a rejection counts up to the last moment.
    pub review_file: &'a ReviewFile,
}

/// The order in which units are applied.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    DependenciesFirst,
    /// The order of `-destroy`.
    DependentsFirst,
}

/// How a unit's inputs from its dependencies differ from those that it was reviewed with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inputs {
    Same,
    /// Its variables and outputs may differ. Its resource changes may not.
    NewValues,
    /// The secrets in its resource changes may differ too, so marks alone decide about those.
    NewSecrets,
}

/// One reason for which a check fails.
struct Objection {
    address: Option<Address>,
    text: String,
}

/// A refusal is boxed because it is large, and rare.
pub type Refusal = Box<StackResult>;

impl Gate<'_> {
    /// Refuses a unit if one that it waits for is not ready. `earlier` has the results of those.
    pub fn ensure_not_blocked(
        self,
        earlier: &Results<StackId, StackResult>,
        direction: Direction,
    ) -> Result<(), Refusal> {
        let destroys = direction == Direction::DependentsFirst;
        let blocker = earlier.iter().find_map(|(id, result)| {
            let why = match result.outcome {
                _ if destroys => (!result.is_complete).then_some("which is not all destroyed")?,
                StackOutcome::Failed | StackOutcome::CheckFailed => "which failed",
                StackOutcome::HeldBack | StackOutcome::Stopped => "which is not applied",
                _ if result.has_outdated_inputs || !result.pending_outputs.is_empty() => {
                    "whose outputs are not all applied"
                }
                StackOutcome::Applied | StackOutcome::Untouched => return None,
            };
            Some((self.reviewed.plan().stack_key(*id)?, why))
        });
        let Some((other, why)) = blocker else { return Ok(()) };
        let relation = if destroys { "is needed by" } else { "depends on" };
        Err(self.hold_back(&format!("it {relation} {other}, {why}"), ""))
    }

    /// Checks the reviewed plan itself, which is about to be applied whole.
    pub fn check_reviewed(self) -> Result<(), Refusal> {
        let mut current = LoadedPlan::undecided(self.reviewed.analysis.clone());
        current
            .restore_marks_of(self.id, self.review_file)
            .map_err(|error| self.unusable(&error))?;
        let unapproved = self.confirmed.iter().filter(|id| current.review.lacks_approval(**id));
        self.pass_or_fail(
            unapproved.map(|id| Objection::new(&current, &Violation::NotApproved(*id))).collect(),
        )
    }

    /// Checks a `new` plan of the stack against the reviewed one. What may differ depends on its
    /// `inputs`. Returns warnings of what had to go unverified.
    pub fn check_new(
        self,
        new: &mut LoadedPlan,
        inputs: Inputs,
    ) -> Result<Vec<Diagnostic>, Refusal> {
        if new
            .plan()
            .stacks()
            .any(|(_, stack)| stack.mock_outputs != MockOutputs::NotUsed && stack.changes_state())
        {
            let why = "it was planned with mock outputs, for those that a dependency lacks";
            return Err(self.hold_back(why, "Apply the dependency first."));
        }
        new.restore_marks(self.review_file).map_err(|error| self.unusable(&error))?;
        let violations = new.check(&[], Some(self.reviewed)).violations;
        let (explained, violations): (Vec<_>, Vec<_>) =
            violations.into_iter().partition(|each| inputs.explain(each));
        let mut objections: Vec<_> =
            violations.iter().map(|each| Objection::new(new, each)).collect();
        objections.extend(self.unconfirmed(new).chain(self.unreviewed_drift(new.plan())));
        // One objection to each change is enough.
        let mut addresses = HashSet::new();
        objections
            .retain(|each| each.address.clone().is_none_or(|address| addresses.insert(address)));
        if inputs != Inputs::Same && !objections.is_empty() {
            let listed =
                objections.iter().take(MAX_OBJECTIONS).map(|each| format!("- {}", each.text));
            let why = "its plan needs a new review, now that its dependencies are applied";
            return Err(self.hold_back(why, &Vec::from_iter(listed).join("\n")));
        }
        self.pass_or_fail(objections)?;
        let has_new_secrets = explained.iter().any(|each| !Inputs::NewValues.explain(each));
        Ok(self.unverified(has_new_secrets))
    }

    /// Warnings of what the check of a new plan cannot compare.
    fn unverified(self, has_new_secrets: bool) -> Vec<Diagnostic> {
        let plan = self.reviewed.plan();
        let name = plan.stack_key(self.id).map(|name| format!(" of {name}")).unwrap_or_default();
        let unverified = [
            has_new_secrets.then(|| format!("the secrets{name}, since a dependency has new ones")),
            (plan[self.id].format == InputFormat::EncryptedPlan).then(|| {
                format!("the locals and the backend{name}, which an encrypted plan does not show")
            }),
        ];
        let warning = |what| Diagnostic::warning(format!("Not verified: {what}"));
        unverified.into_iter().flatten().map(warning).collect()
    }

    /// Spends the approvals of the confirmed changes, and returns them as they were.
    pub fn spend_approvals(self) -> Result<Approvals, Refusal> {
        let mut approvals = Approvals::new();
        let saved = self.review_file.update(|marks| {
            approvals =
                review::approvals(marks, self.reviewed.analysis.mark_context(), self.confirmed);
            approvals.values().map(Mark::ended).collect()
        });
        saved.map(|()| approvals).map_err(|error| self.unusable(&error))
    }

    /// Objects to the drift that a `new` plan of `-refresh-only` would record, and that the reviewed
    /// one does not have.
    fn unreviewed_drift(self, new: &Plan) -> impl Iterator<Item = Objection> {
        let reviewed = self.reviewed.plan();
        let is_recorded = move |(id, change): &(ChangeId, &Change)| {
            change.section == Section::Drift && new[new.stack_of(*id)].mode == PlanMode::RefreshOnly
        };
        let is_reviewed = move |(id, change): &(ChangeId, &Change)| {
            let pair =
                |other| ChangePair { changes: [change, &reviewed[other]], same_format: true };
            reviewed.find(&new.change_key(*id)).map(pair).is_some_and(make_the_same_edit)
        };
        new.changes().filter(move |entry| is_recorded(entry) && !is_reviewed(entry)).map(
            |(_, change)| Objection {
                address: Some(change.address.clone()),
                text: format!("the drift of {} is not that of the reviewed plan", change.address),
            },
        )
    }

    /// Objects to each change of the `new` plan that the user did not confirm, approved or not.
    fn unconfirmed(self, new: &LoadedPlan) -> impl Iterator<Item = Objection> {
        let plan = new.plan();
        let is_confirmed = move |id| {
            let reviewed = self.reviewed.plan().find(&plan.change_key(id));
            reviewed.is_some_and(|id| self.confirmed.binary_search(&id).is_ok())
        };
        let others =
            plan.changes().filter(move |(id, change)| change.needs_review() && !is_confirmed(*id));
        others.map(|(_, change)| Objection {
            address: Some(change.address.clone()),
            text: format!("{}: it was not among the changes to apply", change.title()),
        })
    }

    fn pass_or_fail(self, objections: Vec<Objection>) -> Result<(), Refusal> {
        if objections.is_empty() {
            return Ok(());
        }
        let error = |Objection { address, text }| Diagnostic {
            address,
            ..Diagnostic::new(Severity::Error, format!("Not applied: {text}"), "")
        };
        Err(self.refuse(
            StackOutcome::CheckFailed,
            objections.into_iter().take(MAX_OBJECTIONS).map(error),
        ))
    }

    pub fn hold_back(self, why: &str, detail: &str) -> Refusal {
        self.refuse(StackOutcome::HeldBack, [Diagnostic::note(format!("Held back: {why}"), detail)])
    }

    fn unusable(self, error: &ReviewFileError) -> Refusal {
        let error = Diagnostic::new(
            Severity::Error,
            "Not applied: the review file cannot be read or written",
            error.to_string(),
        );
        self.refuse(StackOutcome::CheckFailed, [error])
    }

    pub fn refuse(
        self,
        outcome: StackOutcome,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
    ) -> Refusal {
        let secrets = &self.reviewed.analysis.secrets;
        let diagnostics =
            diagnostics.into_iter().map(|each| secrets.mask_diagnostic(&each)).collect();
        Box::new(StackResult { outcome, diagnostics, ..StackResult::default() })
    }
}

impl Objection {
    fn new(loaded: &LoadedPlan, violation: &Violation) -> Self {
        let address = match violation {
            Violation::NotApproved(id) => Some(&loaded.plan()[*id].address),
            Violation::Stack(_, StackViolation::Differs(difference)) => difference.resource(),
            _ => None,
        };
        Self { address: address.cloned(), text: report::violation_text(loaded, violation) }
    }
}

impl Inputs {
    /// Whether such inputs are bound to cause `violation`, so that it does not count.
    fn explain(self, violation: &Violation) -> bool {
        match violation {
            Violation::Stack(_, StackViolation::Differs(difference)) => match difference {
                Difference::Change { .. } if difference.resource().is_some() => {
                    self == Self::NewSecrets
                }
                Difference::Change { .. } | Difference::Variable(_) => self != Self::Same,
                Difference::NotReviewed(_) => difference.resource().is_none() && self != Self::Same,
                _ => false,
            },
            other => *other == Violation::ChangesNothing && self != Self::Same,
        }
    }
}
