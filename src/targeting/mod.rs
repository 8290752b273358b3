//! From chosen changes to the arguments that make the engine plan them.

mod format;

pub use format::{Format, FormatError};

use crate::plan::{Address, ChangeId, Goal, Plan, Reason, StackId, Subject};

/// What to plan in one stack.
pub struct Export {
    pub stack: StackId,
    pub selected: Vec<ChangeId>,
    pub targets: Vec<Address>,
    /// The options of the reviewed plan that have to be given again.
    pub options: Vec<String>,
    pub warnings: Vec<String>,
}

/// One export for each stack that has a planned change among `ids`.
pub fn exports(plan: &Plan, ids: &[ChangeId]) -> Vec<Export> {
    let planned: Vec<_> = ids.iter().copied().filter(|id| plan[*id].is_planned()).collect();
    let by_stack = planned.chunk_by(|a, b| plan.stack_of(*a) == plan.stack_of(*b));
    by_stack.map(|selected| export(plan, selected)).filter(|e| !e.targets.is_empty()).collect()
}

fn export(plan: &Plan, selected: &[ChangeId]) -> Export {
    let id = plan.stack_of(selected[0]);
    let stack = &plan[id];
    let resources = selected.iter().map(|id| &plan[*id]).filter(|c| c.subject == Subject::Resource);
    let mut targets: Vec<_> = resources.clone().map(|change| change.address.clone()).collect();
    let mut options = Vec::new();
    let mut warnings = vec![
        "The engine adds what the targets depend on, so read the plan that it makes.".to_owned(),
    ];

    let moves: Vec<_> =
        stack.changes.iter().filter(|c| c.is_planned() && c.moved_from.is_some()).collect();
    if !moves.is_empty() {
        warnings
            .push("Every move is targeted too: the engine refuses a plan that omits one.".into());
    }
    targets.extend(
        moves.iter().flat_map(|c| c.moved_from.as_deref().into_iter().chain([&c.address])).cloned(),
    );
    targets.sort();
    targets.dedup();

    match stack.goal {
        Goal::Normal => {}
        Goal::Destroy => options.push("-destroy".to_owned()),
        Goal::PerhapsDestroy => warnings.push("If the plan was made with -destroy, add it.".into()),
    }
    let requested = resources.filter(|change| change.reason == Some(Reason::Requested));
    options.extend(requested.map(|change| format!("-replace={}", change.address)));
    Export { stack: id, selected: selected.to_vec(), targets, options, warnings }
}
