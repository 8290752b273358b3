//! Turns the values of a change into a tree of differences in which every secret is masked.
//!
//! `Secrets` is built once for all stacks. `Diff::new` then compares one change, and masks both the
//! values that the plan flags and any copy of them elsewhere. This is the only way in which values
//! reach the screen, a report, a query or a risk rule.

mod align;
mod compare;
mod decode;
mod finder;
mod fingerprint;
mod lines;
mod maps;
mod mirrors;
mod node;
mod rotation;
mod secrets;
mod sensitivity;
mod similarity;
mod strings;
mod variants;
mod words;
mod yaml;

use std::ops::Deref;

pub use decode::{decode_as, decode_document};
pub use fingerprint::{
    ChangePair, Fingerprint, FingerprintInput, OldValues, differing_action, differing_paths,
    has_only_become_known, make_the_same_edit, short_hash,
};
pub use mirrors::MIRRORS;
pub use node::{DiffLeaf, DiffNode, Edit, EditDetail, Encoding, Label, Scalar, Shape, TextLine};
pub use secrets::{REDACTED, Secrets};
pub use similarity::IDENTIFYING_ATTRIBUTES;
pub use words::{WordEdit, word_edits};

use crate::plan::{BeforeAfter, Change, PathStep, Section, Unmasked, Value, ValueProblem};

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
    pub root: Masked<DiffNode>,
    /// Why the tree may lack some of the values.
    pub problem: Option<ValueProblem>,
    /// The text that the change was read from, if some of it could not be parsed.
    pub unparsed: Option<Masked<String>>,
}

impl Diff {
    pub fn new(change: &Change, secrets: &Secrets) -> Self {
        let sides = change.values.expose().parse();
        let problem = sides.problem;
        let unparsed = match problem {
            Some(ValueProblem::Unparsed) => secrets.mask_original(change),
            _ => None,
        };
        Self { root: Masked(compare::diff_tree(sides, change.section, secrets)), problem, unparsed }
    }

    /// The differences between the results of two plans for one object.
    pub fn between(older: &Change, newer: &Change, secrets: &Secrets) -> Self {
        let sides = BeforeAfter {
            before: resulting_object(older),
            after: resulting_object(newer),
            ..BeforeAfter::default()
        };
        let mut root = compare::diff_tree(sides, newer.section, secrets);
        if older.is_from_text() && older.address != newer.address {
            doubt_secrets(&mut root);
        }
        Self { root: Masked(root), problem: None, unparsed: None }
    }

    /// Records the `pattern` that the unknown value at `path` will fit.
    pub fn expect(&mut self, path: &[PathStep], pattern: &Masked<String>) {
        if let Some(node) = self.unknown_at(path).filter(|node| !node.is_sensitive()) {
            node.expected = Some(pattern.as_str().into());
        }
    }

    /// Shows the unknown document at `path` as it is expected to change.
    pub fn expect_document(
        &mut self,
        path: &[PathStep],
        document: &Unmasked<BeforeAfter>,
        secrets: &Secrets,
    ) {
        let Some(node) = self.unknown_at(path) else { return };
        let compared = compare::diff_tree(document.expose().clone(), Section::Output, secrets);
        *node = DiffNode {
            label: node.label.clone(),
            edit: node.edit,
            forces_replacement: node.forces_replacement,
            encodings: vec![Encoding::Json],
            detail: Some(EditDetail::Expected),
            ..compared
        };
    }

    /// This diff with one more attribute, whose two `sides` are made of its own masked values.
    pub fn with_attribute(&self, name: &str, [before, after]: [Value; 2]) -> Self {
        let sides = BeforeAfter { before, after, ..BeforeAfter::default() };
        let node = compare::diff_tree(sides, Section::Output, &Secrets::default());
        let mut diff = self.clone();
        if let Shape::Map(attributes) = &mut diff.root.0.shape {
            attributes.push(DiffNode { label: Label::Key(name.to_owned()), ..node });
        }
        diff
    }

    /// The node at `path`, if it becomes unknown and holds no secret.
    fn unknown_at(&mut self, path: &[PathStep]) -> Option<&mut DiffNode> {
        let node = path.iter().try_fold(&mut self.root.0, |parent, step| {
            parent.new_side().children_mut().iter_mut().find(|child| match (&child.label, step) {
                (Label::Key(key), PathStep::Key(wanted)) => key == wanted,
                (Label::Element { after, .. }, PathStep::Index(wanted)) => *after == Some(*wanted),
                _ => false,
            })
        });
        let is_secret =
            |node: &DiffNode| matches!(&node.shape, Shape::Scalar { .. }) && node.is_sensitive();
        node.filter(|node| {
            let is_hidden = is_secret(node) || node.children().iter().any(is_secret);
            node.becomes_unknown() && !is_hidden
        })
    }

    /// A copy of this diff with one secret unmasked, for a user who has asked to see it. `path`
    /// leads from the root to the secret, as indexes into `DiffNode::children`. `None` if the input
    /// does not hold the secret.
    pub fn with_secret_revealed(&self, change: &Change, path: &[usize]) -> Option<Unmasked<Self>> {
        let mut sides = change.values.expose().parse();
        sides.before = sensitivity::stripped(sides.before);
        sides.after = sensitivity::stripped(sides.after);
        let unmasked = compare::diff_tree(sides, change.section, &Secrets::default());
        let mut revealed = self.clone();
        let (mut masked, mut unmasked) = (&mut revealed.root.0, &unmasked);
        for index in path {
            masked = masked.children_mut().get_mut(*index)?;
            unmasked = matching_child(unmasked, &masked.label, *index)?;
        }
        // Plan text never prints a secret, so its value is still a placeholder here.
        if unmasked.is_sensitive() {
            return None;
        }
        *masked = DiffNode { label: masked.label.clone(), ..unmasked.clone() };
        Some(Unmasked::new(revealed))
    }
}

/// Marks each secret as one that may differ. Plan text has only a placeholder for it.
fn doubt_secrets(node: &mut DiffNode) {
    if node.edit == Edit::Same && node.is_sensitive() {
        node.edit = Edit::Changed;
        node.detail = node.children().is_empty().then_some(EditDetail::NotPrinted);
    }
    node.children_mut().iter_mut().for_each(doubt_secrets);
}

/// The object as `change` leaves it, or as it was if the change removes it.
fn resulting_object(change: &Change) -> Value {
    let BeforeAfter { mut before, mut after, .. } = change.values.expose().parse();
    sensitivity::propagate(&mut before, &mut after, Value::set_sensitive);
    if after == Value::Null { before } else { after }
}

/// The child of `parent` with the key or index of `label`. If `label` has neither, the child at
/// `position`.
fn matching_child<'a>(
    parent: &'a DiffNode,
    label: &Label,
    position: usize,
) -> Option<&'a DiffNode> {
    if *label == Label::None {
        return parent.children().get(position);
    }
    let mut children = parent.children().iter();
    children.find(|child| child.label.key() == label.key() && child.label.index() == label.index())
}

#[cfg(test)]
mod tests;
