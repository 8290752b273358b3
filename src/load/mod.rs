//! Loads the inputs that the user names into one analysed plan.
//!
//! Nothing here prints: errors and warnings are returned. So the commands load a plan in the same
//! way as the explorer, which does it again on a background thread while it owns the screen.

mod demo;
mod error;
mod expect;
mod folders;
mod input;
mod options;
mod stacks;
mod stamp;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use error::LoadError;
pub use folders::set_folder;
pub use input::{Input, OpenStdin};
pub use options::LoadOptions;
pub use stamp::Stamp;

use crate::analysis::LoadedPlan;
use crate::insight::Rules;
use crate::plan::{Plan, Stack};
use crate::query::{Query, QueryWarning};
use crate::review::{ReviewFile, ReviewFileError};

/// Everything that is needed to load a plan, as often as it is asked for.
pub struct Loader {
    pub inputs: Vec<Input>,
    options: LoadOptions,
    /// The plan of `--since`. It is read once, so that a reload compares with the same one.
    baseline: OnceLock<Arc<Plan>>,
    /// The path of the review file at the first load.
    review_path: OnceLock<Option<PathBuf>>,
    /// Whether every input and the file of `--expect` are on disk, and none is a pipe.
    can_reload: bool,
}

/// The result of loading.
pub struct LoadResult {
    /// The plan, with no marks restored yet.
    pub loaded: LoadedPlan,
    /// The terms of the query that look like mistakes for this plan.
    pub warnings: Vec<QueryWarning>,
    /// The state of the plan's files, by which a later change to them is noticed.
    pub stamp: Stamp,
}

impl Loader {
    pub fn new(inputs: Vec<Input>, options: LoadOptions) -> Self {
        let is_on_disk = |path: &Path| path.is_file() || path.is_dir();
        let can_reload = inputs.iter().all(|input| input.path().is_some_and(is_on_disk))
            && options.expect.as_deref().is_none_or(is_on_disk);
        Self {
            inputs,
            options,
            baseline: OnceLock::new(),
            review_path: OnceLock::new(),
            can_reload,
        }
    }

    /// Reads the inputs, and validates `query` against the plan.
    pub fn load(&self, query: &Query, open_stdin: OpenStdin) -> Result<LoadResult, LoadError> {
        Rules::preload();
        let paths = self.inputs.iter().filter_map(Input::path).map(Path::to_owned);
        let mut stamp = Stamp::new(paths.collect(), self.unchanged_review_path()?);
        let plan = Plan::new(stacks::read(&self.inputs, &self.options, open_stdin)?);
        stamp.add_plan_files(&plan);
        self.analyse(plan, query, stamp)
    }

    /// The stacks of the inputs, for a caller that goes on to `analyse` them.
    pub fn stacks(&self) -> Result<Vec<Stack>, LoadError> {
        stacks::read(&self.inputs, &self.options, &plain_stdin)
    }

    /// Applies `--expect` and `--stack` to `stacks` that come from no input, and have their folders.
    pub fn narrowed(&self, stacks: Vec<Stack>) -> Result<Vec<Stack>, LoadError> {
        let expected = stacks::expected_units(&self.options)?;
        stacks::narrowed(stacks, &expected, &LoadOptions { source: None, ..self.options.clone() })
    }

    /// Gives `plan` the risk rules, `--base` and the plan of `--since`, and validates `query` against it.
    pub fn analyse(
        &self,
        mut plan: Plan,
        query: &Query,
        stamp: Stamp,
    ) -> Result<LoadResult, LoadError> {
        if let Some(revision) = &self.options.base {
            folders::add_base(revision, plan.stacks_mut())?;
        }
        let loaded =
            LoadedPlan::new(plan, self.baseline()?, Rules::new(self.options.rules.clone()));
        Ok(LoadResult { warnings: loaded.validate(query)?, loaded, stamp })
    }

    /// The path of the review file, unless it is another than at the first call. The marks of one
    /// workspace must not be taken for those of another.
    pub fn unchanged_review_path(&self) -> Result<Option<PathBuf>, LoadError> {
        let path = self.review_file().ok().map(|file| file.path);
        let is_unchanged = *self.review_path.get_or_init(|| path.clone()) == path;
        if is_unchanged { Ok(path) } else { Err(LoadError::WorkspaceChanged) }
    }

    /// Whether `load` can be called again.
    pub fn can_reload(&self) -> bool {
        self.can_reload
    }

    /// Loads the plan that `--against` names, with the same `--stack` and `--source`.
    pub fn load_reviewed(&self, path: &Path) -> Result<LoadedPlan, LoadError> {
        Ok(LoadedPlan::new(
            self.read_comparison_plan(path, self.options.stack.clone())?,
            None,
            Rules::default(),
        ))
    }

    /// Like `load_reviewed`, but a folder keeps all of its stacks, whichever `--stack` names.
    pub fn load_all_reviewed(&self, path: &Path) -> Result<LoadedPlan, LoadError> {
        let stack = if path.is_dir() { Vec::new() } else { self.options.stack.clone() };
        Ok(LoadedPlan::new(self.read_comparison_plan(path, stack)?, None, Rules::default()))
    }

    /// The review file: that of `--review`, or else that of the demo or the selected workspace.
    pub fn review_file(&self) -> Result<ReviewFile, ReviewFileError> {
        Ok(match &self.options.review {
            Some(path) => ReviewFile::from_path(path.clone()),
            None if matches!(self.inputs[..], [Input::Demo]) => {
                ReviewFile::for_working_directory()?.for_demo()
            }
            None => ReviewFile::for_working_directory()?,
        })
    }

    fn baseline(&self) -> Result<Option<Arc<Plan>>, LoadError> {
        if let (Some(path), None) = (&self.options.since, self.baseline.get()) {
            let plan = self.read_comparison_plan(path, self.options.stack.clone())?;
            self.baseline.get_or_init(|| Arc::new(plan));
        }
        Ok(self.baseline.get().cloned())
    }

    fn read_comparison_plan(&self, path: &Path, stack: Vec<String>) -> Result<Plan, LoadError> {
        let options = LoadOptions { stack, expect: None, ..self.options.clone() };
        stacks::read(&[Input::File(PathBuf::from(path))], &options, &plain_stdin).map(Plan::new)
    }
}

/// Opens stdin without showing progress.
pub fn plain_stdin() -> Box<dyn Read> {
    Box::new(io::stdin().lock())
}
