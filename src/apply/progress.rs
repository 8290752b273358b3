//! How a plan or an apply is going, as far as its events have told.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::event::{Event, Stage};
use crate::diff::Masked;
use crate::plan::{Address, ChangeId, Diagnostic, Outcome, StackId};
use crate::render::Line;

#[derive(Default)]
pub struct Progress {
    /// The stacks that have been worked on, or are waiting for that.
    pub stacks: BTreeMap<StackId, StackProgress>,
    /// The changes that are being applied.
    pub changes: BTreeMap<ChangeId, ChangeProgress>,
    /// The lines of the log, since tfsift started.
    pub output: Vec<Line>,
    pub stopwatch: Stopwatch,
    /// Whether this is a plan of all stacks. Any `changes` are then those of an apply that has ended.
    pub is_planning: bool,
}

#[derive(Default)]
pub struct StackProgress {
    pub stage: Stage,
    pub stopwatch: Stopwatch,
    /// How many objects the current plan has refreshed, and the latest of them.
    pub refreshed: usize,
    pub latest: Option<Address>,
    pub waits_for_lock: bool,
}

pub struct ChangeProgress {
    pub outcome: Outcome,
    pub stopwatch: Stopwatch,
    pub error: Option<Masked<Diagnostic>>,
}

/// Times a piece of work. The engine reports the time only every ten seconds, if at all.
#[derive(Clone, Copy, Default)]
pub struct Stopwatch {
    started: Option<Instant>,
    ended: Option<Instant>,
}

impl Progress {
    /// Begins anew with these `stacks` and `changes`, all of them waiting.
    pub fn restart(&mut self, stacks: impl IntoIterator<Item = StackId>, changes: &[ChangeId]) {
        let waiting = || ChangeProgress {
            outcome: Outcome::NotStarted,
            stopwatch: Stopwatch::default(),
            error: None,
        };
        self.stacks = stacks.into_iter().map(|id| (id, StackProgress::default())).collect();
        self.changes = changes.iter().map(|id| (*id, waiting())).collect();
        (self.stopwatch, self.is_planning) = (Stopwatch::started(), false);
    }

    /// Begins a plan of all stacks. The changes of an apply just before it stay.
    pub fn start_planning(&mut self) {
        (self.stopwatch, self.is_planning) = (Stopwatch::started(), true);
    }

    pub fn record(&mut self, event: Event) {
        match event {
            Event::Stack(id, stage) => {
                let stack = self.stacks.entry(id).or_default();
                let stopwatch =
                    if stage == Stage::Waiting { Stopwatch::default() } else { stack.stopwatch };
                *stack = StackProgress { stage, stopwatch, ..StackProgress::default() };
                stack.stopwatch.set_running(matches!(stage, Stage::Planning | Stage::Applying));
            }
            Event::Refresh(id, address) => {
                let stack = self.stacks.entry(id).or_default();
                stack.refreshed += 1;
                stack.latest = Some(address);
            }
            Event::Lock { stack, is_waiting } => {
                self.stacks.entry(stack).or_default().waits_for_lock = is_waiting
            }
            Event::Change(id, outcome) => {
                if let Some(change) = self.changes.get_mut(&id) {
                    change.outcome = outcome;
                    change.stopwatch.set_running(outcome == Outcome::Running);
                }
            }
            Event::Error(id, error) => {
                self.changes.entry(id).and_modify(|change| change.error = Some(error));
            }
            Event::Output { line, .. } => self.output.push(line),
        }
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.changes.values().filter(|change| change.outcome == outcome).count()
    }
}

impl Stopwatch {
    fn started() -> Self {
        Self { started: Some(Instant::now()), ended: None }
    }

    /// The time that the work has taken so far. `None` if it has not begun.
    pub fn elapsed(self) -> Option<Duration> {
        Some(self.ended.unwrap_or_else(Instant::now) - self.started?)
    }

    fn set_running(&mut self, is_running: bool) {
        if is_running {
            self.started.get_or_insert_with(Instant::now);
            self.ended = None;
        } else if self.started.is_some() {
            self.ended.get_or_insert_with(Instant::now);
        }
    }
}
