//! The values that one change gives to others, and those that force its replacement.

use crate::diff::{Diff, Node, Shape};
use crate::hash::hash;
use crate::plan::{Action, Change};

/// Where dependencies are unknown, only these are taken for the origin of a value.
const IDENTIFIERS: &[&str] = &["id", "arn", "self_link", "output"];

#[derive(Default)]
pub struct Flow {
    pub(super) offers: Box<[Offer]>,
    pub(super) needs: Box<[Need]>,
}

pub struct Offer {
    pub passage: Passage,
    pub identifies: bool,
}

pub struct Need {
    pub argument: Box<str>,
    pub passage: Passage,
}

/// The hashes of a value's old and new text, by which it is recognised in another change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Passage {
    pub before: Option<u64>,
    /// `None` if it is unknown.
    pub after: Option<u64>,
}

impl Flow {
    pub fn of(change: &Change, diff: &Diff) -> Self {
        if matches!(change.action, Action::Delete | Action::Forget) || !change.is_planned() {
            return Self::default();
        }
        let (mut offers, mut needs) = (Vec::new(), Vec::new());
        diff.root.for_each_leaf(&mut |leaf| {
            let Some(argument) = leaf.keys().next() else { return };
            let Some(passage) = Passage::of(leaf.node) else { return };
            if leaf.forces_replacement() {
                needs.push(Need { argument: argument.into(), passage });
            }
            if passage.before.is_some() || passage.after.is_some() {
                offers.push(Offer { passage, identifies: IDENTIFIERS.contains(&argument) });
            }
        });
        Self { offers: offers.into(), needs: needs.into() }
    }
}

impl Passage {
    fn of(node: &Node) -> Option<Self> {
        match &node.shape {
            Shape::Scalar { before, after } if after.is_unknown() || after.text().is_some() => {
                let before = before.text().filter(|text| !text.is_empty());
                Some(Self { before: before.map(hash), after: after.text().map(hash) })
            }
            _ if node.becomes_unknown() => Some(Self { before: None, after: None }),
            _ => None,
        }
    }

    /// The same value as a change that creates it offers it.
    pub fn as_created(self) -> Self {
        Self { before: None, ..self }
    }
}
