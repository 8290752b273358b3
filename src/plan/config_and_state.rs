//! The configuration and the state that a saved plan or plan JSON holds besides its changes.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::{Address, BlockAddress, Configuration, ModulePath, Value};

/// Access to the configuration and the state in a plan file. Each part is parsed only on request,
/// and is `None` if the format lacks it.
pub trait ConfigAndState: Send + Sync {
    /// The source files of every module. Only a saved plan holds them.
    fn source(&self) -> Option<Source> {
        None
    }

    /// The source files of the root module alone.
    fn root_files(&self) -> Option<Files> {
        None
    }

    /// The `configuration` of plan JSON, which lacks locals, lifecycle rules and dynamic blocks.
    fn configuration(&self) -> Option<Configuration> {
        None
    }

    /// The `configuration` of plan JSON as a raw value, with its constants and provisioners. It may
    /// hold secrets.
    fn expressions(&self) -> Option<Value> {
        None
    }

    /// The values in the state that hold secrets, with those wrapped in `Value::Sensitive`. Managed
    /// resources are left out unless `with_managed` is set: an untargeted plan lists them all among
    /// its changes anyway.
    fn state_secrets(&self, with_managed: bool) -> Vec<Value>;

    /// The attributes of the data sources that the plan has read.
    fn data_sources(&self) -> Vec<(Address, Value)>;

    /// The attributes of the data sources as the last apply left them.
    fn previous_data_sources(&self) -> Option<Vec<(Address, Value)>> {
        None
    }

    /// The dependencies in the state after the plan's refresh.
    fn dependencies(&self) -> Option<StateDependencies> {
        None
    }

    /// The dependencies in the state as the last apply left it, before the refresh.
    fn previous_dependencies(&self) -> Option<StateDependencies> {
        None
    }
}

/// For each object in a state, the blocks that it depends on, directly or not.
pub type StateDependencies = HashMap<ObjectKey, Vec<BlockAddress>>;

/// Identifies an object in a state. `ObjectRef` is the borrowed form.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectKey {
    pub address: Address,
    pub deposed: Option<Box<str>>,
}

/// The source files of every module of a stack.
pub type Source = BTreeMap<ModulePath, ModuleSource>;

/// The source files of one module.
#[derive(Clone, Default)]
pub struct ModuleSource {
    /// The module's folder, relative to the root module.
    pub folder: PathBuf,
    pub files: Files,
}

/// The text of each file of a module, by file name.
pub type Files = BTreeMap<String, String>;
