//! A stack's source, read for its references.

mod block;
mod folder;
mod hcl;
mod json;
mod modules;
mod syntax;

pub use folder::{data_dir, in_folder};
pub use modules::{configuration, sensitive_variables};
pub use syntax::text;
