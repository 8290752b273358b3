//! tfsift explores Terraform and OpenTofu plans in a terminal. It is a program: this library
//! offers nothing but its entry point.
//!
//! Each module uses only those listed before it.
//!
//! | Module | Job |
//! | --- | --- |
//! | `os` | All that differs between Unix and Windows |
//! | `hash` | A hash for comparing values within one process |
//! | `escape` | Keeps text from a plan from acting on a terminal |
//! | `file_stamp` | Tells that a file has been written |
//! | `job` | Work on a background thread |
//! | `plan` | The model: stacks, changes, addresses, values, diagnostics |
//! | `read` | Reads bytes in any input format into stacks |
//! | `diff` | Turns one change into a tree of differences, with secrets masked |
//! | `graph` | The dependency graph of a stack |
//! | `insight` | Risk, access, same-edit groups, chains of replacements and refactors |
//! | `eval` | Evaluates a configuration, and remembers where each value came from |
//! | `cause` | Why each change happens |
//! | `review` | Decisions, and the review file that stores them as marks |
//! | `query` | The language of `/` and `--filter` |
//! | `targeting` | `-target` arguments, and what they will really plan |
//! | `analysis` | A plan with its review and all that is computed from it |
//! | `load` | Reads the inputs that the user names into a `LoadedPlan` |
//! | `render` | Turns all of that into styled lines |
//! | `report` | The output of `show` and `check` |
//! | `apply` | Runs `plan` and `apply` for `tfsift apply`. It knows no terminal |
//! | `tui` | The explorer |
//! | `cli` | The command line |

mod analysis;
mod apply;
mod cause;
mod cli;
mod diff;
mod escape;
mod eval;
mod file_stamp;
mod graph;
mod hash;
mod insight;
mod job;
mod load;
mod os;
mod plan;
mod query;
mod read;
mod render;
mod report;
mod review;
mod targeting;
#[cfg(test)]
mod testing;
mod tui;

pub use cli::main;
