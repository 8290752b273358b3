//! Pairs the deletes and the creates of one stack.
//!
//! First come the sure pairs, whose values identify one object. Each suggests a `Rewrite`, such as a
//! renamed module, which pairs the objects whose values say nothing yet. What is left is paired only
//! where there is no other choice, and no sign that one set of objects goes and another comes.

use foldhash::{HashMap, HashSet};

use super::rewrite::Rewrite;
use super::{Rename, RenameSignature};
use crate::hash::hash;
use crate::plan::{Action, Address, ChangeId, Plan, StackId};

/// One end of a possible rename.
#[derive(Clone, Copy)]
struct Object<'a> {
    id: ChangeId,
    address: &'a Address,
    signature: &'a RenameSignature,
}

/// A delete and a create.
type Pair<'a> = [Object<'a>; 2];

/// The deletes or the creates of a stack.
struct Objects<'a> {
    /// Sorted by the text of their addresses, so that those of a module are a range.
    sorted: Vec<Object<'a>>,
    /// By the module and the key of each step of their addresses.
    by_key: HashMap<(&'a str, &'a str), Vec<Object<'a>>>,
}

/// How the pairs that a rewrite would make compare.
#[derive(Clone, Copy, Default)]
struct Evidence {
    /// Those whose values identify one object, and those that differ in name.
    identified: usize,
    named_otherwise: usize,
}

impl Evidence {
    fn is_against(self) -> bool {
        self.named_otherwise >= self.identified.max(1)
    }
}

struct Pairing<'a> {
    /// The deletes, and the creates.
    sides: [Objects<'a>; 2],
    paired: HashSet<ChangeId>,
    renames: Vec<Rename>,
    evidence: HashMap<Rewrite<'a>, Evidence>,
    followed: HashSet<Rewrite<'a>>,
}

pub fn renames<'a>(
    plan: &'a Plan,
    stack: StackId,
    signature: &impl Fn(ChangeId) -> &'a RenameSignature,
) -> Vec<Rename> {
    let with = |action: Action| {
        let all = plan.entries_of(stack).filter(|(_, change)| change.action == action);
        let objects = all.map(|(id, change)| Object {
            id,
            address: &change.address,
            signature: signature(id),
        });
        Vec::from_iter(objects.filter(|each| each.signature.is_candidate))
    };
    let mut sides = [Action::Delete, Action::Create].map(with);
    let types = sides
        .each_ref()
        .map(|all| HashSet::from_iter(all.iter().map(|each| each.address.resource_type())));
    for (all, others) in sides.iter_mut().zip(types.iter().rev()) {
        all.retain(|each| others.contains(each.address.resource_type()));
    }
    let (paired, renames, evidence, followed) = Default::default();
    let mut pairing =
        Pairing { sides: sides.map(Objects::new), paired, renames, evidence, followed };

    let of_type = |address: &Address| hash(address.resource_type());
    let identified =
        pairing.only_choices(of_type, |new| new.identifies_object.then(|| new.values()));
    let (mut doubtful, sure): (Vec<_>, _) =
        identified.into_iter().partition(|pair| pairing.is_contradicted(*pair));
    pairing.add(sure, true);
    // Among objects that are swapped, one with the same name may be the same, or have a common name.
    doubtful.retain(|[_, new]| new.signature.has_name);
    doubtful.into_iter().for_each(|pair| pairing.add_one(pair, false));

    let mut named = pairing.only_choices(of_type, |new| new.has_name.then(|| new.names()));
    named.retain(|[old, new]| new.signature.resembles(old.signature));
    pairing.add_guesses(named);
    // Each of these is what the two addresses of a pair have to share.
    let shared: [fn(&Address) -> u64; 4] = [
        |address| hash((address.resource(), address.key())),
        |address| hash(address.resource()),
        |address| hash((address.resource_type(), address.key())),
        of_type,
    ];
    for shared in shared {
        pairing.add_guesses(pairing.only_choices(shared, |new| Some(new.values())));
    }
    pairing.renames
}

impl<'a> Pairing<'a> {
    fn unpaired(&self, side: usize) -> impl Iterator<Item = Object<'a>> {
        self.sides[side].sorted.iter().copied().filter(|each| !self.paired.contains(&each.id))
    }

    /// The pairs in which the delete has the `wanted` values of the create, and neither has another
    /// such partner among the addresses that are `alike`.
    fn only_choices(
        &self,
        alike: impl Fn(&Address) -> u64,
        wanted: impl Fn(&'a RenameSignature) -> Option<&'a [u64]>,
    ) -> Vec<Pair<'a>> {
        let mut holders: HashMap<_, Vec<Object>> = HashMap::default();
        for old in self.unpaired(0) {
            let (group, values) = (alike(old.address), old.signature.values().iter().map(Some));
            values
                .chain([None])
                .for_each(|value| holders.entry((group, value)).or_default().push(old));
        }
        let only_fit = |new: Object<'a>| {
            let (group, wanted) = (alike(new.address), wanted(new.signature)?);
            // A delete has to hold every value, so only those with the rarest one are compared.
            let lists =
                wanted.iter().map(Some).chain([None]).map(|value| holders.get(&(group, value)));
            let rarest = lists.min_by_key(|list| list.map_or(0, Vec::len))??;
            let mut fitting = rarest.iter().filter(|old| old.signature.has_all(wanted));
            fitting.next().filter(|_| fitting.next().is_none()).map(|old| [*old, new])
        };
        let mut pairs: Vec<_> = self.unpaired(1).filter_map(only_fit).collect();
        pairs.sort_by_key(|[old, _]| old.id);
        let rivals = pairs.chunk_by(|a, b| a[0].id == b[0].id);
        rivals.filter(|rivals| rivals.len() == 1).map(|only| only[0]).collect()
    }

    /// Adds the `pairs` whose modules do not also swap some other object for one of another name.
    fn add_guesses(&mut self, mut pairs: Vec<Pair<'a>>) {
        let guessed: HashSet<_> = pairs.iter().flatten().map(|each| each.id).collect();
        let named_types = [0, 1].map(|side| {
            let mut by_module: HashMap<_, HashSet<_>> = HashMap::default();
            for each in self
                .unpaired(side)
                .filter(|each| !each.signature.names().is_empty() && !guessed.contains(&each.id))
            {
                by_module
                    .entry(each.address.module().as_str())
                    .or_default()
                    .insert(each.address.resource_type());
            }
            by_module
        });
        pairs.retain(|&pair| {
            let [old, new] = pair.map(|each| each.address.module().as_str());
            let types = named_types[0].get(old).zip(named_types[1].get(new));
            (old == new || types.is_none_or(|(old, new)| old.is_disjoint(new)))
                && !self.is_contradicted(pair)
        });
        self.add(pairs, false);
    }

    /// Adds `pairs`, and those that follow from them.
    fn add(&mut self, pairs: Vec<Pair<'a>>, is_sure: bool) {
        pairs.iter().for_each(|pair| self.add_one(*pair, is_sure));
        for rewrite in
            pairs.iter().flat_map(|[old, new]| Rewrite::suggested_by(old.address, new.address))
        {
            if self.weigh(rewrite).is_against() || !self.followed.insert(rewrite) {
                continue;
            }
            // One block moves all of a renamed module, whatever else is edited in it.
            let moves_all = matches!(rewrite, Rewrite::Module(modules) if !modules.contains(&""));
            for pair @ [old, new] in self.pairs_of(rewrite) {
                if moves_all || !new.signature.differs_in_name(old.signature) {
                    self.add_one(pair, is_sure);
                }
            }
        }
    }

    fn add_one(&mut self, [old, new]: Pair, is_sure: bool) {
        if !self.paired.contains(&old.id) && self.paired.insert(new.id) {
            self.paired.insert(old.id);
            self.renames.push(Rename { from: old.id, to: new.id, is_sure });
        }
    }

    /// Whether the objects that would be renamed along with `pair` speak against it.
    fn is_contradicted(&mut self, [old, new]: Pair<'a>) -> bool {
        let rewrites = Rewrite::suggested_by(old.address, new.address).into_iter();
        let mut evidence =
            rewrites.filter(|each| !matches!(each, Rewrite::Block(_))).map(|each| self.weigh(each));
        evidence.any(Evidence::is_against)
    }

    fn weigh(&mut self, rewrite: Rewrite<'a>) -> Evidence {
        if let Some(known) = self.evidence.get(&rewrite) {
            return *known;
        }
        let mut evidence = Evidence::default();
        for [old, new] in self.pairs_of(rewrite).iter().map(|pair| pair.map(|each| each.signature))
        {
            evidence.identified += usize::from(new.identifies_object && new.fits(old));
            evidence.named_otherwise += usize::from(new.differs_in_name(old));
        }
        *self.evidence.entry(rewrite).or_insert(evidence)
    }

    /// The pairs that `rewrite` makes, found from the side that has fewer objects to try.
    fn pairs_of(&self, rewrite: Rewrite<'a>) -> Vec<Pair<'a>> {
        let tried = [0, 1].map(|side| self.sides[side].affected_by(rewrite, side));
        let side = usize::from(tried[1].len() < tried[0].len());
        let pair = |ours: &Object<'a>| {
            let theirs = self.sides[1 - side].find(&rewrite.apply(ours.address.as_str(), side)?)?;
            Some(if side == 0 { [*ours, theirs] } else { [theirs, *ours] })
        };
        tried[side].iter().filter_map(pair).collect()
    }
}

impl<'a> Objects<'a> {
    fn new(mut sorted: Vec<Object<'a>>) -> Self {
        sorted.sort_by_key(|each| each.address.as_str());
        let mut by_key: HashMap<_, Vec<_>> = HashMap::default();
        for each in &sorted {
            let modules = std::iter::once("").chain(each.address.steps().map(|step| step.instance));
            for (module, step) in modules.zip(each.address.steps()) {
                by_key.entry((module, step.key)).or_default().push(*each);
            }
        }
        Self { sorted, by_key }
    }

    fn find(&self, address: &str) -> Option<Object<'a>> {
        let found = self.sorted.binary_search_by_key(&address, |each| each.address.as_str());
        found.ok().map(|at| self.sorted[at])
    }

    fn affected_by(&self, rewrite: Rewrite<'a>, side: usize) -> &[Object<'a>] {
        let prefix = rewrite.prefix(side);
        if let Rewrite::Key { key, .. } = rewrite {
            return self.by_key.get(&(prefix, key[side])).map_or(&[], Vec::as_slice);
        }
        let rest =
            &self.sorted[self.sorted.partition_point(|each| each.address.as_str() < prefix)..];
        &rest[..rest.partition_point(|each| each.address.as_str().starts_with(prefix))]
    }
}
