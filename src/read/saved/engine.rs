//! Asks the engine to read a saved plan that does not mark all of its secrets.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::plan::{Engine, Stack};
use crate::read::json;

/// Runs `show -json`, which changes nothing and needs the plan's initialised working directory.
pub fn show(engine: Engine, plan: &Path) -> Option<Stack> {
    let plan = std::path::absolute(plan).ok()?;
    show_in(Path::new("."), engine, &plan).or_else(|| show_in(plan.parent()?, engine, &plan))
}

fn show_in(folder: &Path, engine: Engine, plan: &Path) -> Option<Stack> {
    let output = Command::new(engine.command())
        .args(["show", "-json"])
        .arg(plan)
        .current_dir(folder)
        .env("CHECKPOINT_DISABLE", "1")
        .stdin(Stdio::null())
        .output()
        .ok()?;
    if !output.status.success() {
        return None;
    }
    let text = String::from_utf8(output.stdout).ok()?;
    json::stacks(&text.into()).ok()?.pop()
}
