//! Compares a change with the same resource in other stacks, such as prod with staging.

use std::collections::{BTreeSet, HashSet};

use super::Analysis;
use crate::insight::{has_hidden_values, values_by_path};
use crate::plan::{Action, ChangeId, ChangeKind, StackId};

/// The stacks that differ from a change in the same way.
pub struct Peers {
    pub stacks: Vec<StackId>,
    /// The change in the first of them, if it has one.
    pub first: Option<ChangeId>,
    pub difference: PeerDifference,
}

/// How another stack differs from a change.
#[derive(PartialEq)]
pub enum PeerDifference {
    Values(Vec<DifferingValue>),
    Action(ChangeKind),
    NoChange,
    /// The other stack's plan failed or is cut off, or its values could not be read.
    Unknown,
    /// What the plan shows is the same, but some values are unknown or secret.
    Alike,
    Same,
}

/// An attribute whose edit is not the same in two stacks. `None` where it has no edit.
#[derive(PartialEq)]
pub struct DifferingValue {
    pub path: String,
    pub here: Option<String>,
    pub there: Option<String>,
}

impl Analysis {
    /// The stacks that have the resource of `id`, those that differ first.
    pub fn peers(&self, id: ChangeId) -> Vec<Peers> {
        let (plan, change) = (&self.plan, &self.plan[id]);
        let stacks = if change.needs_review() { self.peer_stacks(id) } else { Vec::new() };
        if stacks.is_empty() {
            return Vec::new();
        }
        let diff = self.diff(id);
        let ours = values_by_path(&diff);
        let compare = |other: ChangeId| {
            let other_diff = self.diff(other);
            let theirs = values_by_path(&other_diff);
            let paths = BTreeSet::from_iter(ours.keys().chain(theirs.keys()));
            let edits = paths.into_iter().map(|path| DifferingValue {
                path: path.clone(),
                here: ours.get(path).cloned(),
                there: theirs.get(path).cloned(),
            });
            match Vec::from_iter(edits.filter(|value| value.here != value.there)) {
                _ if diff.problem.or(other_diff.problem).is_some() => PeerDifference::Unknown,
                differing if !differing.is_empty() => PeerDifference::Values(differing),
                _ if has_hidden_values(&diff) || has_hidden_values(&other_diff) => {
                    PeerDifference::Alike
                }
                _ => PeerDifference::Same,
            }
        };
        let mut all: Vec<Peers> = Vec::new();
        for stack in stacks {
            let other =
                plan.resource(stack, &change.address).filter(|other| plan[*other].is_planned());
            let difference = match other.and_then(|other| Some((other, plan[other].kind()?))) {
                None if plan[stack].status.is_ok() => PeerDifference::NoChange,
                None => PeerDifference::Unknown,
                Some((_, kind)) if Some(kind) != change.kind() => PeerDifference::Action(kind),
                // The values of two objects always differ.
                Some(_) if change.action == Action::Delete => PeerDifference::Same,
                Some((other, _)) => compare(other),
            };
            match all.iter_mut().find(|peers| peers.difference == difference) {
                Some(peers) => peers.stacks.push(stack),
                None => all.push(Peers { stacks: vec![stack], first: other, difference }),
            }
        }
        all.sort_by_key(|peers| {
            matches!(peers.difference, PeerDifference::Same | PeerDifference::Alike)
        });
        all
    }

    /// The other environments of the stack of `id`. If names repeat, as in `staging/app` and
    /// `prod/app`, those are the stacks of its name. Otherwise they are all that have its address.
    fn peer_stacks(&self, id: ChangeId) -> Vec<StackId> {
        let (plan, own) = (&self.plan, self.plan.stack_of(id));
        let unit = |stack: StackId| plan[stack].name.as_deref()?.rsplit('/').next();
        let mut seen = HashSet::new();
        let names_repeat =
            !plan.stacks().filter_map(|(stack, _)| unit(stack)).all(|name| seen.insert(name));
        let is_peer = |stack: &StackId| match names_repeat {
            true => unit(*stack) == unit(own),
            false => plan.resource(*stack, &plan[id].address).is_some(),
        };
        plan.stacks()
            .map(|(stack, _)| stack)
            .filter(|stack| *stack != own)
            .filter(is_peer)
            .collect()
    }
}
