//! The errors that end a command with exit code 2. Each message names the cause and the remedy.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::config::ConfigError;
use crate::analysis::UnsupportedQuery;
use crate::apply::SetupError;
use crate::load::LoadError;
use crate::query::QueryError;
use crate::review::ReviewFileError;
use crate::targeting::ExportError;

#[derive(Debug, thiserror::Error)]
pub enum CliError {
    #[error(transparent)]
    Usage(#[from] UsageError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("in the query: {0}")]
    Query(#[from] QueryError),
    #[error(transparent)]
    UnsupportedQuery(#[from] UnsupportedQuery),
    #[error("{0}. {remedy}", remedy = .0.remedy())]
    Refused(#[from] ExportError),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    ReviewFile(#[from] ReviewFileError),
    #[error("marks were not saved: {0}")]
    Unsaved(Arc<ReviewFileError>),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Arguments that clap accepts, but that make no sense together.
#[derive(Debug, thiserror::Error)]
pub enum UsageError {
    #[error("no plan was given. Name a file, pipe one in, or try `tfsift --demo`")]
    NoPlan,
    #[error("the plan and the options of the export go after the command")]
    BeforeCommand,
    #[error("there is no terminal to review in. Use `ssh -t`, or `tfsift targets`")]
    NoTerminal,
    #[error(
        "there is no terminal to review in. Use `ssh -t`, or --yes to apply what is already approved"
    )]
    NoTerminalForApply,
    #[error("the demo has no configuration, so it cannot be applied. Try `tfsift --demo`")]
    ApplyDemo,
    #[error("{0} goes with --format markdown")]
    OnlyForMarkdown(&'static str),
    #[error("say which changes to mark with --filter. For all of them: --filter 'addr:*'")]
    MarkWithoutFilter,
    #[error("--against and --piped go with `mark applied`")]
    OnlyForApplied,
    #[error("`mark applied` takes no --note, since a spent approval keeps none")]
    NoteOnApplied,
    #[error("check looks at the whole plan, since all of it is applied. For a gate, use --deny")]
    CheckWithFilter,
    #[error("--deny has no query. Say what to deny, such as --deny action:destroy")]
    EmptyDeny,
    #[error("the review file {} does not exist", .0.display())]
    NoReviewFile(PathBuf),
    #[error(
        "--against names the plan that is checked. \
         Give it the reviewed plan, and write the new one to another file"
    )]
    AgainstItself,
}
