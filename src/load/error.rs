//! The reasons why a plan cannot be loaded.

use std::path::PathBuf;

use crate::analysis::UnsupportedQuery;
use crate::read::ReadError;
use crate::read::source::GitError;

/// Why loading failed. Each message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{name}: {cause}")]
    Unreadable { name: String, cause: ReadError },
    #[error("there is no stack `{name}`. The stacks are: {}", known.join(", "))]
    NoSuchStack { name: String, known: Vec<String> },
    #[error(transparent)]
    Query(#[from] UnsupportedQuery),
    #[error("another workspace is selected now, which has its own marks. Start tfsift again")]
    WorkspaceChanged,
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("--base needs a saved plan or plan JSON, since a log leaves out values")]
    BaseNeedsPlanFile,
    #[error(
        "--base: the plan was not made from the files in {}. \
         Run tfsift in the root module, or name it with --source",
        .0.display()
    )]
    BaseNeedsFolder(PathBuf),
    #[error("the plan was interrupted")]
    Interrupted,
}
