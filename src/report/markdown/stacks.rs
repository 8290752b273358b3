//! The table of stacks with which the report opens.

use std::collections::BTreeSet;

use super::fitting::ReportPart;
use super::markup::table_code;
use crate::analysis::LoadedPlan;
use crate::plan::{ChangeId, ChangeKind, Plan, StackId};
use crate::render::{self, capitalised, plural};

/// Beyond this many, the stacks that matter least share one row.
const MAX_ROWS: usize = 60;

/// A row for each stack with its counts of the planned changes `ids`. `None` for a single stack that
/// has no name.
pub fn part(loaded: &LoadedPlan, ids: &[ChangeId]) -> Option<ReportPart> {
    let (analysis, plan) = (&loaded.analysis, loaded.plan());
    plan.stacks().find_map(|(id, _)| plan.stack_key(id))?;
    let kinds = BTreeSet::from_iter(ids.iter().filter_map(|id| plan[*id].kind()));
    let has_review = loaded.review.progress(ids.iter().copied()).has_marks();
    let row = |name: String, ids: &[ChangeId]| {
        let count = |is_counted: &dyn Fn(ChangeId) -> bool, emphasis| match ids
            .iter()
            .filter(|id| is_counted(**id))
            .count()
        {
            0 => String::new(),
            count => format!("{emphasis}{count}{emphasis}"),
        };
        let of_kind = |kind: &ChangeKind| {
            let destroys = matches!(kind, ChangeKind::Replace | ChangeKind::Delete);
            count(&|id| plan[id].kind() == Some(*kind), if destroys { "**" } else { "" })
        };
        let mut cells = Vec::from_iter([name].into_iter().chain(kinds.iter().map(of_kind)));
        cells.push(count(&|id| analysis.is_high_risk(id), "**"));
        let progress = loaded.review.progress(ids.iter().copied());
        cells.extend(has_review.then(|| render::progress(progress, ", ").to_string()));
        format!("| {} |\n", cells.join(" | "))
    };

    let in_stack = |id: &StackId| plan.ids_in_stack(*id, ids);
    let (mut listed, unchanged): (Vec<_>, Vec<_>) = plan
        .stacks()
        .map(|(id, _)| id)
        .partition(|id| !in_stack(id).is_empty() || !plan[*id].status.is_ok());
    listed.first()?;
    listed.sort_by_cached_key(|id| {
        let is_urgent = |id: &ChangeId| plan[*id].action.destroys() || analysis.is_high_risk(*id);
        (plan[*id].status.is_ok(), !in_stack(id).iter().any(is_urgent))
    });
    let rest = listed.split_off(listed.len().min(MAX_ROWS));
    listed.sort();

    let mut headings = Vec::from_iter(kinds.iter().map(|kind| capitalised(kind.name())));
    headings.push("High risk".to_owned());
    let (review, review_rule) = if has_review { (" Review |", " --- |") } else { ("", "") };
    let rules = " ---: |".repeat(headings.len());
    let mut table =
        format!("| Stack | {} |{review}\n| --- |{rules}{review_rule}\n", headings.join(" | "));
    for id in &listed {
        let status = match &plan[*id].status {
            status if status.errored => " **failed**",
            status if status.is_incomplete() => " **incomplete**",
            _ => "",
        };
        table += &row(table_code(&render::stack_name(plan, *id)) + status, in_stack(id));
    }
    if !rest.is_empty() {
        let ids = Vec::from_iter(rest.iter().flat_map(in_stack).copied());
        table += &row(plural(rest.len(), "other stack"), &ids);
    }
    if !unchanged.is_empty() {
        let is_filtered = ids.len() < plan.count(loaded.all_ids()).total();
        let why = if is_filtered { "without a match" } else { "without changes" };
        table += &row(format!("{} {why}", plural(unchanged.len(), "stack")), &[]);
    }
    Some(ReportPart::critical(table))
}

/// ` in ` and the names of the stacks of `ids`, or their number if that is over `most`. Empty for a
/// single stack that has no name.
pub fn names(plan: &Plan, ids: &[ChangeId], most: usize, code: fn(&str) -> String) -> String {
    let stacks = BTreeSet::from_iter(ids.iter().map(|id| plan.stack_of(*id)));
    match &Vec::from_iter(stacks.into_iter().filter_map(|id| plan.stack_key(id)))[..] {
        [] => String::new(),
        names if names.len() > most => format!(" in {} stacks", names.len()),
        names => format!(" in {}", Vec::from_iter(names.iter().map(|name| code(name))).join(", ")),
    }
}
