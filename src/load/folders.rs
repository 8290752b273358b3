//! Finds the folder that holds a stack's configuration, which is where its export has to run.

use std::iter;
use std::path::{Path, PathBuf};

use super::error::LoadError;
use crate::os::slash_path;
use crate::plan::{Commit, Stack, Unmasked};
use crate::read::{self, holds_configuration, source, terragrunt};

/// Finds the configuration folder of each stack that was read from `input`, a file or a folder.
pub fn find_folders(input: &Path, stacks: &mut [Stack]) {
    let is_only_stack = stacks.len() == 1;
    for stack in stacks {
        let file = stack.origin.as_ref().and_then(|origin| origin.file.clone());
        let plan_folder = file.as_deref().unwrap_or(input).parent().unwrap_or(input);
        let candidates: Vec<_> = match stack.directory.as_deref().map(Path::new) {
            None if is_only_stack => [Path::new("."), plan_folder]
                .into_iter()
                .chain(read::suffixes(plan_folder))
                .collect(),
            // With plans under `.plans/prod`, the unit `app` was planned in `prod/app`.
            Some(unit) if input.is_dir() && plan_folder.ends_with(unit) => {
                let suffixes = iter::once(plan_folder).chain(read::suffixes(plan_folder));
                suffixes.filter(|end| end.ends_with(unit)).collect()
            }
            _ => Vec::new(),
        };
        let found = candidates.into_iter().find(|folder| holds_configuration(folder));
        if let Some(folder) = found.map(Path::to_owned) {
            set_folder(&folder, stack);
        }
    }
}

/// Reads the source that `--source` names. `root` is the folder of a single stack, or has each
/// stack's folder below it.
pub fn add_source(root: &Path, stacks: &mut [Stack]) -> Result<(), LoadError> {
    let (is_only_stack, shared) = (stacks.len() == 1, shared_depth(stacks));
    for stack in stacks {
        let folder = if is_only_stack {
            let planned_in =
                stack.directory.as_deref().and_then(|dir| find_below(root, Path::new(dir), shared));
            planned_in.unwrap_or_else(|| root.to_owned())
        } else {
            // A stack that is named after its file, as `prod.tfplan`, was planned in `prod`.
            let name = folder_or_name(stack);
            find_below(root, name, shared)
                .or_else(|| {
                    find_below(root, &name.with_extension(""), shared)
                        .filter(|_| stack.directory.is_none())
                })
                .unwrap_or_else(|| root.join(name))
        };
        let unreadable = |error: std::io::Error| LoadError::Unreadable {
            name: folder.display().to_string(),
            cause: error.into(),
        };
        let source = source::read_folder(&folder, stack.engine).map_err(unreadable)?;
        // A Terragrunt unit may only name a module that is elsewhere, and have no source itself.
        let is_bare_unit =
            terragrunt::is_unit(&folder) && source.values().all(|module| module.files.is_empty());
        stack.source = (!is_bare_unit).then(|| Unmasked::new(source));
        stack.source_folder = Some(folder.clone());
        let planned_in = Path::new(stack.directory.as_deref().unwrap_or("."));
        if holds_configuration(&folder) && !holds_configuration(planned_in) {
            set_folder(&folder, stack);
        }
    }
    Ok(())
}

/// Finds the commit of `--base` for each stack that has a plan. Plan JSON, which holds no source,
/// gets that of its folder.
pub fn add_base(revision: &str, stacks: &mut [Stack]) -> Result<(), LoadError> {
    let mut known: Option<Commit> = None;
    for stack in stacks.iter_mut().filter(|stack| !stack.changes.is_empty()) {
        let folder = stack.configuration_folder().to_owned();
        if !stack.format.is_plan_file() {
            return Err(LoadError::BaseNeedsPlanFile);
        }
        let is_inside = |commit: &Commit| {
            dunce::canonicalize(&folder).is_ok_and(|real| real.starts_with(&commit.repository))
        };
        known =
            Some(known.filter(is_inside).map_or_else(|| source::find_base(&folder, revision), Ok)?);
        stack.base.clone_from(&known);
        if !stack.format.is_saved_plan() && stack.source.is_none() {
            let module = terragrunt::module_folder(&folder).unwrap_or_else(|| folder.clone());
            stack.source = source::read_folder(&module, stack.engine).ok().map(Unmasked::new);
            stack.source_folder = Some(folder.clone());
        }
        if !terragrunt::is_unit(&folder) && !source::is_folder_of(stack, &folder) {
            return Err(LoadError::BaseNeedsFolder(folder));
        }
    }
    Ok(())
}

/// The relative path from the working directory to `folder`, if `folder` is below it.
pub fn below_working_directory(folder: &str) -> Option<PathBuf> {
    let real = dunce::canonicalize(folder).ok()?;
    let relative = real.strip_prefix(dunce::canonicalize(".").ok()?).ok()?;
    relative.to_str().filter(|path| !path.is_empty()).map(|_| slash_path(relative).into())
}

/// The folder that a stack was planned in, or else its name.
fn folder_or_name(stack: &Stack) -> &Path {
    Path::new(stack.directory.as_deref().or(stack.name.as_deref()).unwrap_or_default())
}

/// How many leading folders the paths of all stacks share.
fn shared_depth(stacks: &[Stack]) -> usize {
    let Some(first) = stacks.first().map(folder_or_name) else { return 0 };
    let contains_all =
        |above: &&Path| stacks.iter().all(|stack| folder_or_name(stack).starts_with(above));
    first.ancestors().skip(1).find(contains_all).map_or(0, |above| above.components().count())
}

/// Finds `folder` below `root`. A log names folders as they were on the machine that wrote it, so
/// leading components may have to be dropped. Only the `shared` ones may be, or `dev/app` could be
/// taken for `prod/app`.
fn find_below(root: &Path, folder: &Path, shared: usize) -> Option<PathBuf> {
    let end = |skipped| root.join(PathBuf::from_iter(folder.components().skip(skipped)));
    (0..=shared).map(end).find(|folder| folder.is_dir())
}

/// Records that `stack` was planned in `folder`.
pub fn set_folder(folder: &Path, stack: &mut Stack) {
    let path = slash_path(folder.strip_prefix(".").unwrap_or(folder));
    stack.directory = Some(path).filter(|path| !path.is_empty());
    stack.under_terragrunt |= terragrunt::is_unit(folder);
}
