//! Diagnostics as they are shown: masked, and with repeats folded.

use std::collections::HashMap;

use crate::diff::{Masked, Secrets};
use crate::plan::{Diagnostic, Plan, StackId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProblemId(pub(super) usize);

pub struct Problem {
    pub stack: Option<StackId>,
    pub diagnostic: Masked<Diagnostic>,
    /// How often the input has it.
    pub times: usize,
}

/// In the order of their stacks, and within one in the order of the input.
pub fn of(plan: &Plan, secrets: &Secrets) -> Vec<Problem> {
    let own = plan.stacks().map(|(id, stack)| (Some(id), &stack.diagnostics));
    let mut problems: Vec<Problem> = Vec::new();
    for (stack, diagnostics) in [(None, &plan.diagnostics)].into_iter().chain(own) {
        let mut places = HashMap::new();
        for diagnostic in diagnostics {
            let place = *places.entry(diagnostic).or_insert(problems.len());
            if place == problems.len() {
                let diagnostic = secrets.mask_diagnostic(diagnostic);
                problems.push(Problem { stack, diagnostic, times: 0 });
            }
            problems[place].times += 1;
        }
    }
    problems
}
