//! The nodes and edges that a configuration declares.

use std::collections::HashMap;

use super::{Graph, Node, NodeId, Resources};
use crate::plan::{
    Call, Change, ChangeId, Configuration, Item, Name, Reference, within, without_keys,
};

/// The arguments of a module's call that are not inputs.
const META_ARGUMENTS: &[&str] = &["count", "for_each", "depends_on", "lifecycle", "providers"];

/// The path of the root module.
const ROOT: &str = "";

/// The node of each block, by its address.
pub type Blocks = HashMap<String, NodeId>;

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
                if let Some(&id) = self.blocks.get(&within(path, block)) {
                    self.mention(id, path, references, None);
                }
            }
        }
    }

    pub fn add_resources(&mut self, resources: &Resources) {
        for &(id, change) in resources {
            let owner = match self.blocks.get(&without_keys(change.address.as_str())) {
                Some(&block) if change.deposed.is_none() => block,
                _ => self.add_object(id, change),
            };
            self.graph.owners.insert(id, owner);
        }
    }

    fn add_item(&mut self, module: &str, name: &Name, item: &Item) {
        let node = Node::item(module, name.clone());
        let block = node.block();
        let id = self.add_member(node, module);
        if let Some(block) = block {
            self.blocks.insert(block, id);
        }
        for (argument, references) in &item.arguments {
            self.mention(id, module, references, Some(argument));
        }
        if let Some(provider) = &item.provider {
            self.use_provider(id, module, provider);
        }
    }

    fn add_call(&mut self, caller: &str, name: &str, call: &Call) {
        let module = called(caller, name);
        let enter = self.add_member(Node::Enter(module.clone()), caller);
        let done = self.add_member(Node::Done(module.clone()), caller);
        self.graph.link(done, enter, None);
        for (argument, references) in &call.arguments {
            let from = if META_ARGUMENTS.contains(&argument.as_str()) {
                enter
            } else {
                self.add_member(Node::item(&module, Name::Variable(argument.clone())), &module)
            };
            self.mention(from, caller, references, None);
        }
    }

    /// An orphan or a deposed object belongs to the innermost of its modules that still exists.
    fn add_object(&mut self, id: ChangeId, change: &Change) -> NodeId {
        let own = without_keys(change.address.module());
        let module = std::iter::successors(Some(&*own), |module| Some(caller_of(module)?.0))
            .find(|module| self.configuration.modules.contains_key(*module))
            .unwrap_or(ROOT);
        let node = self.add_member(Node::Object { id, module: module.to_owned() }, module);
        let provider = change.address.resource_type().split('_').next().unwrap_or_default();
        self.use_provider(node, module, provider);
        node
    }

    /// Adds a node that waits for its module's call, and that its module waits for.
    fn add_member(&mut self, node: Node, module: &str) -> NodeId {
        let id = self.id(node);
        if module != ROOT {
            self.link(id, Node::Enter(module.to_owned()), None);
            let done = self.id(Node::Done(module.to_owned()));
            self.graph.link(done, id, None);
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
                // The likes of `each.key` and `path.module` look like blocks.
                Reference::Item(name @ Name::Block(_)) if !self.declares(module, name) => continue,
                Reference::Item(name) => Node::item(module, name.clone()),
                Reference::Module { call, output: None } => Node::Done(called(module, call)),
                Reference::Module { call, output: Some(output) } => {
                    Node::Item { module: called(module, call), name: Name::Output(output.clone()) }
                }
            };
            self.link(from, to, argument);
        }
    }

    /// A module that does not configure a provider has it from its caller.
    fn use_provider(&mut self, from: NodeId, module: &str, provider: &str) {
        let name = Name::Provider(provider.to_owned());
        if self.declares(module, &name) {
            self.link(from, Node::item(module, name), None);
        } else if let Some((path, call)) = caller_of(module) {
            let caller = self.configuration.modules.get(path);
            let handed_down =
                caller.and_then(|caller| caller.calls.get(call)?.providers.get(provider));
            self.use_provider(from, path, handed_down.map_or(provider, String::as_str));
        }
    }

    fn declares(&self, module: &str, name: &Name) -> bool {
        self.configuration.modules.get(module).is_some_and(|module| module.items.contains_key(name))
    }

    fn link(&mut self, from: NodeId, to: Node, argument: Option<&str>) {
        let to = self.id(to);
        self.graph.link(from, to, argument);
    }

    /// Adds the node if it is new.
    fn id(&mut self, node: Node) -> NodeId {
        *self.ids.entry(node).or_insert_with_key(|node| self.graph.add(node.clone()))
    }
}

/// The path of the module that `caller` calls by the name `call`.
fn called(caller: &str, call: &str) -> String {
    within(caller, &format!("module.{call}"))
}

/// The path of the module that calls `module`, and the name of that call.
fn caller_of(module: &str) -> Option<(&str, &str)> {
    let (start, call) = module.rsplit_once('.')?;
    Some((start.strip_suffix("module")?.trim_end_matches('.'), call))
}
