//! Names a row of the tree by its stack and its address, so that the cursor and the folds can be
//! found again in another outline or another plan. Row ids and change ids cannot do that.

use crate::analysis::{Analysis, GroupHeading, LeafRow, Outline, OutlineSection, RowId, RowKind};
use crate::insight::{AccessChange, EditKey, RiskLevel};
use crate::plan::ChangeKind;

/// Identifies a row in any outline.
#[derive(PartialEq, Eq, Hash)]
pub struct RowKey {
    /// The name of the row itself.
    name: RowName,
    /// The names of the group, the stack and the section above it. An address can be under several.
    context: Vec<RowName>,
}

/// What a `RowKind` stands for, with addresses and names in place of ids.
#[derive(PartialEq, Eq, Hash)]
enum RowName {
    Overview,
    Folder(String),
    Change(String),
    Branch(String),
    /// The summary of a diagnostic, and the address beside which it is listed.
    Diagnostic(String, Option<String>),
    Stack(Option<String>),
    Section(OutlineSection),
    Action(ChangeKind),
    Risk(RiskLevel),
    Type(String),
    Edit(Option<u64>),
    /// The title of a cause.
    Cause(String),
    Access(Option<AccessChange>),
}

impl RowKey {
    pub fn is_overview(&self) -> bool {
        self.name == RowName::Overview
    }

    pub fn new(analysis: &Analysis, outline: &Outline, row: RowId) -> Self {
        let above = outline.ancestors(row).map(|above| outline[above].kind);
        // The address of a row includes those of the branches above it.
        let context =
            above.filter(|kind| !matches!(kind, RowKind::Branch { .. } | RowKind::Folder { .. }));
        Self {
            name: RowName::new(analysis, outline[row].kind),
            context: context.map(|kind| RowName::new(analysis, kind)).collect(),
        }
    }
}

impl RowName {
    fn new(analysis: &Analysis, kind: RowKind) -> Self {
        let address = || kind.address(analysis).unwrap_or_default().to_owned();
        let summary = |id| analysis.diagnostic(id).diagnostic.summary.clone();
        match kind {
            RowKind::Overview => Self::Overview,
            RowKind::Folder { .. } => {
                Self::Folder(kind.folder(analysis).unwrap_or_default().to_owned())
            }
            RowKind::Leaf(LeafRow::Change(_)) => Self::Change(address()),
            RowKind::Branch { .. } => Self::Branch(address()),
            RowKind::Leaf(LeafRow::Diagnostic(id)) => Self::Diagnostic(summary(id), None),
            RowKind::Leaf(LeafRow::DiagnosticInPlace(id)) => {
                Self::Diagnostic(summary(id), Some(address()))
            }
            RowKind::Stack(id) => Self::Stack(analysis.plan.stack_key(id)),
            RowKind::Section(_, section) => Self::Section(section),
            RowKind::Group(GroupHeading::Action(kind)) => Self::Action(kind),
            RowKind::Group(GroupHeading::Risk(level)) => Self::Risk(level),
            RowKind::Group(GroupHeading::Type(id)) => {
                Self::Type(analysis.plan[id].address.resource_type().to_owned())
            }
            RowKind::Group(GroupHeading::Cause(cause)) => {
                Self::Cause(analysis.cause(cause).title.to_string())
            }
            RowKind::Group(GroupHeading::Access(id, index)) => {
                Self::Access(Some(analysis.current_assessment(id).access[index].clone()))
            }
            RowKind::Group(GroupHeading::NoAccess) => Self::Access(None),
            RowKind::Group(GroupHeading::Edit(id)) => {
                Self::Edit(analysis.current_assessment(id).edit.map(EditKey::group))
            }
        }
    }
}
