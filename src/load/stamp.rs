//! Notices that the files of a plan have changed on disk since they were read.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use crate::file_stamp::FileStamp;
use crate::plan::Plan;
use crate::read;

/// The state of the inputs on disk just before they were read.
pub struct Stamp {
    /// The files and folders that the user named.
    roots: Vec<PathBuf>,
    files: BTreeMap<PathBuf, FileStamp>,
    /// The files that turned out to hold a plan.
    plan_files: HashSet<PathBuf>,
    /// The review file, which may lie among the plans and changes with every mark.
    review_file: Option<PathBuf>,
}

impl Stamp {
    /// Stamps `roots`. Doing so before reading them means that a write during the read is noticed.
    pub fn new(roots: Vec<PathBuf>, review_file: Option<PathBuf>) -> Self {
        Self {
            files: files(&roots),
            plan_files: roots.iter().cloned().collect(),
            roots,
            review_file,
        }
    }

    /// Records which files `plan` came from.
    pub(super) fn add_plan_files(&mut self, plan: &Plan) {
        let origins = plan.stacks().filter_map(|(_, stack)| stack.origin.as_ref()?.file.clone());
        self.plan_files.extend(origins);
    }

    /// Whether a plan file has been written, added or removed since the last call, or at the first
    /// call since the plan was read.
    pub fn has_changed(&mut self) -> bool {
        let before = std::mem::replace(&mut self.files, files(&self.roots));
        let mut paths = before.keys().chain(self.files.keys());
        paths.any(|path| before.get(path) != self.files.get(path) && self.is_plan(path))
    }

    /// Whether `path` holds a plan or is meant to. A folder may have other files too.
    fn is_plan(&self, path: &Path) -> bool {
        let review_name = self.review_file.as_deref().and_then(Path::file_name);
        let name = path.file_name().filter(|name| Some(*name) != review_name);
        self.plan_files.contains(path)
            || name.is_some_and(|name| name.to_string_lossy().contains("plan"))
            || File::open(path).is_ok_and(|file| read::stacks(file).is_ok())
    }
}

fn files(roots: &[PathBuf]) -> BTreeMap<PathBuf, FileStamp> {
    let in_root =
        |root: &Path| if root.is_dir() { read::files_below(root) } else { vec![root.to_owned()] };
    let stamped = |path: PathBuf| FileStamp::read(&path).map(|stamp| (path, stamp));
    roots.iter().flat_map(|root| in_root(root)).filter_map(stamped).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_a_new_plan_outdates_a_folder() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        let mut stamp = Stamp::new(vec![folder.path().to_owned()], Some(path("plan-review.json")));
        for (name, content, is_plan) in [
            ("notes.txt", "hello", false),
            ("plan-review.json", "", false),
            ("tfplan", "", true),
            ("prod.json", crate::testing::DEMO, true),
        ] {
            fs::write(path(name), content).unwrap();
            assert_eq!(stamp.has_changed(), is_plan, "{name}");
        }
    }
}
