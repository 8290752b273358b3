//! tfsift explores Terraform and OpenTofu plans in a terminal. It is a program: this library
//! offers nothing but its entry point.
//!
//! Each module uses only those listed before it.
//!
//! | Module | Job |
//! | --- | --- |
//! | `unix` | All that only a Unix system can do |
//! | `hash` | A hash for comparing within one run |
//! | `escape` | Keeps text from a plan from acting on a terminal |
//! | `plan` | The model: stacks, changes, addresses, values, diagnostics |
//! | `read` | Bytes to a plan |
//! | `diff` | One change to a tree of differences, with secrets hidden |
//! | `graph` | Dependency edges |
//! | `insight` | Risk, same-edit groups, causes, renames |
//! | `review` | Marks, and the file that keeps them |
//! | `query` | The language of `/` and `--filter` |
//! | `targeting` | Changes to `-target` arguments, and what those will really plan |
//! | `analysis` | A plan with its marks and facts, and its outline |
//! | `render` | All of that to styled lines |
//! | `report` | What `show` prints |
//! | `tui` | The explorer |
//! | `cli` | Arguments to one command |

mod analysis;
mod cli;
mod diff;
mod escape;
mod graph;
mod hash;
mod insight;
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
mod unix;

pub use cli::main;
