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
    /// The index in `runs` of the run that is being printed.
    current: usize,
    /// The indices of earlier runs that have begun a plan and not finished it, the latest last.
    interrupted: Vec<usize>,
    /// The heading that the next plan will stand under.
    caption: Option<String>,
}

impl Runs {
    /// The run that is being printed. The first call creates it.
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
    pub fn end_all(&mut self) {
        self.begin_run_unless_empty();
        self.interrupted.clear();
    }

    /// Adds a run that was read in one piece. It takes the name that a title has set for the next
    /// run.
    pub fn push_document(&mut self, mut run: Run) {
        self.begin_run_unless_empty();
        let titled = &mut self.current().stack;
        (run.stack.name, run.stack.directory) = (titled.name.take(), titled.directory.take());
        *self.current() = run;
    }

    /// Records the heading under which the next plan will stand.
    pub fn set_next_caption(&mut self, caption: String) {
        self.caption = Some(caption);
    }

    /// Handles a heading that begins `phase`. A plan goes through its phases in order, so one that
    /// is not ahead belongs to another run: an interrupted one that has not reached it, or a new
    /// one.
    pub fn enter_phase(&mut self, phase: Phase) {
        let resumable = self.interrupted.iter().rposition(|run| self.runs[*run].phase < phase);
        let current = self.current();
        // A `Plan:` line on its own is a preview of the plan below it.
        let has_only_summary = current.summary.is_some() && current.stack.changes.is_empty();
        // Drift and deferred changes each have a heading, and both are in this phase.
        let repeats_drift = phase == Phase::Drift && current.phase == phase;
        if current.phase >= phase && !has_only_summary && !repeats_drift {
            match resumable {
                Some(at) => self.resume(at),
                None => self.begin_run(),
            }
        }
        let caption = self.caption.take();
        let current = self.current();
        current.phase = phase;
        current.caption = current.caption.take().or(caption);
    }

    /// Adds `change` to the run that it belongs to. After a finished plan, that is the run that was
    /// interrupted last, or else a new one.
    pub fn push_change(&mut self, change: Change) {
        // An ephemeral resource is only opened and closed, which changes nothing.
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
    pub fn finish_with_summary(&mut self, summary: PlanSummary) {
        let current = self.current();
        if current.phase == Phase::Finished {
            // The same line again is an echo. A different one ends another run.
            if current.summary.as_ref() == Some(&summary) {
                return;
            }
            match self.interrupted.len() {
                0 => self.begin_run(),
                count => self.resume(count - 1),
            }
        }
        if !self.interrupted.is_empty()
            && !summary.agrees_with(&PlanSummary::from_changes(&self.current().stack.changes))
        {
            self.complete_interrupted_run(&summary);
        }
        let current = self.current();
        // An earlier `Plan:` line with other counts was the preview of a plan that never came.
        if let Some(preview) = current.summary.replace(summary.clone())
            && preview != summary
        {
            current.missing_parts.push(format!("A plan with {preview} is not in the input"));
        }
        current.phase = Phase::Finished;
    }

    /// Records a progress line: the id of a refreshed object, or an operation of an apply.
    pub fn record_progress(&mut self, ProgressLine { address, deposed, stage, id }: ProgressLine) {
        match stage {
            Stage::Refreshing => {
                // Refreshing comes before a plan, so after one it starts the next run.
                if self.current().phase == Phase::Finished {
                    self.begin_run();
                }
                let is_live_object = deposed.is_none() && address.mode() == ResourceMode::Managed;
                self.current()
                    .refreshed
                    .extend(id.filter(|_| is_live_object).map(|id| (address, id)));
            }
            Stage::Working(kind, state) => {
                self.current().apply.record(address, Operation { kind, state, deposed, id });
            }
            Stage::Output | Stage::Other => {}
        }
    }

    /// Adds `diagnostic` to the run that it is about.
    pub fn push_diagnostic(&mut self, diagnostic: Diagnostic) {
        let current = self.current();
        let has_ended = current.phase == Phase::Finished && !current.apply.has_begun();
        // Under a new heading, a diagnostic is about another run, which printed no plan.
        if has_ended && current.caption.is_some() && self.caption.is_some() {
            self.begin_run();
            self.current().caption = self.caption.take();
        }
        let stack = &mut self.current().stack;
        stack.status.errored |= diagnostic.severity == Severity::Error;
        stack.targeted |= diagnostic.summary == "Resource targeting is in effect";
        stack.diagnostics.push(diagnostic);
    }

    fn begin_run(&mut self) {
        self.interrupt_current();
        self.current = self.runs.len();
        self.runs.push(Run::default());
    }

    fn begin_run_unless_empty(&mut self) {
        if !self.current().is_empty() {
            self.begin_run();
        }
    }

    /// Remembers the current run as interrupted, if it is in the middle of its plan.
    fn interrupt_current(&mut self) {
        if matches!(self.current().phase, Phase::Legend | Phase::Changes) {
            self.interrupted.push(self.current);
        }
    }

    /// Makes `interrupted[at]` the current run again, and notes that its lines were mixed with
    /// others.
    fn resume(&mut self, at: usize) {
        let run = self.interrupted.remove(at);
        self.interrupt_current();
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
        let found = self.interrupted.iter().enumerate().rev().find_map(|(at, run)| {
            Some((at, completing_tail(&self.runs[*run].stack.changes, latest, summary)?))
        });
        if let Some((at, start)) = found {
            let moved = self.current().stack.changes.split_off(start);
            self.resume(at);
            self.current().stack.changes.extend(moved);
        }
    }
}

/// The start of the shortest tail of `latest` that, added to `earlier`, agrees with `summary`.
fn completing_tail(earlier: &[Change], latest: &[Change], summary: &PlanSummary) -> Option<usize> {
    let in_earlier: HashSet<_> = earlier.iter().map(Change::object_ref).collect();
    let mut listed = PlanSummary::from_changes(earlier);
    let mut start = latest.len();
    while !summary.agrees_with(&listed) {
        start = start.checked_sub(1)?;
        let change = &latest[start];
        if in_earlier.contains(&change.object_ref()) {
            return None;
        }
        listed.count(change);
    }
    Some(start)
}
