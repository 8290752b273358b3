//! Ties the differences in a plan to the edits that make them.

use foldhash::HashSet;

use super::compare::{Comparison, Difference};
use super::trace::Tracer;
use crate::eval::Traced;
use crate::eval::syntax::EditId;

/// The edits by which two sources give an object different arguments.
#[derive(Default)]
pub struct EditedArguments {
    /// The edits that show in what only the new source gives.
    in_new: HashSet<EditId>,
    /// What only the old source gives, each with its edits.
    in_old: Vec<(Difference, Vec<EditId>)>,
}

impl EditedArguments {
    pub fn new(tracer: &Tracer, old: &Traced, new: &Traced) -> Self {
        let with_edits = |each: Difference| {
            let edits = tracer.edits_among(&each.origins);
            (!edits.is_empty()).then_some((each, edits))
        };
        let only_in =
            |ours, theirs| Comparison::of_sources(ours, theirs).into_iter().filter_map(with_edits);
        let in_new = only_in(new, old).flat_map(|(_, edits)| edits).collect();
        Self { in_new, in_old: only_in(old, new).filter(|(each, _)| !each.is_missing).collect() }
    }

    /// The edits that make `difference`. An edit that gives the same value, as a refactoring does,
    /// is not among them.
    pub fn making(&self, tracer: &Tracer, difference: &Difference) -> Vec<EditId> {
        if self.in_new.is_empty() && self.in_old.is_empty() {
            return Vec::new();
        }
        let mut edits = tracer.edits_among(&difference.origins);
        edits.retain(|id| self.in_new.contains(id));
        // What was taken out has left its tag in the old source alone.
        for (old, of_old) in
            self.in_old.iter().filter(|(old, _)| !difference.is_added && old.overlaps(difference))
        {
            let (was, gave) = (&difference.texts[0], &old.texts[1]);
            if was.is_empty() || gave.is_empty() || was.contains(gave) || gave.contains(was) {
                let is_same_part = difference.is_missing && was == gave;
                edits.extend(of_old.iter().filter(|id| is_same_part || !self.in_new.contains(id)));
            }
        }
        edits
    }
}
