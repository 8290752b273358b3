//! The dependency graph that the engine prunes when it is given targets.

mod build;
mod declared;
mod fit;
mod recorded;

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;
use std::sync::OnceLock;

use crate::plan::{Change, ChangeId, Name, Plan, StackId, within};

/// The resources of one stack, those that do not change included.
type Resources<'a> = [(ChangeId, &'a Change)];

/// The graph of each stack of a plan, built when it is first needed.
pub struct Graphs(Vec<OnceLock<Graph>>);

impl Graphs {
    pub fn of(plan: &Plan) -> Self {
        Self(plan.stacks().map(|_| OnceLock::new()).collect())
    }

    pub fn get(&self, plan: &Plan, stack: StackId) -> &Graph {
        self.0[stack.index()].get_or_init(|| Graph::of(plan, stack))
    }
}

pub struct Graph {
    pub basis: Basis,
    /// Why it may differ from the engine's, beyond what its basis cannot tell.
    pub doubts: Vec<String>,
    nodes: Vec<Node>,
    edges: Vec<Vec<Edge>>,
    /// Each resource's block, or its own node if it is an orphan or deposed.
    owners: HashMap<ChangeId, NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Source,
    /// The `configuration` of plan JSON, with the edges that its state records.
    Json,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Item {
        module: String,
        name: Name,
    },
    /// What a module's call waits for before anything in the module can begin.
    Enter(String),
    /// Everything in a module.
    Done(String),
    /// An object whose block is gone, or a deposed one.
    Object {
        id: ChangeId,
        module: String,
    },
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub to: NodeId,
    /// The argument of a block that it comes from.
    pub argument: Option<Box<str>>,
}

/// The nodes that a walk has come to, each with the one that it came from.
pub struct Walk(Vec<Option<NodeId>>);

impl Graph {
    fn empty(basis: Basis, doubts: Vec<String>) -> Self {
        Self { basis, doubts, nodes: Vec::new(), edges: Vec::new(), owners: HashMap::new() }
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.edges.push(Vec::new());
        NodeId(self.nodes.len() - 1)
    }

    fn link(&mut self, from: NodeId, to: NodeId, argument: Option<&str>) {
        self.edges[from.0].push(Edge { to, argument: argument.map(Box::from) });
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        (0..).map(NodeId).zip(&self.nodes)
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }

    pub fn edges(&self, id: NodeId) -> &[Edge] {
        &self.edges[id.0]
    }

    pub fn owner(&self, change: ChangeId) -> Option<NodeId> {
        self.owners.get(&change).copied()
    }

    /// All that `starts` depend on, by the shortest way, and `starts` themselves.
    pub fn walk(&self, starts: impl IntoIterator<Item = NodeId>) -> Walk {
        let mut came_from = vec![None; self.nodes.len()];
        let mut waiting: VecDeque<_> = starts.into_iter().map(|start| (start, start)).collect();
        while let Some((node, from)) = waiting.pop_front() {
            if came_from[node.0].is_none() {
                came_from[node.0] = Some(from);
                waiting.extend(self.edges(node).iter().map(|edge| (edge.to, node)));
            }
        }
        Walk(came_from)
    }

    /// All that depends on one of `starts`, directly or not.
    pub fn dependents(&self, starts: impl IntoIterator<Item = NodeId>) -> HashSet<NodeId> {
        let mut direct = vec![Vec::new(); self.nodes.len()];
        for (from, _) in self.nodes() {
            for edge in self.edges(from) {
                direct[edge.to.0].push(from);
            }
        }
        let (mut waiting, mut found) = (Vec::from_iter(starts), HashSet::new());
        while let Some(node) = waiting.pop() {
            for &dependent in &direct[node.0] {
                if found.insert(dependent) {
                    waiting.push(dependent);
                }
            }
        }
        found
    }
}

impl Walk {
    pub fn has(&self, node: NodeId) -> bool {
        self.0[node.0].is_some()
    }

    /// From `node` back to where the walk began.
    pub fn way_back(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |node| self.0[node.0].filter(|from| from != node))
    }
}

impl Node {
    fn item(module: &str, name: Name) -> Self {
        Self::Item { module: module.to_owned(), name }
    }

    pub fn module(&self) -> &str {
        match self {
            Self::Item { module, .. }
            | Self::Enter(module)
            | Self::Done(module)
            | Self::Object { module, .. } => module,
        }
    }

    /// Its address, if it is a block.
    pub fn block(&self) -> Option<String> {
        match self {
            Self::Item { module, name: Name::Block(name) } => Some(within(module, name)),
            _ => None,
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Item { module, name } => f.write_str(&within(module, &name.to_string())),
            Self::Enter(module) => write!(f, "the call of {module}"),
            Self::Done(module) => write!(f, "all of {module}"),
            Self::Object { .. } => f.write_str("an object that is destroyed"),
        }
    }
}
