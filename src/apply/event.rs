//! What the driver reports while it works.

use super::result::StackOutcome;
use crate::diff::Masked;
use crate::plan::{Address, ChangeId, Diagnostic, Outcome, StackId};
use crate::render::Line;

/// One piece of progress. Every plan of one driver has the same stacks, so a `StackId` holds for
/// all. A `ChangeId` is of the plan that is being applied.
pub enum Event {
    Stack(StackId, Stage),
    /// A plan of the stack has begun to refresh this object.
    Refresh(StackId, Address),
    /// The engine has begun or ceased to wait for the lock on the stack's state.
    Lock {
        stack: StackId,
        is_waiting: bool,
    },
    Change(ChangeId, Outcome),
    /// A failed change has this error.
    Error(ChangeId, Masked<Diagnostic>),
    /// A line of the log. `is_progress` is whether it tells how the work on an object is going.
    Output {
        line: Line,
        is_progress: bool,
    },
}

/// How far the driver has got with one stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Waiting,
    Planning,
    Planned,
    Applying,
    Ended(StackOutcome),
}
