//! Turns a selection of changes into one export for each stack, and those into output.

use super::{Analysis, Findings};
use crate::plan::{ChangeId, Engine, Stack, StackId, Subject};
use crate::review::Verdict;
use crate::targeting::{
    Export, Format, Predictor, Pulled, Refusal, Strategy, Target, Warning, Writer,
};

/// An export as it is printed: `messages` on stderr, and then `text` on stdout.
#[derive(Debug, PartialEq)]
pub struct Printout {
    pub text: String,
    pub remarks: Vec<String>,
}

/// Why a selection gives no export.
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
    /// The changes that targeting `ids` pulls in. `ids` must be ascending.
    pub fn pulled_in_by(&self, ids: &[ChangeId]) -> impl Iterator<Item = Pulled> {
        let exports = self.by_stack(ids, |predictor, own| predictor.export(own));
        exports.into_iter().flat_map(|export| export.pulled_in)
    }

    /// The exports for the targets of `--target`: one for each stack in which they plan anything.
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
    /// The exports of the approved changes, or under `Strategy::Exclude` of the rejected ones.
    pub fn marked_exports(&self, strategy: Strategy) -> Result<Vec<Export>, NoExport> {
        let stacks = || self.plan().stacks().map(|(_, stack)| stack);
        if stacks().all(|stack| stack.status.is_ok() && !stack.has_work())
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

    /// One export for each stack that has something to export among `ids`, which must be ascending.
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

    /// The pull-ins of `exports`: the rejected first, then the destroys, then the high risks.
    pub fn pulled_in<'e>(&self, exports: &'e [Export]) -> Vec<&'e Pulled> {
        let mut pulled: Vec<_> = exports.iter().flat_map(|export| &export.pulled_in).collect();
        pulled.sort_by_cached_key(|pulled| {
            (
                !self.review.was_rejected(pulled.id),
                !self.plan()[pulled.id].action.destroys(),
                !self.findings.is_high_risk(pulled.id),
            )
        });
        pulled
    }

    /// The changes that `exports` will plan, and that `check` will fail for lack of approval.
    pub fn unapproved_in<'e>(
        &self,
        exports: impl IntoIterator<Item = &'e Export>,
    ) -> Vec<ChangeId> {
        exports
            .into_iter()
            .flat_map(Export::planned)
            .filter(|id| self.review.lacks_approval(*id))
            .collect()
    }

    /// The warnings of `exports`. Each is given once, however many stacks have it.
    pub fn warnings(&self, exports: &[Export], writer: &Writer) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let own = exports.iter().flat_map(|export| export.warnings.iter().cloned());
        for warning in own.chain(writer.warnings(self.plan(), &self.findings.units, exports)) {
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
        for pulled in self.pulled_in(exports) {
            remarks.push(format!(
                "also planned: {}: {}",
                plan[pulled.id].title(),
                pulled.because(plan)
            ));
        }
        let trimmed: Vec<_> = exports.iter().flat_map(|export| &export.trimmed).collect();
        remarks.extend(trimmed.iter().map(|id| format!("left out: {}", plan[**id].title())));
        if let count @ 2.. = trimmed.len() {
            remarks.push(format!("these {count} each need a change that was not chosen"));
        }
        remarks.extend(self.warnings(exports, writer).iter().map(Warning::with_remedy));
        Ok(Printout { text: self.export_text(exports, writer)?, remarks })
    }

    /// The export alone, whether or not it holds a rejected change.
    pub fn export_text(&self, exports: &[Export], writer: &Writer) -> Result<String, Refusal> {
        writer.write(self.plan(), &self.findings.units, exports)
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
