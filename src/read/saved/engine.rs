//! Runs `show -json` on a saved plan that tfsift cannot read alone: one that is encrypted, or that
//! does not flag all of its secrets.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::plan::{Engine, Stack};
use crate::read::folder::suffixes;
use crate::read::{json, terragrunt};

/// Runs `show -json`, which changes nothing. It needs the plan's initialised working directory, so
/// each likely folder is tried.
pub fn show(engine: Engine, plan: &Path, options: &[String]) -> Option<Stack> {
    let absolute = std::path::absolute(plan).ok()?;
    let plan_folder = plan.parent()?;
    let folders = [Path::new("."), absolute.parent()?];
    // A plan that is saved in `.plans/prod/app` was probably made in `prod/app`.
    let mut folders =
        folders.into_iter().chain(suffixes(plan_folder).filter(|suffix| suffix.is_dir()));
    folders.find_map(|folder| show_in(folder, engine, &absolute, options))
}

/// Runs `show -json` in `folder`, through Terragrunt if that is a unit.
fn show_in(folder: &Path, engine: Engine, plan: &Path, options: &[String]) -> Option<Stack> {
    let mut command = Command::new(engine.command());
    if terragrunt::is_unit(folder) {
        command = Command::new("terragrunt");
        command.args(["run", "--no-auto-init", "--tf-path", engine.command(), "--"]);
    }
    let output = command
        .args(["show", "-json"])
        .args(options)
        .arg(plan)
        .current_dir(folder)
        // Otherwise Terraform asks the network for its latest version.
        .env("CHECKPOINT_DISABLE", "1")
        .stdin(Stdio::null())
        .output()
        .ok()?;
    if !output.status.success() {
        return None;
    }
    let text = String::from_utf8(output.stdout).ok()?;
    json::read_stacks(&text.into()).ok()?.pop()
}
