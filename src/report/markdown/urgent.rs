//! What the report says outside any fold: failures, destroys and high risks.

use super::fitting::{Importance, ReportPart};
use super::markup::{code, fenced, folded, html_code};
use super::{action_name, stacks};
use crate::analysis::{Group, LoadedPlan, MaskedDiagnostic};
use crate::plan::{ChangeId, Outcome, Severity};
use crate::query::Since;
use crate::render::{self, Line, plural};

/// The entry for a high risk in several stacks counts them if they are more than this.
const MAX_STACKS_NAMED: usize = 12;

/// Lists the changes that an apply began and did not finish.
pub fn unfinished_parts(loaded: &LoadedPlan, ids: &[ChangeId]) -> Vec<ReportPart> {
    let mut parts = Vec::new();
    for (outcome, heading) in [
        (Outcome::NotRecreated, "Destroyed and not created again"),
        (Outcome::Destroyed, "Destroyed, and perhaps to be created again"),
        (Outcome::Deposed, "Created, with the old object not destroyed"),
        (Outcome::Failed, "Failed"),
        (Outcome::Running, "Still running where the log ends"),
    ] {
        let matching: Vec<_> =
            ids.iter().filter(|id| loaded.plan()[**id].outcome == Some(outcome)).collect();
        if !matching.is_empty() {
            parts.push(ReportPart::critical(format!("#### {heading}\n")));
        }
        let entry = |id: &ChangeId| {
            format!(
                "- {} {}\n",
                action_name(loaded, *id),
                code(&render::qualified_address(loaded.plan(), *id))
            )
        };
        parts.extend(matching.into_iter().map(entry).map(ReportPart::critical));
    }
    parts
}

/// A part for each diagnostic of a `severity`. Those that belong to no stack come first.
pub fn diagnostic_parts(loaded: &LoadedPlan, severity: Severity) -> Vec<ReportPart> {
    let stacks = std::iter::once(None).chain(loaded.plan().stacks().map(|(id, _)| Some(id)));
    let part = |(_, masked): (_, &MaskedDiagnostic)| {
        let stack = masked
            .stack
            .and_then(|stack| loaded.plan().stack_key(stack))
            .map(|name| format!("{name}: "));
        let title = format!("{}{}", stack.unwrap_or_default(), render::diagnostic_title(masked));
        let detail = fenced("", render::diagnostic(masked).iter().map(Line::to_string));
        let importance = match severity {
            Severity::Error => Importance::Critical,
            Severity::Note => Importance::Essential,
            Severity::Warning => Importance::Minor,
        };
        ReportPart {
            importance,
            full: Some(folded(&html_code(&title), &detail)),
            short: Some(format!("- {}\n", code(&title))),
        }
    };
    let all = stacks.flat_map(|stack| loaded.analysis.diagnostics_of(stack));
    all.filter(|(_, masked)| masked.diagnostic.severity == severity).map(part).collect()
}

/// Names each destroy among `ids` with its stack. Those of high risk come first, and are cut last.
pub fn destroy_parts(loaded: &LoadedPlan, ids: &[ChangeId]) -> Vec<ReportPart> {
    let (analysis, plan) = (&loaded.analysis, loaded.plan());
    let mut destroys = Vec::from_iter(ids.iter().copied().filter(|id| plan[*id].action.destroys()));
    destroys.sort_by_key(|id| !analysis.is_high_risk(*id));
    let entry = |id: &ChangeId| {
        let (address, place) =
            (code(plan[*id].address.as_str()), stacks::names(plan, &[*id], 1, code));
        let text = format!("- {} {address}{place}", action_name(loaded, *id));
        let since = analysis.facts(*id).new_or_different();
        let tags = [since.map(Since::name), loaded.review.was_rejected(*id).then_some("rejected")];
        let tags = String::from_iter(tags.iter().flatten().map(|tag| format!(" ({tag})")));
        if analysis.is_high_risk(*id) {
            ReportPart::critical(format!("{text}{tags}, **high risk**: {}\n", reasons(loaded, *id)))
        } else {
            ReportPart::essential(format!("{text}{tags}\n"))
        }
    };
    let heading = format!("#### Destroys {}\n", plural(destroys.len(), "object"));
    let heading = destroys.first().map(|_| ReportPart::critical(heading));
    heading.into_iter().chain(destroys.iter().map(entry)).collect()
}

/// An entry for each of the same-edit `groups` that has a high risk and destroys nothing.
pub fn high_risk_parts(loaded: &LoadedPlan, groups: &[Group]) -> Vec<ReportPart> {
    let plan = loaded.plan();
    let high =
        groups.iter().map(|group| &group.ids).filter(|ids| loaded.analysis.is_high_risk(ids[0]));
    let (destroys, others): (Vec<_>, Vec<_>) = high.partition(|ids| plan[ids[0]].action.destroys());
    let entry = |ids: &&Vec<ChangeId>| {
        let more =
            if ids.len() > 1 { format!(" and {} like it", ids.len() - 1) } else { String::new() };
        let place = stacks::names(plan, ids, MAX_STACKS_NAMED, code);
        let (action, address) = (action_name(loaded, ids[0]), code(plan[ids[0]].address.as_str()));
        format!("- {action} {address}{more}{place}: {}\n", reasons(loaded, ids[0]))
    };
    let heading = if destroys.is_empty() { "#### High risk\n" } else { "#### Other high risks\n" };
    let heading = others.first().map(|_| heading.to_owned());
    heading.into_iter().chain(others.iter().map(entry)).map(ReportPart::critical).collect()
}

fn reasons(loaded: &LoadedPlan, id: ChangeId) -> String {
    loaded.analysis.assessment(id).risk.reasons_with(code).join(", ")
}
