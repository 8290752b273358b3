//! Arranges changes and diagnostics as the rows of an outline.

use std::collections::HashMap;

use super::{LeafRow, OutlineOptions, OutlineRow, OutlineSection, RowId, RowKind};
use crate::analysis::{Analysis, Group, GroupBy, GroupHeading};
use crate::plan::{Address, ChangeId, Section, Severity, StackId};

pub fn rows(analysis: &Analysis, ids: &[ChangeId], options: OutlineOptions) -> Vec<OutlineRow> {
    let (plan, OutlineOptions { group_by, filtered, is_interactive }) = (&analysis.plan, options);
    let mut builder = OutlineBuilder { analysis, filtered, rows: Vec::new(), parent: None };
    builder.rows.reserve(ids.len() * 3 / 2);
    if is_interactive && !filtered && ids.iter().any(|id| plan[*id].is_planned()) {
        builder.push_branch(RowKind::Overview, 0, |_| {});
    }
    builder.push_errors_and_notes(None);
    // Only planned changes are grouped. Diagnostics, outputs and drift stay with their stacks.
    let (grouped, rest): (Vec<_>, Vec<_>) =
        ids.iter().partition(|id| group_by != GroupBy::Module && plan[**id].is_planned());
    let groups = group_by.groups(analysis, &grouped);
    if plan.stacks().len() == 1
        && (group_by != GroupBy::Module || plan[StackId::FIRST].name.is_none())
    {
        builder.push_stack(StackId::FIRST, &rest, &groups);
    } else {
        builder.push_groups(&groups);
        let is_listed = |id: &StackId| {
            let has_diagnostics = analysis.diagnostics_of(Some(*id)).next().is_some();
            !plan.ids_in_stack(*id, &rest).is_empty()
                || !filtered && (has_diagnostics || group_by == GroupBy::Module)
        };
        let stacks = Vec::from_iter(plan.stacks().map(|(id, _)| id).filter(is_listed));
        if is_interactive {
            builder.push_nested_stacks(&stacks, &rest);
        } else {
            stacks.iter().for_each(|id| builder.push_stack_row(*id, 0, &rest));
        }
    }
    builder.push_section(
        None,
        OutlineSection::Warnings,
        builder.diagnostics(None, Severity::Warning),
    );
    builder.rows
}

/// A leaf with the address that decides its place in the tree.
#[derive(Clone, Copy)]
struct AddressedLeaf<'a> {
    leaf: LeafRow,
    address: &'a Address,
}

/// Appends rows to an outline, depth first.
pub struct OutlineBuilder<'a> {
    pub analysis: &'a Analysis,
    filtered: bool,
    rows: Vec<OutlineRow>,
    parent: Option<RowId>,
}

impl OutlineBuilder<'_> {
    /// Adds a row, and below it whatever `fill` adds.
    pub fn push_branch(&mut self, kind: RowKind, label_start: usize, fill: impl FnOnce(&mut Self)) {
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

    /// Adds the row of a stack, and below it the stack's part of `ids`.
    pub fn push_stack_row(&mut self, stack: StackId, label_start: usize, ids: &[ChangeId]) {
        let ids = self.analysis.plan.ids_in_stack(stack, ids);
        self.push_branch(RowKind::Stack(stack), label_start, |builder| {
            builder.push_stack(stack, ids, &[])
        });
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
