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
    reference_cache: HashMap<(VertexId, &'a str), Rc<[VertexId]>>,
}

/// The kinds of evidence under which a change is indexed.
#[derive(PartialEq, Eq, Hash)]
enum IndexKey<'a> {
    /// The change is in this scope and produces this value.
    Produces(BlockScope<'a>, ValueHashes),
    /// The change, anywhere in the stack, has this value as an identifier.
    IdentifiedBy(ValueHashes),
    /// The change makes a new object in this scope, with this instance key or with any.
    NewObject(BlockScope<'a>, Option<&'a str>),
}

/// The instances of a block, in one instance of its module or in all of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BlockScope<'a> {
    block: VertexId,
    module: Option<ModuleInstance<'a>>,
}

impl<'a> ProducerIndex<'a> {
    pub fn new(plan: &'a Plan, graph: &'a Graph) -> Self {
        let (changes, changed_blocks, reference_cache) = Default::default();
        Self { plan, graph, changes, changed_blocks, reference_cache }
    }

    /// Indexes a change. Changes must be added in ascending order.
    pub fn add(&mut self, id: ChangeId, produced: impl Iterator<Item = &'a Produced>) {
        let Some(block) = self.graph.vertex_of(id) else { return };
        let Change { address, action, .. } = &self.plan[id];
        self.changed_blocks.insert(block);
        let scopes = [None, Some(address.module())].map(|module| BlockScope { block, module });
        let mut insert = |key| {
            let ids = self.changes.entry(key).or_default();
            // A change is later removed from its own causes, so one more is kept.
            if ids.len() <= MAX_CAUSES && ids.last() != Some(&id) {
                ids.push(id);
            }
        };
        for value in produced {
            scopes.iter().for_each(|scope| insert(IndexKey::Produces(*scope, value.hashes)));
            if value.is_identifier {
                insert(IndexKey::IdentifiedBy(value.hashes));
            }
        }
        if matches!(action, Action::Create | Action::Replace(_) | Action::Read) {
            for scope in scopes {
                insert(IndexKey::NewObject(scope, None));
                insert(IndexKey::NewObject(scope, Some(address.key())));
            }
        }
    }

    /// The changes that produce the value that `id` consumes. The kinds of evidence are tried from
    /// the strongest to the weakest.
    pub fn producers(&mut self, id: ChangeId, consumed: &'a Consumed) -> Vec<ChangeId> {
        let address = &self.plan[id].address;
        let scopes = self.scopes(id, &consumed.argument);
        let look_up = |key| self.changes.get(&key).into_iter().flatten().copied();
        let in_scopes = |key_for: &dyn Fn(BlockScope<'a>) -> IndexKey<'a>| -> Vec<_> {
            scopes.iter().flat_map(|scope| look_up(key_for(*scope))).collect()
        };
        // A block that the argument refers to has the same old and new value.
        let mut found = in_scopes(&|scope| IndexKey::Produces(scope, consumed.hashes));
        // Any change of the stack has them as an identifier. This needs no graph.
        if found.is_empty() && consumed.hashes.before.is_some() {
            found.extend(look_up(IndexKey::IdentifiedBy(consumed.hashes)));
        }
        // The new value is known, so its producer has to show it: a referenced block creates it.
        if found.is_empty() && consumed.hashes.after.is_some() {
            return in_scopes(&|scope| IndexKey::Produces(scope, consumed.hashes.as_created()));
        }
        // The new value is unknown, so it may come from any new object of a referenced block. One
        // with the same instance key is the most likely.
        if found.is_empty() && !address.key().is_empty() {
            found = in_scopes(&|scope| IndexKey::NewObject(scope, Some(address.key())));
        }
        if found.is_empty() { in_scopes(&|scope| IndexKey::NewObject(scope, None)) } else { found }
    }

    /// The scopes from which an argument of `id` may take its value. An object takes none from the
    /// other instances of its own module.
    fn scopes(&mut self, id: ChangeId, argument: &'a str) -> Vec<BlockScope<'a>> {
        let Some(consumer) = self.graph.vertex_of(id) else { return Vec::new() };
        let cached = self.reference_cache.get(&(consumer, argument)).cloned();
        let blocks = cached.unwrap_or_else(|| self.referenced_blocks(consumer, argument).into());
        self.reference_cache.insert((consumer, argument), Rc::clone(&blocks));
        let scope = |&block| {
            self.changed_blocks.get(&block)?;
            let is_same_module =
                self.graph.vertex(block).module() == self.graph.vertex(consumer).module();
            Some(BlockScope {
                block,
                module: is_same_module.then(|| self.plan[id].address.module()),
            })
        };
        blocks.iter().filter_map(scope).collect()
    }

    /// The blocks that an argument refers to, directly or through locals, variables and outputs.
    fn referenced_blocks(&self, consumer: VertexId, argument: &str) -> Vec<VertexId> {
        let edges = |vertex| self.graph.edges(vertex).iter();
        let referenced = edges(consumer).filter(|edge| edge.argument.as_deref() == Some(argument));
        let mut pending: Vec<_> = referenced.map(|edge| edge.to).collect();
        let (mut seen, mut blocks) = (HashSet::new(), Vec::new());
        while let Some(vertex) = pending.pop() {
            if !seen.insert(vertex) {
                continue;
            }
            match self.graph.vertex(vertex) {
                Vertex::ModuleExpand(_) => {}
                Vertex::Declaration { name: DeclarationName::Resource(_), .. } => {
                    blocks.push(vertex)
                }
                _ => {
                    let value_edges =
                        edges(vertex).filter(|edge| edge.argument.as_deref() != Some("depends_on"));
                    pending.extend(value_edges.map(|edge| edge.to));
                }
            }
        }
        blocks
    }
}
