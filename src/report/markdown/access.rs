//! The table of access in the report for a pull request.

use super::fitting::{Importance, ReportPart};
use super::markup::table_code;
use crate::analysis::LoadedPlan;
use crate::plan::ChangeId;
use crate::render::{self, AccessCells, plural};
use crate::report::access;

/// The table has no more rows than this, and a cell no more values.
const MAX_ROWS: usize = 50;
const MAX_VALUES: usize = 10;

pub fn parts(loaded: &LoadedPlan, ids: &[ChangeId]) -> Vec<ReportPart> {
    let rows = access::rows(loaded, ids);
    if rows.is_empty() {
        return Vec::new();
    }
    let mut table = format!("| {} |\n|{}\n", AccessCells::HEADINGS.join(" | "), " --- |".repeat(5));
    for (cells, ids) in rows.iter().take(MAX_ROWS) {
        let verb = if cells.is_high_risk {
            format!("**{}, high risk**", cells.verb)
        } else {
            cells.verb.to_owned()
        };
        let conditions = cells.conditions.iter().map(|each| format!("<br>if {}", table_code(each)));
        let changes =
            Vec::from_iter(ids.iter().map(|id| render::qualified_address(loaded.plan(), *id)));
        table += &format!(
            "| {} | {verb} | {} | {}{} | {} |\n",
            table_code(&cells.who),
            cell(&cells.actions),
            cell(&cells.resources),
            String::from_iter(conditions),
            cell(&changes),
        );
    }
    if rows.len() > MAX_ROWS {
        table += &format!(
            "\nAnd {} more: `tfsift show --view access` has them all.\n",
            rows.len() - MAX_ROWS
        );
    }
    let short = format!(
        "#### Access\n\n{}: `tfsift show --view access` has them.\n",
        plural(rows.len(), "row")
    );
    vec![ReportPart {
        importance: Importance::Ordinary,
        full: Some(format!("#### Access\n\n{table}")),
        short: Some(short),
    }]
}

fn cell(values: &[String]) -> String {
    let more =
        (values.len() > MAX_VALUES).then(|| format!("and {} more", values.len() - MAX_VALUES));
    Vec::from_iter(values.iter().take(MAX_VALUES).map(|value| table_code(value)).chain(more))
        .join("<br>")
}
