//! Nests the rows of stacks by the folders in their names.

use std::collections::HashMap;

use super::builder::OutlineBuilder;
use super::{OutlineSection, RowKind};
use crate::plan::{ChangeId, Plan, Severity, StackId};

impl OutlineBuilder<'_> {
    /// Adds `stacks` with their part of `ids`. Several stacks without changes share a row at the end.
    pub fn push_nested_stacks(&mut self, stacks: &[StackId], ids: &[ChangeId]) {
        let analysis = self.analysis;
        let is_unchanged = |id: &&StackId| {
            let (stack, mut diagnostics) =
                (&analysis.plan[**id], analysis.diagnostics_of(Some(**id)));
            stack.status.is_ok()
                && stack.provisional_on.is_empty()
                && stack.changes.iter().all(|change| change.kind().is_none())
                && diagnostics.all(|(_, each)| each.diagnostic.severity == Severity::Warning)
        };
        let (unchanged, others): (Vec<_>, Vec<_>) = stacks.iter().partition(is_unchanged);
        if unchanged.len() < 2 {
            return self.push_folders(stacks, 0, ids);
        }
        self.push_folders(&others, 0, ids);
        self.push_branch(RowKind::Section(None, OutlineSection::UnchangedStacks), 0, |builder| {
            unchanged.iter().for_each(|id| builder.push_stack_row(*id, 0, ids))
        });
    }

    /// Adds the rows for `stacks`, whose names agree in their first `shared` bytes. A folder has the
    /// place of its first stack.
    fn push_folders(&mut self, stacks: &[StackId], shared: usize, ids: &[ChangeId]) {
        let plan = &self.analysis.plan;
        let (mut groups, mut by_folder) = (Vec::<Vec<_>>::new(), HashMap::new());
        for &id in stacks {
            let at = match next_folder(plan, id, shared) {
                Some(folder) => *by_folder.entry(folder).or_insert(groups.len()),
                None => groups.len(),
            };
            groups.resize_with(groups.len().max(at + 1), Vec::new);
            groups[at].push(id);
        }
        for group in groups {
            let (first, mut length) = (group[0], shared);
            if group.len() == 1 {
                self.push_stack_row(first, shared, ids);
                continue;
            }
            // A folder with a single child shares its row with that child.
            while let Some(folder) = next_folder(plan, first, length)
                && group.iter().all(|id| next_folder(plan, *id, length) == Some(folder))
            {
                length += folder.len();
            }
            self.push_branch(RowKind::Folder { first, length }, shared, |builder| {
                builder.push_folders(&group, length, ids)
            });
        }
    }
}

/// The folder that follows the first `shared` bytes of a stack's name, with its slash.
fn next_folder(plan: &Plan, id: StackId, shared: usize) -> Option<&str> {
    let rest = &plan[id].name.as_ref()?[shared..];
    rest.find('/').map(|at| &rest[..=at]).filter(|folder| folder.len() < rest.len())
}
