//! A selection, stack by stack, as exports.

use super::{Analysis, Findings};
use crate::plan::{ChangeId, Engine, Stack, StackId, Subject};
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

#[derive(Debug, thiserror::Error)]
pub enum NoExport {
    #[error("nothing is approved, so there is nothing to export")]
    NothingApproved,
    #[error("only outputs change, which take no mark and no target. Apply the whole plan")]
    OnlyOutputs,
    #[error("the marks have gone stale, so there is nothing to export")]
    AllStale,
    #[error("nothing is rejected, so there is nothing to exclude")]
    NothingRejected,
    #[error("no change matches, so there is nothing to export")]
    NoMatch,
    #[error("each chosen change needs one that was not chosen, so there is nothing to export")]
    AllTrimmed,
    #[error("{0}")]
    Refused(#[from] Refusal),
}

impl Findings {
    /// What targeting the ascending `ids` brings along.
    pub fn pulled_in_by(&self, ids: &[ChangeId]) -> impl Iterator<Item = Pulled> {
        let exports = self.by_stack(ids, |predictor, own| predictor.export(own));
        exports.into_iter().flat_map(|export| export.pulled_in)
    }

    /// One for each stack in which the targets plan anything.
    pub fn verbatim_exports(&self, targets: &[Target]) -> Result<Vec<Export>, NoExport> {
        let export = |(stack, _)| self.predictor(stack).export_verbatim(targets.to_vec());
        let exports: Vec<_> = self
            .plan
            .stacks()
            .map(export)
            .filter(|export| export.planned().next().is_some())
            .collect();
        if exports.is_empty() { Err(NoExport::NoMatch) } else { Ok(exports) }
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
        let can_be_targeted = |id: &ChangeId| {
            let change = &plan[*id];
            change.is_planned() && change.trigger.is_none() || change.subject == Subject::Step
        };
        let planned: Vec<_> = ids.iter().copied().filter(can_be_targeted).collect();
        planned
            .chunk_by(|a, b| plan.stack_of(*a) == plan.stack_of(*b))
            .map(|own| export(self.predictor(plan.stack_of(own[0])), own))
            .filter(|export| !export.is_empty() || !export.trimmed.is_empty())
            .collect()
    }
}

impl Analysis {
    /// Of the changes that the marks choose.
    pub fn marked_exports(&self, strategy: Strategy) -> Result<Vec<Export>, NoExport> {
        let stacks = || self.plan().stacks().map(|(_, stack)| stack);
        if stacks().all(|stack| stack.is_whole() && !stack.has_work())
            && stacks().any(Stack::changes_outputs)
        {
            return Err(NoExport::OnlyOutputs);
        }
        let (verdict, lack) = match strategy {
            Strategy::Exclude => (Verdict::Rejected, NoExport::NothingRejected),
            _ if self.review.progress(self.all_ids()).stale > 0 => {
                (Verdict::Approved, NoExport::AllStale)
            }
            _ => (Verdict::Approved, NoExport::NothingApproved),
        };
        let ids = self.with_verdict(verdict);
        if ids.is_empty() { Err(lack) } else { self.exports(&ids, strategy) }
    }

    /// One for each stack that has something to export among the ascending `ids`.
    pub fn exports(&self, ids: &[ChangeId], strategy: Strategy) -> Result<Vec<Export>, NoExport> {
        let plan = self.plan();
        let is_terraforms = |id: &ChangeId| plan[plan.stack_of(*id)].engine == Engine::Terraform;
        if strategy == Strategy::Exclude && ids.iter().any(is_terraforms) {
            return Err(Refusal::CannotExclude.into());
        }
        let is_approved = |id| self.review.verdict(id) == Some(Verdict::Approved);
        let exports = self.findings.by_stack(ids, |predictor, own| match strategy {
            Strategy::Target => predictor.export(own),
            Strategy::Widen => predictor.export_widened(own),
            Strategy::Trim => predictor.export_trimmed(own),
            Strategy::Exclude => predictor.export_excluding(own, is_approved),
        });
        if exports.is_empty() {
            Err(NoExport::NoMatch)
        } else if exports.iter().all(Export::is_empty) {
            Err(NoExport::AllTrimmed)
        } else {
            Ok(exports)
        }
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
    pub fn unapproved_in<'e>(
        &self,
        exports: impl IntoIterator<Item = &'e Export>,
    ) -> Vec<ChangeId> {
        let is_unapproved =
            |id: &ChangeId| self.review.verdict(*id).is_some_and(|v| v != Verdict::Approved);
        exports.into_iter().flat_map(Export::planned).filter(is_unapproved).collect()
    }

    /// Each is given once, however many stacks have it.
    pub fn warnings(&self, exports: &[Export], writer: &Writer) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let own = exports.iter().flat_map(|export| export.warnings.iter().cloned());
        for warning in own.chain(writer.warnings(self.plan(), exports)) {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        if writer.format == Format::Command {
            let checked = exports.iter().filter(|export| !export.is_retry(self.plan()));
            if let unapproved @ 1.. = self.unapproved_in(checked).len() {
                warnings.push(Warning::CheckWillFail(unapproved));
            }
        }
        warnings
    }

    pub fn printout(&self, exports: &[Export], writer: &Writer) -> Result<Printout, Refusal> {
        let plan = self.plan();
        if !writer.force {
            self.ensure_none_rejected(exports)?;
        }
        let mut remarks = Vec::new();
        for Pulled { id, because } in self.pulled_in(exports) {
            remarks.push(format!("also planned: {}: {because}", self.findings.title(*id)));
        }
        let trimmed: Vec<_> = exports.iter().flat_map(|export| &export.trimmed).collect();
        remarks.extend(trimmed.iter().map(|id| format!("left out: {}", self.findings.title(**id))));
        if let count @ 2.. = trimmed.len() {
            remarks.push(format!("these {count} each need a change that was not chosen"));
        }
        remarks.extend(self.warnings(exports, writer).iter().map(Warning::with_remedy));
        Ok(Printout { text: writer.write(plan, exports)?, remarks })
    }

    fn ensure_none_rejected(&self, exports: &[Export]) -> Result<(), Refusal> {
        let rejected = |id: &ChangeId| {
            self.review.was_rejected(*id).then(|| self.plan()[*id].address.to_string())
        };
        if let Some(address) = exports.iter().flat_map(|export| &export.selected).find_map(rejected)
        {
            return Err(Refusal::ChoosesRejected(address));
        }
        let mut pulled = exports.iter().flat_map(|export| &export.pulled_in);
        pulled
            .find_map(|pulled| rejected(&pulled.id))
            .map_or(Ok(()), |address| Err(Refusal::HoldsRejected(address)))
    }
}
