//! Runs `plan` and `apply` for `tfsift apply`. Nothing here knows a terminal: progress goes out as
//! `Event`s, and the explorer or `--yes` decides what to plan and to apply.
//!
//! | File | Job |
//! | --- | --- |
//! | `roots`, `engine` | Where to run, and which program |
//! | `planning` | Plans every stack |
//! | `selection` | What one run is to apply |
//! | `applying`, `gate` | Applies that stack by stack, each only after its check |
//! | `event`, `progress` | What is reported meanwhile, and the state that follows from that |
//! | `result`, `history`, `summary` | What came of a run, what later plans need of it, and its words |
//! | `schedule`, `process`, `log` | The order of the stacks, one process, and its output |
//!
//! A plan is held in memory. It is on disk only while a process writes or reads it.

mod applying;
mod engine;
mod error;
mod event;
mod gate;
mod history;
mod log;
mod planning;
mod process;
mod progress;
mod result;
mod roots;
mod schedule;
mod selection;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

pub use error::SetupError;
pub use event::{Event, Stage};
pub use history::changes_nothing;
pub use progress::{ChangeProgress, Progress, StackProgress, Stopwatch};
pub use result::{RunResult, StackOutcome};
pub use selection::{NothingToApply, Selection};
pub use summary::Summary;

use self::history::History;
use self::log::Log;
use self::roots::Roots;
use crate::load::{LoadResult, Loader};
use crate::plan::Stack;
use crate::query::Query;
use crate::targeting::PlanOptions;

/// What the command line and the config file say about how to plan.
pub struct ApplyOptions {
    /// The program that `--engine` or the config file names.
    pub engine: Option<String>,
    /// The configuration's folder, if that is not the working directory.
    pub source: Option<PathBuf>,
    pub plan_options: PlanOptions,
}

/// Drives the engine for the whole of one `tfsift apply`. It plans and applies as often as it is
/// asked to, one thing at a time, on the thread that asks.
pub struct Driver {
    loader: Arc<Loader>,
    /// The path of `terraform` or `tofu`.
    engine: String,
    roots: Roots,
    log: Log,
    events: Sender<Event>,
    /// Whether the user has asked to stop what is running.
    is_stopping: AtomicBool,
    is_applying: AtomicBool,
    /// Whether `finish` has been called, after which nothing may begin.
    is_finishing: AtomicBool,
    /// Locked for as long as anything runs.
    history: Mutex<History>,
}

impl Driver {
    /// Finds the stacks and the engine. Also returns the plan to begin with: the inputs of `loader`,
    /// or if it has none, the stacks that have yet to be planned, each without any change.
    pub fn new(
        loader: Arc<Loader>,
        options: &ApplyOptions,
        query: &Query,
        events: Sender<Event>,
    ) -> Result<(Self, LoadResult), SetupError> {
        let is_given = !loader.inputs.is_empty();
        let stacks = if is_given { roots::given(&loader)? } else { roots::find(&loader, options)? };
        let engine = engine::choose(options.engine.as_deref(), &stacks)?;
        let (roots, plan) = Roots::new(stacks, &options.plan_options)?;
        let first = planning::analyse(&loader, plan, query, roots.stamp(&loader)?)?;
        let mut history = History::new(&first.loaded.analysis.plan, &options.plan_options);
        if is_given {
            history.record_given_plan(&first.loaded.analysis);
        }
        let driver = Self {
            loader,
            engine,
            roots,
            log: Log::create().map_err(SetupError::Log)?,
            events,
            is_stopping: AtomicBool::new(false),
            is_applying: AtomicBool::new(false),
            is_finishing: AtomicBool::new(false),
            history: Mutex::new(history),
        };
        Ok((driver, first))
    }

    /// Whether the user gave the first plan.
    pub fn has_given_plan(&self) -> bool {
        !self.loader.inputs.is_empty()
    }

    /// The name of the program that plans and applies, such as `tofu`.
    pub fn engine_name(&self) -> &str {
        self.engine.rsplit('/').next().unwrap_or_default()
    }

    pub fn log_path(&self) -> &Path {
        &self.log.path
    }

    /// Asks each running process, once, to stop. Nothing more is started until `resume`.
    pub fn stop(&self) {
        self.is_stopping.store(true, SeqCst);
    }

    pub fn resume(&self) {
        self.is_stopping.store(false, SeqCst);
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(SeqCst)
    }

    /// Whether a plan or an apply is under way.
    pub fn is_busy(&self) -> bool {
        matches!(self.history.try_lock(), Err(TryLockError::WouldBlock))
    }

    /// Ends the driver's work, and sums it up. A plan that is under way is stopped, since nobody
    /// will review it. An apply is waited for.
    pub fn finish(&self) -> Summary {
        self.is_finishing.store(true, SeqCst);
        if self.is_busy() && !self.is_applying.load(SeqCst) {
            self.stop();
        }
        let mut history = self.history();
        self.settle_marks(&mut history);
        let summary = Summary::new(&history, &self.log.path);
        summary.lines.iter().for_each(|line| self.log.write(line));
        summary
    }

    fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reports progress. The work goes on if nobody listens.
    fn send(&self, event: Event) {
        let _ = self.events.send(event);
    }
}

/// The folder in which the commands of `stack` run.
fn folder(stack: &Stack) -> &Path {
    Path::new(stack.folder().unwrap_or("."))
}
