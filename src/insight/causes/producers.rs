//! An index of one stack's changes by the values that they produce, for looking up the cause of a
//! replacement in constant time.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::MAX_CAUSES;
use super::flow::{Consumed, Produced, ValueHashes};
use crate::graph::{Graph, Vertex, VertexId};
use crate::plan::{Action, Change, ChangeId, DeclarationName, ModuleInstance, Plan};

/// The changes of one stack that may cause a replacement.
pub struct ProducerIndex<'a> {
    plan: &'a Plan,
    graph: &'a Graph,
    /// The first few changes under each key. More would not be reported.
    changes: HashMap<IndexKey<'a>, Vec<ChangeId>>,
    /// The blocks that have a change.
    changed_blocks: HashSet<VertexId>,
    /// A cache of `referenced_blocks`, by block and argument.
    behind: HashMap<(VertexId, &'a str), Rc<[VertexId]>>,
}

/// The kinds of evidence under which a change is indexed.
#[derive(PartialEq, Eq, Hash)]
enum IndexKey<'a> {
    /// The change is in this scope and produces this value.
    Offering(BlockScope<'a>, ValueHashes),
    /// The change, anywhere in the stack, has this value as an identifier.
    IdentifiedBy(ValueHashes),
    /// The change makes a new object in this scope, with this instance key or with any.
    New(BlockScope<'a>, Option<&'a str>),
}

/// The instances of a block, in one instance of its module or in all of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BlockScope<'a> {
    block: VertexId,
    module: Option<ModuleInstance<'a>>,
}

impl<'a> ProducerIndex<'a> {
    pub fn new(plan: &'a Plan, graph: &'a Graph) -> Self {
        let (changes, changed_blocks, behind) = Default::default();
        Self { plan, graph, changes, changed_blocks, behind }
    }

    /// Indexes a change. Changes must be added in ascending order.
    pub fn add(&mut self, id: ChangeId, offers: impl Iterator<Item = &'a Produced>) {
        let Some(block) = self.graph.vertex_of(id) else { return };
        let Change { address, action, .. } = &self.plan[id];
        self.changed_blocks.insert(block);
        let scopes = [None, Some(address.module())].map(|module| BlockScope { block, module });
        let mut select = |selection| {
            let first = self.changes.entry(selection).or_default();
            // A change is later removed from its own causes, so one more is kept.
            if first.len() <= MAX_CAUSES && first.last() != Some(&id) {
                first.push(id);
            }
        };
        for offer in offers {
            scopes.iter().for_each(|scope| select(IndexKey::Offering(*scope, offer.passage)));
            if offer.identifies {
                select(IndexKey::IdentifiedBy(offer.passage));
            }
        }
        if matches!(action, Action::Create | Action::Replace(_) | Action::Read) {
            for scope in scopes {
                select(IndexKey::New(scope, None));
                select(IndexKey::New(scope, Some(address.key())));
            }
        }
    }

    /// The changes that produce a value that `id` consumes, by the strongest evidence that there
    /// is.
    pub fn producers(&mut self, id: ChangeId, need: &'a Consumed) -> Vec<ChangeId> {
        let address = &self.plan[id].address;
        let scopes = self.scopes(id, &need.argument);
        let select = |selection| self.changes.get(&selection).into_iter().flatten().copied();
        let in_scopes = |selection: &dyn Fn(BlockScope<'a>) -> IndexKey<'a>| -> Vec<_> {
            scopes.iter().flat_map(|scope| select(selection(*scope))).collect()
        };
        let mut found = in_scopes(&|scope| IndexKey::Offering(scope, need.passage));
        if found.is_empty() && need.passage.before.is_some() {
            found.extend(select(IndexKey::IdentifiedBy(need.passage)));
        }
        if found.is_empty() && need.passage.after.is_some() {
            return in_scopes(&|scope| IndexKey::Offering(scope, need.passage.as_created()));
        }
        if found.is_empty() && !address.key().is_empty() {
            found = in_scopes(&|scope| IndexKey::New(scope, Some(address.key())));
        }
        if found.is_empty() { in_scopes(&|scope| IndexKey::New(scope, None)) } else { found }
    }

    /// The scopes from which an argument of `id` may take its value. An object takes none from the
    /// other instances of its own module.
    fn scopes(&mut self, id: ChangeId, argument: &'a str) -> Vec<BlockScope<'a>> {
        let Some(owner) = self.graph.vertex_of(id) else { return Vec::new() };
        let known = self.behind.get(&(owner, argument)).cloned();
        let blocks = known.unwrap_or_else(|| self.referenced_blocks(owner, argument).into());
        self.behind.insert((owner, argument), Rc::clone(&blocks));
        let scope = |&block| {
            self.changed_blocks.get(&block)?;
            let is_beside = self.graph.vertex(block).module() == self.graph.vertex(owner).module();
            Some(BlockScope { block, module: is_beside.then(|| self.plan[id].address.module()) })
        };
        blocks.iter().filter_map(scope).collect()
    }

    /// The blocks that an argument refers to, directly or through locals, variables and outputs.
    fn referenced_blocks(&self, owner: VertexId, argument: &str) -> Vec<VertexId> {
        let edges = |node| self.graph.edges(node).iter();
        let referenced = edges(owner).filter(|edge| edge.argument.as_deref() == Some(argument));
        let mut waiting: Vec<_> = referenced.map(|edge| edge.to).collect();
        let (mut seen, mut blocks) = (HashSet::new(), Vec::new());
        while let Some(node) = waiting.pop() {
            if !seen.insert(node) {
                continue;
            }
            match self.graph.vertex(node) {
                Vertex::ModuleExpand(_) => {}
                Vertex::Item { name: DeclarationName::Resource(_), .. } => blocks.push(node),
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
