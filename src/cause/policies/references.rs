//! Finds the deferred policy documents that an argument refers to, without evaluating it.

use foldhash::{HashMap, HashSet};

use crate::graph::{Graph, GraphOrigin, Vertex, VertexId};
use crate::plan::{Action, Address, Change, ChangeId, DeclarationName, Plan, Reference, StackId};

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
            if is_deferred_document(change) {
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
        let mut is_by_key = argument == "for_each" || self.uses_own_key(block, argument);
        while let Some(vertex) = pending.pop() {
            is_by_key |= self.uses_own_key(vertex, "");
            let next = self.graph.edges(vertex).iter().map(|edge| edge.to);
            match self.graph.vertex(vertex) {
                _ if !seen.insert(vertex) => {}
                Vertex::Declaration { name: DeclarationName::Resource(_), .. } => {
                    let instances = self.instances(vertex, &self.plan[id].address, is_by_key);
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

    /// Whether the `argument` of a block, or what a module's call gives a variable, may index by
    /// `each.key` or `count.index`. Only plan JSON says so.
    fn uses_own_key(&self, vertex: VertexId, argument: &str) -> bool {
        let modules = &self.graph.configuration.modules;
        let found = || match self.graph.vertex(vertex) {
            Vertex::Declaration { module, name: DeclarationName::Variable(name) } => {
                let (caller, call) = module.caller()?;
                modules.get(&caller)?.calls.get(call)?.arguments.get(name)
            }
            Vertex::Declaration { module, name } => {
                modules.get(module)?.declarations.get(name)?.arguments.get(argument)
            }
            _ => None,
        };
        let is_key = |each: &Reference| matches!(each, Reference::Declaration(DeclarationName::Resource(name)) if name == "each.key" || name == "count.index");
        self.graph.origin != GraphOrigin::Json
            || found().is_some_and(|argument| argument.references.iter().any(is_key))
    }

    /// The documents of `block` that `user` can reach. With `is_by_key`, if some have a key of its
    /// own, only those.
    fn instances(&self, block: VertexId, user: &'a Address, is_by_key: bool) -> Vec<ChangeId> {
        let is_reachable = |id: &ChangeId| {
            !user
                .modules()
                .zip(self.plan[*id].address.modules())
                .any(|(ours, theirs)| ours.is_sibling_of(theirs))
        };
        let is_in_module_of = |key: &str| {
            let path = self.graph.vertex(block).module();
            user.modules()
                .any(|module| module.as_str().ends_with(key) && module.path().contains(path))
        };
        let innermost_first = Vec::from_iter(keys(user)).into_iter().rev();
        let innermost_first =
            innermost_first.filter(|key| is_by_key || is_in_module_of(key)).chain([""]);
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

pub fn is_deferred_document(change: &Change) -> bool {
    change.action == Action::Read && change.address.resource_type() == DOCUMENT
}
