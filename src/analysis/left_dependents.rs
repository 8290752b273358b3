//! Finds the changes that an export leaves out, though they take a value from an object that it
//! replaces.

use std::collections::HashSet;

use super::Analysis;
use crate::cause::TrailEnd;
use crate::plan::{Action, ChangeId};
use crate::targeting::{AddressList, Export, ExportWarning};

impl Analysis {
    /// A warning if `export` replaces an object, and leaves out a change that takes a value from it.
    pub fn left_dependents(&self, export: &Export) -> Option<ExportWarning> {
        let planned: HashSet<_> = export.planned().collect();
        let is_replaced = |id: &ChangeId| {
            planned.contains(id) && matches!(self.plan[*id].action, Action::Replace(_))
        };
        planned.iter().find(|id| is_replaced(id))?;
        let left = self.plan.entries_of(export.stack).filter(|(id, change)| {
            let exists = matches!(change.action, Action::Update | Action::Replace(_));
            exists
                && change.is_planned()
                && !planned.contains(id)
                && self.sources_of(*id).iter().any(is_replaced)
        });
        AddressList::new(left.map(|(_, change)| &change.address)).map(ExportWarning::LeftDependents)
    }

    /// The changes that `id` takes values from, also through data sources that are read later.
    fn sources_of(&self, id: ChangeId) -> HashSet<ChangeId> {
        let (mut pending, mut found) = (vec![id], HashSet::new());
        while let Some(next) = pending.pop() {
            let trails = self
                .causes_in_stack_of(id)
                .explanation(next)
                .into_iter()
                .flat_map(|each| &each.trails);
            for trail in trails.filter(|trail| trail.attribute.is_some()) {
                if let TrailEnd::Change(source, _) = trail.end
                    && found.insert(source)
                    && self.plan[source].action == Action::Read
                {
                    pending.push(source);
                }
            }
        }
        found
    }
}
