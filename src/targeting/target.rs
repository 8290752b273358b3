//! A `-target` address, and the resources that it matches.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::str::FromStr;

use crate::plan::{Address, BlockAddress, without_keys};

/// The address of a module, a resource or an instance, as `-target` takes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target(String);

impl Target {
    /// `prefix` must be one of the `prefixes` of an address.
    pub(super) fn from_prefix(prefix: &str) -> Self {
        Self(prefix.to_owned())
    }

    /// One target for each address.
    pub(super) fn from_addresses(addresses: &BTreeSet<&Address>) -> Vec<Self> {
        addresses.iter().map(|address| Self::from_prefix(address.as_str())).collect()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // `Address` parses only resources, so a module is parsed with a dummy resource after it.
        let as_module = || {
            let dummy = Address::parse(&format!("{text}.a.b"))?;
            (dummy.resource() == "a.b").then(|| dummy.module().as_str().to_owned())
        };
        let valid = Address::parse(text)
            .map(|address| address.to_string())
            .or_else(as_module)
            .filter(|_| !text.contains("[*]"));
        valid.map(Self).ok_or("this is not the address of a module or a resource")
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A set of targets, indexed for matching.
pub struct TargetSet<'a> {
    /// The targets as they are written.
    exact: HashSet<&'a str>,
    /// The targets without their instance keys.
    keyless: HashSet<String>,
}

impl<'a> TargetSet<'a> {
    pub fn new(targets: &'a [Target]) -> Self {
        let exact: HashSet<_> = targets.iter().map(Target::as_str).collect();
        Self { keyless: exact.iter().map(|target| without_keys(target)).collect(), exact }
    }

    /// Whether a target is `address` or contains it. `module.m[0]` matches `module.m[0].a.b`, but
    /// not `module.m[1].a.b`.
    pub fn matches(&self, address: &Address) -> bool {
        address.prefixes().any(|prefix| self.exact.contains(prefix))
    }

    /// Whether a target is `block` or contains it, once the target's instance keys are ignored.
    /// Both `module.m[0]` and `module.m[0].a.b[1]` name the block `module.m.a.b`.
    pub fn names_block(&self, block: &BlockAddress) -> bool {
        let block = block.as_str();
        let ends = block.match_indices('.').map(|(at, _)| at).chain([block.len()]);
        ends.into_iter().any(|end| self.keyless.contains(&block[..end]))
    }
}
