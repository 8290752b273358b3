//! What to plan in one stack, and what will come of it.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use super::predict::{Cause, Prediction, Predictor};
use super::target::{Target, TargetSet};
use super::warning::{Sample, Warning};
use super::{shorten, trim};
use crate::graph::Basis;
use crate::plan::{Address, ChangeId, Goal, Outcome, Plan, Reason, StackId, Subject};

pub struct Export {
    pub stack: StackId,
    pub targets: Vec<Target>,
    /// Whether they are to be given as `-exclude`.
    pub excludes: bool,
    /// The options of the reviewed plan that have to be given again.
    pub options: Vec<EngineOption>,
    pub selected: Vec<ChangeId>,
    pub pulled_in: Vec<Pulled>,
    /// Chosen, and left out by `Strategy::Trim`.
    pub trimmed: Vec<ChangeId>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EngineOption {
    Destroy,
    Replace(Address),
    Invoke(Address),
}

impl fmt::Display for EngineOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Destroy => f.write_str("-destroy"),
            Self::Replace(address) => write!(f, "-replace={address}"),
            Self::Invoke(address) => write!(f, "-invoke={address}"),
        }
    }
}

pub struct Pulled {
    pub id: ChangeId,
    pub because: String,
}

/// How to get from the chosen changes to arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    #[default]
    Target,
    /// Also target what the targets need and the engine would leave out.
    Widen,
    /// Leave out what needs a change that was not chosen.
    Trim,
    /// Plan all but the chosen.
    Exclude,
}

impl Export {
    /// No targets at all would plan everything.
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

    /// Whether an apply has worked on some of it, so that it will not be planned as it was.
    pub fn is_retry(&self, plan: &Plan) -> bool {
        self.planned()
            .any(|id| plan[id].outcome.is_some_and(|outcome| outcome != Outcome::NotStarted))
    }

    /// All that the engine will plan.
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
        let kept = trim::self_sufficient(self, chosen);
        let trimmed = chosen.iter().copied().filter(|id| kept.binary_search(id).is_err()).collect();
        Export { trimmed, ..self.export(&kept) }
    }

    /// For targets that are taken as they are.
    pub fn export_verbatim(self, targets: Vec<Target>) -> Export {
        let prediction = self.predict(&targets);
        let matched = prediction.planned.iter().filter(|(_, cause)| **cause == Cause::Matched);
        self.describe(targets, matched.map(|(id, _)| *id).collect(), &prediction)
    }

    /// With the fewest targets that plan no more than one for each address would.
    fn export_at(self, mut addresses: BTreeSet<&'a Address>, selected: &[ChangeId]) -> Export {
        let mut prediction = self.pin(&mut addresses);
        let mut targets = Target::each_of(&addresses);
        let stack = &self.plan[self.stack];
        let is_step = |id: &ChangeId| self.plan[*id].subject == Subject::Step;
        // A shorter target could match a change that the input does not list.
        if stack.is_whole() && !stack.targeted && !selected.iter().any(is_step) {
            let short = shorten::shortened(self, &Vec::from_iter(addresses), &prediction);
            if short.len() < targets.len()
                && let outcome = self.predict(&short)
                && outcome.is_within(&prediction)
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
        let pulled_in = others.map(|&id| Pulled { id, because: self.explain(prediction, id) });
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

    fn warnings(self, targets: &[Target], prediction: &Prediction) -> Vec<Warning> {
        let mut warnings = self.doubts();
        if prediction.order_is_estimated && self.graph.basis == Basis::Source {
            warnings.push(Warning::DestroyOrder);
        }
        let narrowed = prediction.narrowed.iter().map(|id| &self.plan[*id].address);
        warnings.extend(Sample::of(narrowed).map(Warning::Narrowed));
        if !targets.is_empty() {
            let set = TargetSet::new(targets);
            let uncovered = self.ends_of_moves().filter(|address| !set.matches(address));
            warnings.extend(Sample::of(uncovered).map(Warning::UncoveredMoves));
        }
        warnings
    }

    /// Why no prediction for this stack can be certain.
    pub(super) fn doubts(self) -> Vec<Warning> {
        let stack = &self.plan[self.stack];
        let doubts = [
            match self.graph.basis {
                Basis::Source => None,
                Basis::Json => Some(Warning::OnlyJson),
                Basis::Nothing if stack.under_terragrunt => Some(Warning::NoDependenciesInUnit),
                Basis::Nothing => Some(Warning::NoDependencies),
            },
            (stack.incomplete || stack.errored && !stack.was_applied())
                .then_some(Warning::NotWhole),
            stack.was_applied().then_some(Warning::WasApplied),
            stack.targeted.then_some(Warning::WasTargeted),
            (stack.goal == Goal::PerhapsDestroy).then_some(Warning::PerhapsDestroy),
        ];
        let misfits = self.graph.doubts.iter().cloned().map(Warning::Misfit);
        doubts.into_iter().flatten().chain(misfits).collect()
    }

    pub(super) fn options(self, planned: impl Iterator<Item = ChangeId>) -> Vec<EngineOption> {
        let destroy =
            (self.plan[self.stack].goal == Goal::Destroy).then_some(EngineOption::Destroy);
        let option = |id: ChangeId| match &self.plan[id] {
            change if change.reason == Some(Reason::Requested) => {
                Some(EngineOption::Replace(change.address.clone()))
            }
            change if change.subject == Subject::Invocation && change.trigger.is_none() => {
                Some(EngineOption::Invoke(change.address.clone()))
            }
            _ => None,
        };
        destroy.into_iter().chain(planned.filter_map(option)).collect()
    }
}
