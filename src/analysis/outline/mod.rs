//! The rows of the tree: stacks, modules, module instances, resources and their instances.
//!
//! The explorer and the text report both show an `Outline`. It knows nothing of folds or of the
//! cursor.

mod builder;
mod stacks;

use std::ops::Index;

use super::{Analysis, CauseRef, DiagnosticId, GroupBy, GroupHeading};
use crate::plan::{Address, ChangeId, Section, StackId};

/// A tree stored as a flat list of rows in display order, so that the rows below a row are a range.
#[derive(Default)]
pub struct Outline {
    rows: Vec<OutlineRow>,
}

#[derive(Clone, Copy)]
pub struct OutlineOptions {
    pub group_by: GroupBy,
    /// Whether a filter is on. If not, diagnostics and stacks without changes are listed too.
    pub filtered: bool,
    /// Whether the outline is for the explorer, which has an overview and nests stacks by folder.
    pub is_interactive: bool,
}

/// The index of a row in its outline. Ids follow the order of display.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowId(usize);

/// One row of an outline, with its place in the tree.
#[derive(Clone, Copy, Debug)]
pub struct OutlineRow {
    pub kind: RowKind,
    pub depth: usize,
    pub parent: Option<RowId>,
    /// The first row after this one that is not below it.
    end: RowId,
    /// The byte of the row's address or name at which its label begins. The rows above it show the part
    /// before.
    pub label_start: usize,
    /// For a delete that is probably a rename, the create, which then has no row of its own.
    pub renamed_to: Option<ChangeId>,
}

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RowKind {
    Overview,
    Leaf(LeafRow),
    /// All addresses that begin with the first `length` bytes of the address of `first`: a module,
    /// or a resource with several instances.
    Branch {
        first: LeafRow,
        length: usize,
    },
    Group(GroupHeading),
    /// All stacks whose names begin with the first `length` bytes of the name of `first`.
    Folder {
        first: StackId,
        length: usize,
    },
    Stack(StackId),
    Section(Option<StackId>, OutlineSection),
}

/// A row that has no rows below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LeafRow {
    Change(ChangeId),
    Diagnostic(DiagnosticId),
    /// A second row for a diagnostic, beside the address that it names.
    DiagnosticInPlace(DiagnosticId),
}

/// A heading for the rows of a stack that are not ordinary resource changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OutlineSection {
    /// The objects that an apply destroyed and did not create again.
    NotRecreated,
    Plan(Section),
    /// Drift in which values only change between null and empty.
    Refreshed,
    Warnings,
    /// The stacks in which nothing changes or has gone wrong.
    UnchangedStacks,
}

impl Outline {
    /// Builds the tree of `ids`, which must be ascending.
    pub fn new(analysis: &Analysis, ids: &[ChangeId], options: OutlineOptions) -> Self {
        Self { rows: builder::rows(analysis, ids, options) }
    }

    pub fn rows(
        &self,
    ) -> impl DoubleEndedIterator<Item = (RowId, &OutlineRow)> + ExactSizeIterator {
        self.rows.iter().enumerate().map(|(index, row)| (RowId(index), row))
    }

    pub fn first(&self) -> Option<RowId> {
        self.existing(RowId(0))
    }

    /// The row after `row`, which is its first child if it has any.
    pub fn next(&self, row: RowId) -> Option<RowId> {
        self.existing(RowId(row.0 + 1))
    }

    /// The first row after `row` that is not below it.
    pub fn after_subtree(&self, row: RowId) -> Option<RowId> {
        self.existing(self[row].end)
    }

    pub fn has_children(&self, row: RowId) -> bool {
        self[row].end.0 > row.0 + 1
    }

    /// `row` and all rows below it.
    pub fn subtree(&self, row: RowId) -> impl ExactSizeIterator<Item = RowId> + Clone + use<> {
        (row.0..self[row].end.0).map(RowId)
    }

    /// The changes of `row` and of all rows below it.
    pub fn changes(&self, row: RowId) -> impl Iterator<Item = ChangeId> + Clone {
        self.rows[row.0..self[row].end.0].iter().flat_map(OutlineRow::changes)
    }

    /// The change of `row`, or else the first one on any later row.
    pub fn first_change_from(&self, row: RowId) -> Option<ChangeId> {
        self.rows[row.0..].iter().find_map(|row| row.kind.change())
    }

    /// The rows above `row`, from its parent up.
    pub fn ancestors(&self, row: RowId) -> impl Iterator<Item = RowId> {
        std::iter::successors(self[row].parent, |above| self[*above].parent)
    }

    /// The cause that `row` is, or is a branch below. A change's own row stands for all of it.
    pub fn cause_of(&self, row: RowId) -> Option<CauseRef> {
        let top = self.ancestors(row).last().unwrap_or(row);
        match self[top].kind {
            RowKind::Group(GroupHeading::Cause(cause)) if self.has_children(row) => Some(cause),
            _ => None,
        }
    }

    fn existing(&self, row: RowId) -> Option<RowId> {
        (row.0 < self.rows.len()).then_some(row)
    }
}

impl Index<RowId> for Outline {
    type Output = OutlineRow;

    fn index(&self, row: RowId) -> &OutlineRow {
        &self.rows[row.0]
    }
}

impl OutlineRow {
    /// The change of the row, or both ends of its rename.
    pub fn changes(&self) -> impl Iterator<Item = ChangeId> + Clone + use<> {
        self.kind.change().into_iter().chain(self.renamed_to)
    }
}

impl RowId {
    pub fn index(self) -> usize {
        self.0
    }
}

impl LeafRow {
    /// The address of the change, or the one that the diagnostic names.
    fn address(self, analysis: &Analysis) -> Option<&Address> {
        match self {
            Self::Change(id) => Some(&analysis.plan[id].address),
            Self::Diagnostic(id) | Self::DiagnosticInPlace(id) => {
                analysis.diagnostic(id).diagnostic.address.as_ref()
            }
        }
    }
}

impl RowKind {
    pub fn change(self) -> Option<ChangeId> {
        match self {
            Self::Leaf(LeafRow::Change(id)) => Some(id),
            _ => None,
        }
    }

    /// The name of the folder that the row stands for, with its last slash.
    pub fn folder(self, analysis: &Analysis) -> Option<&str> {
        let Self::Folder { first, length } = self else { return None };
        analysis.plan[first].name.as_ref()?.get(..length)
    }

    /// The address of a change, or the prefix that a branch stands for.
    pub fn address(self, analysis: &Analysis) -> Option<&str> {
        match self {
            Self::Leaf(leaf) => leaf.address(analysis).map(Address::as_str),
            Self::Branch { first, length } => Some(&first.address(analysis)?.as_str()[..length]),
            _ => None,
        }
    }
}
