//! One version of a configuration: its modules, the values of its variables, and the files that it
//! reads. Each is parsed on first use.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;

use super::syntax::{Expr, File, FileKind, Format, Module};
use crate::plan::{ModulePath, Source};
use crate::read::source::clean_path;

/// Gives the files that a configuration reads with functions such as `templatefile`.
pub trait FileReader {
    /// The content of the file at `path`, which is relative to the root module. `parse` turns a
    /// text into that content.
    fn read(
        &self,
        path: &Path,
        format: Format,
        parse: &dyn Fn(String) -> Option<Expr>,
    ) -> Option<Expr>;
}

/// All that the evaluator reads, apart from the plan.
pub struct Program<'a> {
    source: &'a Source,
    reader: &'a dyn FileReader,
    /// The entry that gives each root variable its value, by a name such as `var.region`.
    pub variables: BTreeMap<String, Expr>,
    /// The parsed modules by folder, since many calls may share one.
    modules: RefCell<HashMap<PathBuf, Rc<Module>>>,
}

impl<'a> Program<'a> {
    pub fn new(source: &'a Source, reader: &'a dyn FileReader) -> Self {
        Self { source, reader, variables: BTreeMap::new(), modules: RefCell::default() }
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a ModulePath> {
        self.source.keys()
    }

    /// The folder and the declarations of the module at `path`.
    pub fn module(&self, path: &ModulePath) -> Option<(PathBuf, Rc<Module>)> {
        let source = self.source.get(path)?;
        let mut modules = self.modules.borrow_mut();
        let parse = || Rc::new(Module::parse(source, kind_of(&source.folder)));
        Some((
            source.folder.clone(),
            Rc::clone(modules.entry(source.folder.clone()).or_insert_with(parse)),
        ))
    }

    pub(super) fn variable(&self, name: &str) -> Option<&Expr> {
        self.variables.get(&format!("var.{name}"))
    }

    /// The content of a file that the module in `folder` reads.
    pub(super) fn file(&self, path: &str, format: Format, folder: &Path) -> Option<Expr> {
        let path = clean_path(Path::new(path));
        self.reader
            .read(&path, format, &|text| format.parse(&File::new(&path, text, kind_of(folder))))
    }
}

fn kind_of(folder: &Path) -> FileKind {
    match folder.iter().any(|name| name == ".terraform") {
        true => FileKind::InstalledModule,
        false if folder.as_os_str().is_empty() => FileKind::RootModule,
        false => FileKind::LocalModule,
    }
}
