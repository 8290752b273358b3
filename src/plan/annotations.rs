//! What a plan says about a change's values that comparing them would not show.

use std::collections::BTreeMap;

use super::{Path, Side, Step};

/// A longer path is cut here. No value is read to such a depth.
const DEPTH_LIMIT: usize = 128;

/// The annotations of one value, and of those inside it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    pub forces_replacement: bool,
    /// Whether plan text marks an edit here of which it prints both sides alike.
    pub hides_edit: bool,
    /// The elements as plan text pairs them, where it hides too much to pair them anew: for each,
    /// the only side that it is on, or `None` if it is on both.
    pub pairing: Vec<Option<Side>>,
    below: BTreeMap<Step, Annotations>,
}

impl Annotations {
    pub const NONE: &Self = &Self {
        forces_replacement: false,
        hides_edit: false,
        pairing: Vec::new(),
        below: BTreeMap::new(),
    };

    pub fn forcing(paths: impl IntoIterator<Item = Path>) -> Self {
        let mut root = Self::default();
        for path in paths {
            let steps = path.into_iter().take(DEPTH_LIMIT);
            steps
                .fold(&mut root, |at, step| at.below.entry(step).or_default())
                .forces_replacement = true;
        }
        root
    }

    pub fn is_empty(&self) -> bool {
        self == Self::NONE
    }

    pub fn at(&self, step: impl FnOnce() -> Step) -> &Self {
        let found = if self.below.is_empty() { None } else { self.below.get(&step()) };
        found.unwrap_or(Self::NONE)
    }

    /// The entries of a map that have annotations.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.below
            .keys()
            .filter_map(|step| if let Step::Key(key) = step { Some(key) } else { None })
    }

    pub fn add_below(&mut self, step: impl FnOnce() -> Step, inner: Self) {
        if !inner.is_empty() {
            self.below.entry(step()).or_default().merge(inner);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.forces_replacement |= other.forces_replacement;
        self.hides_edit |= other.hides_edit;
        if self.pairing.is_empty() {
            self.pairing = other.pairing;
        }
        for (step, inner) in other.below {
            self.add_below(|| step, inner);
        }
    }

    /// Whether `test` holds for these annotations or for some below them.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.below.values().any(|inner| inner.any(test))
    }

    /// Whether there is an edit, here or below, that two equal values would not rule out.
    pub fn may_hide_edit(&self) -> bool {
        let sides = [Some(Side::Before), Some(Side::After)];
        self.any(&|at| at.hides_edit || sides.iter().all(|side| at.pairing.contains(side)))
    }
}
