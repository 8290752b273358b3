//! Runs the driver of `tfsift apply` in the background, and collects its progress.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::Duration;

use crate::analysis::Analysis;
use crate::apply::{ApplySelection, Driver, Event, Progress, RunResult};
use crate::job::{Job, Waker};
use crate::review::ReviewFile;

/// How often progress is drawn. Events are collected at this pace too, however many there are.
const TICK: Duration = Duration::from_millis(100);

pub struct Applier {
    pub driver: Arc<Driver>,
    pub progress: Progress,
    events: Receiver<Event>,
    /// The apply that is under way.
    run: Option<Job<Arc<RunResult>>>,
    /// Wakes the explorer while a plan or an apply is under way.
    ticker: Option<Job<()>>,
}

impl Applier {
    /// `events` are those that `driver` sends.
    pub fn new(driver: Arc<Driver>, events: Receiver<Event>) -> Self {
        Self { driver, progress: Progress::default(), events, run: None, ticker: None }
    }

    pub fn is_applying(&self) -> bool {
        self.run.is_some()
    }

    pub(super) fn begin_plan(&mut self, waker: &Waker) {
        self.begin(waker);
        self.progress.start_planning();
    }

    /// Starts the ticker, and takes back any earlier request to stop.
    fn begin(&mut self, waker: &Waker) {
        self.driver.control.resume();
        self.ticker = Some(Job::spawn(waker, |job| {
            while !job.is_cancelled() {
                thread::sleep(TICK);
                job.send(());
            }
        }));
    }

    /// Clears the progress, whose change ids mean nothing in the plan that has now been made.
    pub(super) fn end_plan(&mut self) {
        self.collect_events();
        self.ticker = None;
        self.progress.restart([], &[]);
    }

    pub(super) fn start_apply(
        &mut self,
        analysis: Arc<Analysis>,
        selection: ApplySelection,
        review_file: ReviewFile,
        waker: &Waker,
    ) {
        self.begin(waker);
        self.progress.restart(selection.stacks.iter().copied(), &selection.changes(&analysis.plan));
        let driver = Arc::clone(&self.driver);
        self.run = Some(Job::spawn(waker, move |job| {
            job.send(driver.apply(analysis, &selection, &review_file))
        }));
    }

    /// Brings `progress` up to date, and returns the result of an apply that has ended.
    pub fn poll(&mut self) -> Option<Arc<RunResult>> {
        let result = self.run.as_mut().and_then(|run| run.poll(Duration::ZERO).pop());
        self.run.take_if(|_| result.is_some());
        self.collect_events();
        result
    }

    fn collect_events(&mut self) {
        self.ticker.iter_mut().for_each(|ticker| drop(ticker.poll(Duration::ZERO)));
        self.events.try_iter().for_each(|event| self.progress.record(event));
    }
}
