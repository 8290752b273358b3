//! An index of one stack's changes by the values that they produce, for looking up the cause of a
//! replacement in constant time.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::MOST_CAUSES;
use super::flow::{Need, Offer, Passage};
use crate::graph::{Graph, Node, NodeId};
use crate::plan::{Action, Change, ChangeId, ModuleInstance, Name, Plan};

/// The changes of one stack that may cause a replacement.
pub struct Origins<'a> {
    plan: &'a Plan,
    graph: &'a Graph,
    /// The first few changes under each key. More would not be reported.
    changes: HashMap<Selection<'a>, Vec<ChangeId>>,
    /// The blocks that have a change.
    changed_blocks: HashSet<NodeId>,
    /// A cache of `referenced_blocks`, by block and argument.
    behind: HashMap<(NodeId, &'a str), Rc<[NodeId]>>,
}

/// The kinds of evidence under which a change is indexed.
#[derive(PartialEq, Eq, Hash)]
enum Selection<'a> {
    /// The change is in this scope and produces this value.
    Offering(Scope<'a>, Passage),
    /// The change, anywhere in the stack, has this value as an identifier.
    IdentifiedBy(Passage),
    /// The change makes a new object in this scope, with this instance key or with any.
    New(Scope<'a>, Option<&'a str>),
}

/// The instances of a block, in one instance of its module or in all of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scope<'a> {
    block: NodeId,
    module: Option<ModuleInstance<'a>>,
}

impl<'a> Origins<'a> {
    pub fn new(plan: &'a Plan, graph: &'a Graph) -> Self {
        let (changes, changed_blocks, behind) = Default::default();
        Self { plan, graph, changes, changed_blocks, behind }
    }

    /// Indexes a change. Changes must be added in ascending order.
    pub fn add(&mut self, id: ChangeId, offers: impl Iterator<Item = &'a Offer>) {
        let Some(block) = self.graph.owner(id) else { return };
        let Change { address, action, .. } = &self.plan[id];
        self.changed_blocks.insert(block);
        let scopes = [None, Some(address.module())].map(|module| Scope { block, module });
        let mut select = |selection| {
            let first = self.changes.entry(selection).or_default();
            // A change is later removed from its own causes, so one more is kept.
            if first.len() <= MOST_CAUSES && first.last() != Some(&id) {
                first.push(id);
            }
        };
        for offer in offers {
            scopes.iter().for_each(|scope| select(Selection::Offering(*scope, offer.passage)));
            if offer.identifies {
                select(Selection::IdentifiedBy(offer.passage));
            }
        }
        if matches!(action, Action::Create | Action::Replace(_) | Action::Read) {
            for scope in scopes {
                select(Selection::New(scope, None));
                select(Selection::New(scope, Some(address.key())));
            }
        }
    }

    /// The changes that produce a value that `id` consumes, by the strongest evidence that there
    /// is.
    pub fn of(&mut self, id: ChangeId, need: &'a Need) -> Vec<ChangeId> {
        let own = &self.plan[id].address;
        let scopes = self.scopes(id, &need.argument);
        let select = |selection| self.changes.get(&selection).into_iter().flatten().copied();
        let in_scopes = |selection: &dyn Fn(Scope<'a>) -> Selection<'a>| -> Vec<_> {
            scopes.iter().flat_map(|scope| select(selection(*scope))).collect()
        };
        let mut found = in_scopes(&|scope| Selection::Offering(scope, need.passage));
        if found.is_empty() && need.passage.before.is_some() {
            found.extend(select(Selection::IdentifiedBy(need.passage)));
        }
        if found.is_empty() && need.passage.after.is_some() {
            return in_scopes(&|scope| Selection::Offering(scope, need.passage.as_created()));
        }
        if found.is_empty() && !own.key().is_empty() {
            found = in_scopes(&|scope| Selection::New(scope, Some(own.key())));
        }
        if found.is_empty() { in_scopes(&|scope| Selection::New(scope, None)) } else { found }
    }

    /// The scopes from which an argument of `id` may take its value. An object takes none from the
    /// other instances of its own module.
    fn scopes(&mut self, id: ChangeId, argument: &'a str) -> Vec<Scope<'a>> {
        let Some(owner) = self.graph.owner(id) else { return Vec::new() };
        let known = self.behind.get(&(owner, argument)).cloned();
        let blocks = known.unwrap_or_else(|| self.blocks_behind(owner, argument).into());
        self.behind.insert((owner, argument), Rc::clone(&blocks));
        let scope = |&block| {
            self.changed_blocks.get(&block)?;
            let is_beside = self.graph.node(block).module() == self.graph.node(owner).module();
            Some(Scope { block, module: is_beside.then(|| self.plan[id].address.module()) })
        };
        blocks.iter().filter_map(scope).collect()
    }

    /// The blocks that an argument refers to, directly or through locals, variables and outputs.
    fn blocks_behind(&self, owner: NodeId, argument: &str) -> Vec<NodeId> {
        let edges = |node| self.graph.edges(node).iter();
        let own = edges(owner).filter(|edge| edge.argument.as_deref() == Some(argument));
        let mut waiting: Vec<_> = own.map(|edge| edge.to).collect();
        let (mut seen, mut blocks) = (HashSet::new(), Vec::new());
        while let Some(node) = waiting.pop() {
            if !seen.insert(node) {
                continue;
            }
            match self.graph.node(node) {
                Node::Enter(_) => {}
                Node::Item { name: Name::Block(_), .. } => blocks.push(node),
                _ => {
                    let values =
                        edges(node).filter(|edge| edge.argument.as_deref() != Some("depends_on"));
                    waiting.extend(values.map(|edge| edge.to));
                }
            }
        }
        blocks
    }
}
