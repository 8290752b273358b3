//! `show --format moved`: the `moved` blocks for all probable renames.

use crate::analysis::Analysis;
use crate::escape::visible;
use crate::plan::{Action, ChangeId};
use crate::render;

pub fn blocks(analysis: &Analysis, ids: &[ChangeId]) -> String {
    let plan = &analysis.plan;
    // Rendering shows only the insights that are ready.
    analysis.insights();
    let block = |&id: &ChangeId| {
        let stack =
            plan.stack_key(plan.stack_of(id)).map(|name| format!("# In {}\n", visible(&name)));
        Some(stack.unwrap_or_default() + &render::moved_block(analysis, id)?)
    };
    let deletes = ids.iter().filter(|id| plan[**id].action == Action::Delete);
    deletes.filter_map(block).collect::<Vec<_>>().join("\n")
}
