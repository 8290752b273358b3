//! Accounts for the stacks that a log announces. One that was locked, killed, skipped or cut off
//! must not be silently missing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::plan::Stack;
use crate::read::text::{Occasion, Promised};

/// An incomplete stack for each of the `expected` that is not among `stacks`.
pub fn stand_ins(mut promised: Vec<Promised>, stacks: &[Stack]) -> Vec<Stack> {
    if promised.is_empty() {
        return Vec::new();
    }
    let names = stacks.iter().flat_map(|stack| &stack.name);
    let mut known: Names = names.flat_map(|name| [name, without_distinction(name)]).collect();
    // A list in a comment looks like Terragrunt's queue, but names no stack.
    let is_queued = |each: &Promised| each.occasion == Occasion::UnitQueued;
    if !promised.iter().any(|each| is_queued(each) && known.has(&each.name)) {
        promised.retain(|each| !is_queued(each));
    }
    let skipped = promised.iter().filter(|each| each.occasion == Occasion::UnitSkipped);
    let skipped: Names = skipped.map(|each| each.name.as_str()).collect();
    promised.retain(|each| known.add(&each.name));
    // An unnamed stack may be any of those that ran.
    let ran = promised.iter().filter(|each| !skipped.has(&each.name)).count();
    if ran <= stacks.iter().filter(|stack| stack.name.is_none()).count() {
        promised.retain(|each| skipped.has(&each.name));
    }
    let stand_in = |Promised { name, .. }| {
        if skipped.has(&name) {
            return Stack::missing(name, "it did not run, because another unit failed");
        }
        let summary =
            format!("The input names {name}, but no plan in it is known to be that one's");
        let mut stack = Stack { name: Some(name), ..Stack::default() };
        stack.mark_incomplete(summary, &[]);
        stack
    };
    promised.into_iter().map(stand_in).collect()
}

/// `name` without the suffix that made it unique: `dev` for `dev (2)`.
fn without_distinction(name: &str) -> &str {
    name.rsplit_once(" (").map_or(name, |(name, _)| name)
}

/// A set of stack names, in which two names are the same if one is a suffix of the other's path.
#[derive(Default)]
struct Names {
    whole: HashSet<PathBuf>,
    ends: HashSet<PathBuf>,
}

impl Names {
    fn has(&self, name: &str) -> bool {
        self.ends.contains(path(name)) || ends_of(name).any(|end| self.whole.contains(end))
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
        self.whole.insert(path(name).to_owned());
        self.ends.extend(ends_of(name).map(Path::to_owned));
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
fn ends_of(name: &str) -> impl Iterator<Item = &Path> {
    const MOST_ENDS: usize = 32;
    let starts = name.rmatch_indices('/').map(|(at, _)| at + 1).take(MOST_ENDS).chain([0]);
    starts.map(|start| path(&name[start..])).filter(|end| !end.as_os_str().is_empty())
}
