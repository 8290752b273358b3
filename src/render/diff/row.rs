//! The rows of a rendered diff, and the options that shape them.

use std::collections::HashSet;

use crate::analysis::{CauseRef, DiagnosticId, GroupBy};
use crate::diff::Edit;
use crate::plan::{ChangeId, Location};
use crate::query::{Highlighter, Pattern};
use crate::render::Line;

/// How a diff is rendered.
#[derive(Clone, Default, PartialEq)]
pub struct DiffOptions {
    /// The width in columns. An old and a new value share a row if they fit in it.
    pub width: usize,
    /// Whether to show unchanged attributes too.
    pub show_unchanged: bool,
    /// Whether to show the old values beside the new, in two columns.
    pub side_by_side: bool,
    /// Whether to highlight the syntax of scripts, JSON and YAML.
    pub syntax: bool,
    /// Whether a destroy shows only what identifies its object, and folds the rest.
    pub folds_deletes: bool,
    /// The attribute paths of `mute` in the config file.
    pub muted: Vec<Pattern>,
    /// The folds that the user has toggled from their initial state.
    pub toggled_folds: HashSet<NodePath>,
    /// Finds the search hits in values.
    pub highlighter: Highlighter,
}

/// Identifies a row of a diff, however the diff is folded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodePath {
    /// The index of each child on the way from the root.
    pub child_indices: Vec<usize>,
    pub(super) role: RowRole,
}

/// Which row of a node is meant: the node itself, or a row that stands for some of its children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum RowRole {
    #[default]
    Node,
    /// The children that only become unknown.
    Unknown,
    /// The unchanged children or lines from this index on.
    Unchanged(usize),
    /// The children from this index on that only change between null and empty.
    Empty(usize),
    /// The sensitive children that do not change.
    UnchangedSecrets,
    /// The children that are mirrors of other attributes.
    Mirrored,
    /// The children that the config file mutes.
    Muted,
    /// The attributes of a destroyed object that do not identify it.
    Destroyed,
}

/// One row of a diff, or of whatever else the pane or a dialog shows.
#[derive(Clone, Default)]
pub struct PaneRow {
    pub line: Line,
    /// The indentation of its continuation lines, if the row is wrapped.
    pub hanging_indent: usize,
    /// `None` for a row that continues another, or is no part of the diff.
    pub edit: Option<Edit>,
    /// Whether the row hides a secret that the user could reveal.
    pub is_secret: bool,
    /// Identifies the row across renderings. `None` if it is no part of the diff.
    pub path: Option<NodePath>,
    /// Whether the row is unfolded. `None` if it cannot be folded.
    pub open: Option<bool>,
    /// What the row names, and leads to.
    pub link: Option<Link>,
    /// The place in the source that the row names.
    pub location: Option<Location>,
}

/// What the cursor can be sent to.
#[derive(Clone, Copy)]
pub enum Link {
    Change(ChangeId),
    Cause(CauseRef),
    Diagnostic(DiagnosticId),
    View(GroupBy),
}

impl PaneRow {
    pub fn linked(line: Line, link: Link) -> Self {
        Self { link: Some(link), ..line.into() }
    }
}

impl From<Line> for PaneRow {
    fn from(line: Line) -> Self {
        Self { line, ..Self::default() }
    }
}
