//! Finds the edits between two versions of a source, and tags the nodes that they touch. The
//! evaluator then carries each tag to all that the node has a part in.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::eval::syntax::{EditId, Expr, Node, Op};
use crate::eval::{Origin, Reached, Role};

/// The edits between two versions of a source.
#[derive(Default)]
pub struct Edits(RefCell<Vec<Edit>>);

/// One smallest part of the source that differs.
#[derive(Clone)]
pub enum Edit {
    Changed(Expr),
    Added(Expr),
    /// `from` is what held the node `old`, in the new source. It is `None` for a declaration.
    Removed {
        old: Expr,
        from: Option<Expr>,
    },
}

impl Edits {
    pub fn get(&self, id: EditId) -> Edit {
        self.0.borrow()[id.0].clone()
    }

    /// Tags the edits between the declarations of a module, or between the values of variables.
    pub fn tag_declarations(&self, old: &BTreeMap<String, Expr>, new: &BTreeMap<String, Expr>) {
        for (name, new) in new {
            self.tag_either(old.get(name), Some(new), None);
        }
        for (_, old) in old.iter().filter(|(name, _)| !new.contains_key(*name)) {
            self.tag_either(Some(old), None, None);
        }
    }

    /// Tags the edits between two nodes, of which one may be missing from its parent `within`.
    pub fn tag_either(&self, old: Option<&Expr>, new: Option<&Expr>, within: Option<&Expr>) {
        match (old, new) {
            (Some(old), Some(new)) => self.tag(old, new),
            (None, Some(new)) => self.add(Edit::Added(Rc::clone(new)), &[new]),
            (Some(old), None) => {
                self.add(Edit::Removed { old: Rc::clone(old), from: within.cloned() }, &[old])
            }
            (None, None) => {}
        }
    }

    fn tag(&self, old: &Expr, new: &Expr) {
        // A reference is evaluated in one step, so a tag inside it would be missed.
        let is_reference =
            |node: &Node| matches!(node.op, Op::Attribute(_)) && node.reference().is_some();
        let has_other_base =
            new.op == Op::Index && old.args.first().map(|base| base.hash) != Some(new.args[0].hash);
        match &new.op {
            _ if old.hash == new.hash => {}
            _ if old.op != new.op || is_reference(new) || has_other_base => {
                self.add(Edit::Changed(Rc::clone(new)), &[old, new])
            }
            Op::Object | Op::Body => {
                let by_key = |node: &Expr| {
                    node.args.iter().map(|entry| (entry.args[0].hash, Rc::clone(entry))).collect()
                };
                let (olds, news): (HashMap<_, _>, HashMap<_, _>) = (by_key(old), by_key(new));
                for entry in &new.args {
                    self.tag_either(olds.get(&entry.args[0].hash), Some(entry), Some(new));
                }
                for entry in old.args.iter().filter(|entry| !news.contains_key(&entry.args[0].hash))
                {
                    self.tag_either(Some(entry), None, Some(new));
                }
            }
            _ => self.tag_sequence(old, new),
        }
    }

    fn tag_sequence(&self, old: &Expr, new: &Expr) {
        let hashes = |node: &Expr| Vec::from_iter(node.args.iter().map(|arg| arg.hash));
        for step in capture_diff_slices(Algorithm::Myers, &hashes(old), &hashes(new)) {
            let (tag, olds, news) = step.as_tag_tuple();
            let (olds, news) = (&old.args[olds], &new.args[news]);
            for at in (0..olds.len().max(news.len())).filter(|_| tag != DiffTag::Equal) {
                self.tag_either(olds.get(at), news.get(at), Some(new));
            }
        }
    }

    fn add(&self, edit: Edit, nodes: &[&Expr]) {
        let mut all = self.0.borrow_mut();
        // A module that is called twice is compared twice.
        if nodes.iter().any(|node| node.edit.get().is_none()) {
            nodes.iter().for_each(|node| node.edit.set(Some(EditId(all.len()))));
            all.push(edit);
        }
    }

    /// The edits among `origins`, each with its role.
    pub fn among<'a>(
        &self,
        origins: impl Iterator<Item = Reached<'a>>,
    ) -> impl Iterator<Item = (Role, EditId)> {
        origins.filter_map(|reached| match reached.origin {
            Origin::Node(node) | Origin::Step(node) => Some((reached.role, node.edit.get()?)),
            // An element that only has another value is still there for the same reason.
            Origin::Element(node) => {
                let id = node.edit.get().filter(|id| !matches!(self.get(*id), Edit::Changed(_)))?;
                Some((reached.role, id))
            }
            _ => None,
        })
    }

    /// Of the `found` edits, those that bear on a value. One that only could have, or that only
    /// hands the value on, as a new argument of a module does, counts if there is no other.
    pub fn closest(&self, found: impl IntoIterator<Item = (Role, EditId)>) -> Vec<EditId> {
        let ranked = found
            .into_iter()
            .map(|(role, id)| ((role == Role::Context, self.get(id).only_hands_on()), id));
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        ranked.dedup();
        let best = ranked.first().map(|(rank, _)| *rank);
        ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, id)| id).collect()
    }
}

impl Edit {
    /// The node that was changed, added or removed.
    pub fn node(&self) -> &Expr {
        let (Self::Changed(node) | Self::Added(node) | Self::Removed { old: node, .. }) = self;
        node
    }

    fn only_hands_on(&self) -> bool {
        let node = self.node();
        let is_interface = node.key().is_some_and(|name| name.starts_with("output."));
        let is_reference =
            !matches!(node.value().op, Op::Literal(_)) && node.value().reference().is_some();
        node.parent().is_none() && is_interface || is_reference && node.op == Op::Entry
    }
}
