//! `--format json` of an export. Scripts depend on these keys: add to them, but never change one.

use serde_json::json;

use super::export::Export;
use super::target::Target;
use super::warning::ExportWarning;
use crate::escape;
use crate::plan::{ChangeId, Plan};

/// The JSON text for `exports`, with one entry of `stacks` for each.
pub fn document(plan: &Plan, exports: &[&Export]) -> String {
    let address = |id: &ChangeId| plan[*id].address.as_str();
    let stack_json = |export: &Export| {
        let mut selected: Vec<_> = export.selected.iter().map(address).collect();
        // A deposed object has the same address as the current one.
        selected.dedup();
        let pulled_in = export.pulled_in.iter().map(
            |pull_in| json!({"address": address(&pull_in.id), "because": pull_in.reason_text(plan)}),
        );
        let listed: Vec<_> = export.targets.iter().map(Target::as_str).collect();
        let (targets, excludes) =
            if export.excludes { (Vec::new(), listed) } else { (listed, Vec::new()) };
        json!({
            "name": plan[export.stack].name,
            "targets": targets,
            "excludes": excludes,
            "options": export.options.iter().map(ToString::to_string).collect::<Vec<_>>(),
            "selected": selected,
            "pulled_in": pulled_in.collect::<Vec<_>>(),
            "trimmed": export.trimmed.iter().map(address).collect::<Vec<_>>(),
            "exact": export.is_exact(),
            "warnings": export.warnings.iter().map(ExportWarning::with_remedy).collect::<Vec<_>>(),
        })
    };
    let stacks: Vec<_> = exports.iter().copied().map(stack_json).collect();
    escape::in_json(&format!("{:#}\n", json!({"format_version": 1, "stacks": stacks}))).into_owned()
}
