//! The reasons why a plan cannot be loaded.

use crate::analysis::UnsupportedQuery;
use crate::read::ReadError;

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
    #[error("the plan was interrupted")]
    Interrupted,
}
