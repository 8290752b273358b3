//! The explorer's plan and its review, with the background work on them. It knows no screen.

mod applier;
mod mark_writer;
mod plan_jobs;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use applier::Applier;
pub use mark_writer::{Flusher, SaveError};

use self::mark_writer::{MarkEvent, MarkWriter};
use self::plan_jobs::PlanJobs;
use crate::analysis::{Analysis, LoadedPlan};
use crate::apply::ApplySelection;
use crate::job::{Job, Waker};
use crate::load::{self, LoadError, LoadResult, Loader};
use crate::plan::ChangeId;
use crate::query::{Query, QueryWarning};

/// A plan with up to this many bytes of values is analysed in a few milliseconds.
const SMALL_PLAN: usize = 200_000;
/// However short a change is, analysing it costs as much as this many bytes.
const MIN_CHANGE_SIZE: usize = 1000;

/// The plan that is open. `finish_reload` replaces it, after which no old change id is valid.
pub struct Model {
    pub loaded: LoadedPlan,
    /// Whether the plan's files have been written since it was loaded.
    pub has_changed_on_disk: bool,
    /// The last error of saving marks, if there has been one.
    pub save_error: Option<SaveError>,
    /// `None` except under `tfsift apply`.
    pub applier: Option<Applier>,
    loader: Arc<Loader>,
    waker: Waker,
    jobs: PlanJobs,
    marks: MarkWriter,
    is_restoring_marks: bool,
    has_made_marks: bool,
    reload: Option<Reload>,
}

/// A reload that is under way.
struct Reload {
    job: Job<Result<LoadResult, LoadError>>,
    started: Instant,
}

/// The result of a reload that succeeded.
pub struct Reloaded {
    /// The plan that was replaced.
    pub old: LoadedPlan,
    /// The terms of the query that look like mistakes for the new plan.
    pub warnings: Vec<QueryWarning>,
    /// The time from the request to the switch.
    pub duration: Duration,
}

/// A change to the review that came from the review file.
pub enum MarksUpdate {
    /// The stored marks of a newly loaded plan have arrived. `any` is whether there are some.
    Restored { any: bool },
    /// Another process has changed the verdicts or the notes of these changes.
    Changed(Vec<ChangeId>),
}

impl Model {
    /// Takes the first plan, and starts to restore its marks.
    pub fn new(
        LoadResult { loaded, stamp, .. }: LoadResult,
        loader: Arc<Loader>,
        applier: Option<Applier>,
        waker: Waker,
    ) -> Self {
        Self {
            marks: MarkWriter::start(Arc::clone(&loaded.analysis), loader.review_file(), &waker),
            jobs: PlanJobs::new(loader.can_reload().then_some(stamp), &waker),
            loaded,
            has_changed_on_disk: false,
            save_error: None,
            applier,
            loader,
            waker,
            is_restoring_marks: true,
            has_made_marks: false,
            reload: None,
        }
    }

    /// Analyses the plan now if it is small, so that its first screen is complete.
    pub fn precompute_if_small(&self) {
        precompute_if_small(&self.loaded.analysis);
    }

    /// Starts to analyse the plan in the background. Calling this again does nothing.
    pub fn precompute_in_background(&mut self) {
        self.jobs.precompute(&self.loaded.analysis);
    }

    pub fn is_restoring_marks(&self) -> bool {
        self.is_restoring_marks
    }

    /// Whether the user has decided or noted anything, on this plan or on one before it.
    pub fn has_made_marks(&self) -> bool {
        self.has_made_marks
    }

    /// Sends the decisions made since the last call to the review file.
    pub fn save(&mut self) {
        let entries = self.loaded.review.take_unsaved();
        self.has_made_marks |= !entries.is_empty();
        self.marks.save(entries);
    }

    pub fn waker(&self) -> &Waker {
        &self.waker
    }

    pub fn flusher(&self) -> Flusher {
        self.marks.flusher()
    }

    /// Merges in what has come from the review file. If nothing has, this waits up to `timeout`.
    pub fn poll_marks(&mut self, timeout: Duration) -> Vec<MarksUpdate> {
        let mut updates = Vec::new();
        for event in self.marks.poll(timeout) {
            match event {
                MarkEvent::Restored(entries) => {
                    self.is_restoring_marks = false;
                    let any = !self.loaded.review.merge(entries).is_empty();
                    updates.push(MarksUpdate::Restored { any });
                }
                MarkEvent::Changed(entries) => {
                    let ids = self.loaded.review.merge(entries);
                    updates.extend((!ids.is_empty()).then_some(MarksUpdate::Changed(ids)));
                }
                MarkEvent::SaveFailed(error) => self.save_error = Some(error),
            }
        }
        updates
    }

    /// Updates `has_changed_on_disk`, waiting up to `timeout` for a change.
    pub fn poll_watch(&mut self, timeout: Duration) {
        self.has_changed_on_disk |= self.jobs.poll_watch(timeout);
    }

    /// Records that the approvals have changed, and with them what they pull in.
    pub fn outdate_pull_ins(&mut self) {
        self.jobs.outdate_pull_ins();
    }

    /// Brings the pull-ins up to date, unless that takes longer than `timeout`.
    pub fn update_pull_ins(&mut self, timeout: Duration) {
        self.jobs.update_pull_ins(&mut self.loaded, timeout);
    }

    pub fn can_reload(&self) -> bool {
        self.applier.is_some() || self.loader.can_reload()
    }

    pub fn is_reloading(&self) -> bool {
        self.reload.is_some()
    }

    /// Whether the reload is a new plan, which may take minutes.
    pub fn is_planning(&self) -> bool {
        self.is_reloading() && self.applier.is_some()
    }

    /// Starts to load the inputs again, or under `tfsift apply` to plan again, unless that is under
    /// way. The current plan stays in use meanwhile. The reload fails if the new plan cannot answer
    /// `query`.
    pub fn start_reload(&mut self, query: &Query) {
        self.reload.get_or_insert_with(|| {
            let (loader, query) = (Arc::clone(&self.loader), query.clone());
            let driver = self.applier.as_mut().map(|applier| {
                applier.begin_plan(&self.waker);
                Arc::clone(&applier.driver)
            });
            let job = Job::spawn(&self.waker, move |job| {
                let result = match driver {
                    Some(driver) => driver.plan(&query),
                    None => loader.load(&query, &load::plain_stdin),
                };
                job.send(result.inspect(|new| precompute_if_small(&new.loaded.analysis)));
            });
            Reload { job, started: Instant::now() }
        });
    }

    /// Starts to apply `selection`. That fails if the marks cannot be saved, since the driver checks
    /// and spends those in the review file.
    pub fn start_apply(&mut self, selection: ApplySelection) -> Result<(), SaveError> {
        self.save();
        self.flusher().flush()?;
        let (analysis, review_file) =
            (Arc::clone(&self.loaded.analysis), self.loader.review_file()?);
        if let Some(applier) = &mut self.applier {
            applier.start_apply(analysis, selection, review_file, &self.waker);
        }
        Ok(())
    }

    /// Ends a reload whose plan is ready, or gets ready within `timeout`. On success the new plan
    /// replaces the current one.
    pub fn finish_reload(&mut self, timeout: Duration) -> Option<Result<Reloaded, LoadError>> {
        let result = self.reload.as_mut()?.job.poll(timeout).pop()?;
        let started = self.reload.take()?.started;
        self.applier.iter_mut().for_each(Applier::end_plan);
        Some(result.map(|LoadResult { loaded, warnings, stamp }| {
            self.save();
            self.marks.open(Arc::clone(&loaded.analysis));
            self.jobs = PlanJobs::new(Some(stamp), &self.waker);
            (self.is_restoring_marks, self.has_changed_on_disk) = (true, false);
            // The writer tries again now, and reports the error anew if it persists.
            self.save_error = None;
            let old = std::mem::replace(&mut self.loaded, loaded);
            Reloaded { old, warnings, duration: started.elapsed() }
        }))
    }
}

fn precompute_if_small(analysis: &Analysis) {
    let sizes = analysis.plan.changes().map(|(_, change)| change.size().max(MIN_CHANGE_SIZE));
    if sizes.sum::<usize>() <= SMALL_PLAN {
        analysis.precompute(|| false);
    }
}
