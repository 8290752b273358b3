//! The `moved` blocks for all probable renames.

use crate::analysis::Findings;
use crate::plan::{Action, ChangeId};
use crate::render::{self, Line, Tone};

pub fn blocks(findings: &Findings, ids: &[ChangeId]) -> String {
    let plan = &findings.plan;
    findings.insights();
    let block = |&id: &ChangeId| {
        let stack = plan
            .stack_key(plan.stack_of(id))
            .map(|name| format!("# In {}\n", Line::of(&name, Tone::Plain)));
        Some(stack.unwrap_or_default() + &render::moved_block(findings, id)?)
    };
    ids.iter()
        .filter(|id| plan[**id].action == Action::Delete)
        .filter_map(block)
        .collect::<Vec<_>>()
        .join("\n")
}
