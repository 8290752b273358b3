//! What the configuration says about a change without being evaluated: where its block is, what
//! refers to it, and which provisioners it runs.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use crate::graph::{Graph, Vertex, VertexId};
use crate::plan::{
    Action, Address, Change, ChangeId, DeclarationName, Location, ModulePath, Plan, Reason,
    ResourceMode, Section, StackId,
};

/// The place of the block that declares the object of `change`.
pub fn location<'a>(graph: &'a Graph, change: &Change) -> Option<&'a Location> {
    let module = graph.configuration.modules.get(&change.address.module().path())?;
    let name = match change.section {
        Section::Output => DeclarationName::Output(change.address.to_string()),
        _ => DeclarationName::Resource(change.address.resource().to_owned()),
    };
    module.declarations.get(&name)?.location.as_ref()
}

/// The kinds of the provisioners that applying `change` runs, such as `local-exec`.
pub fn provisioners<'a>(graph: &'a Graph, change: &Change) -> Vec<&'a str> {
    let block = change.address.block();
    let mut modules =
        std::iter::successors(Some(change.address.module().path()), |path| Some(path.caller()?.0));
    let declared_in = |path: ModulePath| {
        graph.configuration.modules.get(&path)?.provisioners.get(block.relative_to(&path)?)
    };
    let creates = matches!(change.action, Action::Create | Action::Replace(_));
    // The engines run no provisioner on an object that is tainted or deposed.
    let destroys = change.action.destroys()
        && change.reason != Some(Reason::Tainted)
        && change.deposed.is_none();
    let all = modules.find_map(declared_in).into_iter().flatten().filter(|_| change.is_planned());
    all.filter(|each| if each.on_destroy { destroys } else { creates })
        .map(|each| each.kind.as_str())
        .collect()
}

/// Finds the resources that refer to a resource, directly or through locals, variables and outputs.
pub struct Dependents {
    referrers: HashMap<VertexId, Vec<VertexId>>,
    /// The instances of each block.
    instances: HashMap<VertexId, Vec<ChangeId>>,
    /// The blocks that refer to each block, found on first use.
    blocks: HashMap<VertexId, OnceLock<Arc<[VertexId]>>>,
}

impl Dependents {
    pub fn new(plan: &Plan, stack: StackId, graph: &Graph) -> Self {
        let mut referrers: HashMap<_, Vec<_>> = HashMap::default();
        for (from, vertex) in graph.vertices() {
            for edge in graph.edges(from) {
                // A reference to a module sees only its outputs, and a provider holds no value.
                let passes_value = match (vertex, graph.vertex(edge.to)) {
                    (Vertex::ModuleClose(_), to) => {
                        matches!(to, Vertex::Declaration { name: DeclarationName::Output(_), .. })
                    }
                    (_, Vertex::Declaration { name: DeclarationName::Provider(_), .. }) => false,
                    _ => true,
                };
                referrers.entry(edge.to).or_default().extend(passes_value.then_some(from));
            }
        }
        let mut instances: HashMap<_, Vec<_>> = HashMap::default();
        for (id, change) in plan.entries_of(stack).filter(|(_, change)| change.deposed.is_none()) {
            if let Some(vertex) =
                graph.vertex_of(id).filter(|_| change.address.mode() != ResourceMode::Other)
            {
                instances.entry(vertex).or_default().push(id);
            }
        }
        let blocks = instances.keys().map(|vertex| (*vertex, OnceLock::new())).collect();
        Self { referrers, instances, blocks }
    }

    /// The blocks that refer to the object of `id`. Within its own modules they have its keys.
    pub fn of(&self, plan: &Plan, graph: &Graph, id: ChangeId) -> Vec<String> {
        let address = &plan[id].address;
        let named =
            |vertex| Some(beside(address, &plan[*self.instances.get(vertex)?.first()?].address));
        let blocks = graph
            .vertex_of(id)
            .map(|vertex| self.referring_blocks(graph, vertex))
            .unwrap_or_default();
        blocks.iter().filter_map(named).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn referring_blocks(&self, graph: &Graph, start: VertexId) -> Arc<[VertexId]> {
        let search = || {
            let (mut pending, mut seen, mut blocks) = (vec![start], HashSet::default(), Vec::new());
            while let Some(vertex) = pending.pop() {
                for &referrer in self
                    .referrers
                    .get(&vertex)
                    .into_iter()
                    .flatten()
                    .filter(|each| seen.insert(**each))
                {
                    match graph.vertex(referrer) {
                        Vertex::Declaration { name: DeclarationName::Resource(_), .. } => {
                            blocks.push(referrer)
                        }
                        _ => pending.push(referrer),
                    }
                }
            }
            blocks.retain(|block| *block != start);
            blocks.into()
        };
        self.blocks
            .get(&start)
            .map(|known| Arc::clone(known.get_or_init(search)))
            .unwrap_or_default()
    }
}

/// The block of `other`, in the instances of those modules that it shares with `address`.
fn beside(address: &Address, other: &Address) -> String {
    let (mut ours, mut is_shared) = (address.steps(), true);
    let step = |theirs: crate::plan::AddressStep| {
        let same = ours.next().filter(|ours| {
            is_shared && ours.name == theirs.name && ours.name.starts_with("module.")
        });
        is_shared = same.is_some();
        format!("{}{}", theirs.name, same.map_or("", |ours| ours.key))
    };
    Vec::from_iter(other.steps().map(step)).join(".")
}

/// The pending changes that defer each read: those of what its block refers to, or `depends_on`.
pub struct PendingChanges<'a> {
    plan: &'a Plan,
    graph: &'a Graph,
    by_block: HashMap<VertexId, Vec<ChangeId>>,
}

impl<'a> PendingChanges<'a> {
    pub fn new(plan: &'a Plan, stack: StackId, graph: &'a Graph) -> Self {
        let mut by_block: HashMap<_, Vec<_>> = HashMap::default();
        let is_pending = |change: &Change| change.is_planned() && change.action != Action::NoOp;
        for (id, _) in plan.entries_of(stack).filter(|(_, change)| is_pending(change)) {
            graph.vertex_of(id).inspect(|vertex| by_block.entry(*vertex).or_default().push(id));
        }
        Self { plan, graph, by_block }
    }

    /// The changes that the block of `read` names itself. With `searches_on`, if there are none, the
    /// nearest that it depends on in any way.
    pub fn before(&self, read: ChangeId, searches_on: bool) -> Vec<ChangeId> {
        let address = &self.plan[read].address;
        let is_near = |id: &ChangeId| {
            let mut modules = address.modules().zip(self.plan[*id].address.modules());
            *id != read && !modules.any(|(ours, theirs)| ours.is_sibling_of(theirs))
        };
        let (mut level, mut seen) =
            (Vec::from_iter(self.graph.vertex_of(read)), HashSet::default());
        while !level.is_empty() {
            let edges = level.iter().flat_map(|vertex| self.graph.edges(*vertex));
            level = edges.map(|edge| edge.to).filter(|to| seen.insert(*to)).collect();
            let changes = level.iter().filter_map(|vertex| self.by_block.get(vertex)).flatten();
            let found: Vec<_> = changes.copied().filter(is_near).collect();
            if !found.is_empty() || !searches_on {
                return found;
            }
        }
        Vec::new()
    }
}
