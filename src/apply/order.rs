//! Puts Terragrunt units in the order in which they are shown.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::plan::Stack;
use crate::read::terragrunt::UnitDependencies;
use crate::targeting::unit_folder;

/// Ranks units depth first, each after its dependencies.
struct Ranking<'a> {
    by_folder: &'a UnitDependencies,
    /// The rank of each unit so far. It is `None` while the unit's dependencies are being ranked.
    ranks: HashMap<PathBuf, Option<usize>>,
    next_rank: usize,
}

/// Sorts `stacks` so that each comes after its dependencies. Otherwise their order is kept, so the
/// units of one environment stay together.
pub fn dependencies_first(
    mut stacks: Vec<Stack>,
    working_directory: &Path,
    by_folder: &UnitDependencies,
) -> Vec<Stack> {
    let mut ranking = Ranking { by_folder, ranks: HashMap::new(), next_rank: 0 };
    for unit in stacks.iter().filter_map(|stack| unit_folder(stack, working_directory)) {
        ranking.rank(&unit);
    }
    stacks
        .sort_by_cached_key(|stack| *ranking.ranks.get(&unit_folder(stack, working_directory)?)?);
    stacks
}

impl Ranking<'_> {
    fn rank(&mut self, unit: &Path) {
        if !self.ranks.contains_key(unit) {
            self.ranks.insert(unit.to_owned(), None);
            self.by_folder.get(unit).into_iter().flatten().for_each(|other| self.rank(other));
            self.ranks.insert(unit.to_owned(), Some(self.next_rank));
            self.next_rank += 1;
        }
    }
}
