//! Runs `plan` and `apply` for `tfsift apply`. Nothing here knows a terminal: progress goes out as
//! `Event`s, and the explorer or `--yes` decides what to plan and to apply.
//!
//! | File | Job |
//! | --- | --- |
//! | `discovery`, `order`, `roots`, `engine` | Where to run, in which order, and which program |
//! | `planning` | Plans one stack or all |
//! | `selection` | What one run is to apply |
//! | `run`, `gate` | Decides for each stack which plan to apply, and whether it may be applied |
//! | `applying` | Applies the plan of one stack |
//! | `event`, `progress` | What is reported meanwhile, and the state that follows from that |
//! | `result`, `history`, `marks` | What came of a run, and what that means for plans and marks |
//! | `summary` | The lines that are printed at the end |
//! | `control`, `schedule`, `command`, `process` | Starts and stops the processes |
//! | `private`, `log` | The files that they need, and their output |
//!
//! A plan is held in memory. It is on disk only while a process writes or reads it.

mod applying;
mod command;
mod control;
mod discovery;
mod engine;
mod error;
mod event;
mod gate;
mod history;
mod log;
mod marks;
mod order;
mod planning;
mod private;
mod process;
mod progress;
mod result;
mod roots;
mod run;
mod schedule;
mod selection;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use error::SetupError;
pub use event::{Event, Stage};
pub use history::changes_nothing;
pub use progress::{Progress, StackProgress, Stopwatch};
pub use result::{RunResult, StackOutcome};
pub use selection::{ApplySelection, Blocked, NothingToApply};
pub use summary::Summary;

use self::control::Control;
use self::history::ApplyHistory;
use self::log::Log;
use self::private::PrivateFolder;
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
    pub control: Control,
    loader: Arc<Loader>,
    /// The path of `terraform` or `tofu`.
    engine: String,
    roots: Roots,
    log: Log,
    events: Sender<Event>,
    /// Locked for as long as anything runs.
    history: Mutex<ApplyHistory>,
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
        let stacks = if is_given {
            discovery::given(&loader, &options.plan_options)?
        } else {
            discovery::find(&loader, options)?
        };
        let engine = engine::choose(options.engine.as_deref(), &stacks)?;
        let (roots, plan) = Roots::new(stacks, &options.plan_options)?;
        let first = loader.analyse(plan, query, discovery::stamp(&roots, &loader)?)?;
        let mut history = ApplyHistory::new(&first.loaded.analysis.plan, &options.plan_options);
        if is_given {
            history.record_given_plan(&first.loaded.analysis);
        }
        PrivateFolder::remove_abandoned();
        let driver = Self {
            loader,
            engine,
            roots,
            log: Log::create().map_err(SetupError::Log)?,
            events,
            control: Control::default(),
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
        self.engine
            .rsplit(std::path::is_separator)
            .next()
            .unwrap_or_default()
            .trim_end_matches(".exe")
    }

    pub fn log_path(&self) -> &Path {
        &self.log.path
    }

    /// Ends the driver's work, and sums it up. This waits for an apply that is under way, and may
    /// itself plan once more, if that can keep marks from going stale.
    pub fn finish(&self) -> Summary {
        self.control.finish();
        let mut history = self.history();
        self.settle_marks(&mut history);
        let summary = Summary::new(&history, &self.log.path);
        summary.lines.iter().for_each(|line| self.log.write(line));
        summary
    }

    fn history(&self) -> MutexGuard<'_, ApplyHistory> {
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
