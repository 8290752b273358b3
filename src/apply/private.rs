//! The temporary folder for the files of one process, which hold secrets in the clear.

use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use tempfile::TempDir;

use super::folder;
use super::roots::Root;
use crate::os;
use crate::plan::{self, Stack};

const PREFIX: &str = "tfsift-plan-";

/// A folder that is younger than this may be about to be locked.
const MIN_ABANDONED_AGE: Duration = Duration::from_secs(10);

/// A folder that only this user can enter. Dropping it removes it.
pub struct PrivateFolder {
    /// Tells another tfsift that the folder is in use. It is dropped first, since Windows removes no
    /// folder with an open file.
    _lock: File,
    folder: TempDir,
}

impl PrivateFolder {
    pub fn new() -> io::Result<Self> {
        let folder = os::private_folder(PREFIX)?;
        Ok(Self { _lock: os::lock_folder(folder.path())?, folder })
    }

    /// Removes the folders that a tfsift has left behind because it was killed.
    pub fn remove_abandoned() {
        let is_abandoned = |path: &Path| {
            let age = path.metadata().ok()?.modified().ok()?.elapsed().ok()?;
            Some(age > MIN_ABANDONED_AGE && os::is_unlocked(path))
        };
        for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX)
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
                && is_abandoned(&entry.path()) == Some(true)
            {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }

    /// A place for the plan of `stack`. Its path ends with the stack's folder, by which the reader
    /// finds where to decrypt it.
    pub fn plan_file(&self, stack: &Stack) -> io::Result<PathBuf> {
        let names = folder(stack).components().filter(|part| matches!(part, Component::Normal(_)));
        let parent = self.folder.path().join(PathBuf::from_iter(names));
        fs::create_dir_all(&parent)?;
        // By this extension Terragrunt knows to leave out the options that `apply FILE` refuses.
        Ok(parent.join("tfsift.tfplan"))
    }

    /// Writes the variables of a given plan, and returns the option that names their file. As
    /// options of their own they would show in the list of processes.
    pub fn variable_file(&self, root: &Root) -> io::Result<Option<String>> {
        if root.variables.is_empty() {
            return Ok(None);
        }
        let file = self.folder.path().join("plan.tfvars.json");
        plan::write_variables(&root.variables, &file)?;
        Ok(Some(format!("-var-file={}", file.display())))
    }
}
