//! The rows of the tree: stacks, modules, module instances, resources and their instances.
//!
//! The explorer and the text report both show an `Outline`. It knows nothing of folds or of the
//! cursor.

use std::collections::HashMap;
use std::ops::Index;

use super::{Analysis, CauseRef, DiagnosticId, Group, GroupBy, GroupHeading};
use crate::plan::{Address, ChangeId, Section, Severity, StackId};

/// A tree stored as a flat list of rows in display order, so that the rows below a row are a range.
#[derive(Default)]
pub struct Outline {
    rows: Vec<OutlineRow>,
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
    /// The byte of the row's address at which its label begins. The rows above it show the part
    /// before.
    pub label_start: usize,
    /// For a delete that is probably a rename, the create, which then has no row of its own.
    pub renamed_to: Option<ChangeId>,
}

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RowKind {
    Leaf(LeafRow),
    /// All addresses that begin with the first `length` bytes of the address of `first`: a module,
    /// or a resource with several instances.
    Branch {
        first: LeafRow,
        length: usize,
    },
    Group(GroupHeading),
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
}

/// A leaf with the address that decides its place in the tree.
#[derive(Clone, Copy)]
struct AddressedLeaf<'a> {
    leaf: LeafRow,
    address: &'a Address,
}

impl Outline {
    /// Builds the tree of `ids`, which must be ascending. Unless a filter is on (`filtered`),
    /// diagnostics and stacks without changes are listed too.
    pub fn new(analysis: &Analysis, ids: &[ChangeId], filtered: bool, group_by: GroupBy) -> Self {
        let plan = &analysis.plan;
        let mut builder = OutlineBuilder { analysis, filtered, rows: Vec::new(), parent: None };
        builder.rows.reserve(ids.len() * 3 / 2);
        builder.push_errors_and_notes(None);
        // Only planned changes are grouped. Diagnostics, outputs and drift stay with their stacks.
        let (grouped, rest): (Vec<_>, Vec<_>) =
            ids.iter().partition(|id| group_by != GroupBy::Module && plan[**id].is_planned());
        let groups = group_by.groups(analysis, &grouped);
        if plan.stacks().len() == 1
            && (group_by != GroupBy::Module || plan.stacks().all(|(_, stack)| stack.name.is_none()))
        {
            for (id, _) in plan.stacks() {
                builder.push_stack(id, &rest, &groups);
            }
        } else {
            builder.push_groups(&groups);
            for (id, _) in plan.stacks() {
                let in_stack = plan.ids_in_stack(id, &rest);
                let has_diagnostics = analysis.diagnostics_of(Some(id)).next().is_some();
                if !in_stack.is_empty()
                    || !filtered && (has_diagnostics || group_by == GroupBy::Module)
                {
                    builder.push_branch(RowKind::Stack(id), 0, |builder| {
                        builder.push_stack(id, in_stack, &[])
                    });
                }
            }
        }
        builder.push_section(
            None,
            OutlineSection::Warnings,
            builder.diagnostics(None, Severity::Warning),
        );
        Self { rows: builder.rows }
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

    /// The address of a change, or the prefix that a branch stands for.
    pub fn address(self, analysis: &Analysis) -> Option<&str> {
        match self {
            Self::Leaf(leaf) => leaf.address(analysis).map(Address::as_str),
            Self::Branch { first, length } => Some(&first.address(analysis)?.as_str()[..length]),
            _ => None,
        }
    }
}

/// Appends rows to an outline, depth first.
struct OutlineBuilder<'a> {
    analysis: &'a Analysis,
    filtered: bool,
    rows: Vec<OutlineRow>,
    parent: Option<RowId>,
}

impl OutlineBuilder<'_> {
    /// Adds a row, and below it whatever `fill` adds.
    fn push_branch(&mut self, kind: RowKind, label_start: usize, fill: impl FnOnce(&mut Self)) {
        let (index, parent) = (RowId(self.rows.len()), self.parent);
        let depth = parent.map_or(0, |parent| self.rows[parent.0].depth + 1);
        self.rows.push(OutlineRow {
            kind,
            depth,
            parent,
            end: index,
            label_start,
            renamed_to: None,
        });
        self.parent = Some(index);
        fill(self);
        self.parent = parent;
        self.rows[index.0].end = RowId(self.rows.len());
    }

    fn push_leaves(&mut self, leaves: impl IntoIterator<Item = LeafRow>, label_start: usize) {
        for leaf in leaves {
            self.push_branch(RowKind::Leaf(leaf), label_start, |_| {});
        }
    }

    fn diagnostics(&self, stack: Option<StackId>, severity: Severity) -> Vec<LeafRow> {
        let listed = self.analysis.diagnostics_of(stack).filter(|_| !self.filtered);
        let matching = listed.filter(|(_, diagnostic)| diagnostic.diagnostic.severity == severity);
        matching.map(|(id, _)| LeafRow::Diagnostic(id)).collect()
    }

    fn push_errors_and_notes(&mut self, stack: Option<StackId>) {
        self.push_leaves(self.diagnostics(stack, Severity::Error), 0);
        self.push_leaves(self.diagnostics(stack, Severity::Note), 0);
    }

    fn push_section(
        &mut self,
        stack: Option<StackId>,
        section: OutlineSection,
        leaves: Vec<LeafRow>,
    ) {
        if !leaves.is_empty() {
            self.push_branch(RowKind::Section(stack, section), 0, |builder| {
                builder.push_leaves(leaves, 0)
            });
        }
    }

    fn push_groups(&mut self, groups: &[Group]) {
        let plan = &self.analysis.plan;
        let fill = |builder: &mut Self, ids: &[ChangeId]| {
            let addressed: Vec<_> = ids
                .iter()
                .map(|id| AddressedLeaf { leaf: LeafRow::Change(*id), address: &plan[*id].address })
                .collect();
            builder.push_with_renames(addressed);
        };
        for Group { heading, ids } in groups {
            let by_stack = |builder: &mut Self| {
                for in_stack in ids.chunk_by(|a, b| plan.stack_of(*a) == plan.stack_of(*b)) {
                    match plan.stacks().len() {
                        1 => fill(builder, in_stack),
                        _ => builder.push_branch(
                            RowKind::Stack(plan.stack_of(in_stack[0])),
                            0,
                            |builder| fill(builder, in_stack),
                        ),
                    }
                }
            };
            // An edit that only one change makes needs no heading.
            if matches!(heading, GroupHeading::Edit(_))
                && ids.len() == 1
                && plan.stacks().len() == 1
            {
                by_stack(self)
            } else {
                self.push_branch(RowKind::Group(*heading), 0, by_stack)
            }
        }
    }

    fn push_stack(&mut self, stack: StackId, ids: &[ChangeId], groups: &[Group]) {
        let analysis = self.analysis;
        let plan = &analysis.plan;
        let (not_recreated, ids): (Vec<_>, Vec<_>) =
            ids.iter().partition(|id| plan.is_not_recreated(**id));
        self.push_section(
            Some(stack),
            OutlineSection::NotRecreated,
            not_recreated.into_iter().map(LeafRow::Change).collect(),
        );
        self.push_errors_and_notes(Some(stack));
        self.push_groups(groups);

        let (resources, others) =
            ids.split_at(ids.partition_point(|id| plan[*id].section == Section::Resource));
        let diagnostics = [Severity::Error, Severity::Warning]
            .map(|severity| self.diagnostics(Some(stack), severity))
            .concat();
        let leaves =
            resources.iter().copied().map(LeafRow::Change).chain(diagnostics.iter().copied());
        let mut addressed: Vec<_> = leaves
            .filter_map(|leaf| Some(AddressedLeaf { leaf, address: leaf.address(analysis)? }))
            .collect();
        if addressed.len() > resources.len() {
            addressed.sort_by_key(|addressed| addressed.address);
        }
        self.push_with_renames(addressed);
        for ids in others.chunk_by(|a, b| plan[*a].section == plan[*b].section) {
            // Drift that is too large to diff now is listed as real.
            let (trivial, real): (Vec<_>, Vec<_>) =
                ids.iter().partition(|id| analysis.is_trivial_drift_if_cheap(**id) == Some(true));
            for (section, ids) in [
                (OutlineSection::Plan(plan[ids[0]].section), real),
                (OutlineSection::Refreshed, trivial),
            ] {
                self.push_section(
                    Some(stack),
                    section,
                    ids.into_iter().map(LeafRow::Change).collect(),
                );
            }
        }
        self.push_section(
            Some(stack),
            OutlineSection::Warnings,
            self.diagnostics(Some(stack), Severity::Warning),
        );
    }

    /// Adds the rows for `addressed`, with one row for a rename that has both ends among them.
    fn push_with_renames(&mut self, mut addressed: Vec<AddressedLeaf>) {
        let renames = self.analysis.insights_if_ready().map(|insights| &insights.renames);
        let Some(renames) = renames.filter(|renames| !renames.is_empty()) else {
            return self.push_addresses(&addressed, 0);
        };
        let rename = |each: &AddressedLeaf| {
            let id = RowKind::Leaf(each.leaf).change()?;
            // In the log of an apply, each end has an outcome of its own.
            Some((id, renames.of(id).filter(|_| self.analysis.plan.outcome(id).is_none())?))
        };
        let ends: HashMap<_, _> = addressed.iter().filter_map(rename).collect();
        addressed.retain(|each| {
            !rename(each).is_some_and(|(id, it)| id == it.to && ends.contains_key(&it.from))
        });
        let first = self.rows.len();
        self.push_addresses(&addressed, 0);
        for row in self.rows[first..].iter_mut() {
            let rename = row.kind.change().and_then(|id| ends.get(&id).filter(|it| it.from == id));
            row.renamed_to = rename.map(|it| it.to).filter(|to| ends.contains_key(to));
        }
    }

    /// Adds the rows for `addressed`, whose addresses are sorted and agree in their first `shared`
    /// bytes.
    fn push_addresses(&mut self, addressed: &[AddressedLeaf], shared: usize) {
        let share_segment = |a: &AddressedLeaf, b: &AddressedLeaf| {
            next_segment(a, shared) == next_segment(b, shared)
        };
        for group in addressed.chunk_by(share_segment) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            if first.address == last.address {
                let kind = |addressed: &AddressedLeaf| match addressed.leaf {
                    LeafRow::Diagnostic(id) => LeafRow::DiagnosticInPlace(id),
                    change => change,
                };
                self.push_leaves(group.iter().map(kind), shared);
                continue;
            }
            // A module with a single child shares its row with that child.
            let mut length = shared;
            while let Some(segment) = next_segment(first, length)
                && next_segment(last, length) == Some(segment)
            {
                length += segment.len();
            }
            let branch = RowKind::Branch { first: first.leaf, length };
            self.push_branch(branch, shared, |builder| builder.push_addresses(group, length));
        }
    }
}

/// The name or key that follows the first `shared` bytes.
fn next_segment<'a>(addressed: &AddressedLeaf<'a>, shared: usize) -> Option<&'a str> {
    Some(&addressed.address.as_str()[shared..addressed.address.next_boundary(shared)?])
}
