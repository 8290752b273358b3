//! Adds the vertices and edges that a configuration declares.
//!
//! This mirrors Terraform's `internal/terraform/transform_reference.go` for references, and
//! `transform_module_expansion.go` beside it for modules.

use std::collections::HashMap;

use super::{Graph, Node, NodeId, Resources};
use crate::plan::{
    BlockAddress, Call, Change, ChangeId, Configuration, Item, ModulePath, Name, Reference,
};

/// The arguments of a module's call that are not inputs.
const META_ARGUMENTS: &[&str] = &["count", "for_each", "depends_on", "lifecycle", "providers"];

/// The vertex of each resource block.
pub type Blocks = HashMap<BlockAddress, NodeId>;

/// A graph under construction.
pub struct Builder<'a> {
    pub graph: Graph,
    pub blocks: Blocks,
    ids: HashMap<Node, NodeId>,
    configuration: &'a Configuration,
}

impl<'a> Builder<'a> {
    pub fn new(graph: Graph, configuration: &'a Configuration) -> Self {
        Self { graph, blocks: Blocks::new(), ids: HashMap::new(), configuration }
    }

    pub fn add_configuration(&mut self) {
        for (path, module) in &self.configuration.modules {
            for (name, item) in &module.items {
                self.add_item(path, name, item);
            }
            for (name, call) in &module.calls {
                self.add_call(path, name, call);
            }
        }
        for (path, module) in &self.configuration.modules {
            for (block, references) in &module.imports {
                if let Some(&id) = self.blocks.get(&path.block(block)) {
                    self.mention(id, path, references, None);
                }
            }
        }
    }

    pub fn add_resources(&mut self, resources: &Resources) {
        for &(id, change) in resources {
            let owner = match self.blocks.get(&change.address.block()) {
                Some(&block) if change.deposed.is_none() => block,
                _ => self.add_object(id, change),
            };
            self.graph.owners.insert(id, owner);
        }
    }

    fn add_item(&mut self, module: &ModulePath, name: &Name, item: &Item) {
        let node = Node::item(module, name.clone());
        let block = node.block();
        let id = self.add_member(node, module);
        if let Some(block) = block {
            self.blocks.insert(block, id);
        }
        for (name, argument) in &item.arguments {
            self.mention(id, module, &argument.references, Some(name));
        }
        if let Some(provider) = &item.provider {
            self.use_provider(id, module, provider);
        }
    }

    fn add_call(&mut self, caller: &ModulePath, name: &str, call: &Call) {
        let module = caller.child(name);
        let enter = self.add_member(Node::Enter(module.clone()), caller);
        let done = self.add_member(Node::Done(module.clone()), caller);
        self.graph.link(done, enter, None);
        for (name, argument) in &call.arguments {
            let from = if META_ARGUMENTS.contains(&name.as_str()) {
                enter
            } else {
                self.add_member(Node::item(&module, Name::Variable(name.clone())), &module)
            };
            self.mention(from, caller, &argument.references, None);
        }
    }

    /// Adds an orphan or a deposed object to the innermost of its modules that still exists.
    fn add_object(&mut self, id: ChangeId, change: &Change) -> NodeId {
        let innermost = change.address.module().path();
        let module = &std::iter::successors(Some(innermost), |module| Some(module.caller()?.0))
            .find(|module| self.configuration.modules.contains_key(module))
            .unwrap_or_default();
        let node = self.add_member(Node::Object { id, module: module.clone() }, module);
        let provider = change.address.resource_type().split('_').next().unwrap_or_default();
        self.use_provider(node, module, provider);
        node
    }

    /// Adds a vertex between the `ModuleExpand` and the `ModuleClose` of its module.
    fn add_member(&mut self, node: Node, module: &ModulePath) -> NodeId {
        let id = self.id(node);
        if !module.is_root() {
            self.link(id, Node::Enter(module.clone()), None);
            let done = self.id(Node::Done(module.clone()));
            self.graph.link(done, id, None);
        }
        id
    }

    /// Adds an edge for each of `references`, which are written in `module`.
    fn mention(
        &mut self,
        from: NodeId,
        module: &ModulePath,
        references: &[Reference],
        argument: Option<&str>,
    ) {
        for reference in references {
            let to = match reference {
                // The likes of `each.key` and `path.module` look like blocks.
                Reference::Item(name @ Name::Block(_)) if !self.declares(module, name) => continue,
                Reference::Item(name) => Node::item(module, name.clone()),
                Reference::Module { call, output: None } => Node::Done(module.child(call)),
                Reference::Module { call, output: Some(output) } => {
                    Node::Item { module: module.child(call), name: Name::Output(output.clone()) }
                }
            };
            self.link(from, to, argument);
        }
    }

    /// Adds an edge to a provider. A module that does not configure it inherits it from its caller.
    fn use_provider(&mut self, from: NodeId, module: &ModulePath, provider: &str) {
        let name = Name::Provider(provider.to_owned());
        if self.declares(module, &name) {
            self.link(from, Node::item(module, name), None);
        } else if let Some((path, call)) = module.caller() {
            let caller = self.configuration.modules.get(&path);
            let handed_down =
                caller.and_then(|caller| caller.calls.get(call)?.providers.get(provider));
            self.use_provider(from, &path, handed_down.map_or(provider, String::as_str));
        }
    }

    fn declares(&self, module: &ModulePath, name: &Name) -> bool {
        self.configuration.modules.get(module).is_some_and(|module| module.items.contains_key(name))
    }

    fn link(&mut self, from: NodeId, to: Node, argument: Option<&str>) {
        let to = self.id(to);
        self.graph.link(from, to, argument);
    }

    /// The id of `vertex`, which is added if it is new.
    fn id(&mut self, node: Node) -> NodeId {
        *self.ids.entry(node).or_insert_with_key(|node| self.graph.add(node.clone()))
    }
}
