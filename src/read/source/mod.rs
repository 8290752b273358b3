//! Reads a stack's `.tf` files, from a folder or from git, and finds their references and
//! provisioners. Nothing is evaluated.

mod backend;
mod block;
mod chains;
mod folder;
mod git;
mod given;
mod hcl;
mod json;
mod locator;
mod modules;
mod secrets;
mod syntax;

pub use backend::has_remote_backend;
pub use folder::{Disk, Tree, clean_path, read_folder, read_older, workspace};
pub use git::{GitError, GitTree, find_base};
pub use given::given_secrets;
pub use locator::Locator;
pub use modules::{
    configuration, ephemeral_variables, is_folder_of, is_override, sensitive_variables,
};
pub use syntax::{decode_text, may_have};

#[cfg(test)]
mod tests;
