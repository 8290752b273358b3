//! A selection, stack by stack, as exports.

use super::{Analysis, Findings};
use crate::plan::{ChangeId, Engine, StackId};
use crate::review::Verdict;
use crate::targeting::{
    Export, Format, Predictor, Pulled, Refusal, Strategy, Target, Warning, Writer,
};

/// What is printed on stdout, and what goes to stderr before it.
#[derive(Debug, PartialEq)]
pub struct Printout {
    pub text: String,
    pub remarks: Vec<String>,
}

impl Findings {
    /// What targeting the ascending `ids` brings along.
    pub fn pulled_in_by(&self, ids: &[ChangeId]) -> impl Iterator<Item = Pulled> {
        let exports = self.by_stack(ids, |predictor, own| predictor.export(own));
        exports.into_iter().flat_map(|export| export.pulled_in)
    }

    /// One for each stack in which the targets plan anything.
    pub fn verbatim_exports(&self, targets: &[Target]) -> Vec<Export> {
        let export = |(stack, _)| self.predictor(stack).export_verbatim(targets.to_vec());
        self.plan.stacks().map(export).filter(|export| export.planned().next().is_some()).collect()
    }

    fn predictor(&self, stack: StackId) -> Predictor<'_> {
        Predictor { plan: &self.plan, stack, graph: self.graph(stack) }
    }

    fn by_stack(
        &self,
        ids: &[ChangeId],
        export: impl Fn(Predictor, &[ChangeId]) -> Export,
    ) -> Vec<Export> {
        let plan = &self.plan;
        let stands_alone = |id: &ChangeId| plan[*id].is_planned() && plan[*id].trigger.is_none();
        let planned: Vec<_> = ids.iter().copied().filter(stands_alone).collect();
        planned
            .chunk_by(|a, b| plan.stack_of(*a) == plan.stack_of(*b))
            .map(|own| export(self.predictor(plan.stack_of(own[0])), own))
            .filter(|export| !export.is_empty() || !export.trimmed.is_empty())
            .collect()
    }
}

impl Analysis {
    /// The changes that the marks choose for an export.
    pub fn marked_for(&self, strategy: Strategy) -> Vec<ChangeId> {
        self.with_verdict(if strategy == Strategy::Exclude {
            Verdict::Rejected
        } else {
            Verdict::Approved
        })
    }

    /// One for each stack that has something to export among the ascending `ids`.
    pub fn exports(&self, ids: &[ChangeId], strategy: Strategy) -> Result<Vec<Export>, Refusal> {
        let plan = self.plan();
        let is_terraforms = |id: &ChangeId| plan[plan.stack_of(*id)].engine == Engine::Terraform;
        if strategy == Strategy::Exclude && ids.iter().any(is_terraforms) {
            return Err(Refusal::CannotExclude);
        }
        let is_approved = |id| self.review.verdict(id) == Some(Verdict::Approved);
        Ok(self.findings.by_stack(ids, |predictor, own| match strategy {
            Strategy::Target => predictor.export(own),
            Strategy::Widen => predictor.export_widened(own),
            Strategy::Trim => predictor.export_trimmed(own),
            Strategy::Exclude => predictor.export_excluding(own, is_approved),
        }))
    }

    /// The rejected first, then what destroys.
    pub fn pulled_in<'e>(&self, exports: &'e [Export]) -> Vec<&'e Pulled> {
        let mut pulled: Vec<_> = exports.iter().flat_map(|export| &export.pulled_in).collect();
        pulled.sort_by_key(|pulled| {
            (
                !self.review.was_rejected(pulled.id),
                !self.plan()[pulled.id].action.destroys(),
                !self.findings.is_known_high_risk(pulled.id),
            )
        });
        pulled
    }

    /// What the exports will plan, and `check` will object to.
    pub fn unapproved_in(&self, exports: &[Export]) -> Vec<ChangeId> {
        let is_unapproved =
            |id: &ChangeId| self.review.verdict(*id).is_some_and(|v| v != Verdict::Approved);
        exports.iter().flat_map(Export::planned).filter(is_unapproved).collect()
    }

    /// Each is given once, however many stacks have it.
    pub fn warnings(&self, exports: &[Export], writer: &Writer) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for export in exports {
            for warning in
                export.warnings.iter().cloned().chain(writer.warning(self.plan(), export))
            {
                if !warnings.contains(&warning) {
                    warnings.push(warning);
                }
            }
        }
        let unapproved = self.unapproved_in(exports).len();
        if unapproved > 0 && writer.format == Format::Command {
            warnings.push(Warning::CheckWillFail(unapproved));
        }
        warnings
    }

    pub fn printout(&self, exports: &[Export], writer: &Writer) -> Result<Printout, Refusal> {
        let plan = self.plan();
        let mut planned = exports.iter().flat_map(Export::planned);
        if !writer.force
            && let Some(rejected) = planned.find(|id| self.review.was_rejected(*id))
        {
            return Err(Refusal::HoldsRejected(plan[rejected].address.to_string()));
        }
        let mut remarks = Vec::new();
        for Pulled { id, because } in self.pulled_in(exports) {
            remarks.push(format!("also planned: {}: {because}", self.findings.title(*id)));
        }
        for &id in exports.iter().flat_map(|export| &export.trimmed) {
            remarks.push(format!("left out: {}", self.findings.title(id)));
        }
        remarks.extend(self.warnings(exports, writer).iter().map(Warning::with_remedy));
        Ok(Printout { text: writer.write(plan, exports)?, remarks })
    }
}
