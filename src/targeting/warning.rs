//! Warnings that an export may not do what it says, and their text.

use std::fmt;

use super::option::EngineOption;
use crate::graph::Mismatch;
use crate::plan::{Address, Engine};

/// Why an export may plan something other than predicted, or needs something from the user.
#[derive(Clone, Debug, PartialEq)]
pub enum ExportWarning {
    /// The dependencies come from plan JSON, which lacks some.
    OnlyJson,
    /// The input has no configuration, as plan text has none.
    NoDependencies(Engine),
    /// As `NoDependencies`, with advice for a Terragrunt unit.
    NoDependenciesInUnit(Engine),
    /// The input is cut off, or the plan failed.
    Incomplete(Engine),
    /// The plan was made with targets, so it may not list every change.
    WasTargeted(Engine),
    /// The input shows an apply, which has changed the state.
    WasApplied(Engine),
    /// The input does not tell whether the plan was made with `-destroy`.
    PerhapsDestroy,
    /// Under `-destroy`, the input lacks the state from before the refresh, whose dependencies
    /// decide what else is destroyed.
    DestroyIsEstimate,
    /// The source is not the one that the plan was made from.
    Mismatch(Mismatch),
    /// The targets depend on these changes, and Terraform will leave them out.
    Narrowed(Engine, AddressList),
    /// No target matches these old or new addresses of moved resources.
    UncoveredMoves(Engine, AddressList),
    /// These changes are left out, and their objects hold a value of one that is replaced.
    LeftDependents(AddressList),
    /// Every export with `-exclude` has this warning.
    ExcludeIsEstimate,
    /// These changes are approved, but `-exclude` leaves them out along with a rejected one.
    ApprovedButExcluded(AddressList),
    /// These rejected resources move, and OpenTofu refuses to exclude a move.
    ExcludedMoves(AddressList),
    /// A format of bare addresses cannot hold these options.
    OptionsLeftOut(Vec<EngineOption>),
    /// The stack's commands run in this folder, which does not exist here.
    NoSuchFolder(String),
    /// The stack's commands run in this folder, which has no configuration files.
    NoConfiguration(String),
    /// The script has several stacks, and not all dependencies between them are known.
    OrderOfStacks,
    /// The script leaves out a Terragrunt unit, because another has to be applied first.
    HeldBack { unit: String, blocker: Blocker },
    /// A Terragrunt unit was planned with outputs of `dependency` that the script changes first.
    PlannedWithOldOutputs { unit: String, dependency: String },
    /// The plan was made in this workspace, and another is selected.
    Workspace(String),
    /// The plan was given these variables, and tfsift was given no plan options to repeat.
    Variables(Vec<String>),
    /// The configuration has these ephemeral variables.
    Ephemeral(Vec<String>),
    /// This many of the changes that will be planned are not approved.
    CheckWillFail(usize),
}

/// The Terragrunt unit that has to be applied before another can be.
#[derive(Clone, Debug, PartialEq)]
pub enum Blocker {
    /// A unit waits for a dependency whose new outputs are not all applied.
    Dependency(String),
    /// Under `-destroy`, a unit waits for those that depend on it.
    Dependent(String),
}

/// The first few of some addresses, and how many more there are.
#[derive(Clone, Debug, PartialEq)]
pub struct AddressList {
    first: Vec<String>,
    more: usize,
}

impl AddressList {
    const MAX_SHOWN: usize = 5;

    /// `None` if there are no addresses.
    pub fn new<'a>(mut addresses: impl Iterator<Item = &'a Address>) -> Option<Self> {
        let first: Vec<_> =
            addresses.by_ref().take(Self::MAX_SHOWN).map(Address::to_string).collect();
        (!first.is_empty()).then(|| Self { first, more: addresses.count() })
    }
}

impl ExportWarning {
    /// The warning's text for the command line, with the option that would help if there is one.
    pub fn with_remedy(&self) -> String {
        match self {
            Self::Narrowed(..) => format!("{self} --widen adds them."),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for ExportWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LeftDependents(dependents) => write!(
                f,
                "An object is replaced, and these are left out and will still hold its old value: {dependents}."
            ),
            Self::OnlyJson => f.write_str(
                "This is an estimate: plan JSON lacks some dependencies. \
                 For the exact answer, open the saved plan or add --source DIR.",
            ),
            Self::NoDependencies(engine) => write!(
                f,
                "Dependencies are unknown from this input, so {engine} may plan more. \
                 To know, open the saved plan or add --source DIR.",
            ),
            Self::NoDependenciesInUnit(engine) => write!(
                f,
                "Dependencies are unknown from this input, so {engine} may plan more. \
                 To know, open the plans that Terragrunt saves with --out-dir.",
            ),
            Self::Incomplete(engine) => write!(
                f,
                "The plan is incomplete, so {engine} may plan changes that are not listed.",
            ),
            Self::WasTargeted(engine) => write!(
                f,
                "The plan was itself targeted, so {engine} may plan changes that are not listed.",
            ),
            Self::WasApplied(engine) => write!(
                f,
                "An apply has changed the state since, so {engine} may plan other changes.",
            ),
            Self::OrderOfStacks => f.write_str(
                "The stacks run in the order of the tree. If one needs another, move that one up.",
            ),
            Self::HeldBack { unit, blocker } => {
                let (Blocker::Dependency(other) | Blocker::Dependent(other)) = blocker;
                write!(
                    f,
                    "{unit} is left out: it {blocker}. Apply all of {other} first, then plan {unit} again."
                )
            }
            Self::PlannedWithOldOutputs { unit, dependency } => write!(
                f,
                "{unit} was planned before the new outputs of {dependency}. \
                 If they change its plan, the command stops there: plan and review again."
            ),
            Self::Workspace(name) => write!(f, "Select the workspace {name} first."),
            Self::Variables(names) => write!(
                f,
                "The plan was given these variables: {}. If that was with -var or -var-file, \
                 give tfsift the same options after `--`.",
                names.join(", ")
            ),
            Self::Ephemeral(names) => write!(
                f,
                "No plan holds the ephemeral variables, so each command needs them, \
                 from the environment or from options after `--`: {}.",
                names.join(", ")
            ),
            Self::PerhapsDestroy => {
                f.write_str("If the plan was made with -destroy, give that again.")
            }
            Self::DestroyIsEstimate => f.write_str(
                "This is an estimate: only a saved plan has the dependencies that -destroy follows.",
            ),
            Self::Mismatch(mismatch) => write!(f, "The source does not match the plan: {mismatch}."),
            Self::Narrowed(engine, addresses) => write!(
                f,
                "The targets depend on these too, but {engine} will leave them out, \
                 so it may fail or plan other values than you reviewed: {addresses}."
            ),
            Self::UncoveredMoves(engine, addresses) => write!(
                f,
                "{engine} will refuse these targets, \
                 because they do not cover both ends of each move: {addresses}."
            ),
            Self::ExcludeIsEstimate => f.write_str("The list of what remains after -exclude is an estimate."),
            Self::ApprovedButExcluded(addresses) => write!(
                f,
                "These are approved, but a dependency ties them to something that is excluded: {addresses}."
            ),
            Self::ExcludedMoves(addresses) => {
                write!(f, "tofu will refuse to exclude these, because they move: {addresses}.")
            }
            Self::OptionsLeftOut(options) => {
                f.write_str("Give `plan` these options too:")?;
                options.iter().try_for_each(|option| write!(f, " {option}"))
            }
            Self::NoSuchFolder(folder) => write!(
                f,
                "The command runs in {folder}, which is not here. \
                 To run it in your checkout, add --source DIR."
            ),
            Self::NoConfiguration(folder) => write!(
                f,
                "The command runs in {folder}, which has no .tf files. \
                 To run it where the plan was made, add --source DIR."
            ),
            Self::CheckWillFail(count) => write!(
                f,
                "The command will stop at its check, with {count} of its changes not approved."
            ),
        }
    }
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dependency(unit) => {
                write!(f, "depends on {unit}, whose outputs are not all applied")
            }
            Self::Dependent(unit) => write!(f, "is needed by {unit}, which is not all destroyed"),
        }
    }
}

impl fmt::Display for AddressList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.first.join(", "))?;
        if self.more > 0 {
            write!(f, " and {} more", self.more)?;
        }
        Ok(())
    }
}
