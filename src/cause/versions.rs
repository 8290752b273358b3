//! Finds the files of a stack: those that it was planned from, and their older versions.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;

use super::edits::Edits;
use crate::eval::FileReader;
use crate::eval::syntax::{Expr, Format};
use crate::plan::{Location, Side, Source, Stack};
use crate::read::source::{self, Disk, GitTree, Tree};
use crate::read::terragrunt;

/// Where a stack's configuration is on disk.
pub struct Checkout {
    /// The folder in which the engine or Terragrunt runs. It has the files of variables.
    pub working_directory: PathBuf,
    /// `None` if Terragrunt downloads the root module.
    root_module: Option<PathBuf>,
}

/// The files that a configuration reads, in both versions. Their edits are tagged as they are read.
pub struct Files<'a> {
    checkout: Option<&'a Checkout>,
    base: Option<&'a GitTree<'a>>,
    /// When a saved plan was made. A file that is newer may not be the one that it read.
    planned_at: Option<SystemTime>,
    edits: &'a Edits,
    parsed: RefCell<HashMap<(PathBuf, Format), OldAndNew>>,
}

/// The content of a file at the base, and now.
type OldAndNew = [Option<Expr>; 2];

/// One version of `Files`.
pub struct FilesOn<'a>(pub Side, pub &'a Files<'a>);

impl Checkout {
    /// `None` if the stack's folder is not at hand.
    pub fn find(stack: &Stack) -> Option<Self> {
        // Only a saved plan shows whether a folder that was not named is its own.
        let folder = Some(stack.configuration_folder())
            .filter(|_| stack.format.is_saved_plan() || stack.source_folder.is_some())?;
        let root_module = match terragrunt::names_source(folder) {
            true => terragrunt::module_folder(folder),
            false => Some(source::is_folder_of(stack, folder).then(|| folder.to_owned())?),
        };
        Some(Self { working_directory: folder.to_owned(), root_module })
    }

    /// The source of `stack` at its `base`, where it now is `current`.
    pub fn older_source(&self, stack: &Stack, base: &GitTree, current: &Source) -> Option<Source> {
        let Some(root) = &self.root_module else { return Some(current.clone()) };
        let mut older = source::read_older(base, root, stack.engine, current).ok()?;
        // What Terragrunt generates is in the plan, but in no folder of the repository.
        if *root != self.working_directory {
            let is_generated = |name: &String| !root.join(name).exists();
            let (path, module) = current.first_key_value()?;
            let generated = module.files.clone().into_iter().filter(|(name, _)| is_generated(name));
            older.get_mut(path)?.files.extend(generated);
        }
        Some(older)
    }
}

/// The folder on disk of the root module of `stack`, or else the one that it is taken to be in.
pub fn root_module(stack: &Stack) -> PathBuf {
    let found = Checkout::find(stack).and_then(|checkout| checkout.root_module);
    found.unwrap_or_else(|| stack.configuration_folder().to_owned())
}

/// The file on disk that `location` is in.
pub fn path_of(stack: &Stack, location: &Location) -> Option<PathBuf> {
    let Checkout { working_directory, root_module } = Checkout::find(stack)?;
    let paths = root_module
        .into_iter()
        .chain([working_directory])
        .map(|folder| folder.join(&location.file));
    paths.into_iter().find(|path| path.is_file())
}

impl<'a> Files<'a> {
    pub fn new(
        stack: &Stack,
        checkout: Option<&'a Checkout>,
        base: Option<&'a GitTree>,
        edits: &'a Edits,
    ) -> Self {
        let planned_at = stack.planned_at.filter(|_| stack.format.is_saved_plan());
        Self { checkout, base, planned_at, edits, parsed: RefCell::default() }
    }

    fn parse(&self, path: &Path, parse: &dyn Fn(String) -> Option<Expr>) -> OldAndNew {
        let root = self.checkout.and_then(|checkout| checkout.root_module.as_ref());
        let Some(path) = root.map(|root| root.join(path)) else { return [None, None] };
        let new = Disk.file(&path).and_then(parse);
        let Some(base) = self.base else { return [new.clone(), self.as_planned(&path, new)] };
        let old = base.file(&path).and_then(parse);
        self.edits.tag_either(old.as_ref(), new.as_ref(), None);
        [old, self.as_planned(&path, new)]
    }

    fn as_planned(&self, path: &Path, content: Option<Expr>) -> Option<Expr> {
        let modified = path.metadata().and_then(|file| file.modified()).ok();
        let age = modified
            .zip(self.planned_at)
            .and_then(|(modified, at)| modified.duration_since(at).ok());
        // The time of a plan is rounded down to a second.
        if age.is_some_and(|age| age.as_secs() > 0) { Some(content?.as_guess()) } else { content }
    }
}

impl FileReader for FilesOn<'_> {
    fn read(
        &self,
        path: &Path,
        format: Format,
        parse: &dyn Fn(String) -> Option<Expr>,
    ) -> Option<Expr> {
        let Self(side, files) = self;
        let mut parsed = files.parsed.borrow_mut();
        let both =
            parsed.entry((path.to_owned(), format)).or_insert_with(|| files.parse(path, parse));
        both[usize::from(*side == Side::After)].clone()
    }
}
