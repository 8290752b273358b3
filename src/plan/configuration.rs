//! What a stack's configuration and state say about dependencies. Nothing is evaluated.

use std::collections::{BTreeMap, HashMap};

use super::Address;

/// What a form of a plan holds besides its changes. Each part is read only when asked for.
pub trait Background: Send + Sync {
    fn source(&self) -> Option<Source> {
        None
    }

    /// The `configuration` of plan JSON, which lacks locals, lifecycle rules and dynamic blocks.
    fn configuration(&self) -> Option<Configuration> {
        None
    }

    /// From the state as the plan refreshed it.
    fn dependencies(&self) -> Option<Dependencies> {
        None
    }

    /// From the state as the last apply left it.
    fn former_dependencies(&self) -> Option<Dependencies> {
        None
    }
}

/// For each object, the blocks that it depends on, directly or not.
pub type Dependencies = HashMap<Object, Vec<String>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub address: Address,
    pub deposed: Option<Box<str>>,
}

/// The files of each module, by the dotted names of the calls that lead to it.
pub type Source = BTreeMap<String, Files>;

/// Texts by file name.
pub type Files = BTreeMap<String, String>;

#[derive(Debug, Default, PartialEq)]
pub struct Configuration {
    /// By path, such as `module.a.module.b`. The root's is empty.
    pub modules: BTreeMap<String, Module>,
    /// For each block that is imported into, what the import mentions in the root module.
    pub imports: Vec<(String, Vec<Reference>)>,
    /// What could not be read.
    pub gaps: Vec<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Module {
    pub items: BTreeMap<Name, Item>,
    pub calls: BTreeMap<String, Call>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Name {
    /// `type.name`, or that after `data.`, `ephemeral.` or `action.`.
    Block(String),
    Local(String),
    Variable(String),
    Output(String),
    Provider(String),
}

#[derive(Debug, Default, PartialEq)]
pub struct Item {
    pub arguments: Arguments,
    pub provider: Option<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Call {
    /// Its inputs, and `count`, `for_each`, `depends_on` and `lifecycle`.
    pub arguments: Arguments,
    /// The caller's name for each provider that it hands down.
    pub providers: BTreeMap<String, String>,
}

/// What each argument or nested block mentions.
pub type Arguments = BTreeMap<String, Vec<Reference>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    Item(Name),
    /// One output of a module that is called, or with `None` the module as a whole.
    Module {
        call: String,
        output: Option<String>,
    },
}

impl Reference {
    /// From the names that a traversal begins with, less its literal keys.
    pub fn from_names(names: &[&str]) -> Option<Self> {
        let owned = |name: &str| name.to_owned();
        Some(Self::Item(match *names {
            ["var", name, ..] => Name::Variable(owned(name)),
            ["local", name, ..] => Name::Local(owned(name)),
            ["module", call, ref rest @ ..] => {
                return Some(Self::Module {
                    call: owned(call),
                    output: rest.first().copied().map(owned),
                });
            }
            ["data" | "ephemeral" | "action", _, _, ..] => Name::Block(names[..3].join(".")),
            ["resource", kind, name, ..] | [kind, name, ..] => {
                Name::Block(format!("{kind}.{name}"))
            }
            _ => return None,
        }))
    }
}

/// The path of a module that `parent` calls, or the address of a block in it.
pub fn within(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}
