//! Finds the deferred reads that a change takes values from, so that its mark can cover them.
//!
//! An update of `policy` to "known after apply" looks the same whatever the policy will say. The
//! reviewer sees the real edit in the read of its `aws_iam_policy_document`. So the mark of the
//! update goes stale when that read differs.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::OnceLock;

use crate::graph::{Graph, Graphs, Vertex, VertexId};
use crate::plan::{
    Action, Address, BlockAddress, ChangeId, DeclarationName, Plan, ResourceMode, StackId,
};

/// The reads of one `data` block, by their addresses.
type Instances = BTreeMap<String, ChangeId>;

/// For each stack, its deferred reads by `data` block. They are found on first use.
pub struct DeferredReads(Vec<OnceLock<HashMap<VertexId, Instances>>>);

impl DeferredReads {
    pub fn new(plan: &Plan) -> Self {
        Self(plan.stacks().map(|_| OnceLock::new()).collect())
    }

    /// The deferred reads that the change `id` takes values from. None can be found in plan text,
    /// which lacks the configuration.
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
        let used = sources(graph, graph.vertex_of(id)).into_iter().filter_map(|node| {
            Some(instances_for(&change.address, &graph.vertex(node).block()?, blocks.get(&node)?))
        });
        used.flatten().collect()
    }
}

fn by_block(plan: &Plan, graphs: &Graphs, stack: StackId) -> HashMap<VertexId, Instances> {
    let mut blocks: HashMap<_, Instances> = HashMap::new();
    for (id, read) in plan.entries_of(stack).filter(|(_, change)| change.action == Action::Read) {
        if let Some(block) = graphs.get(plan, stack).vertex_of(id) {
            blocks.entry(block).or_default().insert(read.address.to_string(), id);
        }
    }
    blocks
}

/// The vertices that `block` takes values from. The search stops at another resource, which has a
/// mark of its own.
fn sources(graph: &Graph, block: Option<VertexId>) -> HashSet<VertexId> {
    let passes_values_on = |node: VertexId| match graph.vertex(node) {
        Vertex::Item { name: DeclarationName::Resource(name), .. } => {
            Address::new(name).mode() == ResourceMode::Data
        }
        Vertex::Item { name, .. } => !matches!(name, DeclarationName::Provider(_)),
        Vertex::ModuleClose(_) => true,
        Vertex::ModuleExpand(_) | Vertex::Object { .. } => false,
    };
    let is_output =
        |node| matches!(graph.vertex(node), Vertex::Item { name: DeclarationName::Output(_), .. });
    let (mut waiting, mut found) = (Vec::from_iter(block), HashSet::new());
    while let Some(node) = waiting.pop() {
        for edge in graph.edges(node) {
            // A reference to a whole module waits for all of it, but takes values only from its
            // outputs.
            let only_orders = edge.argument.as_deref() == Some("depends_on")
                || matches!(graph.vertex(node), Vertex::ModuleClose(_)) && !is_output(edge.to);
            if !only_orders && passes_values_on(edge.to) && found.insert(edge.to) {
                waiting.push(edge.to);
            }
        }
    }
    found
}

/// The reads of `block` that `user` may refer to: those in the module instance that the two share.
/// If one has the instance key of `user`, the blocks are assumed to share a `for_each`, and only
/// that one counts.
fn instances_for(user: &Address, block: &BlockAddress, instances: &Instances) -> Vec<ChangeId> {
    let mut shared = user.modules().rev().filter_map(|module| {
        Some((format!("{}.", module.as_str()), block.relative_to(&module.path())?))
    });
    let (module, rest) = shared.next().unwrap_or((String::new(), block.as_str()));
    if let Some(id) = instances.get(&format!("{module}{rest}{}", user.key())) {
        return vec![*id];
    }
    let within =
        instances.range(module.clone()..).take_while(|(instance, _)| instance.starts_with(&module));
    within.map(|(_, id)| *id).collect()
}
