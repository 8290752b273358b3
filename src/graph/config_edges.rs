//! Adds the vertices and edges that a configuration declares.
//!
//! This mirrors Terraform's `internal/terraform/transform_reference.go` for references, and
//! `transform_module_expansion.go` beside it for modules.

use std::collections::HashMap;

use super::{Graph, Resources, Vertex, VertexId};
use crate::plan::{
    BlockAddress, Change, ChangeId, Configuration, Declaration, DeclarationName, ModuleCall,
    ModulePath, Reference,
};

/// The arguments of a module's call that are not inputs.
const META_ARGUMENTS: &[&str] = &["count", "for_each", "depends_on", "lifecycle", "providers"];

/// The vertex of each resource block.
pub type Blocks = HashMap<BlockAddress, VertexId>;

/// A graph under construction.
pub struct GraphBuilder<'a> {
    pub graph: Graph,
    pub blocks: Blocks,
    ids: HashMap<Vertex, VertexId>,
    configuration: &'a Configuration,
}

impl<'a> GraphBuilder<'a> {
    pub fn new(graph: Graph, configuration: &'a Configuration) -> Self {
        Self { graph, blocks: Blocks::new(), ids: HashMap::new(), configuration }
    }

    pub fn add_configuration(&mut self) {
        for (path, module) in &self.configuration.modules {
            for (name, declaration) in &module.declarations {
                self.add_declaration(path, name, declaration);
            }
            for (name, call) in &module.calls {
                self.add_call(path, name, call);
            }
        }
        // A resource also depends on what its `import` block refers to. That block may be in
        // another module, so this waits until every resource has its vertex.
        for (path, module) in &self.configuration.modules {
            for (block, references) in &module.imports {
                if let Some(&id) = self.blocks.get(&path.block(block)) {
                    self.add_references(id, path, references, None);
                }
            }
        }
    }

    /// Assigns each resource instance to its vertex. Call this after `add_configuration`.
    pub fn add_resources(&mut self, resources: &Resources) {
        for &(id, change) in resources {
            let vertex = match self.blocks.get(&change.address.block()) {
                Some(&block) if change.deposed.is_none() => block,
                _ => self.add_object(id, change),
            };
            self.graph.resource_vertices.insert(id, vertex);
        }
    }

    fn add_declaration(
        &mut self,
        module: &ModulePath,
        name: &DeclarationName,
        declaration: &Declaration,
    ) {
        let vertex = Vertex::declaration(module, name.clone());
        let block = vertex.block();
        let id = self.add_to_module(vertex, module);
        if let Some(block) = block {
            self.blocks.insert(block, id);
        }
        for (name, argument) in &declaration.arguments {
            self.add_references(id, module, &argument.references, Some(name));
        }
        if let Some(provider) = &declaration.provider {
            self.link_provider(id, module, provider);
        }
    }

    fn add_call(&mut self, caller: &ModulePath, name: &str, call: &ModuleCall) {
        let module = caller.child(name);
        let expand = self.add_to_module(Vertex::ModuleExpand(module.clone()), caller);
        let close = self.add_to_module(Vertex::ModuleClose(module.clone()), caller);
        self.graph.link(close, expand, None);
        for (name, argument) in &call.arguments {
            // A meta-argument decides how the module expands. Any other argument sets a variable.
            let from = if META_ARGUMENTS.contains(&name.as_str()) {
                expand
            } else {
                self.add_to_module(
                    Vertex::declaration(&module, DeclarationName::Variable(name.clone())),
                    &module,
                )
            };
            self.add_references(from, caller, &argument.references, None);
        }
    }

    /// Adds an orphan or a deposed object to the innermost of its modules that still exists.
    fn add_object(&mut self, id: ChangeId, change: &Change) -> VertexId {
        let innermost = change.address.module().path();
        let module = &std::iter::successors(Some(innermost), |module| Some(module.caller()?.0))
            .find(|module| self.configuration.modules.contains_key(module))
            .unwrap_or_default();
        let vertex = self.add_to_module(Vertex::Object { id, module: module.clone() }, module);
        // With no block to name a provider, the type implies it: `aws` for `aws_instance`.
        let provider = change.address.resource_type().split('_').next().unwrap_or_default();
        self.link_provider(vertex, module, provider);
        vertex
    }

    /// Adds a vertex between the `ModuleExpand` and the `ModuleClose` of its module.
    fn add_to_module(&mut self, vertex: Vertex, module: &ModulePath) -> VertexId {
        let id = self.intern(vertex);
        if !module.is_root() {
            self.link(id, Vertex::ModuleExpand(module.clone()), None);
            let close = self.intern(Vertex::ModuleClose(module.clone()));
            self.graph.link(close, id, None);
        }
        id
    }

    /// Adds an edge for each of `references`, which are written in `module`.
    fn add_references(
        &mut self,
        from: VertexId,
        module: &ModulePath,
        references: &[Reference],
        argument: Option<&str>,
    ) {
        for reference in references {
            let to = match reference {
                // The likes of `each.key` and `path.module` look like blocks.
                Reference::Declaration(name @ DeclarationName::Resource(_))
                    if !self.declares(module, name) =>
                {
                    continue;
                }
                Reference::Declaration(name) => Vertex::declaration(module, name.clone()),
                Reference::Module { call, output: None } => Vertex::ModuleClose(module.child(call)),
                Reference::Module { call, output: Some(output) } => Vertex::Declaration {
                    module: module.child(call),
                    name: DeclarationName::Output(output.clone()),
                },
            };
            self.link(from, to, argument);
        }
    }

    /// Adds an edge to a provider. A module that does not configure it inherits it from its caller.
    fn link_provider(&mut self, from: VertexId, module: &ModulePath, provider: &str) {
        let name = DeclarationName::Provider(provider.to_owned());
        if self.declares(module, &name) {
            self.link(from, Vertex::declaration(module, name), None);
        } else if let Some((path, call)) = module.caller() {
            let caller = self.configuration.modules.get(&path);
            let passed_provider =
                caller.and_then(|caller| caller.calls.get(call)?.providers.get(provider));
            self.link_provider(from, &path, passed_provider.map_or(provider, String::as_str));
        }
    }

    fn declares(&self, module: &ModulePath, name: &DeclarationName) -> bool {
        self.configuration
            .modules
            .get(module)
            .is_some_and(|module| module.declarations.contains_key(name))
    }

    fn link(&mut self, from: VertexId, to: Vertex, argument: Option<&str>) {
        let to = self.intern(to);
        self.graph.link(from, to, argument);
    }

    /// The id of `vertex`, which is added if it is new.
    fn intern(&mut self, vertex: Vertex) -> VertexId {
        *self.ids.entry(vertex).or_insert_with_key(|vertex| self.graph.add(vertex.clone()))
    }
}
