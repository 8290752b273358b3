//! Decides which run each line of a log belongs to. Runs usually follow one another, but several
//! processes may write to one output with nothing to tell their lines apart.

use std::collections::HashSet;

use super::progress::Stage;
use super::{Phase, PlanSummary, ProgressLine, Run};
use crate::plan::{Change, Diagnostic, Operation, ResourceMode, Section, Severity};

/// Collects the runs of one text, and tracks which is being printed.
#[derive(Default)]
pub struct Runs {
    runs: Vec<Run>,
    current: usize,
    /// The earlier runs that have begun a plan and not finished it, the latest last.
    interrupted: Vec<usize>,
    /// The heading that the next plan will stand under.
    caption: Option<String>,
}

impl Runs {
    pub fn current(&mut self) -> &mut Run {
        if self.runs.is_empty() {
            self.runs.push(Run::default());
        }
        &mut self.runs[self.current]
    }

    pub fn finish(mut self) -> Vec<Run> {
        self.runs.retain(|run| !run.is_empty());
        self.runs
    }

    /// Ends all runs so far: whatever comes next is a new run.
    pub fn separate(&mut self) {
        self.begin_unless_empty();
        self.interrupted.clear();
    }

    /// Adds a run that was read in one piece. It takes the name that a title has set for the next
    /// run.
    pub fn add(&mut self, mut run: Run) {
        self.begin_unless_empty();
        let waiting = &mut self.current().stack;
        (run.stack.name, run.stack.directory) = (waiting.name.take(), waiting.directory.take());
        *self.current() = run;
    }

    /// Records the heading under which the next plan will stand.
    pub fn caption_next(&mut self, caption: String) {
        self.caption = Some(caption);
    }

    /// Handles a heading that begins `phase`. A plan has each only once, so a repeat means another
    /// run.
    pub fn enter_phase(&mut self, phase: Phase) {
        let waiting = self.interrupted.iter().rposition(|run| self.runs[*run].phase < phase);
        let current = self.current();
        // A `Plan:` line on its own is a preview of the plan below it.
        let only_summary = current.summary.is_some() && current.stack.changes.is_empty();
        let repeats_drift = phase == Phase::Drift && current.phase == phase;
        if current.phase >= phase && !only_summary && !repeats_drift {
            match waiting {
                Some(at) => self.resume(at),
                None => self.begin(),
            }
        }
        let caption = self.caption.take();
        let current = self.current();
        current.phase = phase;
        current.caption = current.caption.take().or(caption);
    }

    pub fn push(&mut self, change: Change) {
        if change.address.mode() == ResourceMode::Ephemeral {
            return;
        }
        if matches!(change.section, Section::Resource | Section::Drift | Section::Deferred) {
            if self.current().phase == Phase::Finished && !self.interrupted.is_empty() {
                self.resume(self.interrupted.len() - 1);
            }
            let phase =
                if change.section == Section::Resource { Phase::Changes } else { Phase::Drift };
            if self.current().phase == Phase::Finished || self.current().phase < phase {
                self.enter_phase(phase);
            }
        }
        self.current().stack.changes.push(change);
    }

    /// Handles a `Plan:` line, which finishes a run.
    pub fn summarise(&mut self, summary: PlanSummary) {
        let current = self.current();
        if current.phase == Phase::Finished {
            if current.summary.as_ref() == Some(&summary) {
                return;
            }
            match self.interrupted.len() {
                0 => self.begin(),
                count => self.resume(count - 1),
            }
        }
        if !self.interrupted.is_empty()
            && !summary.agrees_with(&PlanSummary::from_changes(&self.current().stack.changes))
        {
            self.complete_interrupted_run(&summary);
        }
        let current = self.current();
        if let Some(preview) = current.summary.replace(summary.clone())
            && preview != summary
        {
            current.missing.push(format!("A plan with {preview} is not in the input"));
        }
        current.phase = Phase::Finished;
    }

    pub fn progress(&mut self, ProgressLine { address, deposed, stage, id }: ProgressLine) {
        match stage {
            Stage::Refreshing => {
                if self.current().phase == Phase::Finished {
                    self.begin();
                }
                let is_current = deposed.is_none() && address.mode() == ResourceMode::Managed;
                self.current().refreshed.extend(id.filter(|_| is_current).map(|id| (address, id)));
            }
            Stage::Working(kind, state) => {
                self.current().apply.record(address, Operation { kind, state, deposed, id });
            }
            Stage::Output | Stage::Other => {}
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        let current = self.current();
        let is_over = current.phase == Phase::Finished && !current.apply.has_begun();
        // Under a new heading, a diagnostic is about another run, which printed no plan.
        if is_over && current.caption.is_some() && self.caption.is_some() {
            self.begin();
            self.current().caption = self.caption.take();
        }
        let stack = &mut self.current().stack;
        stack.status.errored |= diagnostic.severity == Severity::Error;
        stack.targeted |= diagnostic.summary == "Resource targeting is in effect";
        stack.diagnostics.push(diagnostic);
    }

    fn begin(&mut self) {
        self.leave();
        self.current = self.runs.len();
        self.runs.push(Run::default());
    }

    fn begin_unless_empty(&mut self) {
        if !self.current().is_empty() {
            self.begin();
        }
    }

    fn leave(&mut self) {
        if matches!(self.current().phase, Phase::Legend | Phase::Changes) {
            self.interrupted.push(self.current);
        }
    }

    fn resume(&mut self, at: usize) {
        let run = self.interrupted.remove(at);
        self.leave();
        self.current = run;
        let diagnostics = self.current().stack.diagnostics.expose_mut();
        let note = Diagnostic::note(
            "This plan was mixed with another, with no label on its lines",
            "Which change belongs to which was worked out from their `Plan:` lines. \
             With Terragrunt, --json-out-dir keeps the plans apart.",
        );
        if !diagnostics.contains(&note) {
            diagnostics.push(note);
        }
    }

    /// Looks for an interrupted run that the latest changes would make agree with `summary`, and
    /// moves them to it.
    fn complete_interrupted_run(&mut self, summary: &PlanSummary) {
        let latest = &self.runs[self.current].stack.changes;
        let fit = self.interrupted.iter().enumerate().rev().find_map(|(at, run)| {
            Some((at, completing_tail(&self.runs[*run].stack.changes, latest, summary)?))
        });
        if let Some((at, start)) = fit {
            let moved = self.current().stack.changes.split_off(start);
            self.resume(at);
            self.current().stack.changes.extend(moved);
        }
    }
}

/// The start of the shortest tail of `latest` that, added to `earlier`, agrees with `summary`.
fn completing_tail(earlier: &[Change], latest: &[Change], summary: &PlanSummary) -> Option<usize> {
    let taken: HashSet<_> = earlier.iter().map(Change::identity).collect();
    let mut listed = PlanSummary::from_changes(earlier);
    let mut start = latest.len();
    while !summary.agrees_with(&listed) {
        start = start.checked_sub(1)?;
        let change = &latest[start];
        if taken.contains(&change.identity()) {
            return None;
        }
        listed.count(change);
    }
    Some(start)
}
