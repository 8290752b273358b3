//! What a stack's configuration declares, what each argument refers to, and where it is written.
//! Nothing is evaluated.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::{ModulePath, Unmasked};

/// All modules of one stack, from its source or from the `configuration` of plan JSON.
#[derive(Debug, Default)]
pub struct Configuration {
    pub modules: BTreeMap<ModulePath, Module>,
    /// A sentence on each module or file that could not be read.
    pub errors: Vec<String>,
}

/// The blocks of one module, with override files applied.
#[derive(Debug, Default)]
pub struct Module {
    pub declarations: BTreeMap<DeclarationName, Declaration>,
    /// The `module` blocks, by name.
    pub calls: BTreeMap<String, ModuleCall>,
    /// What the `import` blocks refer to, by their `to` address, which is relative to the module.
    pub imports: BTreeMap<String, Vec<Reference>>,
    /// The provisioners of `resource` and `removed` blocks, by an address relative to the module.
    pub provisioners: BTreeMap<String, Vec<Provisioner>>,
}

/// A `provisioner` block.
#[derive(Debug)]
pub struct Provisioner {
    /// The block's label, such as `local-exec`.
    pub kind: String,
    /// Whether the block has `when = destroy`.
    pub on_destroy: bool,
    /// The source of the block and of its connection, without the connection's credentials.
    pub text: Unmasked<String>,
    /// What `text` refers to.
    pub references: Vec<Reference>,
}

/// The name of a declaration within its module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DeclarationName {
    /// `type.name`, or that after `data.`, `ephemeral.` or `action.`.
    Resource(String),
    Local(String),
    Variable(String),
    Output(String),
    /// `name`, or `name.alias`.
    Provider(String),
}

/// Something that a module declares: a resource, a local, a variable, an output or a provider.
#[derive(Debug, Default)]
pub struct Declaration {
    /// A local has its value as its only argument, under `LOCAL_VALUE`.
    pub arguments: Arguments,
    /// The provider configuration of a resource.
    pub provider: Option<String>,
    /// Whether a variable or an output has `sensitive = true`.
    pub is_sensitive: bool,
    /// `None` in plan JSON, which has no locations.
    pub location: Option<Location>,
}

/// A `module` block.
#[derive(Debug, Default)]
pub struct ModuleCall {
    /// The module's inputs, and `count`, `for_each`, `depends_on` and `lifecycle`.
    pub arguments: Arguments,
    /// The `providers` argument: the caller's name for each provider that it passes down.
    pub providers: BTreeMap<String, String>,
    /// `None` in plan JSON, which has no locations.
    pub location: Option<Location>,
}

/// The arguments of a block by name. All nested blocks of one type count as one argument.
pub type Arguments = BTreeMap<String, Argument>;

/// One argument of a block.
#[derive(Debug, Default)]
pub struct Argument {
    pub references: Vec<Reference>,
    /// The source of the expression, kept only if a provisioner can get a value from it.
    pub text: Option<Unmasked<String>>,
    /// `None` in plan JSON, which has no locations.
    pub location: Option<Location>,
}

/// A range of lines in a source file. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The file's path, relative to the root module.
    pub file: Arc<Path>,
    pub line: usize,
    pub end_line: usize,
}

/// What an expression refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    /// A declaration of the same module.
    Declaration(DeclarationName),
    /// One output of a called module, or with `None` that module as a whole.
    Module { call: String, output: Option<String> },
}

impl Declaration {
    /// The name of a local's only argument.
    pub const LOCAL_VALUE: &str = "";
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

impl fmt::Display for DeclarationName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource(name) => f.write_str(name),
            Self::Local(name) => write!(f, "local.{name}"),
            Self::Variable(name) => write!(f, "var.{name}"),
            Self::Output(name) => write!(f, "output.{name}"),
            Self::Provider(name) => write!(f, "provider.{name}"),
        }
    }
}

impl Reference {
    /// The reference for a traversal that begins with `names`, such as `["var", "region"]`.
    pub fn from_names(names: &[&str]) -> Option<Self> {
        let name = match *names {
            ["module", call, ref rest @ ..] => {
                let output = rest.first().copied().map(str::to_owned);
                return Some(Self::Module { call: call.to_owned(), output });
            }
            ["var", name, ..] => DeclarationName::Variable(name.to_owned()),
            ["local", name, ..] => DeclarationName::Local(name.to_owned()),
            [mode @ ("data" | "ephemeral" | "action"), resource_type, name, ..] => {
                DeclarationName::Resource(format!("{mode}.{resource_type}.{name}"))
            }
            ["resource", resource_type, name, ..] | [resource_type, name, ..] => {
                DeclarationName::Resource(format!("{resource_type}.{name}"))
            }
            _ => return None,
        };
        Some(Self::Declaration(name))
    }
}
