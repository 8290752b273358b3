//! `--format command`: the script that plans an export, checks the new plan against the review, and
//! applies it.
//!
//! ```text
//! terraform plan -target=… -out=reviewed.tfplan &&
//!   tfsift check reviewed.tfplan --against full.tfplan --digest … &&
//!   terraform apply reviewed.tfplan |
//!   tfsift mark applied reviewed.tfplan --against full.tfplan --piped
//! ```
//!
//! Terragrunt units run in dependency order. A unit is held back if one of its dependencies will
//! still have outputs to apply, since it was planned with old or mock values of those. Under
//! `-destroy` the order is reversed, and a unit is held back until all that depends on it is gone.

mod options;
mod selection;
mod stack;
mod step;
mod units;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub use options::{PlanOptions, apply_takes_variables, saving_options};
pub use selection::StackSelection;
pub use step::CommandLine;
pub use units::{UnitCache, UnitGraph, find_dependencies, unit_folder};

use self::stack::StackScript;
use self::step::ScriptStep;
use super::error::ExportError;
use super::export::Export;
use super::quote::Shell;
use super::warning::{Blocker, ExportWarning};
use crate::plan::{Plan, PlanMode, StackId};

/// The arguments and the environment of this run of tfsift, as far as the script has to repeat
/// them.
#[derive(Clone, Default)]
pub struct ScriptContext {
    /// The path of the reviewed plan, if it can be read again.
    pub plan: Option<PathBuf>,
    /// The file that `--review` names.
    pub review: Option<PathBuf>,
    /// The review file of the selected workspace, which is used without `--review`.
    pub default_review: Option<PathBuf>,
    pub working_directory: PathBuf,
    pub options: PlanOptions,
    /// The program that `TG_TF_PATH` names.
    pub tf_path: Option<String>,
}

/// The commands for all exported stacks.
pub struct Script {
    /// The steps of each stack. The first step that fails ends the script.
    steps: Vec<Vec<ScriptStep>>,
    shell: Shell,
    pub warnings: Vec<ExportWarning>,
}

impl Script {
    /// Orders the stacks and writes the steps of each. A unit that has to wait for another gets a
    /// warning instead of steps.
    pub fn new(
        plan: &Plan,
        unit_cache: &UnitCache,
        exports: &[&Export],
        script_context: &ScriptContext,
        shell: Shell,
    ) -> Self {
        let unit_graph = unit_cache.get(plan, &script_context.working_directory);
        let stack_name = |id| plan.stack_key(id).unwrap_or_default();
        let mut script = Self { steps: Vec::new(), shell, warnings: Vec::new() };
        let (mut fully_applied, mut held_back) = (BTreeSet::new(), BTreeSet::new());
        let stacks = in_apply_order(plan, stacks_to_apply(plan, exports, unit_graph), unit_graph);
        if stacks.len() > 1 && !stacks.iter().all(|(id, _)| unit_graph.contains(*id)) {
            script.warnings.push(ExportWarning::OrderOfStacks);
        }
        for (id, export) in stacks {
            let is_not_fully_applied = |other: StackId| !fully_applied.contains(&other);
            let blocker = if plan[id].mode == PlanMode::Destroy {
                let is_not_destroyed =
                    |other: &StackId| is_not_fully_applied(*other) && plan[*other].needs_review();
                let dependent = unit_graph.dependents(id).find(is_not_destroyed);
                dependent.map(|other| Blocker::Dependent(stack_name(other)))
            } else {
                let has_pending_outputs = |other: &StackId| {
                    held_back.contains(other)
                        || plan[*other].changes_outputs() && is_not_fully_applied(*other)
                };
                unit_graph
                    .dependencies(id)
                    .find(has_pending_outputs)
                    .map(|other| Blocker::Dependency(stack_name(other)))
            };
            if let Some(blocker) = blocker {
                script.warnings.push(ExportWarning::HeldBack { unit: stack_name(id), blocker });
                held_back.insert(id);
                continue;
            }
            let may_have_dependencies =
                plan[id].under_terragrunt && unit_graph.may_have_dependencies(id);
            let stack_script = StackScript {
                plan,
                id,
                stack: &plan[id],
                export,
                script_context,
                shell,
                may_have_dependencies,
            };
            if let Some(other) = dependency_with_new_outputs(plan, unit_graph, id) {
                script.warnings.push(ExportWarning::PlannedWithOldOutputs {
                    unit: stack_name(id),
                    dependency: stack_name(other),
                });
            }
            fully_applied.extend(stack_script.applies_everything().then_some(id));
            script.warnings.extend(stack_script.warnings());
            script.steps.push(stack_script.steps());
        }
        script
    }

    /// The script as one shell command. It has no comments, since an interactive zsh would try to
    /// run them.
    pub fn text(&self) -> Result<String, ExportError> {
        let stack_text = |steps: &Vec<ScriptStep>| {
            Vec::from_iter(steps.iter().map(|step| step.text(self.shell))).join(" &&\n  ")
        };
        let text = Vec::from_iter(self.steps.iter().map(stack_text)).join(" &&\n");
        let held_back = self.warnings.iter().find_map(|warning| match warning {
            ExportWarning::HeldBack { unit, blocker } => {
                Some(ExportError::HeldBack { unit: unit.clone(), blocker: blocker.clone() })
            }
            _ => None,
        });
        match held_back {
            // A held-back unit is an error only if nothing else is left to run.
            Some(error) if text.is_empty() => Err(error),
            _ if text.contains(|c: char| c.is_control() && !"\n\t".contains(c)) => {
                Err(ExportError::ControlCharacter)
            }
            _ => Ok(text + "\n"),
        }
    }
}

/// The stacks that the script applies, each with its export. That is `None` for a stack that
/// changes only outputs, since it has nothing to target.
pub type StacksToApply<'a> = BTreeMap<StackId, Option<&'a Export>>;

/// The exported stacks, plus some that change only outputs: those that an exported unit depends on,
/// or all of them if every change of the plan is selected.
pub fn stacks_to_apply<'a>(
    plan: &Plan,
    exports: &[&'a Export],
    unit_graph: &UnitGraph,
) -> StacksToApply<'a> {
    let mut stacks: StacksToApply =
        exports.iter().map(|export| (export.stack, Some(*export))).collect();
    let needed: BTreeSet<_> = stacks.keys().flat_map(|id| unit_graph.dependencies(*id)).collect();
    let has_nothing_to_review = |id: StackId| !plan[id].needs_review();
    let is_whole_plan_selected = plan.stacks().all(|(id, _)| {
        has_nothing_to_review(id)
            || stacks
                .get(&id)
                .copied()
                .flatten()
                .is_some_and(|export| export.selects_all_changes(plan))
    });
    for (id, stack) in plan.stacks() {
        let can_be_applied =
            stack.status.is_ok() && !stack.was_applied() && stack.mode == PlanMode::Normal;
        if has_nothing_to_review(id)
            && stack.changes_outputs()
            && can_be_applied
            && (is_whole_plan_selected || needed.contains(&id))
        {
            stacks.entry(id).or_default();
        }
    }
    stacks
}

/// Sorts stacks so that dependencies come first, or last in a destroy. Units with a
/// `dependency_with_new_outputs` come after all others: their new plan may differ from the reviewed
/// one, and then `tfsift check` fails and ends the script.
fn in_apply_order<'a>(
    plan: &Plan,
    stacks: StacksToApply<'a>,
    unit_graph: &UnitGraph,
) -> Vec<(StackId, Option<&'a Export>)> {
    let mut stacks = Vec::from_iter(stacks);
    stacks.sort_by_cached_key(|(id, _)| {
        // This counts indirect dependencies too, so it is higher for a unit than for any of its
        // dependencies.
        let dependency_count = unit_graph.dependencies(*id).count();
        // The key is (goes last, rank).
        match plan[*id].mode {
            PlanMode::Destroy => (false, usize::MAX - dependency_count),
            _ => (dependency_with_new_outputs(plan, unit_graph, *id).is_some(), dependency_count),
        }
    });
    stacks
}

/// A dependency of the unit `id` whose outputs change, so that the unit may be planned differently
/// afterwards.
fn dependency_with_new_outputs(
    plan: &Plan,
    unit_graph: &UnitGraph,
    id: StackId,
) -> Option<StackId> {
    let mut dependencies =
        unit_graph.dependencies(id).filter(|_| plan[id].mode != PlanMode::Destroy);
    dependencies.find(|other| plan[*other].changes_outputs())
}
