//! The dependency graph of a stack: the graph that Terraform prunes when it is given `-target`.
//!
//! Its vertices are blocks, not instances, and an edge leads to what a block depends on. For
//!
//! ```text
//! module "app" { subnet = aws_subnet.a.id }
//! resource "aws_instance" "web" { subnet_id = var.subnet }     # in the module
//! ```
//!
//! the edges are `module.app.aws_instance.web → module.app.var.subnet → aws_subnet.a`. Each module
//! has two more vertices. Everything in it depends on its `ModuleExpand`, which stands for the
//! call's `count`, `for_each` and `depends_on`. Its `ModuleClose` depends on everything in it.
//!
//! The graph is exact only if the input has the source. `GraphOrigin` says what it was built from.

mod build;
mod config_edges;
mod mismatch;
mod state_edges;

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;
use std::sync::OnceLock;

pub use mismatch::Mismatch;

use crate::plan::{
    BlockAddress, Change, ChangeId, Configuration, DeclarationName, ModulePath, Plan, StackId,
};

/// The resources of one stack, those that do not change included.
type Resources<'a> = [(ChangeId, &'a Change)];

/// The graph of each stack of a plan, built when it is first needed.
pub struct Graphs(Vec<OnceLock<Graph>>);

impl Graphs {
    pub fn new(plan: &Plan) -> Self {
        Self(plan.stacks().map(|_| OnceLock::new()).collect())
    }

    pub fn get(&self, plan: &Plan, stack: StackId) -> &Graph {
        self.0[stack.index()].get_or_init(|| Graph::new(plan, stack))
    }
}

/// The graph of one stack.
pub struct Graph {
    pub origin: GraphOrigin,
    /// The configuration that the graph was built from.
    pub configuration: Configuration,
    /// A sign that the source is not the one that was planned, so that the graph may be wrong.
    pub mismatch: Option<Mismatch>,
    vertices: Vec<Vertex>,
    /// The dependencies of each vertex, indexed by `VertexId`.
    edges: Vec<Vec<Edge>>,
    /// The vertex of each resource instance. That is its block, or a `Vertex::Object` if it is an
    /// orphan or deposed.
    resource_vertices: HashMap<ChangeId, VertexId>,
}

/// What a graph was built from, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphOrigin {
    /// The `.tf` files, from a saved plan or `--source`.
    SourceFiles,
    /// The `configuration` of plan JSON, with the edges that its state records.
    Json,
    /// Only the addresses of the changes, so the graph has no dependencies.
    Nothing,
}

/// The index of a vertex in its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexId(usize);

/// Something that Terraform evaluates in one step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Vertex {
    /// A resource block, a local, a variable, an output or a provider.
    Declaration { module: ModulePath, name: DeclarationName },
    /// The expansion of a module's call, which everything in the module waits for.
    ModuleExpand(ModulePath),
    /// The end of a module, which waits for everything in it.
    ModuleClose(ModulePath),
    /// An object that belongs to no block: an orphan, whose block was removed, or a deposed object.
    Object { id: ChangeId, module: ModulePath },
}

/// A dependency of a vertex.
#[derive(Clone, Debug)]
pub struct Edge {
    pub to: VertexId,
    /// The argument that holds the reference, if the edge comes from one.
    pub argument: Option<Box<str>>,
}

/// The result of a breadth-first search: for each vertex that it reached, the one it came from. A
/// start vertex comes from itself.
pub struct Reachable(Vec<Option<VertexId>>);

impl Graph {
    fn empty(source: GraphOrigin, mismatch: Option<Mismatch>) -> Self {
        Self {
            origin: source,
            configuration: Configuration::default(),
            mismatch,
            vertices: Vec::new(),
            edges: Vec::new(),
            resource_vertices: HashMap::new(),
        }
    }

    fn add(&mut self, vertex: Vertex) -> VertexId {
        self.vertices.push(vertex);
        self.edges.push(Vec::new());
        VertexId(self.vertices.len() - 1)
    }

    /// Records that `from` depends on `to`.
    fn link(&mut self, from: VertexId, to: VertexId, argument: Option<&str>) {
        self.edges[from.0].push(Edge { to, argument: argument.map(Box::from) });
    }

    pub fn vertices(&self) -> impl Iterator<Item = (VertexId, &Vertex)> {
        (0..).map(VertexId).zip(&self.vertices)
    }

    pub fn vertex(&self, id: VertexId) -> &Vertex {
        &self.vertices[id.0]
    }

    pub fn edges(&self, id: VertexId) -> &[Edge] {
        &self.edges[id.0]
    }

    /// The vertex that plans a resource change.
    pub fn vertex_of(&self, change: ChangeId) -> Option<VertexId> {
        self.resource_vertices.get(&change).copied()
    }

    /// Finds `starts` and all that they depend on, each by its shortest path.
    pub fn reachable_from(&self, starts: impl IntoIterator<Item = VertexId>) -> Reachable {
        let mut came_from = vec![None; self.vertices.len()];
        let mut pending: VecDeque<_> = starts.into_iter().map(|start| (start, start)).collect();
        while let Some((vertex, from)) = pending.pop_front() {
            if came_from[vertex.0].is_none() {
                came_from[vertex.0] = Some(from);
                pending.extend(self.edges(vertex).iter().map(|edge| (edge.to, vertex)));
            }
        }
        Reachable(came_from)
    }

    /// The vertices that depend on one of `starts`, directly or not.
    pub fn dependents(&self, starts: impl IntoIterator<Item = VertexId>) -> HashSet<VertexId> {
        let mut direct_dependents = vec![Vec::new(); self.vertices.len()];
        for (from, _) in self.vertices() {
            for edge in self.edges(from) {
                direct_dependents[edge.to.0].push(from);
            }
        }
        let (mut pending, mut found) = (Vec::from_iter(starts), HashSet::new());
        while let Some(vertex) = pending.pop() {
            for &dependent in &direct_dependents[vertex.0] {
                if found.insert(dependent) {
                    pending.push(dependent);
                }
            }
        }
        found
    }
}

impl Reachable {
    pub fn contains(&self, vertex: VertexId) -> bool {
        self.0[vertex.0].is_some()
    }

    /// The path from `vertex` back to where the search began.
    pub fn path_back(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> {
        std::iter::successors(Some(vertex), |vertex| self.0[vertex.0].filter(|from| from != vertex))
    }
}

impl Vertex {
    fn declaration(module: &ModulePath, name: DeclarationName) -> Self {
        Self::Declaration { module: module.to_owned(), name }
    }

    pub fn module(&self) -> &ModulePath {
        match self {
            Self::Declaration { module, .. }
            | Self::ModuleExpand(module)
            | Self::ModuleClose(module)
            | Self::Object { module, .. } => module,
        }
    }

    /// The vertex's address, if it is a resource block.
    pub fn block(&self) -> Option<BlockAddress> {
        match self {
            Self::Declaration { module, name: DeclarationName::Resource(name) } => {
                Some(module.block(name))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Vertex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Declaration { module, name } => f.write_str(&module.qualify(&name.to_string())),
            Self::ModuleExpand(module) => write!(f, "the call of {module}"),
            Self::ModuleClose(module) => write!(f, "all of {module}"),
            Self::Object { .. } => f.write_str("an object that is destroyed"),
        }
    }
}
