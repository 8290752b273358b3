//! An index of one stack's changes, by the values that they can explain.

use std::collections::{HashMap, HashSet};

use super::flow::{Need, Offer, Passage};
use crate::graph::{Graph, Node, NodeId};
use crate::plan::{Action, Address, ChangeId, Name, Plan, without_keys};

pub struct Origins<'a> {
    plan: &'a Plan,
    graph: &'a Graph,
    by_value: HashMap<(NodeId, Passage), Vec<ChangeId>>,
    by_identifier: HashMap<Passage, Vec<ChangeId>>,
    /// The objects of each block that will be new, by module instance.
    new_objects: HashMap<NodeId, HashMap<&'a str, Vec<ChangeId>>>,
}

impl<'a> Origins<'a> {
    pub fn new(plan: &'a Plan, graph: &'a Graph) -> Self {
        let (by_value, by_identifier, new_objects) = Default::default();
        Self { plan, graph, by_value, by_identifier, new_objects }
    }

    pub fn add(&mut self, id: ChangeId, offers: impl Iterator<Item = &'a Offer>) {
        let Some(owner) = self.graph.owner(id) else { return };
        for offer in offers {
            self.by_value.entry((owner, offer.passage)).or_default().push(id);
            if offer.identifies {
                self.by_identifier.entry(offer.passage).or_default().push(id);
            }
        }
        let change = &self.plan[id];
        if matches!(change.action, Action::Create | Action::Replace(_) | Action::Read) {
            let by_module = self.new_objects.entry(owner).or_default();
            by_module.entry(change.address.module()).or_default().push(id);
        }
    }

    /// The changes that give `id` the value that it needs, by the surest evidence there is.
    pub fn of(&self, id: ChangeId, need: &Need) -> Vec<ChangeId> {
        let own = &self.plan[id].address;
        let blocks = self.blocks_behind(id, &need.argument);
        let offering = self.offering(need.passage, &blocks, own);
        if !offering.is_empty() {
            return offering;
        }
        if need.passage.before.is_some()
            && let Some(identified) = self.by_identifier.get(&need.passage)
        {
            return identified.clone();
        }
        match need.passage.after {
            Some(_) => self.offering(need.passage.as_created(), &blocks, own),
            None => self.made_anew(&blocks, own),
        }
    }

    fn offering(&self, passage: Passage, blocks: &[NodeId], own: &Address) -> Vec<ChangeId> {
        let offering = blocks.iter().filter_map(|&block| self.by_value.get(&(block, passage)));
        let is_near = |other: &ChangeId| can_see(own, self.plan[*other].address.module());
        offering.flatten().copied().filter(is_near).collect()
    }

    /// The new objects of `blocks`, or if some of them have the key of `own`, only those.
    fn made_anew(&self, blocks: &[NodeId], own: &Address) -> Vec<ChangeId> {
        let mut found = Vec::new();
        for by_module in blocks.iter().filter_map(|block| self.new_objects.get(block)) {
            if let Some(beside) = by_module.get(own.module()) {
                found.extend(beside);
            } else {
                let visible = by_module.iter().filter(|(module, _)| can_see(own, module));
                found.extend(visible.flat_map(|(_, ids)| ids));
            }
        }
        let has_own_key = |other: &ChangeId| self.plan[*other].address.key() == own.key();
        if !own.key().is_empty() && found.iter().any(has_own_key) {
            found.retain(has_own_key);
        }
        found
    }

    /// The blocks that an argument takes its value from, through locals, inputs and outputs.
    fn blocks_behind(&self, id: ChangeId, argument: &str) -> Vec<NodeId> {
        let Some(owner) = self.graph.owner(id) else { return Vec::new() };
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

/// An object takes no values from the other instances of its own module.
fn can_see(own: &Address, module: &str) -> bool {
    module == own.module() || without_keys(module) != without_keys(own.module())
}
