//! The addresses of modules and blocks.
//!
//! | Type | Example | In Terraform's `internal/addrs` |
//! | --- | --- | --- |
//! | `ModulePath` | `module.a.module.b` | `Module` |
//! | `ModuleInstance` | `module.a["k"].module.b` | `ModuleInstance` |
//! | `BlockAddress` | `module.a.module.b.aws_vpc.this` | `ConfigResource` |

use std::fmt;

use serde::Deserialize;

use super::keys::without_keys;

/// A module in the configuration: the calls that lead to it, without instance keys.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModulePath(String);

/// One instance of a module, borrowed from the `Address` of something in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ModuleInstance<'a> {
    pub(super) text: &'a str,
    /// The offset in `text` of the last call's instance key, or the end if it has none.
    pub(super) key_start: usize,
}

/// A `resource`, `data`, `ephemeral` or `action` block: an address without any instance keys.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct BlockAddress(String);

impl ModulePath {
    pub const ROOT: &Self = &Self(String::new());

    /// Parses the address of a module or of one of its instances.
    pub fn new(address: &str) -> Self {
        Self(without_keys(address))
    }

    /// Parses a key of `modules.json`, such as `a.b` for `module.a.module.b`.
    pub fn from_manifest_key(key: &str) -> Self {
        let calls = key.split('.').filter(|call| !call.is_empty());
        calls.fold(Self::default(), |parent, call| parent.child(call))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The module that this one calls by the name `call`.
    pub fn child(&self, call: &str) -> Self {
        Self(self.qualify(&format!("module.{call}")))
    }

    /// The module that calls this one, and the name of that call. `None` for the root.
    pub fn caller(&self) -> Option<(Self, &str)> {
        let (start, call) = self.0.rsplit_once('.')?;
        Some((Self(start.strip_suffix("module")?.trim_end_matches('.').to_owned()), call))
    }

    /// Whether `other` is this module, or is called from it directly or not.
    pub fn contains(&self, other: &Self) -> bool {
        self == other || self.relative_name(&other.0).is_some()
    }

    /// The block of this module that is called `name`, such as `data.aws_ami.base`.
    pub fn block(&self, name: &str) -> BlockAddress {
        BlockAddress(self.qualify(name))
    }

    /// The full name of something that this module calls `name`.
    pub fn qualify(&self, name: &str) -> String {
        join_with_dot(&self.0, name)
    }

    /// `full_name` without this module's path in front. `None` if it is not in or below the module.
    fn relative_name<'a>(&self, full_name: &'a str) -> Option<&'a str> {
        let rest = full_name.strip_prefix(&self.0)?;
        if self.is_root() { Some(rest) } else { rest.strip_prefix('.') }
    }
}

impl<'a> ModuleInstance<'a> {
    /// The address of the instance. It is empty for the root module.
    pub fn as_str(self) -> &'a str {
        self.text
    }

    pub fn is_root(self) -> bool {
        self.text.is_empty()
    }

    pub fn path(self) -> ModulePath {
        ModulePath::new(self.text)
    }

    /// Whether the module's own call has `count` or `for_each`.
    pub fn has_key(self) -> bool {
        self.key_start < self.text.len()
    }

    /// The address without the last key, which is the same for all instances of one call.
    pub fn call(self) -> &'a str {
        &self.text[..self.key_start]
    }

    /// Whether `other` is another instance of the same module.
    pub fn is_sibling_of(self, other: ModuleInstance) -> bool {
        self.text != other.text && self.path() == other.path()
    }
}

impl BlockAddress {
    /// Parses the address of a block or of one of its instances.
    pub fn new(address: &str) -> Self {
        Self(without_keys(address))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The address as `module` would write it. `None` if the block is not in or below `module`.
    pub fn relative_to(&self, module: &ModulePath) -> Option<&str> {
        module.relative_name(&self.0)
    }
}

/// Joins `parent` and `name` with a dot, unless `parent` is empty.
pub fn join_with_dot(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}

impl fmt::Display for ModulePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for BlockAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Address;

    #[test]
    fn every_spelling_of_a_module_gives_one_path() {
        let address = Address::new(r#"module.a["x.module.y"].module.b[0].c.d["e"]"#);
        let path = ModulePath::ROOT.child("a").child("b");
        assert_eq!(address.module().path(), path);
        assert_eq!(ModulePath::from_manifest_key("a.b"), path);
        assert_eq!(address.block(), path.block("c.d"));
        assert_eq!(path.caller(), Some((ModulePath::new("module.a"), "b")));
        assert_eq!(address.module().call(), r#"module.a["x.module.y"].module.b"#);
    }

    #[test]
    fn a_module_does_not_contain_one_with_a_longer_name() {
        let [a, ab, below] = ["a", "ab", "a.b"].map(ModulePath::from_manifest_key);
        assert!(a.contains(&a) && a.contains(&below) && ModulePath::ROOT.contains(&ab));
        assert!(!a.contains(&ab) && !below.contains(&a));
        assert_eq!(ab.block("c.d").relative_to(&a), None);
        assert_eq!(below.block("c.d").relative_to(&a), Some("module.b.c.d"));
    }
}
