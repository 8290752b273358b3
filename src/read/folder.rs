//! Reads every plan in a folder, such as one that Terragrunt's `--json-out-dir` fills.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use walkdir::{DirEntry, WalkDir};

use super::run::{self, Run};
use super::{ReadError, source};
use crate::os::slash_path;
use crate::plan::Stack;

/// The extensions of files that may quote a plan, but never are one.
const NON_PLAN_EXTENSIONS: &[&str] =
    &["tf", "tofu", "hcl", "tfvars", "tfstate", "backup", "sh", "yml", "yaml"];

/// The local backend keeps a folder here for each workspace, empty until its first apply.
const WORKSPACE_STATES: &str = "terraform.tfstate.d";

/// A stack, and the file that it was read from.
struct FoundPlan {
    file: PathBuf,
    stack: Stack,
}

/// A file that could not be read as a plan.
struct UnreadFile {
    file: PathBuf,
    error: ReadError,
}

/// The contents of a folder and its subfolders, as paths relative to it.
#[derive(Default)]
struct FolderListing {
    /// The files that could be plans, including broken symbolic links.
    files: Vec<PathBuf>,
    empty_folders: Vec<PathBuf>,
}

/// Reads the plans below `root`. Each is named after its folder, or after its file if the folder
/// has several.
pub fn stacks(root: &Path, variables: &[String]) -> Result<Vec<Stack>, ReadError> {
    let FolderListing { files, empty_folders } = FolderListing::new(root)?;
    let (mut found, mut unread) = (Vec::new(), Vec::new());
    for file in files {
        match super::stacks_from_path(&root.join(&file), variables) {
            Ok(stacks) => found
                .extend(stacks.into_iter().map(|stack| FoundPlan { file: file.clone(), stack })),
            Err(error) => unread.push(UnreadFile { file, error }),
        }
    }
    unread.retain(|file| file.was_meant_as_plan(root, &found));
    found.extend(unread.into_iter().map(UnreadFile::into_placeholder));
    found.sort_by(|a, b| a.file.cmp(&b.file));

    let mut by_folder: BTreeMap<String, Vec<FoundPlan>> = BTreeMap::new();
    for plan in found {
        let folder = slash_path(plan.file.parent().unwrap_or(root));
        by_folder.entry(folder).or_default().push(plan);
    }
    // If all plans lie in `root` itself, its empty folders are not failed units.
    let has_units = by_folder.keys().any(|folder| !folder.is_empty());
    let mut stacks: Vec<_> =
        by_folder.into_iter().flat_map(|(folder, found)| named_stacks(&folder, found)).collect();
    if has_units {
        stacks.extend(empty_folders.iter().map(|folder| failed_unit_stack(folder)));
        stacks.sort_by(|a, b| a.directory.cmp(&b.directory));
    }
    if stacks.is_empty() { Err(ReadError::EmptyFolder) } else { Ok(stacks) }
}

/// The paths of the files that `stacks` would try to read. Empty if `root` cannot be listed.
pub fn files_below(root: &Path) -> Vec<PathBuf> {
    FolderListing::new(root).unwrap_or_default().files.iter().map(|file| root.join(file)).collect()
}

/// The stack for an empty folder. Terragrunt makes a unit's folder before it plans, and leaves it
/// empty if the unit fails.
fn failed_unit_stack(folder: &Path) -> Stack {
    let name = slash_path(folder);
    let mut stack = Stack::missing(name.clone(), "its folder is empty");
    stack.directory = Some(name);
    stack
}

impl FolderListing {
    fn new(root: &Path) -> Result<Self, ReadError> {
        let mut listing = Self::default();
        let relative = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_searched) {
            let (path, list) = match &entry {
                Ok(entry) if entry.file_type().is_file() => (entry.path(), &mut listing.files),
                Ok(entry) if is_empty_folder(entry.path()) => {
                    (entry.path(), &mut listing.empty_folders)
                }
                Ok(_) => continue,
                Err(error) => match error.path() {
                    Some(link) if link.is_symlink() && !link.exists() => (link, &mut listing.files),
                    _ => return Err(io::Error::other(error.to_string()).into()),
                },
            };
            if !has_non_plan_extension(path) {
                list.push(relative(path));
            }
        }
        Ok(listing)
    }
}

/// Whether to search `entry`. Workspace states and hidden entries are skipped, except the folder
/// where Terragrunt saves the units of a `terragrunt.stack.hcl`.
fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    let is_skipped = name.as_encoded_bytes().starts_with(b".") || name == WORKSPACE_STATES;
    entry.depth() == 0 || name == ".terragrunt-stack" || !is_skipped
}

fn is_empty_folder(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none())
}

fn has_non_plan_extension(file: &Path) -> bool {
    file.extension()
        .is_some_and(|extension| NON_PLAN_EXTENSIONS.iter().any(|other| extension == *other))
}

impl UnreadFile {
    /// Whether the file was meant to be a plan. Its content seldom tells, so this also compares its
    /// name with those of the `plans` that were read.
    fn was_meant_as_plan(&self, root: &Path, plans: &[FoundPlan]) -> bool {
        let Self { file, error } = self;
        let shares_with_a_plan = |part: fn(&Path) -> Option<&OsStr>| {
            plans.iter().any(|plan| part(&plan.file) == part(file))
        };
        let has_plan_in_path = file.to_string_lossy().contains("plan");
        let is_broken_json = || {
            let is_json = |bytes: Vec<u8>| {
                serde_json::from_str::<IgnoredAny>(&source::decode_text(&bytes)).is_ok()
            };
            file.extension().is_some_and(|extension| extension == "json")
                && !fs::read(root.join(file)).is_ok_and(is_json)
        };
        // An error that any file could cause needs more evidence. Valid JSON such as `package.json`
        // is no plan, though its extension is that of one.
        let is_likely_a_plan = match error {
            ReadError::Io(error) if error.kind() == ErrorKind::NotFound => has_plan_in_path,
            ReadError::Empty | ReadError::BadSavedPlan => {
                has_plan_in_path || shares_with_a_plan(Path::extension)
            }
            ReadError::BadJson { .. } => {
                has_plan_in_path || shares_with_a_plan(Path::extension) && is_broken_json()
            }
            ReadError::NotAPlan | ReadError::State | ReadError::Compressed => {
                (has_plan_in_path || shares_with_a_plan(Path::extension)) && is_broken_json()
            }
            _ => true,
        };
        // A `tfplan.json` is meant as a plan whatever it holds, if other units have one too.
        is_likely_a_plan || has_plan_in_path && shares_with_a_plan(Path::file_name)
    }

    /// An incomplete stack for the file, so that a plan that cannot be read is not silently
    /// missing.
    fn into_placeholder(self) -> FoundPlan {
        let mut stack = Stack::default();
        stack.set_incomplete(
            format!("{} cannot be read", self.file.display()),
            &[self.error.to_string()],
        );
        FoundPlan { file: self.file, stack }
    }
}

/// Names and merges the plans of one `folder`, which is relative to the root and empty for the root
/// itself.
fn named_stacks(folder: &str, files: Vec<FoundPlan>) -> Vec<Stack> {
    // Files that differ only in their extension are one plan in several formats.
    let has_several_plans =
        files.iter().any(|found| found.file.file_prefix() != files[0].file.file_prefix());
    let mut runs = Vec::new();
    for FoundPlan { file, mut stack } in files {
        // These are the names that Terragrunt's `--json-out-dir` and `--out-dir` give to a plan.
        stack.under_terragrunt |= !folder.is_empty()
            && (file.ends_with("tfplan.json") || file.ends_with("tfplan.tfplan"));
        if stack.name.is_none() {
            stack.directory = (!folder.is_empty()).then(|| folder.to_owned());
            stack.name =
                if has_several_plans { Some(slash_path(&file)) } else { stack.directory.clone() };
        }
        runs.push(Run::from_document(stack));
    }
    run::merge(runs)
}

/// Each relative path that `folder` ends with, the longest first. A plan that is saved in
/// `.plans/prod/app` was made in one of these, usually `prod/app`.
pub fn suffixes(folder: &Path) -> impl Iterator<Item = &Path> {
    let mut parts = folder.components();
    std::iter::from_fn(move || parts.next().map(|_| parts.as_path()))
        .filter(|suffix| !suffix.as_os_str().is_empty())
}
