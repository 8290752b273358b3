//! Facts about a change's values that comparing the old with the new would not show, such as which
//! attribute forces a replacement. They form a tree with the shape of the values.

use std::collections::BTreeMap;

use super::{AttributePath, PathStep, Side};

/// A longer path is truncated, since no value is read to such a depth.
const DEPTH_LIMIT: usize = 128;

/// The annotations of one value, and of the values inside it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    pub forces_replacement: bool,
    /// Whether plan text shows a `~` here, yet prints the old and the new value alike.
    pub has_unprinted_edit: bool,
    /// How plan text pairs the elements of a list. It is kept where the text hides too much for a
    /// diff to pair them again. Each entry is the only side that an element is on, or `None` if it
    /// is on both: `- a`, `+ b`, `c` gives `[Some(Before), Some(After), None]`.
    pub pairing: Vec<Option<Side>>,
    children: BTreeMap<PathStep, Annotations>,
}

impl Annotations {
    /// No annotations, at any depth.
    pub const NONE: &Self = &Self {
        forces_replacement: false,
        has_unprinted_edit: false,
        pairing: Vec::new(),
        children: BTreeMap::new(),
    };

    /// The annotations for the `replace_paths` of a change.
    pub fn from_replace_paths(paths: impl IntoIterator<Item = AttributePath>) -> Self {
        let mut root = Self::default();
        for path in paths {
            let steps = path.into_iter().take(DEPTH_LIMIT);
            steps
                .fold(&mut root, |annotations, step| annotations.children.entry(step).or_default())
                .forces_replacement = true;
        }
        root
    }

    pub fn is_empty(&self) -> bool {
        self == Self::NONE
    }

    /// The annotations of one child. `step` is a closure because most values have no annotations,
    /// and making a step allocates.
    pub fn at(&self, step: impl FnOnce() -> PathStep) -> &Self {
        let found = if self.children.is_empty() { None } else { self.children.get(&step()) };
        found.unwrap_or(Self::NONE)
    }

    /// The keys of the map entries that have annotations.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.children
            .keys()
            .filter_map(|step| if let PathStep::Key(key) = step { Some(key) } else { None })
    }

    /// Merges `inner` into the annotations of one child. `step` is a closure for the same reason as
    /// in `at`.
    pub fn add_child(&mut self, step: impl FnOnce() -> PathStep, inner: Self) {
        if !inner.is_empty() {
            self.children.entry(step()).or_default().merge(inner);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.forces_replacement |= other.forces_replacement;
        self.has_unprinted_edit |= other.has_unprinted_edit;
        if self.pairing.is_empty() {
            self.pairing = other.pairing;
        }
        for (step, inner) in other.children {
            self.add_child(|| step, inner);
        }
    }

    /// Whether `test` holds for these annotations or for those of any value inside.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children.values().any(|inner| inner.any(test))
    }

    /// Whether the value may have changed even if its two sides compare equal: somewhere in it,
    /// plan text shows a `~` without a difference, or both removes and adds elements that it hides.
    pub fn may_have_unprinted_edit(&self) -> bool {
        let sides = [Some(Side::Before), Some(Side::After)];
        self.any(&|inner| {
            inner.has_unprinted_edit || sides.iter().all(|side| inner.pairing.contains(side))
        })
    }
}
