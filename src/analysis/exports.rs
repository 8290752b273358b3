//! A selection, stack by stack, as exports.

use super::{Analysis, Findings};
use crate::plan::{ChangeId, StackId};
use crate::review::Verdict;
use crate::targeting::{Export, Format, Predictor, Pulled, Refusal, Writer};

/// What is printed on stdout, and what goes to stderr before it.
#[derive(Debug, PartialEq)]
pub struct Printout {
    pub text: String,
    pub remarks: Vec<String>,
}

impl Findings {
    pub fn predictor(&self, stack: StackId) -> Predictor<'_> {
        Predictor { plan: &self.plan, stack, graph: self.graph(stack) }
    }

    /// One for each stack that has a planned change among the ascending `ids`.
    pub fn exports(&self, ids: &[ChangeId], widen: bool) -> Vec<Export> {
        self.by_stack(ids, |predictor, own| predictor.export(own, widen))
    }

    fn by_stack(
        &self,
        ids: &[ChangeId],
        export: impl Fn(Predictor, &[ChangeId]) -> Export,
    ) -> Vec<Export> {
        let plan = &self.plan;
        let planned: Vec<_> = ids
            .iter()
            .copied()
            .filter(|id| plan[*id].is_planned() && plan[*id].trigger.is_none())
            .collect();
        let stacks = planned.chunk_by(|a, b| plan.stack_of(*a) == plan.stack_of(*b));
        stacks
            .map(|own| export(self.predictor(plan.stack_of(own[0])), own))
            .filter(|export| !export.is_empty())
            .collect()
    }
}

impl Analysis {
    /// Exports that leave out `ids`. `None` if a stack's engine cannot do that.
    pub fn exclusions(&self, ids: &[ChangeId]) -> Option<Vec<Export>> {
        let findings = &self.findings;
        ids.iter()
            .all(|id| findings.predictor(findings.plan.stack_of(*id)).can_exclude())
            .then_some(())?;
        let is_approved = |id| self.review.verdict(id) == Some(Verdict::Approved);
        Some(findings.by_stack(ids, |predictor, own| predictor.export_excluding(own, is_approved)))
    }

    /// The rejected first, then what destroys.
    pub fn pulled_in<'e>(&self, exports: &'e [Export]) -> Vec<&'e Pulled> {
        let mut pulled: Vec<_> = exports.iter().flat_map(|export| &export.pulled_in).collect();
        pulled.sort_by_key(|pulled| {
            (
                !self.review.was_rejected(pulled.id),
                !self.plan()[pulled.id].action.destroys(),
                !self.findings.is_high_risk(pulled.id),
            )
        });
        pulled
    }

    pub fn warnings(&self, exports: &[Export], writer: &Writer) -> Vec<String> {
        let mut warnings: Vec<String> = Vec::new();
        for warning in exports
            .iter()
            .flat_map(|export| export.warnings.iter().cloned().chain(writer.left_out(export)))
        {
            warnings.extend((!warnings.contains(&warning)).then_some(warning));
        }
        let is_unapproved =
            |id: &ChangeId| self.review.verdict(*id).is_some_and(|v| v != Verdict::Approved);
        let unapproved = planned(exports).filter(is_unapproved).count();
        warnings.extend((unapproved > 0 && writer.format == Format::Command).then(|| {
            format!(
                "The command will stop at its check, with {unapproved} of its changes not approved."
            )
        }));
        warnings
    }

    pub fn printout(&self, exports: &[Export], writer: &Writer) -> Result<Printout, Refusal> {
        let (plan, pulled_in) = (self.plan(), self.pulled_in(exports));
        if let Some(rejected) =
            planned(exports).find(|id| !writer.force && self.review.was_rejected(*id))
        {
            return Err(Refusal::HoldsRejected(plan[rejected].address.to_string()));
        }
        let remark = |Pulled { id, because }: &Pulled| {
            format!("also planned: {} {}: {because}", plan[*id].action.name(), plan[*id].address)
        };
        let remarks =
            pulled_in.into_iter().map(remark).chain(self.warnings(exports, writer)).collect();
        Ok(Printout { text: writer.write(plan, exports)?, remarks })
    }
}

fn planned(exports: &[Export]) -> impl Iterator<Item = ChangeId> {
    exports.iter().flat_map(|export| {
        export.pulled_in.iter().map(|pulled| pulled.id).chain(export.selected.iter().copied())
    })
}
