//! From a stack's configuration and state to nodes and edges.

use std::collections::HashMap;

use super::fit::misfits;
use super::{Basis, Edge, Graph, Node, NodeId};
use crate::plan::{
    Action, Change, ChangeId, Configuration, Dependencies, Engine, Name, Object, Plan, Reason,
    Reference, StackId, Subject, within, without_keys,
};
use crate::read::source;

/// The arguments of a module's call that are not inputs.
const META_ARGUMENTS: &[&str] = &["count", "for_each", "depends_on", "lifecycle"];

struct Builder<'a> {
    graph: Graph,
    ids: HashMap<Node, NodeId>,
    configuration: &'a Configuration,
    blocks: HashMap<String, NodeId>,
}

impl Graph {
    pub fn of(plan: &Plan, id: StackId) -> Self {
        let stack = &plan[id];
        let background = stack.background.as_deref();
        let listed = background.and_then(|background| background.configuration());
        let resources: Vec<_> =
            plan.entries_of(id).filter(|(_, change)| change.subject == Subject::Resource).collect();
        let source = background
            .and_then(|background| background.source())
            .or_else(|| stack.source.clone())
            .map(|source| source::configuration(&source));
        let doubts = source
            .as_ref()
            .map(|source| misfits(source, listed.as_ref(), &resources))
            .unwrap_or_default();
        let (basis, configuration) = match (source, listed) {
            (Some(source), _) => (Basis::Source, source),
            (None, Some(listed)) => (Basis::Json, listed),
            (None, None) => (Basis::Nothing, implied_by(&resources)),
        };
        let graph =
            Self { basis, doubts, nodes: Vec::new(), edges: Vec::new(), owners: HashMap::new() };
        let mut builder = Builder {
            graph,
            ids: HashMap::new(),
            configuration: &configuration,
            blocks: HashMap::new(),
        };
        builder.add_configuration();
        builder.add_resources(&resources);
        let orders_deposed =
            stack.engine == Engine::Terraform && resources.iter().any(|(_, c)| c.deposed.is_some());
        let recorded = background
            .filter(|_| basis == Basis::Json || orders_deposed)
            .and_then(|b| b.dependencies());
        if let Some(recorded) = recorded {
            if basis == Basis::Json {
                builder.add_recorded(&resources, &recorded);
            }
            if orders_deposed {
                builder.order_deposed(&resources, &recorded);
            }
        }
        builder.graph
    }
}

/// Without a configuration, the blocks that the changes show to be in it.
fn implied_by(resources: &[(ChangeId, &Change)]) -> Configuration {
    let mut configuration = Configuration::default();
    for (_, change) in resources {
        if !matches!(change.reason, Some(Reason::NoModule | Reason::NoResourceConfig)) {
            let module =
                configuration.modules.entry(without_keys(change.address.module())).or_default();
            module.items.entry(Name::Block(change.address.resource().to_owned())).or_default();
        }
    }
    configuration
}

impl Builder<'_> {
    fn id(&mut self, node: Node) -> NodeId {
        let graph = &mut self.graph;
        *self.ids.entry(node).or_insert_with_key(|node| {
            graph.nodes.push(node.clone());
            graph.edges.push(Vec::new());
            NodeId(graph.nodes.len() - 1)
        })
    }

    fn link(&mut self, from: NodeId, to: Node, argument: Option<&str>) {
        let to = self.id(to);
        self.graph.edges[from.0].push(Edge { to, argument: argument.map(Box::from) });
    }

    /// Adds a node that waits for its module's call, and that its module waits for.
    fn member(&mut self, node: Node, module: &str) -> NodeId {
        let id = self.id(node.clone());
        if !module.is_empty() {
            self.link(id, Node::Enter(module.to_owned()), None);
            let done = self.id(Node::Done(module.to_owned()));
            self.link(done, node, None);
        }
        id
    }

    fn mention(
        &mut self,
        from: NodeId,
        module: &str,
        references: &[Reference],
        argument: Option<&str>,
    ) {
        for reference in references {
            let to = match reference {
                Reference::Item(name) => {
                    Node::Item { module: module.to_owned(), name: name.clone() }
                }
                Reference::Module { call, output } => {
                    let module = within(module, &format!("module.{call}"));
                    match output {
                        Some(output) => Node::Item { module, name: Name::Output(output.clone()) },
                        None => Node::Done(module),
                    }
                }
            };
            let declares = |name| {
                self.configuration.modules.get(module).is_some_and(|m| m.items.contains_key(name))
            };
            if !matches!(reference, Reference::Item(name @ Name::Block(_)) if !declares(name)) {
                self.link(from, to, argument);
            }
        }
    }

    fn add_configuration(&mut self) {
        let configuration = self.configuration;
        for (path, module) in &configuration.modules {
            for (name, item) in &module.items {
                let node = Node::Item { module: path.clone(), name: name.clone() };
                let block = node.block();
                let id = self.member(node, path);
                self.blocks.extend(block.map(|block| (block, id)));
                item.arguments.iter().for_each(|(argument, mentions)| {
                    self.mention(id, path, mentions, Some(argument))
                });
                item.provider.iter().for_each(|provider| self.use_provider(id, path, provider));
            }
            for (name, call) in &module.calls {
                let inner = within(path, &format!("module.{name}"));
                let enter = self.member(Node::Enter(inner.clone()), path);
                let done = self.member(Node::Done(inner.clone()), path);
                self.link(done, Node::Enter(inner.clone()), None);
                for (argument, mentions) in &call.arguments {
                    let input = Node::Item {
                        module: inner.clone(),
                        name: Name::Variable(argument.clone()),
                    };
                    let from = if META_ARGUMENTS.contains(&&**argument) {
                        enter
                    } else {
                        self.member(input, &inner)
                    };
                    self.mention(from, path, mentions, None);
                }
            }
        }
        for (block, mentions) in &configuration.imports {
            self.blocks
                .get(block)
                .copied()
                .into_iter()
                .for_each(|id| self.mention(id, "", mentions, None));
        }
    }

    /// A module that does not configure a provider has it from its caller.
    fn use_provider(&mut self, from: NodeId, module: &str, provider: &str) {
        let modules = &self.configuration.modules;
        let name = Name::Provider(provider.to_owned());
        if modules.get(module).is_some_and(|module| module.items.contains_key(&name)) {
            return self.link(from, Node::Item { module: module.to_owned(), name }, None);
        }
        let Some((parent, call)) = caller_of(module) else { return };
        let handed_down =
            modules.get(parent).and_then(|parent| parent.calls.get(call)?.providers.get(provider));
        self.use_provider(from, parent, handed_down.map_or(provider, String::as_str));
    }

    fn add_resources(&mut self, resources: &[(ChangeId, &Change)]) {
        for &(id, change) in resources {
            let block = self
                .blocks
                .get(&without_keys(change.address.as_str()))
                .filter(|_| change.deposed.is_none());
            let owner = block.copied().unwrap_or_else(|| {
                let own = without_keys(change.address.module());
                let mut around =
                    std::iter::successors(Some(&*own), |module| Some(caller_of(module)?.0));
                let module = around
                    .find(|module| self.configuration.modules.contains_key(*module))
                    .unwrap_or("");
                let node = self.member(Node::Object { id, module: module.to_owned() }, module);
                self.use_provider(
                    node,
                    module,
                    change.address.resource_type().split('_').next().unwrap_or_default(),
                );
                node
            });
            self.graph.owners.insert(id, owner);
        }
    }

    /// The state records the edges that the JSON leaves out, but for a changed object also those
    /// that it no longer has. So they are used where they are current, or sure to be needed.
    fn add_recorded(&mut self, resources: &[(ChangeId, &Change)], recorded: &Dependencies) {
        let mut by_block: HashMap<NodeId, Vec<&Change>> = HashMap::new();
        for (id, change) in
            resources.iter().filter(|(_, c)| c.deposed.is_none() && c.action != Action::Delete)
        {
            by_block.entry(self.graph.owners[id]).or_default().push(change);
        }
        let locals = self
            .graph
            .nodes()
            .filter(|(_, node)| matches!(node, Node::Item { name: Name::Local(_), .. }));
        let reaches_local = self.graph.dependents(locals.map(|(id, _)| id));
        for (block, changes) in by_block {
            let telling = |change: &&Change| {
                change.action == Action::NoOp || change.reason == Some(Reason::Triggered)
            };
            if self.graph.node(block).block().is_none()
                || !reaches_local.contains(&block) && !changes.iter().any(telling)
            {
                continue;
            }
            let mut lists = changes.iter().filter_map(|c| {
                recorded.get(&Object { address: c.address.clone(), deposed: None })
            });
            let mut common = lists.next().cloned().unwrap_or_default();
            lists.for_each(|list| common.retain(|name| list.contains(name)));
            let edges = common
                .iter()
                .filter_map(|name| self.blocks.get(name))
                .map(|to| Edge { to: *to, argument: None });
            self.graph.edges[block.0].extend(edges);
        }
    }

    /// Terraform destroys a deposed object only after those that depend on its block.
    fn order_deposed(&mut self, resources: &[(ChangeId, &Change)], recorded: &Dependencies) {
        let deposed: Vec<_> =
            resources.iter().filter(|(_, change)| change.deposed.is_some()).collect();
        for (dependent, change) in &deposed {
            let needs = recorded
                .get(&Object { address: change.address.clone(), deposed: change.deposed.clone() });
            let is_needed = |other: &Change| {
                needs.is_some_and(|needs| needs.contains(&without_keys(other.address.as_str())))
            };
            for (id, _) in deposed.iter().filter(|(_, other)| is_needed(other)) {
                let edge = Edge { to: self.graph.owners[dependent], argument: None };
                self.graph.edges[self.graph.owners[id].0].push(edge);
            }
        }
    }
}

/// The path of the module that calls `module`, and the name of that call.
fn caller_of(module: &str) -> Option<(&str, &str)> {
    let (start, call) = module.rsplit_once('.')?;
    Some((start.strip_suffix("module")?.trim_end_matches('.'), call))
}
