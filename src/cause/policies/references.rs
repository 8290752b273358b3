//! Finds the deferred policy documents that an argument refers to, without evaluating it.

use foldhash::{HashMap, HashSet};

use crate::graph::{Graph, GraphOrigin, Vertex, VertexId};
use crate::plan::{Address, ChangeId, DeclarationName, Plan, StackId};

/// The type of the data source that makes a policy.
pub const DOCUMENT: &str = "aws_iam_policy_document";

pub struct References<'a> {
    plan: &'a Plan,
    graph: &'a Graph,
    /// The deferred documents of each block, by each key in their addresses, and all under `""`.
    reads: HashMap<(VertexId, &'a str), Vec<ChangeId>>,
    /// The other blocks that change, and so may give unknown values.
    changing: HashSet<VertexId>,
}

/// The documents that an argument may take its value from.
#[derive(Default)]
pub struct Referred {
    pub reads: Vec<ChangeId>,
    /// Whether no other unknown value can reach the argument, and each block gives one document.
    pub is_complete: bool,
}

impl<'a> References<'a> {
    pub fn new(plan: &'a Plan, stack: StackId, graph: &'a Graph) -> Self {
        let (mut reads, mut changing): (HashMap<_, Vec<_>>, HashSet<_>) = Default::default();
        for (id, change) in plan.entries_of(stack).filter(|(_, change)| change.is_planned()) {
            let Some(block) = graph.vertex_of(id) else { continue };
            if change.address.resource_type() == DOCUMENT {
                for key in HashSet::from_iter(keys(&change.address).chain([""])) {
                    reads.entry((block, key)).or_default().push(id);
                }
            } else {
                changing.insert(block);
            }
        }
        Self { plan, graph, reads, changing }
    }

    pub fn of(&self, id: ChangeId, argument: &str) -> Referred {
        let direct = self.search(id, argument);
        // The argument may be `each.value`.
        if direct.reads.is_empty() && direct.is_complete {
            self.search(id, "for_each")
        } else {
            direct
        }
    }

    fn search(&self, id: ChangeId, argument: &str) -> Referred {
        let Some(block) = self.graph.vertex_of(id) else { return Referred::default() };
        let own = self
            .graph
            .edges(block)
            .iter()
            .filter(|edge| edge.argument.as_deref() == Some(argument));
        let mut pending: Vec<_> = own.map(|edge| edge.to).collect();
        let (mut found, mut seen) =
            (Referred { reads: Vec::new(), is_complete: true }, HashSet::default());
        let is_output = |vertex: &VertexId| {
            matches!(
                self.graph.vertex(*vertex),
                Vertex::Declaration { name: DeclarationName::Output(_), .. }
            )
        };
        while let Some(vertex) = pending.pop() {
            let next = self.graph.edges(vertex).iter().map(|edge| edge.to);
            match self.graph.vertex(vertex) {
                _ if !seen.insert(vertex) => {}
                Vertex::Declaration { name: DeclarationName::Resource(_), .. } => {
                    let instances = self.instances(vertex, &self.plan[id].address);
                    found.is_complete &= instances.len() <= 1 && !self.changing.contains(&vertex);
                    found.reads.extend(instances);
                }
                // Plan JSON does not say what a local is.
                Vertex::Declaration { name: DeclarationName::Local(_), .. }
                    if self.graph.origin == GraphOrigin::Json =>
                {
                    found.is_complete = false;
                }
                Vertex::Declaration { .. } => pending.extend(next),
                Vertex::ModuleClose(_) => pending.extend(next.filter(is_output)),
                Vertex::ModuleExpand(_) | Vertex::Object { .. } => {}
            }
        }
        found
    }

    /// The documents of `block` that `user` can reach. If some have a key of its own, the two are
    /// taken to share a `for_each`.
    fn instances(&self, block: VertexId, user: &'a Address) -> Vec<ChangeId> {
        let is_reachable = |id: &ChangeId| {
            !user
                .modules()
                .zip(self.plan[*id].address.modules())
                .any(|(ours, theirs)| ours.is_sibling_of(theirs))
        };
        let innermost_first = Vec::from_iter(keys(user)).into_iter().rev().chain([""]);
        let lists = innermost_first.filter_map(|key| self.reads.get(&(block, key)));
        let mut reachable =
            lists.map(|reads| Vec::from_iter(reads.iter().copied().filter(is_reachable)));
        reachable.find(|reads| !reads.is_empty()).unwrap_or_default()
    }
}

/// The instance keys in `address`, the outermost first.
pub fn keys(address: &Address) -> impl Iterator<Item = &str> {
    address.steps().map(|step| step.key).filter(|key| !key.is_empty())
}
