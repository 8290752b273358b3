//! Finds the root modules or Terragrunt units to plan, and puts them in dependency order.

use std::collections::HashMap;
use std::env;
use std::ops::Index;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::error::SetupError;
use super::{ApplyOptions, folder};
use crate::load::{self, LoadError, Loader, Stamp};
use crate::plan::{Diagnostic, Plan, PlanMode, Stack, StackId, Variable};
use crate::read::source;
use crate::read::terragrunt::{self, UnitDependencies};
use crate::targeting::{PlanOptions, UnitGraph, find_dependencies, unit_folder};

/// How far below the working directory units and source files are looked for.
const MAX_DEPTH: usize = 10;

/// The file from which Terragrunt generates units.
const STACK_FILE: &str = "terragrunt.stack.hcl";

const MOCKS_SUMMARY: &str = "This plan was made with mock outputs";
const MOCKS_DETAIL: &str =
    "A dependency has no outputs yet. Apply that first: a plan with mock outputs is never applied.";

/// The stacks that one `tfsift apply` works on, in the order in which they are applied.
pub struct Roots {
    roots: Vec<Root>,
    pub units: UnitGraph,
}

/// One root module or unit, with what it takes to plan it.
pub struct Root {
    pub id: StackId,
    /// A stack without a plan, which has the root's name and folder.
    pub stack: Stack,
    pub options: PlanOptions,
    /// The variables of the plan that the user gave. A unit has none, since its may be mocks.
    pub variables: Vec<Variable>,
}

impl Roots {
    /// Orders `stacks`, and returns them as a plan too.
    pub fn new(stacks: Vec<Stack>, options: &PlanOptions) -> Result<(Self, Plan), SetupError> {
        let working_directory = env::current_dir().unwrap_or_default();
        let by_folder =
            find_dependencies(stacks.iter(), &working_directory).map_err(SetupError::Terragrunt)?;
        let mut stacks = dependencies_first(stacks, &working_directory, &by_folder);
        if options.destroys() || stacks.iter().any(|stack| stack.mode == PlanMode::Destroy) {
            stacks.reverse();
        }
        let plan = Plan::new(stacks);
        let units = UnitGraph::new(&plan, &working_directory, &by_folder);
        let roots = plan.stacks().map(|(id, _)| Root::new(&plan, id, options)).collect();
        let (roots, mut stacks) = (Self { roots, units }, plan.into_stacks());
        roots.flag_provisional(&mut stacks);
        Ok((roots, Plan::new(stacks)))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Root> {
        self.roots.iter()
    }

    /// Tells each unit which of its dependencies have outputs to change, since it was planned with
    /// their old or mock values. `stacks` are in the order of the roots.
    pub fn flag_provisional(&self, stacks: &mut [Stack]) {
        let changes_outputs: Vec<_> = stacks.iter().map(Stack::changes_outputs).collect();
        for (root, stack) in self.iter().zip(stacks).filter(|(root, _)| !root.options.destroys()) {
            let pending = self.units.dependencies(root.id).filter(|id| changes_outputs[id.index()]);
            stack.provisional_on = pending.filter_map(|id| self[id].stack.name.clone()).collect();
            if stack.used_mocks && stack.provisional_on.is_empty() {
                stack.diagnostics.push(Diagnostic::note(MOCKS_SUMMARY, MOCKS_DETAIL));
            }
        }
    }

    /// Stamps the files that a plan is made from, as far as they are in the stacks' folders.
    pub fn stamp(&self, loader: &Loader) -> Result<Stamp, LoadError> {
        let is_source = |name: &str| {
            let name = name.trim_end_matches(".json");
            load::is_configuration_file(name)
                || name.ends_with(".tfvars")
                || name == "terragrunt.hcl"
        };
        let files = self.iter().flat_map(|root| entries_below(folder(&root.stack)));
        let sources = files.filter(|entry| is_source(&entry.file_name().to_string_lossy()));
        Ok(Stamp::new(sources.map(DirEntry::into_path).collect(), loader.unchanged_review_path()?))
    }
}

impl Index<StackId> for Roots {
    type Output = Root;

    fn index(&self, id: StackId) -> &Root {
        &self.roots[id.index()]
    }
}

impl Root {
    fn new(plan: &Plan, id: StackId, given: &PlanOptions) -> Self {
        let stack = &plan[id];
        let mut options = given.clone();
        options.0.extend(match stack.mode {
            PlanMode::Destroy => Some("-destroy".to_owned()),
            PlanMode::RefreshOnly => Some("-refresh-only".to_owned()),
            PlanMode::Normal | PlanMode::MaybeDestroy => None,
        });
        let variables = stack.variables.as_ref().filter(|_| !stack.under_terragrunt);
        Self {
            id,
            stack: Stack { name: plan.stack_key(id), ..in_place_of(stack, Stack::default()) },
            options,
            variables: variables.cloned().unwrap_or_default(),
        }
    }
}

/// `planned` with the name and the folder of `root`, by which its marks are found.
pub fn in_place_of(root: &Stack, planned: Stack) -> Stack {
    Stack {
        name: root.name.clone(),
        directory: root.directory.clone(),
        folder_for_marks: root.folder_for_marks.clone(),
        under_terragrunt: root.under_terragrunt,
        ..planned
    }
}

/// The stacks of the saved plans that the user gave, if they can be applied from here.
pub fn given(loader: &Loader) -> Result<Vec<Stack>, SetupError> {
    let stacks = loader.stacks()?;
    for stack in &stacks {
        // A stack without an origin stands for a unit whose plan is missing.
        let Some(origin) = &stack.origin else { continue };
        if !stack.format.can_be_applied() {
            let name = origin.file.as_ref().map(|file| file.display().to_string());
            return Err(SetupError::NotSaved(name.unwrap_or_else(|| "the input".to_owned())));
        }
        ensure_configuration(folder(stack))?;
        if let Some(name) = stack.workspace.as_ref().filter(|_| !stack.under_terragrunt)
            && *name != source::workspace(folder(stack))
        {
            return Err(SetupError::OtherWorkspace(name.clone()));
        }
    }
    Ok(stacks)
}

/// The stacks to plan: the root module or the unit in the configuration's folder, or else the units
/// below that.
pub fn find(loader: &Loader, options: &ApplyOptions) -> Result<Vec<Stack>, SetupError> {
    let top = options.source.as_deref().unwrap_or(Path::new("."));
    let is_root = load::has_configuration_files(top) || terragrunt::names_source(top);
    let mut stacks = if is_root { Vec::new() } else { units_below(top, &options.plan_options)? };
    if stacks.is_empty() {
        ensure_configuration(top)?;
        if source::has_remote_backend(top) {
            return Err(SetupError::RemoteBackend);
        }
        stacks.push(unplanned(top, None));
    }
    Ok(loader.narrowed(stacks)?)
}

fn units_below(top: &Path, options: &PlanOptions) -> Result<Vec<Stack>, SetupError> {
    let has_stack_file = entries_below(top).any(|entry| entry.file_name() == STACK_FILE);
    if has_stack_file {
        terragrunt::generate_stacks(top).map_err(SetupError::Terragrunt)?;
    } else if !entries_below(top).skip(1).any(|entry| terragrunt::is_unit(entry.path())) {
        return Ok(Vec::new());
    }
    let command = if options.destroys() { "destroy" } else { "apply" };
    let mut units = terragrunt::units_for(command, top).map_err(SetupError::Terragrunt)?;
    // A `terragrunt.hcl` in `top` that names no source is only there to be included.
    units.retain(|unit| unit != Path::new("."));
    units.sort();
    let stack = |unit: &PathBuf| unplanned(&top.join(unit), Some(unit.display().to_string()));
    Ok(units.iter().map(stack).collect())
}

fn unplanned(folder: &Path, name: Option<String>) -> Stack {
    let directory = folder.strip_prefix(".").unwrap_or(folder).display().to_string();
    Stack {
        name,
        directory: Some(directory).filter(|directory| !directory.is_empty()),
        under_terragrunt: terragrunt::is_unit(folder),
        ..Stack::default()
    }
}

fn ensure_configuration(folder: &Path) -> Result<(), SetupError> {
    let absolute = || std::path::absolute(folder).unwrap_or_default().display().to_string();
    load::holds_configuration(folder)
        .then_some(())
        .ok_or_else(|| SetupError::NoConfiguration(absolute()))
}

/// `folder` and all that is below it and not hidden.
fn entries_below(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    WalkDir::new(folder).max_depth(MAX_DEPTH).into_iter().filter_entry(is_visible).flatten()
}

/// Sorts `stacks` so that each comes after its dependencies. Otherwise their order is kept, so the
/// units of one environment stay together.
fn dependencies_first(
    mut stacks: Vec<Stack>,
    working_directory: &Path,
    by_folder: &UnitDependencies,
) -> Vec<Stack> {
    /// Ranks the dependencies of `unit`, and then `unit`. A unit on the way there has no rank yet.
    fn visit(unit: &Path, by_folder: &UnitDependencies, order: &mut Order) {
        if !order.ranks.contains_key(unit) {
            order.ranks.insert(unit.to_owned(), None);
            by_folder.get(unit).into_iter().flatten().for_each(|d| visit(d, by_folder, order));
            order.ranks.insert(unit.to_owned(), Some(order.count));
            order.count += 1;
        }
    }
    #[derive(Default)]
    struct Order {
        ranks: HashMap<PathBuf, Option<usize>>,
        count: usize,
    }
    let mut order = Order::default();
    for unit in stacks.iter().filter_map(|stack| unit_folder(stack, working_directory)) {
        visit(&unit, by_folder, &mut order);
    }
    stacks.sort_by_cached_key(|stack| order.ranks[&unit_folder(stack, working_directory)?]);
    stacks
}
