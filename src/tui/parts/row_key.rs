//! Names a row of the tree by its stack and its address, so that the cursor and the folds can be
//! found again in another outline or another plan. Row ids and change ids cannot do that.

use crate::analysis::{Findings, Heading, Item, Leaf, Outline, RowId, Section};
use crate::insight::{EditKey, Level};
use crate::plan::Kind;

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
    Change(String),
    Branch(String),
    /// The summary of a diagnostic, and the address beside which it is listed.
    Diagnostic(String, Option<String>),
    Stack(Option<String>),
    Section(Section),
    Action(Kind),
    Risk(Level),
    Type(String),
    Edit(Option<u64>),
}

impl RowKey {
    pub fn new(findings: &Findings, outline: &Outline, node: RowId) -> Self {
        let above = outline.ancestors(node).map(|above| outline[above].item);
        // The address of a row includes those of the branches above it.
        let context = above.filter(|item| !matches!(item, Item::Branch { .. }));
        Self {
            name: RowName::new(findings, outline[node].item),
            context: context.map(|item| RowName::new(findings, item)).collect(),
        }
    }
}

impl RowName {
    fn new(findings: &Findings, item: Item) -> Self {
        let address = || item.address(findings).unwrap_or_default().to_owned();
        let summary = |id| findings.problem(id).diagnostic.summary.clone();
        match item {
            Item::Leaf(Leaf::Change(_)) => Self::Change(address()),
            Item::Branch { .. } => Self::Branch(address()),
            Item::Leaf(Leaf::Problem(id)) => Self::Diagnostic(summary(id), None),
            Item::Leaf(Leaf::ProblemInPlace(id)) => Self::Diagnostic(summary(id), Some(address())),
            Item::Stack(id) => Self::Stack(findings.plan.stack_key(id)),
            Item::Section(_, section) => Self::Section(section),
            Item::Heading(Heading::Action(kind)) => Self::Action(kind),
            Item::Heading(Heading::Risk(level)) => Self::Risk(level),
            Item::Heading(Heading::Type(id)) => {
                Self::Type(findings.plan[id].address.resource_type().to_owned())
            }
            Item::Heading(Heading::Edit(id)) => {
                Self::Edit(findings.facts(id).edit.map(EditKey::group))
            }
        }
    }
}
