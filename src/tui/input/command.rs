//! The commands that keys are bound to.

/// Everything that a key can ask for. `bindings` gives each a name, its default keys and its help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyCommand {
    Row(RowCommand),
    ScrollDiff(Motion),
    UnfoldAll,
    FoldAll,
    SwitchPane,
    Zoom,
    Search,
    Back,
    Toggle(ChangeClass),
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
    Apply,
    Output,
    Export,
    InExport(ExportCommand),
    Write,
    Note,
    NextView,
    Cause,
    Edit,
    CopyMoved,
    Reload,
    Help,
    Repaint,
    Suspend,
    Quit,
    Interrupt,
}

impl KeyCommand {
    /// Whether the command approves or rejects changes.
    pub fn decides(self) -> bool {
        matches!(
            self,
            Self::Row(RowCommand::Approve | RowCommand::Reject)
                | Self::ApproveAll
                | Self::InExport(ExportCommand::ApprovePullIns)
        )
    }

    pub fn depends_on_marks(self) -> bool {
        self.decides()
            || matches!(
                self,
                Self::Undo | Self::Unreviewed(_) | Self::Note | Self::Apply | Self::Export
            )
    }
}

/// A command on the row under the cursor, in whichever pane or dialog has the focus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowCommand {
    Move(Motion),
    Unfold,
    Fold,
    Enter,
    Approve,
    Reject,
}

/// A command that changes the export in its dialog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportCommand {
    NextFormat,
    NextShell,
    ApprovePullIns,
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
pub enum ChangeClass {
    Create,
    Update,
    Replace,
    Delete,
    Other,
}
