//! The background jobs that belong to one plan, and are cancelled with it.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::analysis::{Analysis, LoadedPlan};
use crate::job::{Job, Waker};
use crate::load::Stamp;
use crate::plan::ChangeId;
use crate::review::Verdict;
use crate::targeting::PullIn;

/// How often the plan's files are checked for changes.
const WATCH_INTERVAL: Duration = Duration::from_millis(500);

/// The jobs of one plan. Each is `None` while it is not running.
pub struct PlanJobs {
    waker: Waker,
    /// Diffs every change, for the risks, the insights and the search.
    precompute: Option<Job<()>>,
    /// Finds the causes.
    causes: Option<Job<()>>,
    /// Sends once the plan's files have changed on disk.
    watch: Option<Job<()>>,
    /// Works out what the approved changes pull in.
    pull_ins: Option<Job<HashMap<ChangeId, PullIn>>>,
    /// Whether the approvals have changed since `pull_ins` last started.
    are_pull_ins_outdated: bool,
}

impl PlanJobs {
    /// Starts to watch the plan's files, if there is a `stamp` of them.
    pub fn new(stamp: Option<Stamp>, waker: &Waker) -> Self {
        let watch = |mut stamp: Stamp| {
            Job::spawn(waker, move |job| {
                while !job.is_cancelled() {
                    thread::sleep(WATCH_INTERVAL);
                    if stamp.has_changed() {
                        return job.send(());
                    }
                }
            })
        };
        Self {
            waker: waker.clone(),
            precompute: None,
            causes: None,
            watch: stamp.map(watch),
            pull_ins: None,
            are_pull_ins_outdated: false,
        }
    }

    /// Starts to diff every change and to find the causes, unless that has been started already.
    pub fn precompute(&mut self, analysis: &Arc<Analysis>) {
        // Without a source, the causes need every diff, and a second job would make each again.
        let has_source = analysis.plan.stacks().any(|(_, stack)| stack.has_source());
        if has_source && self.causes.is_none() {
            let analysis = Arc::clone(analysis);
            self.causes = Some(Job::spawn(&self.waker, move |job| {
                analysis.prepare_causes();
                job.send(());
            }));
        }
        self.precompute.get_or_insert_with(|| {
            let analysis = Arc::clone(analysis);
            Job::spawn(&self.waker, move |job| {
                analysis.precompute(|| job.is_cancelled());
                job.send(());
                if !has_source && !job.is_cancelled() {
                    analysis.prepare_causes();
                    job.send(());
                }
            })
        });
    }

    /// Whether the plan's files have been seen to change since the last call.
    pub fn poll_watch(&mut self, timeout: Duration) -> bool {
        self.watch.as_mut().is_some_and(|job| !job.poll(timeout).is_empty())
    }

    pub fn outdate_pull_ins(&mut self) {
        self.are_pull_ins_outdated = true;
    }

    /// Stores the latest pull-ins in `loaded`. If they are outdated, this starts a job for them and
    /// waits up to `timeout` for it. Only one runs at a time, however fast the user approves.
    pub fn update_pull_ins(&mut self, loaded: &mut LoadedPlan, timeout: Duration) {
        self.collect_pull_ins(loaded, Duration::ZERO);
        if self.pull_ins.is_none() && std::mem::take(&mut self.are_pull_ins_outdated) {
            let analysis = Arc::clone(&loaded.analysis);
            let approved = loaded.with_verdict(Verdict::Approved);
            self.pull_ins = Some(Job::spawn(&self.waker, move |job| {
                job.send(analysis.pulled_in_by(&approved).map(|each| (each.id, each)).collect());
            }));
            self.collect_pull_ins(loaded, timeout);
        }
    }

    fn collect_pull_ins(&mut self, loaded: &mut LoadedPlan, timeout: Duration) {
        if let Some(pull_ins) = self.pull_ins.as_mut().and_then(|job| job.poll(timeout).pop()) {
            (loaded.pull_ins, self.pull_ins) = (Some(pull_ins), None);
        }
    }
}
