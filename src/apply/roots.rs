//! The root modules or Terragrunt units that one `tfsift apply` works on.

use std::env;
use std::ops::Index;

use super::error::SetupError;
use super::folder;
use super::order::dependencies_first;
use crate::plan::{Diagnostic, Plan, PlanMode, Stack, StackId, Variable};
use crate::read::source;
use crate::targeting::{PlanOptions, UnitGraph, find_dependencies};

/// How many units are worked on at once. Each has its own engine, and its own providers.
const MAX_RUNNING_UNITS: usize = 4;

const MOCKS_SUMMARY: &str = "This plan was made with mock outputs";
const MOCKS_DETAIL: &str =
    "A dependency has no outputs yet. Apply that first: a plan with mock outputs is never applied.";

/// The stacks that one `tfsift apply` works on, in the order in which they are shown.
pub struct Roots {
    roots: Vec<Root>,
    pub units: UnitGraph,
}

/// One root module or unit, with what it takes to plan it.
pub struct Root {
    pub id: StackId,
    /// A stack without a plan, which has the root's name and folder.
    pub stack: Stack,
    pub options: PlanOptions,
    /// The variables of the plan that the user gave. A unit has none here: that plan's
    /// variables may hold mock outputs.
    pub variables: Vec<Variable>,
}

impl Roots {
    /// Orders `stacks`, and returns them as a plan too.
    pub fn new(stacks: Vec<Stack>, options: &PlanOptions) -> Result<(Self, Plan), SetupError> {
        let working_directory = env::current_dir().unwrap_or_default();
        let by_folder =
            find_dependencies(stacks.iter(), &working_directory).map_err(SetupError::Terragrunt)?;
        let mut stacks = dependencies_first(stacks, &working_directory, &by_folder);
        if options.mode() == PlanMode::Destroy
            || stacks.iter().any(|stack| stack.mode == PlanMode::Destroy)
        {
            stacks.reverse();
        }
        let plan = Plan::new(stacks);
        let units = UnitGraph::new(&plan, &working_directory, &by_folder);
        let roots = plan.stacks().map(|(id, _)| Root::new(&plan, id, options)).collect();
        let (roots, mut stacks) = (Self { roots, units }, plan.into_stacks());
        roots.iter().zip(&mut stacks).for_each(|(root, stack)| root.complete(stack, options));
        roots.flag_provisional(&mut stacks);
        Ok((roots, Plan::new(stacks)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Root> {
        self.roots.iter()
    }

    /// How many roots may be worked on at once. Only of units is it known which are independent.
    pub fn max_running(&self) -> usize {
        if self.iter().all(|root| root.stack.under_terragrunt) { MAX_RUNNING_UNITS } else { 1 }
    }

    /// Tells each unit which of its dependencies have outputs to change, since it was planned with
    /// their old or mock values. `stacks` are in the order of the roots.
    pub fn flag_provisional(&self, stacks: &mut [Stack]) {
        let changes_outputs: Vec<_> = stacks.iter().map(Stack::changes_outputs).collect();
        for (root, stack) in
            self.iter().zip(stacks).filter(|(_, stack)| stack.mode != PlanMode::Destroy)
        {
            let pending = self.units.dependencies(root.id).filter(|id| changes_outputs[id.index()]);
            stack.provisional_on = pending.filter_map(|id| self[id].stack.name.clone()).collect();
            if stack.has_lasting_mocks() {
                stack.diagnostics.push(Diagnostic::note(MOCKS_SUMMARY, MOCKS_DETAIL));
            }
        }
    }
}

impl Index<StackId> for Roots {
    type Output = Root;

    fn index(&self, id: StackId) -> &Root {
        &self.roots[id.index()]
    }
}

impl Root {
    fn new(plan: &Plan, id: StackId, given: &PlanOptions) -> Self {
        let stack = &plan[id];
        let mut options = given.clone();
        options.0.extend(match stack.mode {
            PlanMode::Destroy => Some("-destroy".to_owned()),
            PlanMode::RefreshOnly => Some("-refresh-only".to_owned()),
            PlanMode::Normal | PlanMode::MaybeDestroy => None,
        });
        let variables = stack.variables.as_ref().filter(|_| !stack.under_terragrunt);
        Self {
            id,
            stack: Stack { name: plan.stack_key(id), ..in_place_of(stack, Stack::default()) },
            options,
            variables: variables.cloned().unwrap_or_default(),
        }
    }

    /// Adds to a plan that was made with `options` what its file may not tell: the secrets among the
    /// variables that it was given, and if it is encrypted, its mode, targets and workspace.
    pub fn complete(&self, stack: &mut Stack, options: &PlanOptions) {
        let folder = folder(&self.stack);
        stack.given_secrets = source::given_secrets(stack, folder, &options.variables());
        stack.targeted |= options.has_targets();
        if options.mode() != PlanMode::Normal {
            stack.mode = options.mode();
        }
        if !self.stack.under_terragrunt {
            stack.workspace.get_or_insert_with(|| source::workspace(folder));
        }
    }
}

/// `planned` with the name and the folder of `root`, by which its marks are found.
pub fn in_place_of(root: &Stack, planned: Stack) -> Stack {
    Stack {
        name: root.name.clone(),
        directory: root.directory.clone(),
        folder_for_marks: root.folder_for_marks.clone(),
        under_terragrunt: root.under_terragrunt,
        ..planned
    }
}
