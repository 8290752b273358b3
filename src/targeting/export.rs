//! Builds the export of one stack: the `-target` arguments for some changes, and the prediction of
//! what those will plan.

use std::collections::{BTreeSet, HashSet};

use super::option::EngineOption;
use super::predict::{Inclusion, Prediction, Predictor};
use super::pull_in::PullIn;
use super::target::{Target, TargetSet};
use super::warning::{AddressList, ExportWarning};
use super::{shorten, trim};
use crate::graph::GraphSource;
use crate::plan::{Address, ChangeId, Outcome, Plan, PlanMode, Reason, Section, StackId};

/// The arguments that plan the selected changes of one stack, and their predicted effect.
pub struct Export {
    pub stack: StackId,
    pub targets: Vec<Target>,
    /// Whether `targets` are to be given as `-exclude`, not as `-target`.
    pub excludes: bool,
    /// The options of the reviewed plan that have to be given again.
    pub options: Vec<EngineOption>,
    /// The changes that were asked for.
    pub selected: Vec<ChangeId>,
    /// The changes that will be planned although they were not asked for.
    pub pulled_in: Vec<PullIn>,
    /// The changes that were asked for, and that `Strategy::Trim` left out.
    pub trimmed: Vec<ChangeId>,
    pub warnings: Vec<ExportWarning>,
}

/// How to get from the selected changes to arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Target the selected changes.
    #[default]
    Target,
    /// Also target the narrowed changes: the dependencies that `-target` would leave out.
    Widen,
    /// Leave out each selected change that would pull in one that is not selected.
    Trim,
    /// Plan everything except the selected changes, with OpenTofu's `-exclude`.
    Exclude,
}

impl Export {
    /// Whether the export has no argument that limits a plan. It must not be printed then, since no
    /// targets at all would plan everything.
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
            && !self.options.iter().any(|option| matches!(option, EngineOption::Invoke(_)))
    }

    /// Whether every change of the stack that needs a review is selected.
    pub fn is_all(&self, plan: &Plan) -> bool {
        let reviewable = plan[self.stack].changes.iter().filter(|change| change.needs_review());
        let selected = self.selected.iter().filter(|id| plan[**id].needs_review());
        !self.excludes && selected.count() == reviewable.count()
    }

    pub fn is_exact(&self) -> bool {
        self.warnings.is_empty()
    }

    /// The arguments of `plan`, not yet quoted.
    pub(super) fn words(&self) -> impl Iterator<Item = String> {
        let flag = if self.excludes { "-exclude" } else { "-target" };
        let targets = self.targets.iter().map(move |target| format!("{flag}={target}"));
        self.options.iter().map(ToString::to_string).chain(targets)
    }

    /// Whether an apply has already worked on some of the changes, so that they will not be planned
    /// as they were.
    pub fn is_retry(&self, plan: &Plan) -> bool {
        self.planned()
            .any(|id| plan[id].outcome.is_some_and(|outcome| outcome != Outcome::NotStarted))
    }

    /// Every change that the export will plan: the pulled-in and the selected ones.
    pub fn planned(&self) -> impl Iterator<Item = ChangeId> {
        self.pulled_in.iter().map(|pulled| pulled.id).chain(self.selected.iter().copied())
    }
}

impl<'a> Predictor<'a> {
    pub fn export(self, selected: &[ChangeId]) -> Export {
        self.export_at(self.addresses_of(selected), selected)
    }

    pub fn export_widened(self, selected: &[ChangeId]) -> Export {
        let mut addresses = self.addresses_of(selected);
        loop {
            let narrowed = self.predict(&Target::each_of(&addresses)).narrowed;
            if narrowed.is_empty() {
                return self.export_at(addresses, selected);
            }
            addresses.extend(narrowed.into_iter().map(|id| &self.plan[id].address));
        }
    }

    pub fn export_trimmed(self, chosen: &[ChangeId]) -> Export {
        let kept = trim::trimmed(self, chosen);
        let trimmed = chosen.iter().copied().filter(|id| kept.binary_search(id).is_err()).collect();
        Export { trimmed, ..self.export(&kept) }
    }

    /// The export for targets that the user gave with `--target`, which are taken as they are.
    pub fn export_verbatim(self, targets: Vec<Target>) -> Export {
        let prediction = self.predict(&targets);
        let matched = prediction.planned.iter().filter(|(_, cause)| **cause == Inclusion::Matched);
        self.describe(targets, matched.map(|(id, _)| *id).collect(), &prediction)
    }

    /// The export that targets `addresses`, using the fewest targets that plan no more than one
    /// target for each address would.
    fn export_at(self, mut addresses: BTreeSet<&'a Address>, selected: &[ChangeId]) -> Export {
        let mut prediction = self.pin(&mut addresses);
        let mut targets = Target::each_of(&addresses);
        let stack = &self.plan[self.stack];
        let is_step = |id: &ChangeId| self.plan[*id].section == Section::ApplyStep;
        // A shorter target could match a change that the input does not list.
        if stack.status.is_ok() && !stack.targeted && !selected.iter().any(is_step) {
            let short = shorten::shortened(self, &Vec::from_iter(addresses), &prediction);
            if short.len() < targets.len()
                && let outcome = self.predict(&short)
                && outcome.is_subset_of(&prediction)
            {
                (targets, prediction) = (short, outcome);
            }
        }
        self.describe(targets, selected.to_vec(), &prediction)
    }

    fn describe(
        self,
        targets: Vec<Target>,
        selected: Vec<ChangeId>,
        prediction: &Prediction,
    ) -> Export {
        let chosen: HashSet<_> = selected.iter().collect();
        let others = prediction.planned.keys().filter(|id| !chosen.contains(id));
        let pulled_in = others.map(|&id| self.pull_in(prediction, id));
        let unpredicted = selected.iter().filter(|id| !prediction.planned.contains_key(id));
        Export {
            stack: self.stack,
            excludes: false,
            options: self.options(prediction.planned.keys().chain(unpredicted).copied()),
            pulled_in: pulled_in.collect(),
            trimmed: Vec::new(),
            warnings: self.warnings(&targets, prediction),
            targets,
            selected,
        }
    }

    fn warnings(self, targets: &[Target], prediction: &Prediction) -> Vec<ExportWarning> {
        let (mut warnings, engine) = (self.uncertainties(), self.plan[self.stack].engine);
        if prediction.order_is_estimated && self.graph.source == GraphSource::Source {
            warnings.push(ExportWarning::DestroyOrder);
        }
        let narrowed = prediction.narrowed.iter().map(|id| &self.plan[*id].address);
        warnings
            .extend(AddressList::new(narrowed).map(|list| ExportWarning::Narrowed(engine, list)));
        if !targets.is_empty() {
            let set = TargetSet::new(targets);
            let uncovered = self.ends_of_moves().filter(|address| !set.matches(address));
            warnings.extend(
                AddressList::new(uncovered).map(|list| ExportWarning::UncoveredMoves(engine, list)),
            );
        }
        warnings
    }

    /// The reasons why no prediction for this stack can be certain, whatever the targets are.
    pub(super) fn uncertainties(self) -> Vec<ExportWarning> {
        let stack = &self.plan[self.stack];
        let engine = stack.engine;
        let warnings = [
            match self.graph.source {
                GraphSource::Source => None,
                GraphSource::Json => Some(ExportWarning::OnlyJson),
                GraphSource::Nothing if stack.under_terragrunt => {
                    Some(ExportWarning::NoDependenciesInUnit(engine))
                }
                GraphSource::Nothing => Some(ExportWarning::NoDependencies(engine)),
            },
            (stack.status.is_incomplete() || stack.status.errored && !stack.was_applied())
                .then_some(ExportWarning::Incomplete(engine)),
            stack.was_applied().then_some(ExportWarning::WasApplied(engine)),
            stack.targeted.then_some(ExportWarning::WasTargeted(engine)),
            (stack.mode == PlanMode::MaybeDestroy).then_some(ExportWarning::PerhapsDestroy),
        ];
        let mismatch = self.graph.mismatch.clone().map(ExportWarning::Mismatch);
        warnings.into_iter().flatten().chain(mismatch).collect()
    }

    /// The options that are needed to plan the `planned` changes again.
    pub(super) fn options(self, planned: impl Iterator<Item = ChangeId>) -> Vec<EngineOption> {
        let destroy =
            (self.plan[self.stack].mode == PlanMode::Destroy).then_some(EngineOption::Destroy);
        let option = |id: ChangeId| match &self.plan[id] {
            change if change.reason == Some(Reason::Requested) => {
                Some(EngineOption::Replace(change.address.clone()))
            }
            change if change.section == Section::Invocation && change.trigger.is_none() => {
                Some(EngineOption::Invoke(change.address.clone()))
            }
            _ => None,
        };
        destroy.into_iter().chain(planned.filter_map(option)).collect()
    }
}
