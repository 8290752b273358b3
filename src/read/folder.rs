//! A folder of plans, such as Terragrunt's `--json-out-dir` makes.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use walkdir::{DirEntry, WalkDir};

use super::run::{self, Run};
use super::{ReadError, source};
use crate::plan::Stack;

/// Source may quote a plan, and never is one.
const NEVER_PLANS: &[&str] =
    &["tf", "tofu", "hcl", "tfvars", "tfstate", "backup", "sh", "yml", "yaml"];

struct Found {
    file: PathBuf,
    stack: Stack,
}

/// A file that gave no plan.
struct Skipped {
    file: PathBuf,
    error: ReadError,
}

/// Each plan is named by its folder, or by its file where that is not enough.
pub fn stacks(root: &Path) -> Result<Vec<Stack>, ReadError> {
    let (mut found, mut skipped) = (Vec::new(), Vec::new());
    for file in files(root)? {
        match super::path(&root.join(&file)) {
            Ok(stacks) => {
                found.extend(stacks.into_iter().map(|stack| Found { file: file.clone(), stack }))
            }
            Err(error) => skipped.push(Skipped { file, error }),
        }
    }
    skipped.retain(|skipped| skipped.was_to_be_a_plan(root, &found));
    found.extend(skipped.into_iter().map(Skipped::stand_in));
    found.sort_by(|a, b| a.file.cmp(&b.file));

    let mut by_folder: BTreeMap<String, Vec<Found>> = BTreeMap::new();
    for found in found {
        let folder = found.file.parent().unwrap_or(root).display().to_string();
        by_folder.entry(folder).or_default().push(found);
    }
    let stacks: Vec<_> =
        by_folder.into_iter().flat_map(|(folder, found)| name(&folder, found)).collect();
    if stacks.is_empty() { Err(ReadError::EmptyFolder) } else { Ok(stacks) }
}

/// Those that could be plans, relative to `root`. A link that leads nowhere is among them.
fn files(root: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let mut files = Vec::new();
    for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_visible) {
        let path = match entry {
            Ok(entry) if !entry.file_type().is_file() => continue,
            Ok(entry) => entry.into_path(),
            Err(error) => match error.path() {
                Some(link) if link.is_symlink() && !link.exists() => link.to_owned(),
                _ => return Err(io::Error::from(error).into()),
            },
        };
        if !is_source(&path) {
            files.push(path.strip_prefix(root).unwrap_or(&path).to_owned());
        }
    }
    Ok(files)
}

fn is_visible(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|extension| NEVER_PLANS.iter().any(|never| extension == *never))
}

impl Skipped {
    /// Its content cannot tell, so this goes by how like the plans beside it it is named.
    fn was_to_be_a_plan(&self, root: &Path, plans: &[Found]) -> bool {
        let Self { file, error } = self;
        let shares = |part: fn(&Path) -> Option<&OsStr>| {
            plans.iter().any(|plan| part(&plan.file) == part(file))
        };
        let is_called_plan = file.to_string_lossy().contains("plan");
        let is_broken_json = || {
            let is_json =
                |bytes: Vec<u8>| serde_json::from_str::<IgnoredAny>(&source::text(&bytes)).is_ok();
            file.extension().is_some_and(|extension| extension == "json")
                && !fs::read(root.join(file)).is_ok_and(is_json)
        };
        let is_suspect = match error {
            ReadError::Io(error) if error.kind() == ErrorKind::NotFound => is_called_plan,
            ReadError::Empty | ReadError::BadSavedPlan => is_called_plan || shares(Path::extension),
            ReadError::BadJson { .. } => {
                is_called_plan || shares(Path::extension) && is_broken_json()
            }
            ReadError::NotAPlan | ReadError::State | ReadError::Compressed => {
                (is_called_plan || shares(Path::extension)) && is_broken_json()
            }
            _ => true,
        };
        is_suspect || is_called_plan && shares(Path::file_name)
    }

    /// A plan that cannot be read must not just be missing from the tree.
    fn stand_in(self) -> Found {
        let mut stack = Stack::default();
        stack.mark_incomplete(
            format!("{} cannot be read", self.file.display()),
            &[self.error.to_string()],
        );
        Found { file: self.file, stack }
    }
}

fn name(folder: &str, files: Vec<Found>) -> Vec<Stack> {
    // Files that differ only in their extension are forms of one plan.
    let several = files.iter().any(|found| found.file.file_prefix() != files[0].file.file_prefix());
    let mut runs = Vec::new();
    for Found { file, mut stack } in files {
        stack.under_terragrunt |= !folder.is_empty()
            && (file.ends_with("tfplan.json") || file.ends_with("tfplan.tfplan"));
        if stack.name.is_none() {
            stack.directory = (!folder.is_empty()).then(|| folder.to_owned());
            stack.name =
                if several { Some(file.display().to_string()) } else { stack.directory.clone() };
        }
        runs.push(Run::whole(stack));
    }
    run::merge(runs)
}
