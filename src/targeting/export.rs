//! Builds the export of one stack: the `-target` arguments for some changes, and the prediction of
//! what those will plan.

use std::collections::{BTreeSet, HashSet};

use super::option::EngineOption;
use super::predict::{Inclusion, Prediction, Predictor};
use super::pull_in::PullIn;
use super::target::{Target, TargetSet};
use super::warning::{AddressList, ExportWarning};
use super::{shorten, trim};
use crate::graph::GraphOrigin;
use crate::plan::{Address, ChangeId, Outcome, Plan, PlanMode, Section, StackId};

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
    /// Also target the changes that the selected ones depend on, but that Terraform would leave out
    /// because their resource is narrowed.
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
    pub fn selects_all_changes(&self, plan: &Plan) -> bool {
        let reviewable = plan[self.stack].changes.iter().filter(|change| change.needs_review());
        let selected = self.selected.iter().filter(|id| plan[**id].needs_review());
        !self.excludes && selected.count() == reviewable.count()
    }

    /// Whether the prediction comes without any warning.
    pub fn is_exact(&self) -> bool {
        self.warnings.is_empty()
    }

    /// The arguments of `plan`, not yet quoted.
    pub(super) fn arguments(&self) -> impl Iterator<Item = String> {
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
        self.pulled_in.iter().map(|pull_in| pull_in.id).chain(self.selected.iter().copied())
    }
}

impl<'a> Predictor<'a> {
    /// The export for `Strategy::Target`.
    pub fn export(self, selected: &[ChangeId]) -> Export {
        self.export_addresses(self.addresses_to_target(selected), selected)
    }

    /// The export for `Strategy::Widen`. Each added target may narrow another resource, so this
    /// repeats until no dependency is omitted.
    pub fn export_widened(self, selected: &[ChangeId]) -> Export {
        let mut addresses = self.addresses_to_target(selected);
        loop {
            let omitted = self.predict(&Target::from_addresses(&addresses)).omitted_dependencies;
            if omitted.is_empty() {
                return self.export_addresses(addresses, selected);
            }
            addresses.extend(omitted.into_iter().map(|id| &self.plan[id].address));
        }
    }

    /// The export for `Strategy::Trim`. `selected` must be sorted.
    pub fn export_trimmed(self, selected: &[ChangeId]) -> Export {
        let kept = trim::trimmed(self, selected);
        let trimmed =
            selected.iter().copied().filter(|id| kept.binary_search(id).is_err()).collect();
        Export { trimmed, ..self.export(&kept) }
    }

    /// The export for targets that the user gave with `--target`, which are taken as they are.
    pub fn export_verbatim(self, targets: Vec<Target>) -> Export {
        let prediction = self.predict(&targets);
        let matched =
            prediction.planned.iter().filter(|(_, inclusion)| **inclusion == Inclusion::Matched);
        self.build_export(targets, matched.map(|(id, _)| *id).collect(), &prediction)
    }

    /// The export that targets `addresses`, with pins added. The list of targets is shortened where
    /// that plans nothing more.
    fn export_addresses(
        self,
        mut addresses: BTreeSet<&'a Address>,
        selected: &[ChangeId],
    ) -> Export {
        let mut prediction = self.add_pins(&mut addresses);
        let mut targets = Target::from_addresses(&addresses);
        let stack = &self.plan[self.stack];
        let is_apply_step = |id: &ChangeId| self.plan[*id].section == Section::ApplyStep;
        // A shorter target could match a change that the input does not list.
        if stack.status.is_ok() && !stack.targeted && !selected.iter().any(is_apply_step) {
            let shortened = shorten::shortened(self, &Vec::from_iter(addresses), &prediction);
            if shortened.len() < targets.len()
                && let short_prediction = self.predict(&shortened)
                && short_prediction.is_no_worse_than(&prediction)
            {
                (targets, prediction) = (shortened, short_prediction);
            }
        }
        self.build_export(targets, selected.to_vec(), &prediction)
    }

    /// Puts `targets` and their `prediction` together as an export.
    fn build_export(
        self,
        targets: Vec<Target>,
        selected: Vec<ChangeId>,
        prediction: &Prediction,
    ) -> Export {
        let selected_set: HashSet<_> = selected.iter().collect();
        let others = prediction.planned.keys().filter(|id| !selected_set.contains(id));
        let pulled_in = others.map(|&id| self.pull_in(prediction, id));
        // A prediction covers only resources. A selected invocation still needs its `-invoke`.
        let not_predicted = selected.iter().filter(|id| !prediction.planned.contains_key(id));
        Export {
            stack: self.stack,
            excludes: false,
            options: self.options(prediction.planned.keys().chain(not_predicted).copied()),
            pulled_in: pulled_in.collect(),
            trimmed: Vec::new(),
            warnings: self.warnings(&targets, prediction),
            targets,
            selected,
        }
    }

    fn warnings(self, targets: &[Target], prediction: &Prediction) -> Vec<ExportWarning> {
        let (mut warnings, engine) = (self.uncertainties(), self.plan[self.stack].engine);
        // Without the source, `uncertainties` has already said that the prediction is not exact.
        if prediction.destroy_is_estimated && self.graph.origin == GraphOrigin::SourceFiles {
            warnings.push(ExportWarning::DestroyIsEstimate);
        }
        let omitted = prediction.omitted_dependencies.iter().map(|id| &self.plan[*id].address);
        warnings
            .extend(AddressList::new(omitted).map(|list| ExportWarning::Narrowed(engine, list)));
        if !targets.is_empty() {
            let target_set = TargetSet::new(targets);
            let uncovered = self.move_addresses().filter(|address| !target_set.matches(address));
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
            match self.graph.origin {
                GraphOrigin::SourceFiles => None,
                GraphOrigin::Json => Some(ExportWarning::OnlyJson),
                GraphOrigin::Nothing if stack.under_terragrunt => {
                    Some(ExportWarning::NoDependenciesInUnit(engine))
                }
                GraphOrigin::Nothing => Some(ExportWarning::NoDependencies(engine)),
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
        let option = |id: ChangeId| EngineOption::requesting(&self.plan[id]);
        destroy.into_iter().chain(planned.filter_map(option)).collect()
    }
}
