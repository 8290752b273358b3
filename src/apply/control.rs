//! What the driver is doing, and whether it has been asked to stop.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Shared by the thread that works and those that may stop it: the user's, and a signal's.
#[derive(Default)]
pub struct Control(Mutex<State>);

#[derive(Default)]
struct State {
    work: Option<Work>,
    is_stopping: bool,
    /// Whether tfsift is on its way out.
    is_finishing: bool,
}

/// A plan or an apply that is under way.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// A plan that is of no use once nobody is there to review it.
    Dispensable,
    /// An apply, or a plan that may renew marks.
    MustFinish,
}

/// Lasts as long as the work, also if that ends in a panic.
pub struct Working<'a>(&'a Control);

impl Control {
    /// Records that `work` begins. If tfsift is on its way out by now, it is stopped at once.
    pub fn begin(&self, work: Work) -> Working<'_> {
        let mut state = self.state();
        state.work = Some(work);
        state.is_stopping |= state.is_finishing;
        Working(self)
    }

    /// Asks each running process, once, to stop. Nothing more is started until `resume`.
    pub fn stop(&self) {
        self.state().is_stopping = true;
    }

    pub fn resume(&self) {
        let mut state = self.state();
        state.is_stopping &= state.is_finishing;
    }

    pub fn is_stopping(&self) -> bool {
        self.state().is_stopping
    }

    pub fn is_busy(&self) -> bool {
        self.state().work.is_some()
    }

    /// Lets no new work begin, and stops the current one if that is dispensable.
    pub(super) fn finish(&self) {
        let mut state = self.state();
        state.is_finishing = true;
        state.is_stopping |= state.work == Some(Work::Dispensable);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Working<'_> {
    fn drop(&mut self) {
        self.0.state().work = None;
    }
}
