//! Summarises which values a change produces, and which new values force its replacement. Matching
//! the two across changes finds causes.

use crate::diff::{Diff, DiffNode, Shape};
use crate::hash::hash;
use crate::plan::{Action, Change};

/// Without a dependency graph, only these attributes are accepted as the source of a value.
const IDENTIFIERS: &[&str] = &["id", "arn", "self_link", "output"];

/// The values that one change produces and consumes, as hashes.
#[derive(Default)]
pub struct ValueFlow {
    pub(super) produced: Box<[Produced]>,
    pub(super) consumed: Box<[Consumed]>,
}

/// An attribute that a change gives a new value, which other resources may refer to.
pub struct Produced {
    pub hashes: ValueHashes,
    /// Whether the attribute is one of `IDENTIFIERS`.
    pub is_identifier: bool,
}

/// An argument whose new value may come from another change: one that forces a replacement, or
/// that an update makes unknown.
pub struct Consumed {
    pub argument: Box<str>,
    pub hashes: ValueHashes,
}

/// The hashes of a value's old and new text, by which the same value is recognised in another
/// change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ValueHashes {
    /// `None` if there was no old value, or it was empty or masked.
    pub before: Option<u64>,
    /// `None` if the new value is unknown.
    pub after: Option<u64>,
}

impl ValueFlow {
    pub fn new(change: &Change, diff: &Diff) -> Self {
        if matches!(change.action, Action::Delete | Action::Forget) || !change.is_planned() {
            return Self::default();
        }
        let (mut produced, mut consumed) = (Vec::new(), Vec::new());
        diff.root.for_each_leaf(&mut |leaf| {
            let Some(argument) = leaf.keys().next() else { return };
            let Some(hashes) = ValueHashes::new(leaf.node) else { return };
            let is_lost = change.action == Action::Update && hashes.after.is_none();
            if leaf.forces_replacement() || is_lost && !IDENTIFIERS.contains(&argument) {
                consumed.push(Consumed { argument: argument.into(), hashes });
            }
            if hashes.before.is_some() || hashes.after.is_some() {
                produced.push(Produced { hashes, is_identifier: IDENTIFIERS.contains(&argument) });
            }
        });
        Self { produced: produced.into(), consumed: consumed.into() }
    }
}

impl ValueHashes {
    /// `None` unless the new value is a visible scalar or is unknown.
    fn new(node: &DiffNode) -> Option<Self> {
        match &node.shape {
            Shape::Scalar { before, after } if after.is_unknown() || after.text().is_some() => {
                let before = before.text().filter(|text| !text.is_empty());
                Some(Self { before: before.map(hash), after: after.text().map(hash) })
            }
            _ if node.becomes_unknown() => Some(Self { before: None, after: None }),
            _ => None,
        }
    }

    /// The hashes as they would be in a change that creates the value, and so has no old one.
    pub fn as_created(self) -> Self {
        Self { before: None, ..self }
    }
}
