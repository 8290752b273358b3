//! An index of one stack's changes, by the values that they can explain.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::MOST_CAUSES;
use super::flow::{Need, Offer, Passage};
use crate::graph::{Graph, Node, NodeId};
use crate::plan::{Action, Change, ChangeId, Name, Plan, without_keys};

pub struct Origins<'a> {
    plan: &'a Plan,
    graph: &'a Graph,
    /// The first changes of each selection. More would not be kept.
    changes: HashMap<Selection<'a>, Vec<ChangeId>>,
    /// The module of each block that has a change, without keys.
    modules: HashMap<NodeId, String>,
    /// What `blocks_behind` has found for an argument of a block.
    behind: HashMap<(NodeId, &'a str), Rc<[NodeId]>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Selection<'a> {
    Offering(Scope<'a>, Passage),
    IdentifiedBy(Passage),
    /// Objects that will be new, with this instance key or with any.
    New(Scope<'a>, Option<&'a str>),
}

/// The objects of a block, in one instance of its module or in all.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scope<'a> {
    block: NodeId,
    module: Option<&'a str>,
}

impl<'a> Origins<'a> {
    pub fn new(plan: &'a Plan, graph: &'a Graph) -> Self {
        let (changes, modules, behind) = Default::default();
        Self { plan, graph, changes, modules, behind }
    }

    /// Changes are added in ascending order.
    pub fn add(&mut self, id: ChangeId, offers: impl Iterator<Item = &'a Offer>) {
        let Some(block) = self.graph.owner(id) else { return };
        let Change { address, action, .. } = &self.plan[id];
        self.modules.entry(block).or_insert_with(|| without_keys(address.module()));
        let scopes = [None, Some(address.module())].map(|module| Scope { block, module });
        let mut select = |selection| {
            let first = self.changes.entry(selection).or_default();
            // The change that asks is left out later, so there is room for one more.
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

    /// The changes that give `id` the value that it needs, by the surest evidence there is.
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

    /// Where an argument of `id` may take its value from. An object takes none from the other
    /// instances of its own module.
    fn scopes(&mut self, id: ChangeId, argument: &'a str) -> Vec<Scope<'a>> {
        let Some(owner) = self.graph.owner(id) else { return Vec::new() };
        let known = self.behind.get(&(owner, argument)).cloned();
        let blocks = known.unwrap_or_else(|| self.blocks_behind(owner, argument).into());
        self.behind.insert((owner, argument), Rc::clone(&blocks));
        let scope = |&block| {
            let is_beside = self.modules.get(&block)? == self.modules.get(&owner)?;
            Some(Scope { block, module: is_beside.then(|| self.plan[id].address.module()) })
        };
        blocks.iter().filter_map(scope).collect()
    }

    /// The blocks that an argument takes its value from, through locals, inputs and outputs.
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
