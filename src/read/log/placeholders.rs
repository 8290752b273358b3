//! Accounts for the stacks that a log announces. One that was locked, killed, skipped or cut off
//! must not be silently missing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::plan::Stack;
use crate::read::text::{ExpectedStack, TitleKind};

/// An incomplete stack for each of the `expected` that is not among `stacks`.
pub fn placeholders(mut promised: Vec<ExpectedStack>, stacks: &[Stack]) -> Vec<Stack> {
    if promised.is_empty() {
        return Vec::new();
    }
    let names = stacks.iter().flat_map(|stack| &stack.name);
    let mut known: Names = names.flat_map(|name| [name, without_suffix(name)]).collect();
    // A list in a comment looks like Terragrunt's queue, but names no stack.
    let is_queued = |each: &ExpectedStack| each.kind == TitleKind::UnitQueued;
    if !promised.iter().any(|each| is_queued(each) && known.has(&each.name)) {
        promised.retain(|each| !is_queued(each));
    }
    let skipped = promised.iter().filter(|each| each.kind == TitleKind::UnitSkipped);
    let skipped: Names = skipped.map(|each| each.name.as_str()).collect();
    promised.retain(|each| known.add(&each.name));
    // An unnamed stack may be any of those that ran.
    let ran = promised.iter().filter(|each| !skipped.has(&each.name)).count();
    if ran <= stacks.iter().filter(|stack| stack.name.is_none()).count() {
        promised.retain(|each| skipped.has(&each.name));
    }
    let stand_in = |ExpectedStack { name, .. }| {
        if skipped.has(&name) {
            return Stack::missing(name, "it did not run, because another unit failed");
        }
        let summary =
            format!("The input names {name}, but none of its plans can be matched to that name");
        let mut stack = Stack { name: Some(name), ..Stack::default() };
        stack.set_incomplete(summary, &[]);
        stack
    };
    promised.into_iter().map(stand_in).collect()
}

/// `name` without the suffix that made it unique: `dev` for `dev (2)`.
fn without_suffix(name: &str) -> &str {
    name.rsplit_once(" (").map_or(name, |(name, _)| name)
}

/// A set of stack names, in which two names are the same if one is a suffix of the other's path.
#[derive(Default)]
struct Names {
    names: HashSet<PathBuf>,
    suffixes: HashSet<PathBuf>,
}

impl Names {
    fn has(&self, name: &str) -> bool {
        self.suffixes.contains(path(name)) || suffixes(name).any(|end| self.names.contains(end))
    }

    /// Returns whether the name is new.
    fn add(&mut self, name: &str) -> bool {
        let is_new = !self.has(name);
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

impl<'a> FromIterator<&'a str> for Names {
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
    starts.map(|start| path(&name[start..])).filter(|end| !end.as_os_str().is_empty())
}
