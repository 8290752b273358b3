//! Turns the values of a change into a tree of differences in which every secret is hidden.
//!
//! `Secrets` is built once for all stacks. `Diff::new` then compares one change, and masks both the
//! values that the plan flags and any copy of them elsewhere. This is the only way in which values
//! reach the screen, a report, a query or a risk rule.

mod align;
mod compare;
mod decode;
mod finder;
mod fingerprint;
mod likeness;
mod lines;
mod maps;
mod mirrors;
mod node;
mod rotation;
mod secrets;
mod sensitivity;
mod spellings;
mod strings;
mod words;
mod yaml;

use std::ops::Deref;

pub use fingerprint::{
    Fingerprint, OldValues, Reviewed, Versions, differing_action, differing_paths,
    make_the_same_edit, short_hash,
};
pub use likeness::IDENTIFYING;
pub use node::{Edit, Encoding, Label, Leaf, Node, Remark, Scalar, Shape, TextLine};
pub use secrets::{REDACTED, Secrets};
pub use words::{WordEdit, word_edits};

use crate::plan::{Caveat, Change, Sides, Unmasked, Value};

/// A value from which secrets have been removed, so that it may be shown or searched. Only this
/// module can make one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Masked<T>(T);

impl<T> Deref for Masked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// The masked differences of one change.
#[derive(Clone)]
pub struct Diff {
    pub root: Masked<Node>,
    pub caveat: Option<Caveat>,
    /// The text that the change was read from, if some of it could not be parsed.
    pub unparsed: Option<Masked<String>>,
}

impl Diff {
    pub fn of(change: &Change, secrets: &Secrets) -> Self {
        let sides = change.body.expose().sides();
        let caveat = sides.caveat;
        let unparsed = match caveat {
            Some(Caveat::Unparsed) => secrets.mask_original(change),
            _ => None,
        };
        Self { root: Masked(compare::sides(sides, change.subject, secrets)), caveat, unparsed }
    }

    /// The differences between the results of two plans for one object.
    pub fn between(older: &Change, newer: &Change, secrets: &Secrets) -> Self {
        let sides = Sides { before: outcome(older), after: outcome(newer), ..Sides::default() };
        Self {
            root: Masked(compare::sides(sides, newer.subject, secrets)),
            caveat: None,
            unparsed: None,
        }
    }

    /// This diff with one secret in the clear, for a user who has asked to see it. `path` goes
    /// child by child from the root. `None` if the input does not hold the secret.
    pub fn revealing(&self, change: &Change, path: &[usize]) -> Option<Unmasked<Self>> {
        let mut sides = change.body.expose().sides();
        sides.before = sensitivity::stripped(sides.before);
        sides.after = sensitivity::stripped(sides.after);
        let clear = compare::sides(sides, change.subject, &Secrets::default());
        let mut revealing = self.clone();
        let (mut masked, mut clear) = (&mut revealing.root.0, &clear);
        for at in path {
            masked = masked.children_mut().get_mut(*at)?;
            clear = counterpart(clear, &masked.label, *at)?;
        }
        if clear.is_sensitive() {
            return None;
        }
        *masked = Node { label: masked.label.clone(), ..clear.clone() };
        Some(Unmasked::new(revealing))
    }
}

/// The object as `change` leaves it, or as it was if the change removes it.
fn outcome(change: &Change) -> Value {
    let Sides { mut before, mut after, .. } = change.body.expose().sides();
    sensitivity::spread(&mut before, &mut after, Value::conceal);
    if after == Value::Null { before } else { after }
}

/// The child of `parent` with the key or index of `label`. If `label` has neither, the child with
/// index `at`.
fn counterpart<'a>(parent: &'a Node, label: &Label, at: usize) -> Option<&'a Node> {
    if *label == Label::None {
        return parent.children().get(at);
    }
    let mut children = parent.children().iter();
    children.find(|child| child.label.key() == label.key() && child.label.index() == label.index())
}

#[cfg(test)]
mod tests;
