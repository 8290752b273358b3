//! Tells a folder in which an engine can plan from any other.

use std::fs;
use std::path::Path;

use super::terragrunt;

/// The extensions of configuration files.
const CONFIGURATION_EXTENSIONS: &[&str] = &[".tf", ".tf.json", ".tofu", ".tofu.json"];

/// Whether `folder` is a root module or a Terragrunt unit.
pub fn holds_configuration(folder: &Path) -> bool {
    terragrunt::is_unit(folder) || has_configuration_files(folder)
}

pub fn has_configuration_files(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| is_configuration_file(&entry.file_name().to_string_lossy()))
}

pub fn is_configuration_file(name: &str) -> bool {
    CONFIGURATION_EXTENSIONS.iter().any(|end| name.ends_with(end))
}
