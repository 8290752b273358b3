//! Recognises Terragrunt units, and asks Terragrunt for their dependencies.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

/// For each unit's folder, the folders of the units that it depends on. All are canonical.
pub type UnitDependencies = HashMap<PathBuf, Vec<PathBuf>>;

/// One entry in the output of `terragrunt find --json`.
#[derive(Deserialize)]
struct FindEntry {
    path: PathBuf,
    #[serde(default)]
    dependencies: Vec<PathBuf>,
}

pub fn is_unit(folder: &Path) -> bool {
    ["terragrunt.hcl", "terragrunt.hcl.json"].iter().any(|name| folder.join(name).is_file())
}

/// The dependencies of the units at or below `root`, from `terragrunt find`, which runs neither
/// `terraform` nor `tofu`. Only Terragrunt can tell: a dependency may come from an include, and its
/// path from a function.
pub fn dependencies(root: &Path) -> Option<UnitDependencies> {
    let output = Command::new("terragrunt")
        .args(["find", "--dependencies", "--json", "--no-color"])
        .current_dir(root)
        // This variable would make Terragrunt search another folder.
        .env_remove("TG_WORKING_DIR")
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let found: Vec<FindEntry> = serde_json::from_slice(&output.stdout).ok()?;
    let canonical =
        |path: &PathBuf| root.join(path).canonicalize().unwrap_or_else(|_| root.join(path));
    let entry = |unit: &FindEntry| {
        (canonical(&unit.path), unit.dependencies.iter().map(canonical).collect())
    };
    output.status.success().then(|| found.iter().map(entry).collect())
}
