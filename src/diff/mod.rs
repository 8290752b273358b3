//! From a change's values to a tree of differences in which every secret is hidden.

mod align;
mod compare;
mod decode;
mod fingerprint;
mod lines;
mod marks;
mod node;
mod secrets;
mod strings;
mod words;
mod yaml;

use std::ops::Deref;

pub use align::IDENTIFYING;
pub use fingerprint::{Fingerprint, are_equal, as_told, make_the_same_edit};
pub use node::{Edit, Encoding, Label, Leaf, Line, Node, Remark, Scalar, Shape};
pub use secrets::{REDACTED, Secrets};
pub use words::word_edits;

use crate::plan::{Caveat, Change, Sides, Value};

/// What may be shown or searched. Only this module can make one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Masked<T>(T);

impl<T> Deref for Masked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// All that is shown of one change's values.
#[derive(Clone)]
pub struct Diff {
    pub root: Masked<Node>,
    pub caveat: Option<Caveat>,

    /// The text that the change was read from, if some of it could not be parsed.
    pub unparsed: Option<Masked<String>>,
}

impl Diff {
    pub fn of(change: &Change, secrets: &Secrets) -> Self {
        let sides = change.body.sides();
        let caveat = sides.caveat;

        let unparsed = change.body.original().filter(|_| caveat == Some(Caveat::Unparsed));
        Self {
            root: Masked(compare::sides(sides, change.subject, secrets)),
            caveat,

            unparsed: unparsed.map(|text| secrets.mask(text)),
        }
    }

    /// From what one plan would make of an object to what another would.
    pub fn between(older: &Change, newer: &Change, secrets: &Secrets) -> Self {
        let outcome = |change: &Change| {
            let Sides { mut before, mut after, .. } = change.body.sides();
            marks::spread(&mut before, &mut after, Value::conceal);
            if after == Value::Null { before } else { after }
        };
        let sides = Sides { before: outcome(older), after: outcome(newer), ..Sides::default() };
        Self {
            root: Masked(compare::sides(sides, newer.subject, secrets)),
            caveat: None,
            unparsed: None,
        }
    }

    /// This diff with one secret in the clear, for a user who has asked to see it. `path` goes
    /// child by child from the root. `None` if the input does not hold the secret.
    pub fn revealing(&self, change: &Change, path: &[usize]) -> Option<Self> {
        let mut sides = change.body.sides();
        marks::strip(&mut sides.before);
        marks::strip(&mut sides.after);
        let clear = compare::sides(sides, change.subject, &Secrets::default());
        let mut revealing = self.clone();
        let (mut masked, mut clear) = (&mut revealing.root.0, &clear);
        for at in path {
            masked = masked.children_mut().get_mut(*at)?;
            let facing = |child: &&Node| {
                (child.label.key(), child.label.index())
                    == (masked.label.key(), masked.label.index())
            };
            clear = if masked.label == Label::None {
                clear.children().get(*at)
            } else {
                clear.children().iter().find(facing)
            }?;
        }
        *masked = Node { label: masked.label.clone(), ..clear.clone() };
        Some(revealing).filter(|_| !clear.is_sensitive())
    }
}

#[cfg(test)]
mod tests;
