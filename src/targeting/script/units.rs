//! The dependencies between the Terragrunt units of a plan.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::plan::{Plan, Stack, StackId};
use crate::read::terragrunt::{self, UnitDependencies};

/// The dependencies between the units of one plan. Terragrunt is asked once, and only for a script.
#[derive(Default)]
pub struct UnitCache(OnceLock<UnitGraph>);

impl UnitCache {
    pub(super) fn get(&self, plan: &Plan, working_directory: &Path) -> &UnitGraph {
        self.0.get_or_init(|| UnitGraph::find(plan, working_directory))
    }
}

/// The dependencies of each unit that `terragrunt find` reports.
#[derive(Default)]
pub struct UnitGraph(BTreeMap<StackId, Unit>);

/// The dependencies of one unit.
struct Unit {
    /// Whether the unit has any dependency, in the plan or not.
    has_dependencies: bool,
    /// The unit's dependencies that are in the plan, direct or not.
    dependencies: BTreeSet<StackId>,
    /// The part of `dependencies` whose outputs the unit can read.
    direct_dependencies: Vec<StackId>,
}

impl UnitGraph {
    /// Asks Terragrunt about the units of `plan`. The graph is empty if that fails.
    fn find(plan: &Plan, working_directory: &Path) -> Self {
        let stacks = plan.stacks().map(|(_, stack)| stack);
        let by_folder = find_dependencies(stacks, working_directory).unwrap_or_default();
        Self::new(plan, working_directory, &by_folder)
    }

    pub fn new(plan: &Plan, working_directory: &Path, by_folder: &UnitDependencies) -> Self {
        let with_folder = |(id, stack)| Some((unit_folder(stack, working_directory)?, id));
        let folders: HashMap<_, _> = plan.stacks().filter_map(with_folder).collect();
        let unit = |(folder, id): (&PathBuf, &StackId)| {
            let mut pending = Vec::from_iter(by_folder.get(folder)?);
            let mut reached = BTreeSet::new();
            while let Some(next) = pending.pop() {
                if next != folder && reached.insert(next) {
                    pending.extend(by_folder.get(next).into_iter().flatten());
                }
            }
            let dependencies = reached.iter().filter_map(|other| folders.get(*other).copied());
            Some((
                *id,
                Unit {
                    has_dependencies: !reached.is_empty(),
                    dependencies: dependencies.collect(),
                    direct_dependencies: by_folder[folder]
                        .iter()
                        .filter_map(|other| folders.get(other).copied())
                        .collect(),
                },
            ))
        };
        Self(folders.iter().filter_map(unit).collect())
    }

    /// Whether Terragrunt reported the unit.
    pub fn contains(&self, id: StackId) -> bool {
        self.0.contains_key(&id)
    }

    /// Whether the unit has dependencies, or Terragrunt did not report it and so that is unknown.
    pub fn may_have_dependencies(&self, id: StackId) -> bool {
        self.0.get(&id).is_none_or(|unit| unit.has_dependencies)
    }

    pub fn depends_directly(&self, id: StackId, other: StackId) -> bool {
        self.0.get(&id).is_some_and(|unit| unit.direct_dependencies.contains(&other))
    }

    /// The units of the plan that depend on `id`, directly or not.
    pub fn dependents(&self, id: StackId) -> impl Iterator<Item = StackId> {
        let units = self.0.iter().filter(move |(_, unit)| unit.dependencies.contains(&id));
        units.map(|(dependent, _)| *dependent)
    }

    /// The units of the plan that `id` depends on, directly or not. A unit has more of them than
    /// each of its dependencies has, so sorting by their number gives a dependency order.
    pub fn dependencies(&self, id: StackId) -> impl Iterator<Item = StackId> {
        self.0.get(&id).into_iter().flat_map(|unit| unit.dependencies.iter().copied())
    }
}

/// Asks Terragrunt for the dependencies of the units among `stacks`, in the innermost folder that
/// contains them all.
pub fn find_dependencies<'a>(
    stacks: impl Iterator<Item = &'a Stack>,
    working_directory: &Path,
) -> io::Result<UnitDependencies> {
    let folders: Vec<_> =
        stacks.filter_map(|stack| unit_folder(stack, working_directory)).collect();
    let contains_all_units = |root: &&Path| folders.iter().all(|folder| folder.starts_with(root));
    let root = folders.first().and_then(|first| first.ancestors().find(contains_all_units));
    root.map_or_else(|| Ok(UnitDependencies::new()), terragrunt::dependencies)
}

/// The canonical folder of `stack`, if that is a Terragrunt unit.
pub fn unit_folder(stack: &Stack, working_directory: &Path) -> Option<PathBuf> {
    let folder = working_directory.join(stack.folder().unwrap_or("."));
    stack.under_terragrunt.then(|| dunce::canonicalize(folder).ok())?
}
