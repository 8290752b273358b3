//! The list of what a key is about to approve, while it waits to be pressed again.

use crate::analysis::LoadedPlan;
use crate::plan::ChangeId;
use crate::render::{self, Line, Tone, plural};

/// A line for each of the changes `ids`. If those are more than `height`, the last line counts the
/// rest by stack.
pub fn lines(loaded: &LoadedPlan, ids: &[ChangeId], width: usize, height: usize) -> Vec<Line> {
    let plan = loaded.plan();
    let (listed, rest) =
        ids.split_at(if ids.len() > height { height.saturating_sub(1) } else { ids.len() });
    let line = |id: &ChangeId| {
        let risk = render::high_risk_line(&loaded.analysis, *id);
        let room = width.saturating_sub(risk.width() + 2).max(width * 3 / 5);
        Line::joined([render::change_label(plan, *id).truncated_middle(room), risk], "  ")
    };
    let mut lines = Vec::from_iter(listed.iter().map(line));
    if !rest.is_empty() {
        let mut stacks = Vec::from_iter(rest.iter().map(|id| plan.stack_of(*id)));
        stacks.sort();
        let in_stack = |same: &[_]| Some(format!("{} in {}", same.len(), plan.stack_key(same[0])?));
        let by_stack = Vec::from_iter(stacks.chunk_by(PartialEq::eq).filter_map(in_stack));
        let more = Line::styled(&format!("    ⋯ {}", plural(rest.len(), "other")), Tone::Warning);
        lines.push(Line::joined([more, Line::styled(&by_stack.join(", "), Tone::Accent)], ": "));
    }
    lines
}
