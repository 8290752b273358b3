//! What a stack's configuration says about dependencies and provisioners. Nothing is evaluated.

use std::collections::BTreeMap;
use std::fmt;

#[derive(Debug, Default)]
pub struct Configuration {
    /// By path, such as `module.a.module.b`. The root's is empty.
    pub modules: BTreeMap<String, Module>,
    /// What could not be read.
    pub gaps: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Module {
    pub items: BTreeMap<Name, Item>,
    pub calls: BTreeMap<String, Call>,
    /// What this module's `import` blocks mention, by their `to`, which is relative to the module.
    pub imports: BTreeMap<String, Vec<Reference>>,
    /// Those of its `resource` and `removed` blocks, by an address relative to the module.
    pub provisioners: BTreeMap<String, Vec<Provisioner>>,
}

#[derive(Debug)]
pub struct Provisioner {
    /// Whether it has `when = destroy`.
    pub on_destroy: bool,
    /// Its source with that of its connection, less the credentials of that.
    pub text: String,
    /// What `text` mentions.
    pub references: Vec<Reference>,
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

#[derive(Debug, Default)]
pub struct Item {
    pub arguments: Arguments,
    pub provider: Option<String>,
    /// The source of each argument from which a provisioner can get a value.
    pub texts: BTreeMap<String, String>,
    /// Of a variable or an output.
    pub is_sensitive: bool,
}

#[derive(Debug, Default)]
pub struct Call {
    /// Its inputs, and `count`, `for_each`, `depends_on` and `lifecycle`.
    pub arguments: Arguments,
    /// The source of each argument.
    pub texts: BTreeMap<String, String>,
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

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Block(name) => f.write_str(name),
            Self::Local(name) => write!(f, "local.{name}"),
            Self::Variable(name) => write!(f, "var.{name}"),
            Self::Output(name) => write!(f, "output.{name}"),
            Self::Provider(name) => write!(f, "provider.{name}"),
        }
    }
}

impl Reference {
    /// From the names that a traversal begins with, less its literal keys.
    pub fn from_names(names: &[&str]) -> Option<Self> {
        let name = match *names {
            ["module", call, ref rest @ ..] => {
                let output = rest.first().copied().map(str::to_owned);
                return Some(Self::Module { call: call.to_owned(), output });
            }
            ["var", name, ..] => Name::Variable(name.to_owned()),
            ["local", name, ..] => Name::Local(name.to_owned()),
            [mode @ ("data" | "ephemeral" | "action"), kind, name, ..] => {
                Name::Block(format!("{mode}.{kind}.{name}"))
            }
            ["resource", kind, name, ..] | [kind, name, ..] => {
                Name::Block(format!("{kind}.{name}"))
            }
            _ => return None,
        };
        Some(Self::Item(name))
    }
}

/// The path of a module that `parent` calls, or the address of a block in it.
pub fn within(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}
