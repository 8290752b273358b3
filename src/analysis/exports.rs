//! Turns a selection of changes into one export for each stack, and those into output.

use super::{Analysis, LoadedPlan};
use crate::plan::{ChangeId, Engine, Section, Stack, StackId};
use crate::review::Verdict;
use crate::targeting::{
    Export, ExportError, ExportFormat, ExportWarning, Exporter, Predictor, PullIn, Strategy, Target,
};

/// An export as it is printed: `messages` on stderr, and then `text` on stdout.
#[derive(Debug, PartialEq)]
pub struct ExportOutput {
    pub text: String,
    pub messages: Vec<String>,
}

/// Why a selection gives no export.
#[derive(Debug, thiserror::Error)]
pub enum NothingToExport {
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
    Refused(#[from] ExportError),
}

impl Analysis {
    /// The changes that targeting `ids` pulls in. `ids` must be ascending.
    pub fn pulled_in_by(&self, ids: &[ChangeId]) -> impl Iterator<Item = PullIn> {
        let exports = self.by_stack(ids, |predictor, in_stack| predictor.export(in_stack));
        exports.into_iter().flat_map(|export| export.pulled_in)
    }

    /// The exports for the targets of `--target`: one for each stack in which they plan anything.
    pub fn verbatim_exports(&self, targets: &[Target]) -> Result<Vec<Export>, NothingToExport> {
        let export = |(stack, _)| self.predictor(stack).export_verbatim(targets.to_vec());
        let exports: Vec<_> = self
            .plan
            .stacks()
            .map(export)
            .filter(|export| export.planned().next().is_some())
            .collect();
        if exports.is_empty() { Err(NothingToExport::NoMatch) } else { Ok(exports) }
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
            change.is_planned() && change.trigger.is_none() || change.section == Section::ApplyStep
        };
        let planned: Vec<_> = ids.iter().copied().filter(can_be_targeted).collect();
        planned
            .chunk_by(|a, b| plan.stack_of(*a) == plan.stack_of(*b))
            .map(|in_stack| export(self.predictor(plan.stack_of(in_stack[0])), in_stack))
            .filter(|export| !export.is_empty() || !export.trimmed.is_empty())
            .collect()
    }
}

impl LoadedPlan {
    /// The exports of the approved changes, or under `Strategy::Exclude` of the rejected ones.
    pub fn marked_exports(&self, strategy: Strategy) -> Result<Vec<Export>, NothingToExport> {
        let stacks = || self.plan().stacks().map(|(_, stack)| stack);
        if stacks().all(|stack| stack.status.is_ok() && !stack.needs_review())
            && stacks().any(Stack::changes_outputs)
        {
            return Err(NothingToExport::OnlyOutputs);
        }
        let (verdict, if_empty) = match strategy {
            Strategy::Exclude => (Verdict::Rejected, NothingToExport::NothingRejected),
            _ if self.review.progress(self.all_ids()).stale > 0 => {
                (Verdict::Approved, NothingToExport::AllStale)
            }
            _ => (Verdict::Approved, NothingToExport::NothingApproved),
        };
        let ids = self.with_verdict(verdict);
        if ids.is_empty() { Err(if_empty) } else { self.exports(&ids, strategy) }
    }

    /// One export for each stack that has something to export among `ids`, which must be ascending.
    pub fn exports(
        &self,
        ids: &[ChangeId],
        strategy: Strategy,
    ) -> Result<Vec<Export>, NothingToExport> {
        let plan = self.plan();
        let is_terraforms = |id: &ChangeId| plan[plan.stack_of(*id)].engine == Engine::Terraform;
        if strategy == Strategy::Exclude && ids.iter().any(is_terraforms) {
            return Err(ExportError::CannotExclude.into());
        }
        let is_approved = |id| self.review.verdict(id) == Some(Verdict::Approved);
        let exports = self.analysis.by_stack(ids, |predictor, in_stack| match strategy {
            Strategy::Target => predictor.export(in_stack),
            Strategy::Widen => predictor.export_widened(in_stack),
            Strategy::Trim => predictor.export_trimmed(in_stack),
            Strategy::Exclude => predictor.export_excluding(in_stack, is_approved),
        });
        if exports.is_empty() {
            Err(NothingToExport::NoMatch)
        } else if exports.iter().all(Export::is_empty) {
            Err(NothingToExport::AllTrimmed)
        } else {
            Ok(exports)
        }
    }

    /// The pull-ins of `exports`: the rejected first, then the destroys, then the high risks.
    pub fn pulled_in<'e>(&self, exports: &'e [Export]) -> Vec<&'e PullIn> {
        let mut pull_ins: Vec<_> = exports.iter().flat_map(|export| &export.pulled_in).collect();
        pull_ins.sort_by_cached_key(|pull_in| {
            (
                !self.review.was_rejected(pull_in.id),
                !self.plan()[pull_in.id].action.destroys(),
                !self.analysis.is_high_risk(pull_in.id),
            )
        });
        pull_ins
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
    pub fn warnings(&self, exports: &[Export], exporter: &Exporter) -> Vec<ExportWarning> {
        let mut warnings = Vec::new();
        let of_exports = exports.iter().flat_map(|export| export.warnings.iter().cloned());
        for warning in
            of_exports.chain(exporter.warnings(self.plan(), &self.analysis.units, exports))
        {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        warnings.extend(exports.iter().filter_map(|export| self.analysis.left_dependents(export)));
        if exporter.format == ExportFormat::Command {
            let checked = exports.iter().filter(|export| !export.is_retry(self.plan()));
            if let unapproved @ 1.. = self.unapproved_in(checked).len() {
                warnings.push(ExportWarning::CheckWillFail(unapproved));
            }
        }
        warnings
    }

    pub fn export_output(
        &self,
        exports: &[Export],
        exporter: &Exporter,
    ) -> Result<ExportOutput, ExportError> {
        let plan = self.plan();
        if !exporter.force {
            self.ensure_none_rejected(exports)?;
        }
        let mut messages = Vec::new();
        for pull_in in self.pulled_in(exports) {
            messages.push(format!(
                "also planned: {}: {}",
                plan[pull_in.id].title(),
                pull_in.reason_text(plan)
            ));
        }
        let trimmed: Vec<_> = exports.iter().flat_map(|export| &export.trimmed).collect();
        messages.extend(trimmed.iter().map(|id| format!("left out: {}", plan[**id].title())));
        if let count @ 2.. = trimmed.len() {
            messages.push(format!("these {count} each need a change that was not chosen"));
        }
        messages.extend(self.warnings(exports, exporter).iter().map(ExportWarning::with_remedy));
        Ok(ExportOutput { text: self.export_text(exports, exporter)?, messages })
    }

    /// The export alone, whether or not it holds a rejected change.
    pub fn export_text(
        &self,
        exports: &[Export],
        exporter: &Exporter,
    ) -> Result<String, ExportError> {
        exporter.text(self.plan(), &self.analysis.units, exports)
    }

    fn ensure_none_rejected(&self, exports: &[Export]) -> Result<(), ExportError> {
        let rejected = |id: &ChangeId| {
            self.review.was_rejected(*id).then(|| self.plan()[*id].address.to_string())
        };
        if let Some(address) = exports.iter().flat_map(|export| &export.selected).find_map(rejected)
        {
            return Err(ExportError::SelectsRejected(address));
        }
        let mut pull_ins = exports.iter().flat_map(|export| &export.pulled_in);
        pull_ins
            .find_map(|pull_in| rejected(&pull_in.id))
            .map_or(Ok(()), |address| Err(ExportError::PullsInRejected(address)))
    }
}
