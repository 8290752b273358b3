//! What one rename suggests about others: that a module, a block or a key has another name.

use crate::plan::{Address, AddressStep, join_with_dot};

/// A way to get new addresses from old ones. Each field has the old text and the new.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rewrite<'a> {
    /// What was in one module is in another. The root module is empty.
    Module([&'a str; 2]),
    /// The instances of a block keep their keys under another name.
    Block([&'a str; 2]),
    /// The blocks and calls in a module have another key for one instance.
    Key { module: [&'a str; 2], key: [&'a str; 2] },
}

impl<'a> Rewrite<'a> {
    /// The rewrites that the rename of `from` to `to` may be a case of.
    pub fn suggested_by(from: &'a Address, to: &'a Address) -> Vec<Self> {
        let [mut old, mut new] = [from, to].map(|address| Vec::from_iter(address.steps()));
        let mut found = Vec::new();
        let mut is_resource = true;
        while let (Some(a), Some(b)) = (old.pop(), new.pop()) {
            let module = [parent(&old), parent(&new)];
            if a.key != b.key {
                found.push(Self::Key { module, key: [a.key, b.key] });
            }
            if is_resource && a.name != b.name && a.key == b.key {
                found.push(Self::Block([a.block, b.block]));
            }
            if !is_resource && (a.name, a.key) != (b.name, b.key) {
                let whole =
                    if a.key == b.key { [a.block, b.block] } else { [a.instance, b.instance] };
                found.insert(0, Self::Module(whole));
                return found;
            }
            is_resource = false;
            if module[0] != module[1] && module.contains(&"") {
                found.insert(0, Self::Module(module));
            }
        }
        found
    }

    /// The text that all addresses on one side begin with: 0 for the old side, and 1 for the new.
    pub fn prefix(self, side: usize) -> &'a str {
        match self {
            Self::Module(prefixes) | Self::Block(prefixes) | Self::Key { module: prefixes, .. } => {
                prefixes[side]
            }
        }
    }

    /// What `address`, which is on `side`, is on the other side.
    pub fn apply(self, address: &str, side: usize) -> Option<String> {
        let (ours, theirs) = (self.prefix(side), self.prefix(1 - side));
        let rest = address.strip_prefix(ours)?;
        let inside = if ours.is_empty() { Some(rest) } else { rest.strip_prefix('.') };
        match (self, inside) {
            (Self::Key { key, .. }, _) => {
                let inner = Address::parse(inside?)?;
                let step = inner.steps().next().filter(|step| step.key == key[side])?;
                let rest = &inner.as_str()[step.instance.len()..];
                Some(join_with_dot(theirs, &format!("{}{}{rest}", step.name, key[1 - side])))
            }
            (Self::Module(_), Some(inside)) => Some(join_with_dot(theirs, inside)),
            _ => (rest.is_empty() || rest.starts_with('[')).then(|| format!("{theirs}{rest}")),
        }
    }
}

fn parent<'a>(steps: &[AddressStep<'a>]) -> &'a str {
    steps.last().map_or("", |step| step.instance)
}
