//! Decides whether a stack may be applied now. Each refusal is a `StackResult` that says why.

use std::collections::HashSet;

use super::result::{StackOutcome, StackResult};
use super::schedule::Results;
use crate::analysis::{LoadedPlan, StackViolation, Violation};
use crate::plan::{Address, ChangeId, Diagnostic, Severity, StackId, Unmasked};
use crate::report;
use crate::review::{Difference, ReviewFile, ReviewFileError};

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

/// One reason for which a check fails.
struct Objection {
    address: Option<Address>,
    text: String,
}

/// A refusal is boxed because it is large, and rare.
pub type Refusal = Box<StackResult>;

impl Gate<'_> {
    /// Refuses a unit if one that it waits for is not ready. `earlier` has the results of those: its
    /// dependencies, or if the run `destroys`, its dependents.
    pub fn ensure_not_blocked(
        self,
        earlier: &Results<StackId, StackResult>,
        destroys: bool,
    ) -> Result<(), Refusal> {
        let blocker = earlier.iter().find_map(|(id, result)| {
            let why = match result.outcome {
                _ if destroys => (!result.is_complete).then_some("which is not all destroyed")?,
                StackOutcome::Failed | StackOutcome::CheckFailed => "which failed",
                StackOutcome::HeldBack | StackOutcome::Stopped => "which is not applied",
                _ if result.has_new_inputs || !result.pending_outputs.is_empty() => {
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
            .map_err(|error| self.unreadable(&error))?;
        let unapproved = self.confirmed.iter().filter(|id| current.review.lacks_approval(**id));
        self.pass_or_fail(
            unapproved.map(|id| Objection::new(&current, &Violation::NotApproved(*id))).collect(),
        )
    }

    /// Checks a `new` plan of the stack against the reviewed one. If it `has_new_inputs` from its
    /// dependencies, its variables and secrets are bound to differ, and its marks alone decide about
    /// its changes.
    pub fn check_new(self, new: &mut LoadedPlan, has_new_inputs: bool) -> Result<(), Refusal> {
        if new.plan().stacks().any(|(_, stack)| stack.used_mocks) {
            let why = "it was planned with mock outputs, since a dependency has no outputs yet";
            return Err(self.hold_back(why, "Apply the dependency first."));
        }
        new.restore_marks(self.review_file).map_err(|error| self.unreadable(&error))?;
        let mut violations = new.check(&[], Some(self.reviewed)).violations;
        violations.retain(|violation| !(has_new_inputs && follows_from_inputs(violation)));
        let mut objections: Vec<_> =
            violations.iter().map(|each| Objection::new(new, each)).collect();
        objections.extend(self.unconfirmed(new));
        // One objection to each change is enough.
        let mut addresses = HashSet::new();
        objections
            .retain(|each| each.address.clone().is_none_or(|address| addresses.insert(address)));
        if has_new_inputs && !objections.is_empty() {
            let listed = objections.iter().take(MAX_OBJECTIONS).map(|each| &*each.text);
            let why = "its plan needs a new review, now that its dependencies are applied";
            return Err(self.hold_back(why, &Vec::from_iter(listed).join("\n")));
        }
        self.pass_or_fail(objections)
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

    fn hold_back(self, why: &str, detail: &str) -> Refusal {
        self.refuse(StackOutcome::HeldBack, [Diagnostic::note(format!("Held back: {why}"), detail)])
    }

    fn unreadable(self, error: &ReviewFileError) -> Refusal {
        let error = Diagnostic::new(
            Severity::Error,
            "Not applied: the marks cannot be read",
            error.to_string(),
        );
        self.refuse(StackOutcome::CheckFailed, [error])
    }

    pub fn refuse(
        self,
        outcome: StackOutcome,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
    ) -> Refusal {
        let diagnostics = Unmasked::new(Vec::from_iter(diagnostics));
        let diagnostics = self.reviewed.analysis.secrets.mask_diagnostics(&diagnostics).collect();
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

/// Whether new outputs of a dependency can explain `violation`.
fn follows_from_inputs(violation: &Violation) -> bool {
    match violation {
        Violation::Stack(_, StackViolation::Differs(difference)) => {
            difference.is_in_a_change() || matches!(difference, Difference::Variable(_))
        }
        other => *other == Violation::ChangesNothing,
    }
}
