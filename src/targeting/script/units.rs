//! The dependencies between the Terragrunt units of a plan.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::plan::{Plan, StackId};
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

struct Unit {
    /// Whether the unit has any dependency, in the plan or not.
    is_dependent: bool,
    /// The unit's dependencies that are in the plan, direct or not.
    dependencies: BTreeSet<StackId>,
}

impl UnitGraph {
    fn find(plan: &Plan, working_directory: &Path) -> Self {
        let units = plan.stacks().filter(|(_, stack)| stack.under_terragrunt);
        let folders: HashMap<_, _> = units
            .filter_map(|(id, stack)| {
                let folder = working_directory.join(stack.directory.as_deref().unwrap_or("."));
                Some((folder.canonicalize().ok()?, id))
            })
            .collect();
        let holds_all = |root: &&Path| folders.keys().all(|folder| folder.starts_with(root));
        let root = folders.keys().next().and_then(|first| first.ancestors().find(holds_all));
        root.and_then(terragrunt::dependencies)
            .map(|all| Self::new(&folders, &all))
            .unwrap_or_default()
    }

    fn new(folders: &HashMap<PathBuf, StackId>, all: &UnitDependencies) -> Self {
        let unit = |(folder, id): (&PathBuf, &StackId)| {
            let mut waiting = Vec::from_iter(all.get(folder)?);
            let mut reached = BTreeSet::new();
            while let Some(next) = waiting.pop() {
                if next != folder && reached.insert(next) {
                    waiting.extend(all.get(next).into_iter().flatten());
                }
            }
            let dependencies = reached.iter().filter_map(|other| folders.get(*other).copied());
            Some((
                *id,
                Unit { is_dependent: !reached.is_empty(), dependencies: dependencies.collect() },
            ))
        };
        Self(folders.iter().filter_map(unit).collect())
    }

    /// Whether Terragrunt reported the unit.
    pub fn contains(&self, id: StackId) -> bool {
        self.0.contains_key(&id)
    }

    /// Whether a unit may take inputs from another. A unit that Terragrunt did not report may.
    pub fn may_depend(&self, id: StackId) -> bool {
        self.0.get(&id).is_none_or(|unit| unit.is_dependent)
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
