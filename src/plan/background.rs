//! The configuration and the state that may come with a plan.

use std::collections::{BTreeMap, HashMap};

use super::{Address, Configuration, Value};

/// What a form of a plan holds besides its changes. Each part is read only when asked for.
pub trait Background: Send + Sync {
    fn source(&self) -> Option<Source> {
        None
    }

    /// The root module's part of the source.
    fn root_files(&self) -> Option<Files> {
        None
    }

    /// The `configuration` of plan JSON, which lacks locals, lifecycle rules and dynamic blocks.
    fn configuration(&self) -> Option<Configuration> {
        None
    }

    /// The same as it is written, with its constants and provisioners. It may hold secrets.
    fn expressions(&self) -> Option<Value> {
        None
    }

    /// The values in the state that hold secrets, marked as a change's are. Those of managed
    /// resources are left out unless `with_managed`, since only a targeted plan does not list them.
    fn state_secrets(&self, with_managed: bool) -> Vec<Value>;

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
