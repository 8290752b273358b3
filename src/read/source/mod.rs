//! Reads a stack's `.tf` files for their references and provisioners. Nothing is evaluated.

mod backend;
mod block;
mod chains;
mod folder;
mod given;
mod hcl;
mod json;
mod locator;
mod modules;
mod secrets;
mod syntax;

pub use backend::has_remote_backend;
pub use folder::{clean_path, read_folder, workspace};
pub use given::given_secrets;
pub use modules::{configuration, ephemeral_variables, sensitive_variables};
pub use syntax::{decode_text, may_have};

#[cfg(test)]
mod tests;
