//! Logs repeat themselves: `apply` prints the plan again, and wrappers echo it.

use std::collections::{HashMap, HashSet};

use super::{Phase, Run};
use crate::plan::{Change, Identity, Kind, Stack, Subject};

/// One stack for each distinct plan, each with a name of its own or none.
pub fn merge(runs: Vec<Run>) -> Vec<Stack> {
    let mut merged: Vec<Run> = Vec::new();
    for run in runs {
        match merged.iter_mut().rev().find(|earlier| earlier.is_repeated_by(&run)) {
            Some(earlier) => earlier.absorb(run),
            None => merged.push(run),
        }
    }
    name_by_captions(&mut merged);
    let mut stacks: Vec<_> = merged.into_iter().map(Run::into_stack).collect();
    make_names_unique(&mut stacks);
    stacks
}

/// How well a run tells its plan. The fields are compared in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fullness {
    changes: usize,
    is_whole: bool,
    is_document: bool,
    has_values: bool,
    /// A saved plan has more than its JSON, unless a note says that its values are hidden.
    is_saved: bool,
}

impl Run {
    fn is_repeated_by(&self, later: &Self) -> bool {
        if later.phase == Phase::Silent {
            self.is_followed_up_by(later)
        } else if self.is_labelled_apart_from(later) {
            false
        } else if self.phase == Phase::Silent {
            // Such as the warnings of `init`, before the plan.
            self.stack.name == later.stack.name && !self.stack.errored && !self.apply.has_begun()
        } else {
            self.has_the_changes_of(later)
        }
    }

    /// Whether `later`, which has no plan, applies this one or only repeats its diagnostics.
    fn is_followed_up_by(&self, later: &Self) -> bool {
        if differ(&self.stack.name, &later.stack.name) {
            false
        } else if later.apply.has_begun() {
            later.apply.concerns(&self.stack)
        } else {
            later.stack.diagnostics.iter().all(|said| self.stack.diagnostics.contains(said))
        }
    }

    fn is_labelled_apart_from(&self, later: &Self) -> bool {
        match (&self.stack.name, &later.stack.name) {
            (Some(own), Some(other)) => {
                own != other || self.stack.workspace != later.stack.workspace
            }
            (Some(_), None) => false,
            // The apply of a plan, or its JSON, stands under a heading of its own.
            (None, _) => {
                differ(&self.caption, &later.caption)
                    && !later.apply.has_begun()
                    && later.is_document == self.is_document
            }
        }
    }

    /// Either may list fewer, if it is known not to be whole.
    fn has_the_changes_of(&self, later: &Self) -> bool {
        let (own, others) = (self.listed(), later.listed());
        match (own.len(), others.len()) {
            (0, 0) => {
                self.stack.changes.is_empty()
                    && later.stack.changes.is_empty()
                    && self.stack.name == later.stack.name
                    && self.summary == later.summary
            }
            (0, _) | (_, 0) => self.summary.is_some() && self.summary == later.summary,
            (more, fewer) if more > fewer => later.flaws() > 0 && covers(&own, &others),
            (fewer, more) if more > fewer => self.flaws() > 0 && covers(&others, &own),
            _ => covers(&own, &others),
        }
    }

    /// The changes that every form of a plan tells.
    fn listed(&self) -> Vec<&Change> {
        let changes = self.stack.changes.iter().filter(|change| change.kind().is_some());
        changes.filter(|c| matches!(c.subject, Subject::Resource | Subject::Output)).collect()
    }

    fn fullness(&self) -> Fullness {
        Fullness {
            changes: self.listed().len(),
            is_whole: self.flaws() == 0 && self.phase > Phase::Silent,
            is_document: self.is_document,
            has_values: !self.stack.lacks_values,
            is_saved: self.stack.is_saved && self.stack.diagnostics.is_empty(),
        }
    }

    /// Keeps the fuller telling, and what either says around the plan.
    fn absorb(&mut self, mut later: Self) {
        if later.phase == Phase::Silent && !later.apply.has_begun() {
            return;
        }
        let is_fuller = later.fullness() > self.fullness();
        let mut diagnostics = std::mem::take(&mut self.stack.diagnostics);
        diagnostics.append(&mut later.stack.diagnostics);
        if later.apply.has_begun() {
            self.apply = std::mem::take(&mut later.apply);
        }
        if is_fuller {
            std::mem::swap(&mut self.apply, &mut later.apply);
            std::mem::swap(self, &mut later);
        }
        self.stack.diagnostics = diagnostics;
        self.stack.targeted |= later.stack.targeted;
        self.stack.errored = (self.stack.errored || later.stack.errored) && !self.apply.complete;
        self.stack.name = self.stack.name.take().or(later.stack.name);
        self.stack.directory = self.stack.directory.take().or(later.stack.directory);
    }
}

/// Whether both are known, and are not the same.
fn differ(one: &Option<String>, other: &Option<String>) -> bool {
    one.is_some() && other.is_some() && one != other
}

#[derive(PartialEq, Eq, Hash)]
struct Entry<'a> {
    subject: Subject,
    object: Identity<'a>,
    kind: Option<Kind>,
}

fn entry(change: &Change) -> Entry<'_> {
    let kind = change.kind().filter(|_| change.subject != Subject::Output);
    Entry { subject: change.subject, object: change.identity(), kind }
}

/// Whether `whole` has each change of `part`, with the same values where both tell them alike.
fn covers(whole: &[&Change], part: &[&Change]) -> bool {
    let known: HashMap<_, _> = whole.iter().map(|change| (entry(change), change)).collect();
    part.iter().all(|change| known.get(&entry(change)).is_some_and(|known| agree(known, change)))
}

fn agree(one: &Change, other: &Change) -> bool {
    if one.body.original().is_some() != other.body.original().is_some() {
        return true;
    }
    let (one, other) = (one.body.sides(), other.body.sides());
    one == other || one.caveat.is_some() || other.caveat.is_some()
}

/// Headings name plans only if they tell them all apart.
fn name_by_captions(runs: &mut [Run]) {
    let captions: HashSet<_> = runs.iter().filter_map(|run| run.caption.as_ref()).collect();
    if runs.len() > 1 && captions.len() == runs.len() {
        for run in runs {
            run.stack.name = run.stack.name.take().or(run.caption.take());
        }
    }
}

fn make_names_unique(stacks: &mut [Stack]) {
    let mut seen: HashMap<String, usize> = HashMap::new();
    for stack in stacks {
        let Some(name) = &mut stack.name else { continue };
        let count = seen.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            let distinction = stack.workspace.clone().unwrap_or_else(|| count.to_string());
            *name = format!("{name} ({distinction})");
        }
    }
}
