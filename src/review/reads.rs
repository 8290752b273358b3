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
        let blocks = self.0[stack.index()].get_or_init(|| reads_by_block(plan, graphs, stack));
        if blocks.is_empty() {
            return Vec::new();
        }
        let graph = graphs.get(plan, stack);
        let used = value_sources(graph, graph.vertex_of(id)).into_iter().filter_map(|vertex| {
            Some(instances_for(
                &change.address,
                &graph.vertex(vertex).block()?,
                blocks.get(&vertex)?,
            ))
        });
        used.flatten().collect()
    }
}

fn reads_by_block(plan: &Plan, graphs: &Graphs, stack: StackId) -> HashMap<VertexId, Instances> {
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
fn value_sources(graph: &Graph, block: Option<VertexId>) -> HashSet<VertexId> {
    let passes_values_on = |vertex: VertexId| match graph.vertex(vertex) {
        Vertex::Declaration { name: DeclarationName::Resource(name), .. } => {
            Address::new(name).mode() == ResourceMode::Data
        }
        Vertex::Declaration { name, .. } => !matches!(name, DeclarationName::Provider(_)),
        Vertex::ModuleClose(_) => true,
        Vertex::ModuleExpand(_) | Vertex::Object { .. } => false,
    };
    let is_output = |vertex| {
        matches!(graph.vertex(vertex), Vertex::Declaration { name: DeclarationName::Output(_), .. })
    };
    let (mut pending, mut found) = (Vec::from_iter(block), HashSet::new());
    while let Some(vertex) = pending.pop() {
        for edge in graph.edges(vertex) {
            // A reference to a whole module waits for all of it, but takes values only from its
            // outputs.
            let is_ordering_only = edge.argument.as_deref() == Some("depends_on")
                || matches!(graph.vertex(vertex), Vertex::ModuleClose(_)) && !is_output(edge.to);
            if !is_ordering_only && passes_values_on(edge.to) && found.insert(edge.to) {
                pending.push(edge.to);
            }
        }
    }
    found
}

/// The reads of `block` that `consumer` may refer to: those in the module instance that the two
/// share. If one has the instance key of `consumer`, the blocks are assumed to share a `for_each`,
/// and only that one counts.
fn instances_for(consumer: &Address, block: &BlockAddress, instances: &Instances) -> Vec<ChangeId> {
    // The module instances around `consumer` that also hold `block`, innermost first.
    let mut shared_modules = consumer.modules().rev().filter_map(|module| {
        Some((format!("{}.", module.as_str()), block.relative_to(&module.path())?))
    });
    let (module, relative_block) = shared_modules.next().unwrap_or((String::new(), block.as_str()));
    if let Some(id) = instances.get(&format!("{module}{relative_block}{}", consumer.key())) {
        return vec![*id];
    }
    let in_module =
        instances.range(module.clone()..).take_while(|(instance, _)| instance.starts_with(&module));
    in_module.map(|(_, id)| *id).collect()
}
