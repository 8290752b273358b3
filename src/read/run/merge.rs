//! Logs repeat themselves: `apply` prints the plan again, and wrappers echo it.

use std::collections::{HashMap, HashSet};

use super::{Phase, Run};
use crate::plan::{Change, Kind, Stack, Subject};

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

impl Run {
    fn is_repeated_by(&self, later: &Self) -> bool {
        let (name, later_name) = (&self.stack.name, &later.stack.name);
        if later.phase == Phase::Silent {
            let said_before =
                || later.stack.diagnostics.iter().all(|d| self.stack.diagnostics.contains(d));
            let other_unit = name.is_some() && later_name.is_some() && name != later_name;
            return !other_unit
                && (later.apply.concerns(&self.stack)
                    || !later.apply.has_begun() && said_before());
        }
        let other_caption =
            self.caption.is_some() && later.caption.is_some() && self.caption != later.caption;
        if other_caption
            && name.is_none()
            && !later.apply.has_begun()
            && later.is_document == self.is_document
        {
            return false;
        }
        if later_name.is_some()
            && name.is_some()
            && (name, &self.stack.workspace) != (later_name, &later.stack.workspace)
        {
            return false;
        }
        if self.phase == Phase::Silent {
            // Such as the warnings of `init`, before the plan.
            return name == later_name && !self.stack.errored && !self.apply.has_begun();
        }
        let (own, others) = (self.listed(), later.listed());
        match (own.len(), others.len()) {
            (0, 0) => {
                self.stack.changes.is_empty()
                    && later.stack.changes.is_empty()
                    && name == later_name
                    && self.summary == later.summary
            }
            (0, _) | (_, 0) => self.summary.is_some() && self.summary == later.summary,
            (more, fewer) if more > fewer => later.flaws() > 0 && covers(&own, &others),
            (fewer, more) if more > fewer => self.flaws() > 0 && covers(&others, &own),
            _ => covers(&own, &others),
        }
    }

    fn listed(&self) -> Vec<&Change> {
        let told_by_every_form =
            |c: &&Change| matches!(c.subject, Subject::Resource | Subject::Output);
        self.stack
            .changes
            .iter()
            .filter(told_by_every_form)
            .filter(|c| c.kind().is_some())
            .collect()
    }

    /// Keeps the fuller telling, and what either says around the plan.
    fn absorb(&mut self, mut later: Self) {
        if later.phase == Phase::Silent && !later.apply.has_begun() {
            return;
        }
        let fullness = |run: &Self| {
            (
                run.listed().len(),
                run.flaws() == 0 && run.phase > Phase::Silent,
                run.is_document,
                !run.stack.lacks_values,
            )
        };
        let mut diagnostics = std::mem::take(&mut self.stack.diagnostics);
        diagnostics.append(&mut later.stack.diagnostics);
        if later.apply.has_begun() {
            self.apply = std::mem::take(&mut later.apply);
        }
        if fullness(&later) > fullness(self) {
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

#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    subject: Subject,
    address: &'a str,
    deposed: Option<&'a str>,
    kind: Option<Kind>,
}

fn identity(change: &Change) -> Identity<'_> {
    let kind = change.kind().filter(|_| change.subject != Subject::Output);
    Identity {
        subject: change.subject,
        address: change.address.as_str(),
        deposed: change.deposed.as_deref(),
        kind,
    }
}

/// Whether `whole` has each change of `part`, with the same values where both tell them alike.
fn covers(whole: &[&Change], part: &[&Change]) -> bool {
    let known: HashMap<_, _> = whole.iter().map(|change| (identity(change), change)).collect();
    part.iter().all(|change| known.get(&identity(change)).is_some_and(|known| agree(known, change)))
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
        let count = seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            *name = format!(
                "{name} ({})",
                stack.workspace.clone().unwrap_or_else(|| count.to_string())
            );
        }
    }
}
