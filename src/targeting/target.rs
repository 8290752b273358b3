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

    pub(super) fn each_of(addresses: &BTreeSet<&Address>) -> Vec<Self> {
        addresses.iter().map(|address| Self::from_prefix(address.as_str())).collect()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let module = || {
            let inside = Address::parse(&format!("{text}.a.b"))?;
            (inside.resource() == "a.b").then(|| inside.module().as_str().to_owned())
        };
        let valid = Address::parse(text)
            .map(|address| address.to_string())
            .or_else(module)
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
    exact: HashSet<&'a str>,
    keyless: HashSet<String>,
}

impl<'a> TargetSet<'a> {
    pub fn new(targets: &'a [Target]) -> Self {
        let exact: HashSet<_> = targets.iter().map(Target::as_str).collect();
        Self { keyless: exact.iter().map(|target| without_keys(target)).collect(), exact }
    }

    /// Whether a target is `address` or contains it.
    pub fn matches(&self, address: &Address) -> bool {
        address.prefixes().any(|prefix| self.exact.contains(prefix))
    }

    /// Whether a target covers `block` once the target's instance keys are ignored.
    pub fn names(&self, block: &BlockAddress) -> bool {
        let block = block.as_str();
        let ends = block.match_indices('.').map(|(at, _)| at).chain([block.len()]);
        ends.into_iter().any(|end| self.keyless.contains(&block[..end]))
    }
}
