//! Finds where the root variables got their values. A plan does not name its files of variables,
//! so those are taken whose values agree with it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

use crate::eval::Scope;
use crate::eval::syntax::{Expr, File, FileKind, from_value, parse_arguments};
use crate::plan::{Stack, Value};
use crate::read::source::{Disk, Tree};
use crate::read::terragrunt;

/// How far below the working directory files of variables are looked for, as in `env/prod/a.tfvars`.
const SEARCH_DEPTH: usize = 3;

/// The file of a Terragrunt unit, whose `inputs` are variables.
const UNIT_FILE: &str = "terragrunt.hcl";

/// The entry that gives each variable its value, by a name such as `var.region`.
pub type Entries = BTreeMap<String, Expr>;

/// The variables of a plan.
#[derive(Default)]
pub struct Variables {
    pub entries: Entries,
    /// The files that seem to have been used, the one that wins first.
    files: Vec<VariablesFile>,
}

struct VariablesFile {
    /// The path from the working directory.
    path: PathBuf,
    entries: Entries,
}

impl Variables {
    /// `root` is the scope of the root module. Files are looked for in `folder`.
    pub fn find(stack: &Stack, root: &Scope, folder: Option<&Path>) -> Self {
        let mut entries = as_planned(stack);
        let value = |name: &str, entry: &Expr| {
            let to = root.declaration(name).and_then(|variable| variable.entry("type"));
            let value = root.value(entry.value());
            to.map_or(value.clone(), |to| root.convert(value, to.value())).to_value()
        };
        let planned: BTreeMap<_, _> =
            entries.iter().map(|(name, entry)| (name.clone(), value(name, entry))).collect();
        let agrees = |name: &String, entry: &Expr| match (planned.get(name), value(name, entry)) {
            // Terragrunt passes inputs in the environment, where one without a type is a string.
            (Some(Value::String(planned)), Value::Number(given)) => *planned == given,
            (Some(Value::String(planned)), Value::Bool(given)) => *planned == given.to_string(),
            (planned, given) => planned == Some(&given),
        };
        let score = |file: &VariablesFile| -> isize {
            let declared = file.entries.iter().filter(|(name, _)| root.declaration(name).is_some());
            declared.map(|(name, entry)| if agrees(name, entry) { 1 } else { -1 }).sum()
        };
        let found = folder.into_iter().flat_map(|folder| {
            candidates(folder).filter_map(|path| VariablesFile::read(&Disk, folder, path))
        });
        let mut scored: Vec<_> = found.map(|file| (score(&file), file)).collect();
        scored.retain(|(score, file)| *score > 0 || is_automatic(&file.path));
        scored.sort_by_key(|(score, file)| (is_automatic(&file.path), Reverse(*score)));

        let (mut in_files, mut files) = (Entries::new(), Vec::new());
        let included = folder.into_iter().flat_map(|folder| {
            let paths = terragrunt::included_files(folder).into_iter();
            paths.filter_map(|path| VariablesFile::read(&Disk, folder, path))
        });
        for file in scored.into_iter().map(|(_, file)| file).chain(included) {
            let mut gives = file.entries.clone();
            gives.retain(|name, entry| !in_files.contains_key(name) && agrees(name, entry));
            if !gives.is_empty() || is_automatic(&file.path) || is_terragrunt(&file.path) {
                in_files.extend(gives);
                files.push(file);
            }
        }
        // Plan JSON lists defaults among the variables.
        entries.retain(|name, _| {
            let default = root.declaration(name).and_then(|variable| variable.entry("default"));
            default.is_none_or(|default| !agrees(name, default))
        });
        entries.extend(in_files);
        Self { entries, files }
    }

    /// The entries as they were in `tree`. A value from no file is taken to have been the same.
    pub fn older(&self, tree: &dyn Tree, folder: &Path) -> Entries {
        let mut older = Entries::new();
        let is_gone = |name: &str| is_automatic(Path::new(name)) && !folder.join(name).exists();
        let gone = tree.files(folder, &is_gone).unwrap_or_default().into_keys().map(PathBuf::from);
        let paths = gone.chain(self.files.iter().rev().map(|file| file.path.clone()));
        paths
            .filter_map(|path| VariablesFile::read(tree, folder, path))
            .for_each(|file| older.extend(file.entries));
        let written = |name: &String| self.files.iter().find_map(|file| file.entries.get(name));
        for (name, entry) in self.entries.iter().filter(|(_, entry)| entry.location().is_none()) {
            // Terragrunt computes some inputs. If that is done otherwise now, the old value is lost.
            let is_computed = |now: &&Expr| {
                now.descendants().any(|node| node.reference().is_some() && node.as_str().is_none())
            };
            let was = older.get(name).map(|was| was.hash);
            let is_edited =
                written(name).filter(is_computed).is_some_and(|now| Some(now.hash) != was);
            older.insert(
                name.clone(),
                if is_edited { entry_for(name, &Value::Unknown) } else { Rc::clone(entry) },
            );
        }
        older
    }
}

impl VariablesFile {
    fn read(tree: &dyn Tree, folder: &Path, path: PathBuf) -> Option<Self> {
        let file = File::new(&path, tree.file(&folder.join(&path))?, FileKind::Variables);
        let entries = parse_arguments(&file, is_terragrunt(&path).then_some("inputs"))?;
        let named = |entry: Expr| Some((entry.key()?.to_owned(), entry));
        Some(Self { path, entries: entries.into_iter().filter_map(named).collect() })
    }
}

/// The variables as the plan has them, with no place in a file.
fn as_planned(stack: &Stack) -> Entries {
    let variables = stack.variables.iter().flatten();
    let entry = |name: String, value| (name.clone(), entry_for(&name, value));
    variables
        .map(|variable| entry(format!("var.{}", variable.name), variable.value.expose()))
        .collect()
}

fn entry_for(name: &str, value: &Value) -> Expr {
    let nowhere = File::nowhere(FileKind::Variables);
    nowhere.entry(name, from_value(&nowhere, value), 0..0)
}

/// The files of variables in and below `folder`, as paths from it.
fn candidates(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let all = WalkDir::new(folder)
        .max_depth(SEARCH_DEPTH)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_visible);
    let paths = all
        .flatten()
        .filter_map(move |entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned()));
    paths.filter(|path| {
        path == UNIT_FILE || path.to_string_lossy().trim_end_matches(".json").ends_with(".tfvars")
    })
}

/// Whether the file at `path` is loaded without being named.
fn is_automatic(path: &Path) -> bool {
    let name = path.to_string_lossy();
    let name = name.trim_end_matches(".json");
    path.components().count() == 1
        && (name == "terraform.tfvars" || name.ends_with(".auto.tfvars") || name == UNIT_FILE)
}

fn is_terragrunt(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "hcl")
}
