//! Chooses between `terraform` and `tofu`. Either would rewrite a state that the other has made, so
//! in doubt the user is asked.

use std::{env, fs};

use super::error::SetupError;
use super::folder;
use crate::plan::{Engine, Stack};
use crate::read::terragrunt;

/// The absolute path of the program for `stacks`. `named` is the one that the user has named.
pub fn choose(named: Option<&str>, stacks: &[Stack]) -> Result<String, SetupError> {
    let name = named.map_or_else(|| infer(stacks), |name| Ok(name.to_owned()))?;
    let path = which::which(&name).ok().and_then(|path| std::path::absolute(path).ok());
    path.map(|path| path.display().to_string()).ok_or(SetupError::EngineNotFound(name))
}

fn infer(stacks: &[Stack]) -> Result<String, SetupError> {
    let mut units = stacks.iter().filter(|stack| stack.under_terragrunt).peekable();
    if units.peek().is_some()
        && let Some(path) = env::var("TG_TF_PATH").ok().filter(|path| !path.is_empty())
    {
        return Ok(path);
    } else if units.any(|unit| terragrunt::may_set("terraform_binary", folder(unit))) {
        // `--tf-path` would override that setting, and might so run another version.
        return Err(SetupError::WhichEngine("Terragrunt's configuration sets terraform_binary"));
    }
    let of_plans = stacks.iter().filter(|stack| stack.format.can_be_applied()).map(|s| s.engine);
    let lock_file = |stack| fs::read_to_string(folder(stack).join(".terraform.lock.hcl")).ok();
    let of_lock_files =
        stacks.iter().filter_map(lock_file).map(|text| Engine::from_lock_file(&text));
    let installed = [Engine::Terraform, Engine::OpenTofu]
        .into_iter()
        .filter(|engine| which::which(engine.command()).is_ok());
    let engine = only(of_plans, "terraform made some of the plans, and tofu others")
        .or_else(|| only(of_lock_files, "terraform wrote some of the lock files, and tofu others"))
        .or_else(|| only(installed, "both terraform and tofu are on PATH"))
        .unwrap_or(Err(SetupError::NoEngine))?;
    Ok(engine.command().to_owned())
}

/// The engine that all of `engines` are, or the `doubt` if they differ. `None` if there are none.
fn only(
    mut engines: impl Iterator<Item = Engine>,
    doubt: &'static str,
) -> Option<Result<Engine, SetupError>> {
    let first = engines.next()?;
    Some(engines.all(|other| other == first).then_some(first).ok_or(SetupError::WhichEngine(doubt)))
}
