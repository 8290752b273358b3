//! Merges runs that are the same plan. Logs repeat themselves: `apply` prints the plan again, and
//! wrappers echo it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use super::equivalence::{EquivalenceKey, covers, listed_changes};
use super::{Phase, Run};
use crate::plan::{Address, OperationKind, Stack};
use crate::read::saved;

/// A run is compared with this many earlier runs under each `BucketKey`, which keeps the time
/// linear.
const MAX_COMPARED: usize = 24;

/// What a run may have in common with an earlier one that it repeats. Only runs that share a key
/// are compared.
#[derive(PartialEq, Eq, Hash)]
enum BucketKey {
    /// Every run is in this bucket.
    All,
    Name(Option<String>),
    /// The hash of all its changes, in any order.
    Changes(u64),
}

/// Makes one stack of each distinct plan among `runs`. Names are made unique.
pub fn merge(runs: Vec<Run>) -> Vec<Stack> {
    let mut merged: Vec<Run> = Vec::new();
    // For each key, the indices in `merged` of the runs that have it, the latest last.
    let mut buckets: HashMap<BucketKey, Vec<usize>> = HashMap::new();
    let (hasher, is_only_run) = (RandomState::new(), runs.len() == 1);
    for run in runs {
        let keys = if is_only_run { Vec::new() } else { run.bucket_keys(&hasher) };
        let run_buckets = keys.iter().filter_map(|key| buckets.get(key));
        let candidates: BTreeSet<usize> = run_buckets
            .flat_map(|bucket| bucket.iter().rev().take(MAX_COMPARED))
            .copied()
            .collect();
        let at = match candidates.into_iter().rfind(|at| merged[*at].is_repeated_by(&run)) {
            Some(at) => {
                merged[at].absorb(run);
                at
            }
            None => {
                merged.push(run);
                merged.len() - 1
            }
        };
        for key in keys {
            let bucket = buckets.entry(key).or_default();
            bucket.extend((bucket.last() != Some(&at)).then_some(at));
        }
    }
    name_by_captions(&mut merged);
    let mut stacks: Vec<_> = merged.into_iter().map(Run::into_stack).collect();
    make_names_unique(&mut stacks);
    stacks
}

/// How good a source of its plan a run is. Of two runs of one plan, the greater is kept. The fields
/// are compared in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RunRank {
    changes: usize,
    is_complete: bool,
    is_document: bool,
    has_values: bool,
    /// A saved plan has more than its JSON, unless its values had to be hidden.
    is_saved: bool,
}

impl Run {
    fn bucket_keys(&self, hasher: &RandomState) -> Vec<BucketKey> {
        let hashes = listed_changes(&self.stack)
            .into_iter()
            .map(|change| hasher.hash_one(EquivalenceKey::new(change)));
        let changes = BucketKey::Changes(hashes.fold(0, u64::wrapping_add));
        vec![BucketKey::All, BucketKey::Name(self.stack.name.clone()), changes]
    }

    /// Whether `later` belongs to the same plan as this run: it prints the plan again, applies it
    /// or repeats its diagnostics. A run with no plan is also continued by the next of its name.
    fn is_repeated_by(&self, later: &Self) -> bool {
        if self.has_other_ids_than(later) {
            false
        } else if later.phase == Phase::NotStarted {
            self.is_followed_up_by(later)
        } else if self.is_named_differently_from(later) {
            false
        } else if self.phase == Phase::NotStarted {
            // This run has no plan. It may hold only the warnings of `init` for the later one.
            self.stack.name == later.stack.name
                && !self.stack.status.errored
                && !self.apply.has_begun()
        } else {
            !self.is_another_stream_than(later) && self.has_the_changes_of(later)
        }
    }

    /// Whether the two runs give different ids for one address, whether refreshed or created. They
    /// are then about different infrastructure.
    fn has_other_ids_than(&self, later: &Self) -> bool {
        let contradicts_refresh = |(address, id): (&Address, &str)| {
            self.refreshed.get(address).is_some_and(|ours| **ours != *id)
        };
        let created: HashMap<_, _> = self.ids_in(&[OperationKind::Create]).collect();
        later.refreshed.iter().any(|(address, id)| contradicts_refresh((address, id)))
            || later.ids_in(&[OperationKind::Modify]).any(contradicts_refresh)
            || later
                .ids_in(&[OperationKind::Create])
                .any(|(address, id)| created.get(address).is_some_and(|ours| *ours != id))
    }

    /// The address and id of each applied operation of these `kinds`.
    fn ids_in(&self, kinds: &[OperationKind]) -> impl Iterator<Item = (&Address, &str)> {
        let operations =
            self.apply.operations().filter(|(_, operation)| kinds.contains(&operation.kind));
        operations.filter_map(|(address, operation)| Some((address, operation.id.as_deref()?)))
    }

    /// Whether the two runs are different `-json` streams. Streams have no values to compare, so
    /// only an echo or the apply of one repeats it.
    fn is_another_stream_than(&self, later: &Self) -> bool {
        let is_its_apply = later.apply.has_begun() && !self.apply.has_begun();
        both_known_and_differ(&self.started, &later.started) && !is_its_apply
    }

    /// Whether `later`, which has no plan, applies this run's plan or only repeats its diagnostics.
    fn is_followed_up_by(&self, later: &Self) -> bool {
        if both_known_and_differ(&self.stack.name, &later.stack.name) {
            false
        } else if later.apply.has_begun() {
            let mut reviewable = self.stack.changes.iter().filter(|change| change.needs_review());
            reviewable.any(|change| later.apply.has_changed(&change.address))
        } else {
            later
                .stack
                .diagnostics
                .expose()
                .iter()
                .all(|diagnostic| self.stack.diagnostics.expose().contains(diagnostic))
        }
    }

    /// Whether names, workspaces or captions show that the two runs are of different stacks.
    fn is_named_differently_from(&self, later: &Self) -> bool {
        match (&self.stack.name, &later.stack.name) {
            (Some(ours), Some(other)) => {
                ours != other || self.stack.workspace != later.stack.workspace
            }
            (Some(_), None) => false,
            // Different captions do not count for the apply of a plan or for its JSON, which stand
            // under headings of their own.
            (None, _) => {
                both_known_and_differ(&self.caption, &later.caption)
                    && !later.apply.has_begun()
                    && later.is_document == self.is_document
            }
        }
    }

    /// Whether the two runs list the same changes. A run that is known to be incomplete may list
    /// fewer.
    fn has_the_changes_of(&self, later: &Self) -> bool {
        let (ours, theirs) = (listed_changes(&self.stack), listed_changes(&later.stack));
        match (ours.len(), theirs.len()) {
            (0, 0) => {
                self.stack.changes.is_empty()
                    && later.stack.changes.is_empty()
                    && self.stack.name == later.stack.name
                    && self.summary == later.summary
            }
            // One run may be only a `Plan:` line that previews or echoes the other.
            (0, _) | (_, 0) => self.summary.is_some() && self.summary == later.summary,
            (more, fewer) if more > fewer => later.problem_count() > 0 && covers(&ours, &theirs),
            (fewer, more) if more > fewer => self.problem_count() > 0 && covers(&theirs, &ours),
            _ => covers(&ours, &theirs),
        }
    }

    fn rank(&self) -> RunRank {
        RunRank {
            changes: listed_changes(&self.stack).len(),
            is_complete: self.problem_count() == 0 && self.phase > Phase::NotStarted,
            is_document: self.is_document,
            has_values: self.stack.format.has_attributes(),
            is_saved: self.stack.format.can_be_applied() && !saved::hides_values(&self.stack),
        }
    }

    /// Merges in a repeat of this run. The better plan is kept, with the diagnostics and the apply
    /// of both.
    fn absorb(&mut self, mut later: Self) {
        if later.phase == Phase::NotStarted && !later.apply.has_begun() {
            return;
        }
        let later_is_better = later.rank() > self.rank();
        let mut diagnostics = std::mem::take(&mut self.stack.diagnostics);
        diagnostics.expose_mut().append(later.stack.diagnostics.expose_mut());
        if later.apply.has_begun() {
            self.apply = std::mem::take(&mut later.apply);
        }
        // `self` becomes the better run. The apply is swapped first, so that it ends up in `self`
        // again.
        if later_is_better {
            std::mem::swap(&mut self.apply, &mut later.apply);
            std::mem::swap(self, &mut later);
        }
        self.stack.diagnostics = diagnostics;
        self.stack.targeted |= later.stack.targeted;
        // An apply that completed outweighs the errors of an earlier attempt.
        self.stack.status.errored =
            (self.stack.status.errored || later.stack.status.errored) && !self.apply.complete;
        self.stack.name = self.stack.name.take().or(later.stack.name);
        self.stack.directory = self.stack.directory.take().or(later.stack.directory);
    }
}

/// Whether both values are known, and are not the same.
fn both_known_and_differ(one: &Option<String>, other: &Option<String>) -> bool {
    one.is_some() && other.is_some() && one != other
}

/// Names unnamed runs after the headings above them, but only if those tell all runs apart.
fn name_by_captions(runs: &mut [Run]) {
    let captions: HashSet<_> = runs.iter().filter_map(|run| run.caption.as_ref()).collect();
    if runs.len() > 1 && captions.len() == runs.len() {
        for run in runs {
            run.stack.name = run.stack.name.take().or(run.caption.take());
        }
    }
}

/// Adds the workspace, or else a number, to each name that repeats: `dev`, `dev (2)`.
fn make_names_unique(stacks: &mut [Stack]) {
    let mut seen: HashMap<String, usize> = HashMap::new();
    for stack in stacks {
        let Some(name) = &mut stack.name else { continue };
        let count = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            let by_workspace =
                stack.workspace.as_ref().map(|workspace| format!("{name} ({workspace})"));
            let unused = by_workspace.filter(|name| !seen.contains_key(name));
            *name = unused.unwrap_or_else(|| format!("{name} ({count})"));
            seen.entry(name.clone()).or_insert(1);
        }
    }
}
