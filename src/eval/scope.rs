//! What an expression can see: one instance of a module, and the names that loops have bound.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;

use super::expansion::{Expansion, Instance};
use super::syntax::{Expr, Module};
use super::{Entry, Evaluator, Kind, Origins, Traced};
use crate::plan::{ModulePath, join_with_dot};

/// The arguments of a resource that are not passed to its provider.
const META_ARGUMENTS: &[&str] =
    &["count", "for_each", "depends_on", "lifecycle", "provider", "provisioner", "connection"];

/// The place in which an expression is evaluated.
#[derive(Clone)]
pub struct Scope<'a> {
    pub evaluator: &'a Evaluator<'a>,
    pub(super) module: Rc<ModuleInstance>,
    bindings: Option<Rc<Binding>>,
}

/// One instance of a module, with all that has been evaluated in it.
pub struct ModuleInstance {
    pub address: String,
    pub path: ModulePath,
    /// The module's folder, relative to the root module.
    pub folder: PathBuf,
    pub source: Rc<Module>,
    pub values: RefCell<HashMap<String, Traced>>,
    /// The expansion of each block, by the id of its node.
    pub expansions: RefCell<HashMap<usize, Rc<Expansion>>>,
    call: Option<Call>,
}

/// The `module` block that made an instance, and where its arguments are evaluated.
struct Call {
    block: Expr,
    module: Rc<ModuleInstance>,
    bindings: Option<Rc<Binding>>,
}

struct Binding {
    name: String,
    value: Traced,
    outer: Option<Rc<Binding>>,
}

impl<'a> Scope<'a> {
    /// The scope of the module instance at `address`, which is made on first use.
    fn open(
        evaluator: &'a Evaluator<'a>,
        address: String,
        place: impl FnOnce() -> (ModulePath, Option<Call>),
    ) -> Option<Self> {
        let known = evaluator.modules.borrow().get(&address).cloned();
        let module = known.or_else(|| {
            let (path, call) = place();
            let (folder, source) = evaluator.program.module(&path)?;
            let (values, expansions) = Default::default();
            let module =
                Rc::new(ModuleInstance { address, path, folder, source, values, expansions, call });
            evaluator.modules.borrow_mut().insert(module.address.clone(), Rc::clone(&module));
            Some(module)
        })?;
        Some(Self { evaluator, module, bindings: None })
    }

    pub fn root(evaluator: &'a Evaluator<'a>) -> Option<Self> {
        Self::open(evaluator, String::new(), Default::default)
    }

    /// The scope inside an instance of `block`. `None` unless that calls a module that has source.
    pub fn child(&self, block: &Expr, instance: &Instance) -> Option<Self> {
        let full_name = block.key()?;
        let name = full_name.strip_prefix("module.")?;
        let address = join_with_dot(&self.module.address, full_name) + &instance.suffix;
        Self::open(self.evaluator, address, || {
            let Self { module, bindings, .. } = self.instance(instance);
            (self.module.path.child(name), Some(Call { block: Rc::clone(block), module, bindings }))
        })
    }

    /// The scope of the call of this module, and its block. `None` in the root module.
    pub fn caller(&self) -> Option<(Self, &Expr)> {
        let Call { block, module, bindings } = self.module.call.as_ref()?;
        Some((
            Self {
                evaluator: self.evaluator,
                module: Rc::clone(module),
                bindings: bindings.clone(),
            },
            block,
        ))
    }

    /// The scope of the arguments of one instance of a block, which have `count` or `each`.
    pub fn instance(&self, instance: &Instance) -> Self {
        let Instance { key, value, .. } = instance;
        match () {
            _ if key.is_null() => self.unbound(),
            _ if key.is_string() => self.unbound().bind_pair("each", key.clone(), value.clone()),
            _ => self.unbound().bind("count", object([Entry::named("index", key.clone())])),
        }
    }

    pub fn address(&self) -> &str {
        &self.module.address
    }

    pub fn declaration(&self, name: &str) -> Option<&Expr> {
        self.module.source.declarations.get(name)
    }

    pub fn source(&self) -> &Module {
        &self.module.source
    }

    /// The arguments that a resource block passes to its provider.
    pub fn arguments(&self, block: &Expr) -> Traced {
        self.body(block.value(), |name| !META_ARGUMENTS.contains(&name))
    }

    /// The configuration of the provider called `name`, such as `aws.west`, and its scope.
    pub fn provider(&self, name: &str) -> Option<(Self, Expr)> {
        if let Some(block) = self.declaration(&format!("provider.{name}")) {
            return Some((self.unbound(), Rc::clone(block)));
        }
        let (caller, call) = self.caller()?;
        let mut passed = call.entry("providers").into_iter().flat_map(|all| &all.value().args);
        let is_ours = |entry: &&Expr| {
            entry.args.first().and_then(|key| key.reference()).as_deref() == Some(name)
        };
        let renamed = passed.find(is_ours).and_then(|entry| entry.value().reference());
        caller.provider(renamed.as_deref().unwrap_or(name))
    }

    /// What tells this scope from the others of a source: its module instance and its instance
    /// key. `None` inside a loop.
    pub(super) fn identity(&self) -> Option<(&str, Option<Rc<str>>)> {
        let key = match self.bindings.as_deref() {
            None => None,
            Some(Binding { name, value, outer: None }) if name == "each" || name == "count" => {
                value.as_collection()?.entries.first()?.value.text()
            }
            Some(_) => return None,
        };
        Some((&self.module.address, key))
    }

    pub(super) fn unbound(&self) -> Self {
        Self { bindings: None, ..self.clone() }
    }

    pub(super) fn bind(&self, name: &str, value: Traced) -> Self {
        let binding = Binding { name: name.to_owned(), value, outer: self.bindings.clone() };
        Self { bindings: Some(Rc::new(binding)), ..self.clone() }
    }

    /// Binds `name.key` and `name.value`.
    pub(super) fn bind_pair(&self, name: &str, key: Traced, value: Traced) -> Self {
        self.bind(name, object([Entry::named("key", key), Entry::named("value", value)]))
    }

    pub(super) fn bound(&self, name: &str) -> Option<Traced> {
        let mut all = std::iter::successors(self.bindings.as_ref(), |inner| inner.outer.as_ref());
        all.find(|binding| binding.name == name).map(|binding| binding.value.clone())
    }
}

fn object(entries: impl Into<Vec<Entry>>) -> Traced {
    Traced::collection(Kind::Map, entries.into(), Origins::default())
}
