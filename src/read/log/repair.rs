//! Decides whether to apply each repair of `characters`.
//!
//! What looks like damage may be an ordinary value, as in
//! `description = "See resource &quot;db&quot;"`, and the repair would then falsify other values.
//! So a repair skips the plans that parse, and is kept only if the rest reads no worse.

use std::borrow::Cow;
use std::ops::Range;

use super::characters::REPAIRS;
use super::contents::LogContents;
use crate::plan::{Change, SharedStr, ValueProblem};
use crate::read::text;

/// Applies the repairs that help. `read` parses a text as it is, without trying repairs itself.
pub fn apply_repairs(mut text: SharedStr, read: impl Fn(SharedStr) -> LogContents) -> SharedStr {
    for repair in REPAIRS {
        let Some(all_repaired) = repair(&text) else { continue };
        let intact = intact_ranges(&text);
        let candidate =
            if intact.is_empty() { all_repaired } else { repair_outside(&text, &intact, *repair) };
        if candidate == *text {
            continue;
        }
        let candidate = SharedStr::from(candidate);
        if is_no_worse(&read(candidate.clone()), &read(text.clone())) {
            text = candidate;
        }
    }
    text
}

/// The ranges of `text` that must not be repaired: JSON plans, and the changes of text plans that
/// parse without a problem.
fn intact_ranges(text: &SharedStr) -> Vec<Range<usize>> {
    let parsed = text::read(text);
    let text_runs = parsed.runs.iter().filter(|run| !run.is_document && run.problem_count() == 0);
    let intact =
        text_runs.map(|run| &run.stack.changes).filter(|changes| changes.iter().all(values_parse));
    let blocks = intact.flatten().filter_map(|change| change.values.expose().original_text());
    // Each part is a slice of `text`, so its address gives its offset.
    let range = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        start..start + part.len()
    };
    let mut ranges: Vec<_> = blocks.chain(parsed.json_plans.iter().copied()).map(range).collect();
    ranges.sort_by_key(|range| range.start);
    ranges
}

/// Applies `repair` to the parts of `text` outside the `intact` ranges, which are sorted.
fn repair_outside(
    text: &str,
    intact: &[Range<usize>],
    repair: fn(&str) -> Option<String>,
) -> String {
    let repaired = |part| repair(part).map_or(Cow::Borrowed(part), Cow::Owned);
    let mut output = String::with_capacity(text.len());
    let mut start = 0;
    for range in intact {
        output.extend([&repaired(&text[start..range.start]), &text[range.clone()]]);
        start = range.end;
    }
    output + &repaired(&text[start..])
}

/// Whether `new`, read after a repair, is at least as good as `old`. It is if more changes parse.
/// Otherwise no diagnostic may be lost, and the same changes have to parse, or as many with fewer
/// problems.
fn is_no_worse(new: &LogContents, old: &LogContents) -> bool {
    let [new_values, old_values] = [new, old].map(|contents| {
        contents
            .changes()
            .filter(|change| values_parse(change))
            .map(|c| c.values.expose().raw())
            .collect::<Vec<_>>()
    });
    let has_fewer_problems =
        new_values.len() == old_values.len() && new.problem_count() < old.problem_count();
    new_values.len() > old_values.len()
        || (new_values == old_values || has_fewer_problems)
            && new.diagnostic_count() >= old.diagnostic_count()
}

/// Whether the values of `change` parse. Only those from plan text are checked.
fn values_parse(change: &Change) -> bool {
    !change.is_from_text()
        || matches!(change.values.expose().parse().problem, None | Some(ValueProblem::NoValues))
}
