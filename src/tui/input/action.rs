//! All that a user can ask for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Motion),
    ScrollDiff(Motion),
    Unfold,
    Fold,
    Enter,
    UnfoldAll,
    FoldAll,
    SwitchPane,
    Zoom,
    Search,
    Back,
    Toggle(Class),
    Hit(Direction),
    Approve,
    Reject,
    ApproveAll,
    Undo,
    Unreviewed(Direction),
    Unchanged,
    SideBySide,
    Reveal,
    Original,
    ChangedLine(Direction),
    Copy,
    Export,
    NextFormat,
    NextShell,
    ApprovePulled,
    Trim,
    Widen,
    Exclude,
    Force,
    Write,
    Note,
    NextView,
    Cause,
    CopyMoved,
    Help,
    Repaint,
    Suspend,
    Quit,
    Interrupt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Rows(isize),
    HalfPages(isize),
    First,
    Last,
}

/// The kinds of change that a key shows or hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Create,
    Update,
    Replace,
    Delete,
    Rest,
}
