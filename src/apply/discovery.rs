//! Finds the stacks to work on, and the files that they are planned from.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::error::SetupError;
use super::roots::Roots;
use super::{ApplyOptions, folder};
use crate::load::{self, LoadError, Loader, Stamp};
use crate::os::slash_path;
use crate::plan::{PlanMode, Stack};
use crate::read::{self, source, terragrunt};
use crate::targeting::PlanOptions;

/// How far below the working directory units and source files are looked for.
const MAX_DEPTH: usize = 10;

/// The file from which Terragrunt generates units.
const STACK_FILE: &str = "terragrunt.stack.hcl";

/// The stacks of the saved plans that the user gave, if they can be applied from here.
pub fn given(loader: &Loader, options: &PlanOptions) -> Result<Vec<Stack>, SetupError> {
    let mut stacks = loader.stacks()?;
    let above_units = stacks.iter().find_map(folder_above_name).unwrap_or_default();
    for stack in &mut stacks {
        match &stack.origin {
            // The stack stands for a unit whose plan is missing or cannot be read.
            None => {
                stack.directory = stack.name.as_ref().map(|name| format!("{above_units}{name}"))
            }
            Some(_) if stack.format.can_be_applied() => {}
            Some(origin) => {
                let name = origin.file.as_ref().map(|file| file.display().to_string());
                return Err(SetupError::NotSaved(name.unwrap_or_else(|| "the input".to_owned())));
            }
        }
        if let Some(option) = options.contradicting(stack) {
            return Err(SetupError::NotPlannedWith(option));
        }
        ensure_configuration(folder(stack))?;
        stack.under_terragrunt = terragrunt::is_unit(folder(stack));
        if let Some(name) = stack.workspace.as_ref().filter(|_| !stack.under_terragrunt)
            && *name != source::workspace(folder(stack))
        {
            return Err(SetupError::OtherWorkspace(name.clone()));
        }
    }
    Ok(stacks)
}

/// What comes before the name of a planned `stack` in its folder, such as `prod/` for the unit `app`
/// in `prod/app`.
fn folder_above_name(stack: &Stack) -> Option<String> {
    let directory = stack.directory.as_ref().filter(|_| stack.origin.is_some())?;
    directory.strip_suffix(stack.name.as_ref()?).map(str::to_owned)
}

/// The stacks to plan: the root module or the unit in the configuration's folder, or else the units
/// below that.
pub fn find(loader: &Loader, options: &ApplyOptions) -> Result<Vec<Stack>, SetupError> {
    let top = options.source.as_deref().unwrap_or(Path::new("."));
    let is_root = read::has_configuration_files(top) || terragrunt::names_source(top);
    let mut stacks = if is_root { Vec::new() } else { units_below(top, &options.plan_options)? };
    if stacks.is_empty() {
        ensure_configuration(top)?;
        stacks.push(unplanned(top, None));
    }
    let stacks = loader.narrowed(stacks)?;
    for stack in &stacks {
        // `--expect` may have added a stack that is not there.
        if stack.status.is_incomplete() && stack.directory.is_none() {
            return Err(SetupError::NoConfiguration(stack.name.clone().unwrap_or_default()));
        } else if source::has_remote_backend(folder(stack)) {
            return Err(SetupError::RemoteBackend);
        }
    }
    Ok(stacks)
}

fn units_below(top: &Path, options: &PlanOptions) -> Result<Vec<Stack>, SetupError> {
    let has_stack_file = entries_below(top).any(|entry| entry.file_name() == STACK_FILE);
    if has_stack_file {
        terragrunt::generate_stacks(top).map_err(SetupError::Terragrunt)?;
    } else if !entries_below(top).skip(1).any(|entry| terragrunt::is_unit(entry.path())) {
        return Ok(Vec::new());
    }
    let command = if options.mode() == PlanMode::Destroy { "destroy" } else { "apply" };
    let mut units = terragrunt::units_for(command, top).map_err(SetupError::Terragrunt)?;
    // A `terragrunt.hcl` in `top` that names no source is only there to be included.
    units.retain(|unit| unit != Path::new("."));
    units.sort();
    let stack = |unit: &PathBuf| unplanned(&top.join(unit), Some(slash_path(unit)));
    Ok(units.iter().map(stack).collect())
}

fn unplanned(folder: &Path, name: Option<String>) -> Stack {
    let mut stack = Stack { name, ..Stack::default() };
    load::set_folder(folder, &mut stack);
    stack
}

fn ensure_configuration(folder: &Path) -> Result<(), SetupError> {
    let absolute = || std::path::absolute(folder).unwrap_or_default().display().to_string();
    read::holds_configuration(folder)
        .then_some(())
        .ok_or_else(|| SetupError::NoConfiguration(absolute()))
}

/// `folder` and all that is below it and not hidden.
fn entries_below(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    WalkDir::new(folder).max_depth(MAX_DEPTH).into_iter().filter_entry(is_visible).flatten()
}

/// Stamps the files that `roots` are planned from, as far as those are in their folders.
pub fn stamp(roots: &Roots, loader: &Loader) -> Result<Stamp, LoadError> {
    let is_source = |name: &str| {
        let name = name.trim_end_matches(".json");
        read::is_configuration_file(name) || name.ends_with(".tfvars") || name == "terragrunt.hcl"
    };
    let files = roots.iter().flat_map(|root| entries_below(folder(&root.stack)));
    let sources = files.filter(|entry| is_source(&entry.file_name().to_string_lossy()));
    Ok(Stamp::new(sources.map(DirEntry::into_path).collect(), loader.unchanged_review_path()?))
}
