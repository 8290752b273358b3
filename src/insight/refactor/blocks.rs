//! Turns renames into the fewest `moved` blocks: one for a whole module or resource where the
//! engine allows that, and then one for each part of it that went elsewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use foldhash::{HashMap, HashSet};

use super::Rename;
use crate::plan::{Action, Address, Configuration, ModulePath, Plan, Reason, Section, StackId};

pub struct MovedBlock {
    from: String,
    to: String,
    /// Whether a sure rename is among those that the block makes.
    is_sure: bool,
}

/// A deleted object, and the address that it is to get, if any.
struct Deleted<'a> {
    address: &'a Address,
    to: Option<&'a Address>,
    is_sure: bool,
    /// Whether the object's block is still in the configuration, without this instance.
    is_declared: bool,
}

struct BlockFinder<'a> {
    configuration: Option<&'a Configuration>,
    /// The addresses that are in the state, and those that are in the configuration.
    old: BTreeSet<&'a str>,
    new: BTreeSet<&'a str>,
    /// What the blocks so far move to. Two cannot move to the same.
    targets: HashSet<String>,
    blocks: Vec<MovedBlock>,
}

/// The blocks that make `renames`, which are all in `stack`, and move nothing else onto a new object.
pub fn moved_blocks(
    plan: &Plan,
    stack: StackId,
    configuration: Option<&Configuration>,
    renames: &[Rename],
) -> Vec<MovedBlock> {
    let renames: HashMap<_, _> = renames.iter().map(|rename| (rename.from, rename)).collect();
    let resources =
        || plan.entries_of(stack).filter(|(_, change)| change.section == Section::Resource);
    let unless = |actions: &[Action]| {
        let others = resources().filter(|(_, change)| !actions.contains(&change.action));
        others.map(|(_, change)| change.address.as_str()).collect()
    };
    let deletes = resources()
        .filter(|(_, change)| change.action == Action::Delete && change.deposed.is_none());
    let deleted = deletes.map(|(id, change)| Deleted {
        address: &change.address,
        to: renames.get(&id).map(|rename| &plan[rename.to].address),
        is_sure: renames.get(&id).is_some_and(|rename| rename.is_sure),
        is_declared: matches!(
            change.reason,
            Some(Reason::CountIndex | Reason::EachKey | Reason::WrongRepetition)
        ),
    });
    let mut finder = BlockFinder {
        configuration,
        old: unless(&[Action::Create, Action::Read]),
        new: unless(&[Action::Delete, Action::Forget]),
        targets: HashSet::default(),
        blocks: Vec::new(),
    };
    finder.visit(&Vec::from_iter(deleted), 0, "");
    finder.blocks
}

impl BlockFinder<'_> {
    /// Adds the blocks for `deleted`, whose addresses agree in their first `shared` bytes. The
    /// blocks so far have moved that part to `moved`.
    fn visit(&mut self, deleted: &[Deleted], shared: usize, moved: &str) {
        let prefix = |each: &Deleted<'_>| {
            each.address.as_str()[..each.address.next_boundary(shared).unwrap_or(shared)].to_owned()
        };
        for group in deleted.chunk_by(|a, b| prefix(a) == prefix(b)) {
            let end = prefix(&group[0]).len();
            let mut from = format!("{moved}{}", &group[0].address.as_str()[shared..end]);
            if let Some(to) = self.target(group, end, &from) {
                let is_sure = group.iter().any(|each| each.is_sure);
                self.targets.insert(to.clone());
                self.blocks.push(MovedBlock {
                    from: std::mem::replace(&mut from, to.clone()),
                    to,
                    is_sure,
                });
            }
            if end > shared {
                let longer = group.partition_point(|each| each.address.as_str().len() == end);
                self.visit(&group[longer..], end, &from);
            }
        }
    }

    /// Where one block should move `from`, which the first `end` bytes of the `group` have become.
    fn target(&self, group: &[Deleted], end: usize, from: &str) -> Option<String> {
        let old = &group[0].address.as_str()[..end];
        if let [only] = group
            && only.address.as_str() == old
        {
            return only.to.map(Address::to_string).filter(|to| to != from);
        }
        let is_module = end <= group[0].address.module().as_str().len();
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        for each in group {
            let target = each.to.and_then(|to| counterpart(each.address, end, to, is_module));
            target.inspect(|target| *votes.entry(target).or_default() += 1);
        }
        let (to, _) = votes.into_iter().rev().max_by_key(|(_, count)| *count)?;
        // With a key at either end, a block is about one instance, and otherwise about all of them.
        let starts: &[char] =
            if from.ends_with(']') || to.ends_with(']') { &['.'] } else { &['.', '['] };
        let has_any = |addresses: &BTreeSet<&str>, prefix: &str| {
            starts.iter().map(|start| format!("{prefix}{start}")).any(|start| {
                addresses
                    .range(start.as_str()..)
                    .next()
                    .is_some_and(|next| next.starts_with(&start))
            })
        };
        let is_declared = match is_module {
            true => {
                starts.len() > 1
                    && self
                        .configuration
                        .is_some_and(|all| all.modules.contains_key(&ModulePath::new(from)))
            }
            false => group.iter().any(|each| each.is_declared),
        };
        let hits_another = |each: &Deleted| {
            let landing = format!("{to}{}", &each.address.as_str()[end..]);
            self.new.contains(landing.as_str()) && each.to.is_none_or(|to| to.as_str() != landing)
        };
        // A block that leaves every object in need of another saves none.
        let is_final = |each: &Deleted| {
            each.to.and_then(|new| new.as_str().strip_prefix(to))
                == Some(&each.address.as_str()[end..])
        };
        let is_allowed = to != from
            && group.iter().any(is_final)
            && !is_declared
            && !has_any(&self.new, from)
            && !has_any(&self.old, to)
            && !self.targets.contains(to)
            && !group.iter().any(hits_another);
        is_allowed.then(|| to.to_owned())
    }
}

/// The part of `to` that takes the place of the first `end` bytes of `from`. Within a module, the
/// resource may get another name or key too.
fn counterpart<'a>(
    from: &Address,
    end: usize,
    to: &'a Address,
    is_module: bool,
) -> Option<&'a str> {
    let (whole_from, whole_to) = match is_module {
        true => (from.module().as_str(), to.module().as_str()),
        false => (from.as_str(), to.as_str()),
    };
    let target = whole_to.strip_suffix(&whole_from[end..])?;
    to.prefixes().find(|prefix| *prefix == target)
}

impl fmt::Display for MovedBlock {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.is_sure {
            writeln!(f, "# A guess: no value shows that these are the same.")?;
        }
        writeln!(f, "moved {{\n  from = {}\n  to   = {}\n}}", self.from, self.to)
    }
}
