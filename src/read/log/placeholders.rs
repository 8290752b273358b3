//! Accounts for the stacks that a log announces. One that was locked, killed, skipped or cut off
//! must not be silently missing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::plan::Stack;
use crate::read::text::{ExpectedStack, TitleKind};

/// An incomplete stack for each of the `expected` that is not among `stacks`.
pub fn placeholders(mut expected: Vec<ExpectedStack>, stacks: &[Stack]) -> Vec<Stack> {
    if expected.is_empty() {
        return Vec::new();
    }
    let names = stacks.iter().flat_map(|stack| &stack.name);
    let mut known: StackNames =
        names.flat_map(|name| [name, without_disambiguator(name)]).collect();
    // A Markdown list looks like Terragrunt's queue of units. So the queue counts only if it names
    // at least one stack that was found.
    let is_queued = |each: &ExpectedStack| each.kind == TitleKind::UnitQueued;
    if !expected.iter().any(|each| is_queued(each) && known.contains(&each.name)) {
        expected.retain(|each| !is_queued(each));
    }
    let skipped = expected.iter().filter(|each| each.kind == TitleKind::UnitSkipped);
    let skipped: StackNames = skipped.map(|each| each.name.as_str()).collect();
    // Keep those that were not found, each once.
    expected.retain(|each| known.insert_if_new(&each.name));
    // If there are enough unnamed stacks, they may be the expected ones that ran. Then only the
    // skipped ones are surely missing.
    let ran_count = expected.iter().filter(|each| !skipped.contains(&each.name)).count();
    if ran_count <= stacks.iter().filter(|stack| stack.name.is_none()).count() {
        expected.retain(|each| skipped.contains(&each.name));
    }
    let placeholder = |ExpectedStack { name, .. }| {
        if skipped.contains(&name) {
            return Stack::missing(name, "it did not run, because another unit failed");
        }
        let summary =
            format!("The input names {name}, but none of its plans can be matched to that name");
        let mut stack = Stack { name: Some(name), ..Stack::default() };
        stack.set_incomplete(summary, &[]);
        stack
    };
    expected.into_iter().map(placeholder).collect()
}

/// `name` without what was added to make it unique: `dev` for `dev (2)`.
fn without_disambiguator(name: &str) -> &str {
    name.rsplit_once(" (").map_or(name, |(name, _)| name)
}

/// A set of stack names, in which a path equals any of its suffixes: `prod/app` is `live/prod/app`.
#[derive(Default)]
struct StackNames {
    names: HashSet<PathBuf>,
    suffixes: HashSet<PathBuf>,
}

impl StackNames {
    fn contains(&self, name: &str) -> bool {
        self.suffixes.contains(path(name))
            || suffixes(name).any(|suffix| self.names.contains(suffix))
    }

    /// Inserts `name` unless the set contains it, and returns whether it did.
    fn insert_if_new(&mut self, name: &str) -> bool {
        let is_new = !self.contains(name);
        if is_new {
            self.insert(name);
        }
        is_new
    }

    fn insert(&mut self, name: &str) {
        self.names.insert(path(name).to_owned());
        self.suffixes.extend(suffixes(name).map(Path::to_owned));
    }
}

impl<'a> FromIterator<&'a str> for StackNames {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        let mut all = Self::default();
        names.into_iter().for_each(|name| all.insert(name));
        all
    }
}

fn path(name: &str) -> &Path {
    Path::new(name.trim_start_matches("./"))
}

/// The suffixes of a path: `a/b/c`, `b/c` and `c`.
fn suffixes(name: &str) -> impl Iterator<Item = &Path> {
    const MAX_SUFFIXES: usize = 32;
    let starts = name.rmatch_indices('/').map(|(at, _)| at + 1).take(MAX_SUFFIXES).chain([0]);
    starts.map(|start| path(&name[start..])).filter(|suffix| !suffix.as_os_str().is_empty())
}
