//! The reasons for which an export is refused.

use super::warning::Blocker;

/// Why an export is not printed. Printing it would plan something other than what the user expects.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ExportError {
    #[error("the selection spans several stacks, and this format holds one")]
    SeveralStacks,
    #[error("xargs would split this into several plans, each overwriting the last")]
    TooLongForXargs,
    /// The export has only `-invoke` options, and the format holds only addresses.
    #[error("an action is invoked with -invoke, which this format cannot hold")]
    OnlyOptions,
    /// The targets would pull in this rejected change.
    #[error("the plan would hold {0}, which is rejected")]
    PullsInRejected(String),
    /// This rejected change is itself selected.
    #[error("{0} is chosen, and is rejected")]
    SelectsRejected(String),
    #[error("a folder or stack has a control character in its name, which no command can show")]
    ControlCharacter,
    #[error("{0} would not survive an unquoted $(…)")]
    NotPortable(String),
    /// A CI system has redacted part of this address in its log.
    #[error("the address {0} is masked, so it names no resource")]
    RedactedByCi(String),
    #[error("only OpenTofu has -exclude, and this plan is Terraform's")]
    CannotExclude,
    /// The script would be empty, because each Terragrunt unit has to wait for another.
    #[error("{unit} {blocker}")]
    HeldBack { unit: String, blocker: Blocker },
}

impl ExportError {
    /// What to do about the error, on the command line.
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::SeveralStacks => "Add --stack NAME",
            Self::TooLongForXargs => "Use --format command or lines, or --force",
            Self::OnlyOptions | Self::ControlCharacter | Self::NotPortable(_) => {
                "Use --format args"
            }
            Self::SelectsRejected(_) => {
                "Add !is:rejected to the filter, or give --force to export all the same"
            }
            Self::PullsInRejected(_) => {
                "--trim leaves out what needs it, and --force exports all the same"
            }
            Self::RedactedByCi(_) => {
                "Export from the saved plan, or give --force if that is its real address"
            }
            Self::HeldBack { .. } => "Apply that first, or give --stack to go on without it",
            Self::CannotExclude => "Approve the rest, and export that",
        }
    }
}
