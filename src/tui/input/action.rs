//! All that a user can ask for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Row(OnRow),
    ScrollDiff(Motion),
    UnfoldAll,
    FoldAll,
    SwitchPane,
    Zoom,
    Search,
    Back,
    Toggle(Class),
    Hit(Direction),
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
    Adjust(Adjustment),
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

impl Action {
    pub fn decides(self) -> bool {
        matches!(self, Self::Row(OnRow::Approve | OnRow::Reject) | Self::ApproveAll)
    }

    pub fn depends_on_marks(self) -> bool {
        self.decides()
            || matches!(self, Self::Undo | Self::Unreviewed(_) | Self::Note | Self::Export)
    }
}

/// What acts on the row under the cursor, in whichever pane or dialog that is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnRow {
    Move(Motion),
    Unfold,
    Fold,
    Enter,
    Approve,
    Reject,
}

/// A choice in the export dialog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adjustment {
    NextFormat,
    NextShell,
    ApprovePulled,
    Trim,
    Widen,
    Exclude,
    Force,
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
