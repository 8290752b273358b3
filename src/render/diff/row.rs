//! The rows of a diff, and the choices that shape them.

use std::collections::HashSet;

use crate::diff::Edit;
use crate::query::Highlighter;
use crate::render::Line;

#[derive(Clone, Default, PartialEq)]
pub struct View {
    /// The columns within which an old and a new value may share a row.
    pub width: usize,
    pub unchanged: bool,
    pub side_by_side: bool,
    pub syntax: bool,
    /// The folds that are not as they began.
    pub toggled: HashSet<Spot>,
    pub highlighter: Highlighter,
}

/// A place in a diff that stays the same however the diff is folded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spot {
    /// Child by child, from the root.
    pub path: Vec<usize>,
    pub(super) part: Part,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Part {
    #[default]
    Node,
    Unknown,
    /// The unchanged children or lines from this one on.
    Unchanged(usize),
    /// The children from this one on in which only null and empty trade places.
    Empty(usize),
    KeptSecrets,
    Mirrored,
}

#[derive(Clone, Default)]
pub struct Row {
    pub line: Line,
    /// The column at which it goes on when it is wrapped.
    pub hang: usize,
    /// `None` for a row that continues another, or is no part of the diff.
    pub edit: Option<Edit>,
    /// Whether it hides a secret that could be revealed.
    pub is_secret: bool,
    pub spot: Option<Spot>,
    /// Whether it is unfolded, if it can be.
    pub open: Option<bool>,
}

impl From<Line> for Row {
    fn from(line: Line) -> Self {
        Self { line, ..Self::default() }
    }
}
