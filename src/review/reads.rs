//! The deferred reads that a change takes values from.
//!
//! An update of `policy` to "known after apply" is the same change whatever the policy will say.
//! The reviewer finds that in the read of its `aws_iam_policy_document`, so the mark covers that.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::OnceLock;

use crate::graph::{Graph, Graphs, Node, NodeId};
use crate::plan::{Action, Address, ChangeId, Mode, Name, Plan, StackId, without_keys};

/// The reads of one `data` block, by their addresses.
type Instances = BTreeMap<String, ChangeId>;

/// Each stack's deferred reads by their blocks, found when they are first needed.
pub struct Reads(Vec<OnceLock<HashMap<NodeId, Instances>>>);

impl Reads {
    pub fn of(plan: &Plan) -> Self {
        Self(plan.stacks().map(|_| OnceLock::new()).collect())
    }

    /// There are none without a configuration, which plan text lacks.
    pub fn used_by(&self, plan: &Plan, graphs: &Graphs, id: ChangeId) -> Vec<ChangeId> {
        let (change, stack) = (&plan[id], plan.stack_of(id));
        if !matches!(change.action, Action::Create | Action::Update | Action::Replace(_)) {
            return Vec::new();
        }
        let blocks = self.0[stack.index()].get_or_init(|| by_block(plan, graphs, stack));
        if blocks.is_empty() {
            return Vec::new();
        }
        let graph = graphs.get(plan, stack);
        let used = sources(graph, graph.owner(id)).into_iter().filter_map(|node| {
            Some(instances_for(&change.address, &graph.node(node).block()?, blocks.get(&node)?))
        });
        used.flatten().collect()
    }
}

fn by_block(plan: &Plan, graphs: &Graphs, stack: StackId) -> HashMap<NodeId, Instances> {
    let mut blocks: HashMap<_, Instances> = HashMap::new();
    for (id, read) in plan.entries_of(stack).filter(|(_, change)| change.action == Action::Read) {
        if let Some(block) = graphs.get(plan, stack).owner(id) {
            blocks.entry(block).or_default().insert(read.address.to_string(), id);
        }
    }
    blocks
}

/// What `block` takes values from. The walk ends at another resource, which has a mark of its own.
fn sources(graph: &Graph, block: Option<NodeId>) -> HashSet<NodeId> {
    let passes_values_on = |node: NodeId| match graph.node(node) {
        Node::Item { name: Name::Block(name), .. } => Address::new(name).mode() == Mode::Data,
        Node::Item { name, .. } => !matches!(name, Name::Provider(_)),
        Node::Done(_) => true,
        Node::Enter(_) | Node::Object { .. } => false,
    };
    let is_output = |node| matches!(graph.node(node), Node::Item { name: Name::Output(_), .. });
    let (mut waiting, mut found) = (Vec::from_iter(block), HashSet::new());
    while let Some(node) = waiting.pop() {
        for edge in graph.edges(node) {
            // A whole module gives only its outputs, though it is waited for in all its parts.
            let only_orders = edge.argument.as_deref() == Some("depends_on")
                || matches!(graph.node(node), Node::Done(_)) && !is_output(edge.to);
            if !only_orders && passes_values_on(edge.to) && found.insert(edge.to) {
                waiting.push(edge.to);
            }
        }
    }
    found
}

/// The instances of `block` in the module instance that it shares with `user`. If one has the key
/// of `user`, the two blocks are taken to go in step, and only that one counts.
fn instances_for(user: &Address, block: &str, instances: &Instances) -> Vec<ChangeId> {
    let modules = user.prefixes().filter(|prefix| prefix.len() <= user.module().len());
    let shared = modules.filter_map(|module| {
        let rest = block.strip_prefix(&without_keys(module))?.strip_prefix('.')?;
        Some((format!("{module}."), rest))
    });
    let (module, rest) = shared.last().unwrap_or((String::new(), block));
    if let Some(id) = instances.get(&format!("{module}{rest}{}", user.key())) {
        return vec![*id];
    }
    let within = instances.range(module.clone()..).take_while(|(own, _)| own.starts_with(&module));
    within.map(|(_, id)| *id).collect()
}
