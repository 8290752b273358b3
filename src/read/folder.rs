//! A folder of plans, such as Terragrunt's `--json-out-dir` makes.

use std::collections::BTreeMap;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::ReadError;
use super::run::{self, Run};
use crate::plan::Stack;

/// Source may quote a plan, and never is one.
const NEVER_PLANS: &[&str] =
    &["tf", "tofu", "hcl", "tfvars", "tfstate", "backup", "sh", "yml", "yaml"];

struct Found {
    file: String,
    stack: Stack,
}

/// Each plan is named by its folder, or by its file where that is not enough.
pub fn stacks(root: &Path) -> Result<Vec<Stack>, ReadError> {
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
    let mut by_folder: BTreeMap<String, Vec<Found>> = BTreeMap::new();
    for entry in walk.into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(std::io::Error::from)?;
        let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
        if !entry.file_type().is_file() || is_source(relative) {
            continue;
        }
        let file = relative.display().to_string();
        let stacks = match super::path(entry.path()) {
            Ok(stacks) => stacks,
            Err(ReadError::NotAPlan | ReadError::State) => continue,
            Err(ReadError::Empty | ReadError::BadJson { .. } | ReadError::BadSavedPlan)
                if !file.contains("plan") =>
            {
                continue;
            }
            Err(error) => vec![unreadable(&file, &error)],
        };
        let folder = relative.parent().unwrap_or(relative).display().to_string();
        let found = stacks.into_iter().map(|stack| Found { file: file.clone(), stack });
        by_folder.entry(folder).or_default().extend(found);
    }
    let stacks: Vec<_> =
        by_folder.into_iter().flat_map(|(folder, found)| name(&folder, found)).collect();
    if stacks.is_empty() { Err(ReadError::EmptyFolder) } else { Ok(stacks) }
}

fn is_visible(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|extension| NEVER_PLANS.iter().any(|never| extension == *never))
}

/// A plan that cannot be read must not just be missing from the tree.
fn unreadable(file: &str, error: &ReadError) -> Stack {
    let mut stack = Stack::default();
    stack.mark_incomplete(format!("{file} cannot be read"), &[error.to_string()]);
    stack
}

fn name(folder: &str, files: Vec<Found>) -> Vec<Stack> {
    // Files that differ only in their extension are forms of one plan.
    let stem = |file: &str| Path::new(file).file_prefix().map(ToOwned::to_owned);
    let several = files.iter().any(|found| stem(&found.file) != stem(&files[0].file));
    let mut runs = Vec::new();
    for Found { file, mut stack } in files {
        stack.under_terragrunt |=
            file.ends_with("/tfplan.json") || file.ends_with("/tfplan.tfplan");
        if stack.name.is_none() {
            stack.directory = (!folder.is_empty()).then(|| folder.to_owned());
            stack.name = if several { Some(file) } else { stack.directory.clone() };
        }
        runs.push(Run::whole(stack));
    }
    run::merge(runs)
}
