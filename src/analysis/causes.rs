//! The causes of a plan's changes, which are found for one stack at a time.

use std::sync::OnceLock;
use std::thread;

use super::Analysis;
use crate::cause::{self, Cause, CauseId, Causes, Dependents, Explanation, LazyInput};
use crate::graph::{Graph, GraphOrigin};
use crate::insight::Chains;
use crate::plan::{ChangeId, StackId};

/// What is known about the causes in one stack, each part found on first use.
#[derive(Default)]
pub struct StackCauses {
    causes: OnceLock<Causes>,
    has_source: OnceLock<bool>,
    dependents: OnceLock<Dependents>,
}

/// A cause of one stack. Equal causes of several stacks share a row, which has the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CauseRef {
    pub stack: StackId,
    pub id: CauseId,
}

impl LazyInput for Analysis {
    fn graph(&self, stack: StackId) -> &Graph {
        self.graph(stack)
    }

    fn chains(&self) -> &Chains {
        self.chains()
    }
}

impl Analysis {
    pub fn causes(&self, stack: StackId) -> &Causes {
        self.stack_causes[stack.index()].causes.get_or_init(|| {
            Causes::new(cause::Input {
                plan: &self.plan,
                stack,
                older: self.baseline.as_ref().and_then(|older| older.stack(&self.plan, stack)),
                secrets: &self.secrets,
                lazy: self,
            })
        })
    }

    /// The causes in the stack of the change `id`.
    pub fn causes_in_stack_of(&self, id: ChangeId) -> &Causes {
        self.causes(self.plan.stack_of(id))
    }

    pub fn explanation_if_ready(&self, id: ChangeId) -> Option<&Explanation> {
        self.stack_causes[self.plan.stack_of(id).index()].causes.get()?.explanation(id)
    }

    pub fn cause(&self, cause: CauseRef) -> &Cause {
        &self.causes(cause.stack)[cause.id]
    }

    /// Finds the causes of every stack, and the graphs that have the places of its blocks.
    pub fn prepare_causes(&self) {
        self.plan.stacks().for_each(|(stack, _)| _ = self.causes(stack));
        self.prepare_sources();
    }

    /// Does `prepare_causes` and finds the insights, side by side.
    pub fn prepare_all(&self) {
        thread::scope(|scope| {
            scope.spawn(|| self.plan.stacks().for_each(|(stack, _)| _ = self.causes(stack)));
            self.insights();
            self.prepare_sources();
        });
    }

    fn prepare_sources(&self) {
        self.plan.stacks().for_each(|(stack, _)| _ = self.source_graph(stack));
    }

    /// The graph of a stack that has its source. Only that has places and provisioners.
    pub fn source_graph(&self, stack: StackId) -> Option<&Graph> {
        self.stack_causes[stack.index()]
            .has_source
            .get_or_init(|| {
                self.plan[stack].has_source()
                    && self.graph(stack).origin == GraphOrigin::SourceFiles
            })
            .then(|| self.graph(stack))
    }

    /// Whether some stack is a plan file with its source. Without one, most causes are unknown.
    pub fn has_source(&self) -> bool {
        self.plan.stacks().any(|(_, stack)| stack.format.is_plan_file() && stack.has_source())
    }

    pub fn are_causes_ready(&self) -> bool {
        self.stack_causes
            .iter()
            .all(|each| each.causes.get().is_some() && each.has_source.get().is_some())
    }

    /// The blocks that refer to the object of `id`.
    pub fn dependents(&self, id: ChangeId) -> Vec<String> {
        let stack = self.plan.stack_of(id);
        self.dependents_in(stack).of(&self.plan, self.graph(stack), id)
    }

    fn dependents_in(&self, stack: StackId) -> &Dependents {
        let new = || Dependents::new(&self.plan, stack, self.graph(stack));
        self.stack_causes[stack.index()].dependents.get_or_init(new)
    }

    /// Whether every stack with changes has an older source, so that `is:mine` can be answered.
    pub fn knows_edits(&self) -> bool {
        let mut changing = self.plan.stacks().filter(|(_, stack)| !stack.changes.is_empty());
        changing.all(|(id, stack)| {
            cause::has_older_source(
                stack,
                self.baseline.as_ref().and_then(|older| older.stack(&self.plan, id)),
            )
        })
    }
}
