//! `--format command`: the script that plans an export, checks the new plan against the review, and
//! applies it.
//!
//! ```text
//! terraform plan -target=… -out=reviewed.tfplan &&
//!   tfsift check reviewed.tfplan --against full.tfplan &&
//!   terraform apply reviewed.tfplan | tfsift mark applied reviewed.tfplan --piped
//! ```
//!
//! Terragrunt units run in dependency order. A unit is held back if one of its dependencies will
//! still have outputs to apply, since it was planned with old or mock values of those. Under
//! `-destroy` the order is reversed, and a unit is held back until all that depends on it is gone.

mod options;
mod stack;
mod step;
mod units;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub use options::PlanOptions;
pub use units::UnitCache;

use self::stack::StackScript;
use self::step::ScriptStep;
use self::units::UnitGraph;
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
    pub warnings: Vec<ExportWarning>,
}

impl Script {
    pub fn new(
        plan: &Plan,
        units: &UnitCache,
        exports: &[&Export],
        script_context: &ScriptContext,
    ) -> Self {
        let units = units.get(plan, &script_context.working_directory);
        let name = |id| plan.stack_key(id).unwrap_or_default();
        let mut script = Self { steps: Vec::new(), warnings: Vec::new() };
        let (mut applied_whole, mut held_back) = (BTreeSet::new(), BTreeSet::new());
        let stacks = in_order(plan, with_outputs(plan, exports, units), units);
        if stacks.len() > 1 && !stacks.iter().all(|(id, _)| units.contains(*id)) {
            script.warnings.push(ExportWarning::OrderOfStacks);
        }
        for (id, export) in stacks {
            let is_left = |other: StackId| !applied_whole.contains(&other);
            let awaited = if plan[id].mode == PlanMode::Destroy {
                let remains = |other: &StackId| is_left(*other) && plan[*other].needs_review();
                let dependent = units.dependents(id).find(remains);
                dependent.map(|other| Blocker::Dependent(name(other)))
            } else {
                let is_pending = |other: &StackId| {
                    held_back.contains(other) || plan[*other].changes_outputs() && is_left(*other)
                };
                units
                    .dependencies(id)
                    .find(is_pending)
                    .map(|other| Blocker::Dependency(name(other)))
            };
            if let Some(awaited) = awaited {
                script.warnings.push(ExportWarning::HeldBack { unit: name(id), awaited });
                held_back.insert(id);
                continue;
            }
            let is_dependent = plan[id].under_terragrunt && units.may_depend(id);
            let stack_script =
                StackScript { plan, id, stack: &plan[id], export, script_context, is_dependent };
            if let Some(other) = first_with_outputs(plan, units, id) {
                script
                    .warnings
                    .push(ExportWarning::Provisional { unit: name(id), dependency: name(other) });
            }
            applied_whole.extend(stack_script.applies_everything().then_some(id));
            script.warnings.extend(stack_script.warnings());
            script.steps.push(stack_script.steps());
        }
        script
    }

    /// The script as one shell command. It has no comments, since an interactive zsh would try to
    /// run them.
    pub fn text(&self, shell: Shell) -> Result<String, ExportError> {
        let stack = |steps: &Vec<ScriptStep>| {
            Vec::from_iter(steps.iter().map(|step| step.text(shell))).join(" &&\n  ")
        };
        let text = Vec::from_iter(self.steps.iter().map(stack)).join(" &&\n");
        let held_back = self.warnings.iter().find_map(|warning| match warning {
            ExportWarning::HeldBack { unit, awaited } => {
                Some(ExportError::HeldBack { unit: unit.clone(), awaited: awaited.clone() })
            }
            _ => None,
        });
        match held_back {
            Some(refusal) if text.is_empty() => Err(refusal),
            _ if text.contains(|c: char| c.is_control() && !"\n\t".contains(c)) => {
                Err(ExportError::ControlCharacter)
            }
            _ => Ok(text + "\n"),
        }
    }
}

/// The stacks that the script applies. A stack that changes only outputs has no export.
type Exports<'a> = BTreeMap<StackId, Option<&'a Export>>;

/// The exported stacks, and those that change only outputs if an exported unit needs them or if
/// everything else is exported.
fn with_outputs<'a>(plan: &Plan, exports: &[&'a Export], units: &UnitGraph) -> Exports<'a> {
    let mut stacks: Exports = exports.iter().map(|export| (export.stack, Some(*export))).collect();
    let needed: BTreeSet<_> = stacks.keys().flat_map(|id| units.dependencies(*id)).collect();
    let is_quiet = |id: StackId| !plan[id].needs_review();
    let is_all = plan.stacks().all(|(id, _)| {
        is_quiet(id) || stacks.get(&id).copied().flatten().is_some_and(|export| export.is_all(plan))
    });
    for (id, stack) in plan.stacks() {
        let can_be_applied =
            stack.status.is_ok() && !stack.was_applied() && stack.mode == PlanMode::Normal;
        if is_quiet(id)
            && stack.changes_outputs()
            && can_be_applied
            && (is_all || needed.contains(&id))
        {
            stacks.entry(id).or_default();
        }
    }
    stacks
}

/// Sorts stacks so that dependencies come first, or last in a destroy. A unit whose check may stop
/// the script comes after the others.
fn in_order<'a>(
    plan: &Plan,
    stacks: Exports<'a>,
    units: &UnitGraph,
) -> Vec<(StackId, Option<&'a Export>)> {
    let mut stacks = Vec::from_iter(stacks);
    stacks.sort_by_cached_key(|(id, _)| {
        let depth = units.dependencies(*id).count();
        match plan[*id].mode {
            PlanMode::Destroy => (false, usize::MAX - depth),
            _ => (first_with_outputs(plan, units, *id).is_some(), depth),
        }
    });
    stacks
}

/// A dependency of the unit `id` whose outputs change, so that the unit may be planned differently
/// afterwards.
fn first_with_outputs(plan: &Plan, units: &UnitGraph, id: StackId) -> Option<StackId> {
    let mut dependencies = units.dependencies(id).filter(|_| plan[id].mode != PlanMode::Destroy);
    dependencies.find(|other| plan[*other].changes_outputs())
}
