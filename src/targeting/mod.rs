//! From chosen changes to the arguments that plan them, and to all that those will really plan.

mod command;
mod exclude;
mod format;
mod predict;
mod quote;
mod shorten;
mod target;

use std::collections::{BTreeSet, HashSet};

pub use command::Invocation;
pub use format::{Format, Refusal, Writer};
pub use predict::Predictor;
pub use quote::Shell;
pub use target::Target;

use self::predict::{Cause, Prediction};
use self::target::TargetSet;
use crate::graph::Basis;
use crate::plan::{Address, ChangeId, Engine, Goal, Reason, StackId, Subject};

/// What to plan in one stack, and what will come of it.
pub struct Export {
    pub stack: StackId,
    pub targets: Vec<Target>,
    /// Whether they are to be given as `-exclude`.
    pub excludes: bool,
    /// The options of the reviewed plan that have to be given again.
    pub options: Vec<String>,
    pub selected: Vec<ChangeId>,
    pub pulled_in: Vec<Pulled>,
    pub exact: bool,
    pub warnings: Vec<String>,
}

pub struct Pulled {
    pub id: ChangeId,
    pub because: String,
}

impl Predictor<'_> {
    /// With `widen`, what the targets need and the engine would leave out is targeted too.
    pub fn export(self, selected: &[ChangeId], widen: bool) -> Export {
        let chosen =
            selected.iter().map(|id| &self.plan[*id]).filter(|c| c.subject == Subject::Resource);
        let mut addresses: BTreeSet<&Address> = chosen.map(|change| &change.address).collect();
        if !addresses.is_empty() {
            addresses.extend(
                self.changes()
                    .flat_map(|(_, c)| c.moved_from.iter().flat_map(move |old| [old, &c.address])),
            );
        }
        let (mut targets, mut prediction) = self.each_of(&addresses);
        while widen && !prediction.narrowed.is_empty() {
            addresses.extend(prediction.narrowed.iter().map(|id| &self.plan[*id].address));
            (targets, prediction) = self.each_of(&addresses);
        }
        let stack = &self.plan[self.stack];
        if !(stack.incomplete || stack.errored || stack.targeted) {
            let short =
                shorten::shortened(self, &addresses.into_iter().collect::<Vec<_>>(), &prediction);
            let outcome = (short.len() < targets.len()).then(|| self.predict(&short));
            let is_no_worse = |outcome: &Prediction| {
                outcome.planned.keys().all(|id| prediction.planned.contains_key(id))
                    && outcome.narrowed.len() <= prediction.narrowed.len()
            };
            if let Some(outcome) = outcome.filter(is_no_worse) {
                (targets, prediction) = (short, outcome);
            }
        }
        self.describe(targets, selected.to_vec(), &prediction)
    }

    /// For targets that are taken as they are.
    pub fn export_verbatim(self, targets: Vec<Target>) -> Export {
        let prediction = self.predict(&targets);
        let matched = prediction.planned.iter().filter(|(_, cause)| **cause == Cause::Matched);
        self.describe(targets, matched.map(|(id, _)| *id).collect(), &prediction)
    }

    /// `is_approved` tells which of what remains was wanted.
    pub fn export_excluding(
        self,
        rejected: &[ChangeId],
        is_approved: impl Fn(ChangeId) -> bool,
    ) -> Export {
        let addresses: BTreeSet<_> = rejected.iter().map(|id| &self.plan[*id].address).collect();
        let targets: Vec<_> =
            addresses.iter().map(|address| Target::of(address.as_str())).collect();
        let remaining: BTreeSet<_> = exclude::remaining(self, &targets).into_iter().collect();
        let (selected, others): (Vec<_>, Vec<_>) =
            remaining.iter().partition(|id| is_approved(**id));
        let mut warnings = vec!["What -exclude leaves is an estimate.".to_owned()];
        warnings.extend(self.doubts());
        let dropped = self.changes().filter(|(id, _)| is_approved(*id) && !remaining.contains(id));
        warnings.extend(listing(
            "These are approved, but are excluded with what they are tied to",
            dropped.map(|(_, c)| &c.address),
        ));
        let moved =
            rejected.iter().map(|id| &self.plan[*id]).filter(|change| change.moved_from.is_some());
        warnings.extend(listing(
            "The engine will refuse to exclude these, because they move",
            moved.map(|c| &c.address),
        ));
        let pulled_in = others
            .into_iter()
            .map(|id| Pulled { id, because: "-exclude does not leave it out".into() })
            .collect();
        let options = self.options(remaining.into_iter());
        Export {
            stack: self.stack,
            targets,
            excludes: true,
            options,
            selected,
            pulled_in,
            exact: false,
            warnings,
        }
    }

    fn each_of(self, addresses: &BTreeSet<&Address>) -> (Vec<Target>, Prediction) {
        let targets: Vec<_> =
            addresses.iter().map(|address| Target::of(address.as_str())).collect();
        let prediction = self.predict(&targets);
        (targets, prediction)
    }

    fn describe(
        self,
        targets: Vec<Target>,
        selected: Vec<ChangeId>,
        prediction: &Prediction,
    ) -> Export {
        let chosen: HashSet<_> = selected.iter().collect();
        let others = prediction.planned.keys().filter(|id| !chosen.contains(id));
        let pulled_in =
            others.map(|&id| Pulled { id, because: self.explain(prediction, id) }).collect();

        let mut warnings = self.doubts();
        if prediction.order_is_estimated && self.graph.basis == Basis::Source {
            warnings.push(
                "This is an estimate: only a saved plan has the order in which -destroy goes."
                    .into(),
            );
        }
        let narrowed = prediction.narrowed.iter().map(|id| &self.plan[*id].address);
        let hazard = "The targets depend on these too, but the engine will leave them out, so it may fail or plan other values than you reviewed. --widen adds them";
        warnings.extend(listing(hazard, narrowed));
        let set = TargetSet::new(&targets);
        let uncovered = self
            .changes()
            .flat_map(|(_, c)| c.moved_from.iter().flat_map(move |old| [old, &c.address]));
        let refusal = "The engine will refuse these targets, because they do not cover both ends of each move";
        warnings.extend(listing(
            refusal,
            uncovered.filter(|address| !targets.is_empty() && !set.matches(address)),
        ));

        Export {
            stack: self.stack,
            excludes: false,
            options: self.options(
                prediction
                    .planned
                    .keys()
                    .chain(selected.iter().filter(|id| !prediction.planned.contains_key(id)))
                    .copied(),
            ),
            exact: warnings.is_empty(),
            targets,
            selected,
            pulled_in,
            warnings,
        }
    }

    /// Why no prediction for this stack can be certain.
    fn doubts(self) -> Vec<String> {
        let stack = &self.plan[self.stack];
        let doubts = [
            (
                self.graph.basis == Basis::Json,
                "This is an estimate: plan JSON lacks some dependencies. For the exact answer, open the saved plan or add --source DIR.",
            ),
            (
                self.graph.basis == Basis::Nothing,
                "Dependencies are unknown from this input, so the engine may plan more. To know, open the saved plan or add --source DIR.",
            ),
            (
                stack.incomplete || stack.errored,
                "The plan is not whole, so the engine may plan changes that are not listed.",
            ),
            (
                stack.targeted,
                "The plan was itself targeted, so the engine may plan changes that are not listed.",
            ),
            (
                stack.goal == Goal::PerhapsDestroy,
                "If the plan was made with -destroy, give that again.",
            ),
        ];
        let applying =
            doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned());
        applying.chain(self.graph.doubts.iter().cloned()).collect()
    }

    fn options(self, planned: impl Iterator<Item = ChangeId>) -> Vec<String> {
        let destroy = (self.plan[self.stack].goal == Goal::Destroy).then(|| "-destroy".to_owned());
        let option = |id: ChangeId| match &self.plan[id] {
            change if change.reason == Some(Reason::Requested) => {
                Some(format!("-replace={}", change.address))
            }
            change if change.subject == Subject::Invocation && change.trigger.is_none() => {
                Some(format!("-invoke={}", change.address))
            }
            _ => None,
        };
        destroy.into_iter().chain(planned.filter_map(option)).collect()
    }

    pub fn can_exclude(self) -> bool {
        self.plan[self.stack].engine == Engine::OpenTofu
    }
}

impl Export {
    /// No targets at all would plan everything.
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty() && !self.options.iter().any(|option| option.starts_with("-invoke="))
    }
}

/// `heading` with the first few of `addresses`, if there are any.
fn listing<'a>(heading: &str, mut addresses: impl Iterator<Item = &'a Address>) -> Option<String> {
    let first: Vec<_> = addresses.by_ref().take(5).map(Address::as_str).collect();
    let more =
        Some(addresses.count()).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
    (!first.is_empty())
        .then(|| format!("{heading}: {}{}.", first.join(", "), more.unwrap_or_default()))
}
