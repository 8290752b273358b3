//! `show --format moved`: the `moved` blocks for all probable renames.

use crate::analysis::Analysis;
use crate::escape::visible;
use crate::plan::{Action, ChangeId};
use crate::render;

/// A `moved` block for each probable rename whose delete is among `ids`.
pub fn blocks(analysis: &Analysis, ids: &[ChangeId]) -> String {
    let plan = &analysis.plan;
    // This waits until the insights are computed. `render` leaves out any that are not ready.
    analysis.insights();
    let block = |&id: &ChangeId| {
        let stack_comment =
            plan.stack_key(plan.stack_of(id)).map(|name| format!("# In {}\n", visible(&name)));
        Some(stack_comment.unwrap_or_default() + &render::moved_block(analysis, id)?)
    };
    let deletes = ids.iter().filter(|id| plan[**id].action == Action::Delete);
    deletes.filter_map(block).collect::<Vec<_>>().join("\n")
}
