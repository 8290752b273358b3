//! The diagnostics of a plan as they are shown: masked, and with repeats counted.

use std::collections::HashMap;
use std::ops::Index;

use crate::diff::{Masked, Secrets};
use crate::plan::{Diagnostic, Plan, StackId};

/// All diagnostics of a plan, by stack and within a stack in the order of the input.
pub struct Diagnostics(Vec<MaskedDiagnostic>);

/// The index of a diagnostic in `Diagnostics`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DiagnosticId(usize);

/// A diagnostic that is safe to show.
pub struct MaskedDiagnostic {
    pub stack: Option<StackId>,
    pub diagnostic: Masked<Diagnostic>,
    /// How many times the stack has this diagnostic.
    pub times: usize,
}

impl Diagnostics {
    pub fn new(plan: &Plan, secrets: &Secrets) -> Self {
        let of_stacks = plan.stacks().map(|(id, stack)| (Some(id), &stack.diagnostics));
        let mut all: Vec<MaskedDiagnostic> = Vec::new();
        for (stack, diagnostics) in [(None, &plan.diagnostics)].into_iter().chain(of_stacks) {
            let mut indexes = HashMap::new();
            for diagnostic in secrets.mask_diagnostics(diagnostics) {
                let index = *indexes.entry(diagnostic).or_insert_with_key(|diagnostic| {
                    all.push(MaskedDiagnostic { stack, diagnostic: diagnostic.clone(), times: 0 });
                    all.len() - 1
                });
                all[index].times += 1;
            }
        }
        Self(all)
    }

    pub fn in_stack(
        &self,
        stack: Option<StackId>,
    ) -> impl Iterator<Item = (DiagnosticId, &MaskedDiagnostic)> {
        let start = self.0.partition_point(|entry| entry.stack < stack);
        let entries = self.0[start..].iter().take_while(move |entry| entry.stack == stack);
        (start..).map(DiagnosticId).zip(entries)
    }
}

impl Index<DiagnosticId> for Diagnostics {
    type Output = MaskedDiagnostic;

    fn index(&self, id: DiagnosticId) -> &MaskedDiagnostic {
        &self.0[id.0]
    }
}
