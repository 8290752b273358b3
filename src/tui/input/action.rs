//! The commands that keys are bound to.

/// Everything that a key can ask for. `bindings` gives each a name, its default keys and its help.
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
    Reload,
    Help,
    Repaint,
    Suspend,
    Quit,
    Interrupt,
}

impl Action {
    /// Whether the command approves or rejects changes.
    pub fn decides(self) -> bool {
        matches!(
            self,
            Self::Row(OnRow::Approve | OnRow::Reject)
                | Self::ApproveAll
                | Self::Adjust(Adjustment::ApprovePulled)
        )
    }

    pub fn depends_on_marks(self) -> bool {
        self.decides()
            || matches!(self, Self::Undo | Self::Unreviewed(_) | Self::Note | Self::Export)
    }
}

/// A command on the row under the cursor, in whichever pane or dialog has the focus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnRow {
    Move(Motion),
    Unfold,
    Fold,
    Enter,
    Approve,
    Reject,
}

/// A command that changes the export in its dialog.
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

/// A movement of the cursor. Negative counts go up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Rows(isize),
    HalfPages(isize),
    First,
    Last,
}

/// The classes of change that the digit keys show or hide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Create,
    Update,
    Replace,
    Delete,
    Rest,
}
