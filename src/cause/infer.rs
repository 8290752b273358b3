//! Picks the likeliest cause of each difference when the old source is not known.
//!
//! A suspect is cleared if it also feeds a value that stays the same. Of the rest, the one that
//! explains the most differences is taken, which makes twenty changes one row.

use std::cmp::Reverse;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::compare::Difference;
use super::finding::{Culprit, Suspicion};
use crate::eval::syntax::{Expr, FileKind, Op};
use crate::eval::{Origin, Origins, Reached, Role};

/// Suspects that cannot be told apart are one cause if they are within this many lines.
pub const MAX_LINES: usize = 6;

/// A suspect that also bears on values that stay the same needs at least this share of differences.
const MIN_SHARE: f64 = 0.3;

/// How often each suspect has each `Role` in a value that stays the same.
type UnchangedUses = HashMap<SuspectId, [usize; 3]>;

/// A node, and the way in which it is suspected.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SuspectId {
    Value(usize),
    Presence(usize),
    /// The node lacks the entry whose name has this hash.
    Absence(usize, u64),
}

#[derive(Clone)]
struct Suspect {
    id: SuspectId,
    node: Expr,
    change: Suspicion,
    role: Role,
    /// Whether a word of this literal is in the new text and was not in the old one.
    has_new_word: bool,
}

/// How good a suspect is. A greater one is better, and the fields count in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    has_new_word: bool,
    tier: Reverse<Tier>,
    /// How many differences the suspect explains, less for each doubt. It is in thousandths.
    weight: u64,
    file: Reverse<FileKind>,
    is_narrow: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    /// The value is made of the suspect, and nothing clears it.
    Content,
    /// The suspect is in the root module and chose the value, and nothing clears it.
    Choice,
    Doubtful,
}

/// The culprits of each of `differences`, or none where that cannot be told. `unchanged` holds the
/// origins of all that stays the same.
pub fn culprits(differences: &[&Difference], unchanged: &[Origins]) -> Vec<Vec<Culprit>> {
    let suspects: Vec<_> = differences.iter().map(|difference| suspects(difference)).collect();
    let mut coverage: HashMap<usize, usize> = HashMap::default();
    for all in &suspects {
        let nodes: HashSet<_> = all.iter().map(|suspect| suspect.node.id()).collect();
        nodes.into_iter().for_each(|node| *coverage.entry(node).or_default() += 1);
    }
    let unchanged_uses = unchanged_uses(unchanged, &coverage);
    let ranked = |all: &Vec<Suspect>| {
        let ranked = all.iter().filter_map(|each| {
            Some((rank(each, coverage[&each.node.id()], &unchanged_uses)?, each.clone()))
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));
        ranked
    };
    let ranked: Vec<_> = suspects.iter().map(ranked).collect();

    // The clearest cases come first, since their culprits are preferred in the others.
    let rivals = |all: &[(Rank, Suspect)]| {
        all.iter().take_while(|(rank, _)| rank.tier == all[0].0.tier).count()
    };
    let mut order: Vec<_> = (0..ranked.len()).filter(|at| !ranked[*at].is_empty()).collect();
    order.sort_by_key(|at| (ranked[*at][0].0.tier.0, rivals(&ranked[*at])));
    let (mut culprits, mut convicted) = (vec![None; ranked.len()], HashSet::default());
    // The culprits that had no rival.
    let mut certain = HashSet::default();
    for at in order {
        let (all, best) = (&ranked[at], ranked[at][0].0);
        if differences[at].is_optional && best.tier.0 != Tier::Content {
            continue;
        }
        let is_convicted = |(rank, suspect): &&(Rank, Suspect)| {
            convicted.contains(&suspect.node.id())
                && (best.tier.0 != Tier::Content
                    || (rank.tier, rank.has_new_word) == (best.tier, best.has_new_word))
        };
        let best = all.iter().find(is_convicted).map_or(best, |(rank, _)| *rank);
        let has_convicted = all.iter().any(|each| is_convicted(&each));
        let tied =
            all.iter().filter(|each| each.0 == best && (!has_convicted || is_convicted(each)));
        culprits[at] = culprit(tied.map(|(_, suspect)| suspect).collect());
        certain.extend(
            culprits[at].iter().filter(|_| rivals(all) == 1).map(|culprit| culprit.nodes[0].id()),
        );
        convicted
            .extend(culprits[at].iter().flat_map(|culprit| &culprit.nodes).map(|node| node.id()));
    }
    let with_others = |(at, own): (usize, Option<Culprit>)| {
        // A value cannot stay the same if what it is made of is known to have changed.
        let is_own =
            |node: &Expr| own.iter().flat_map(|own| &own.nodes).any(|each| Rc::ptr_eq(each, node));
        let others = ranked[at].iter().filter(|(rank, each)| {
            let is_literal =
                each.change == Suspicion::Changed && matches!(each.node.op, Op::Literal(_));
            rank.tier.0 == Tier::Content
                && is_literal
                && certain.contains(&each.node.id())
                && !is_own(&each.node)
        });
        let others = Vec::from_iter(others.filter_map(|(_, each)| culprit(vec![each])));
        own.into_iter().chain(others).collect()
    };
    culprits.into_iter().enumerate().map(with_others).collect()
}

fn suspects(difference: &Difference) -> Vec<Suspect> {
    let [old, new] = difference.texts.each_ref().map(|text| words(text).collect::<HashSet<_>>());
    let suspect = |reached: Reached| {
        let (id, node, change, mut role) = identify(&reached)?;
        let literal =
            if let Op::Literal(value) = &node.op { super::loose::text(value) } else { None };
        let is_new = |word| new.contains(word) && !old.contains(word);
        let has_new_word = change == Suspicion::Changed
            && role != Role::Context
            && literal.is_some_and(|text| words(text).any(is_new));
        // A collection that still has the lost key, or a part of it, has not lost that.
        if let Suspicion::Lost(name) = &change
            && node.op != Op::Body
            && node
                .args
                .iter()
                .filter_map(|each| each.key().or(each.as_str()))
                .any(|kept| is_part_of(kept, name))
        {
            role = Role::Context;
        }
        Some(Suspect { id, node: Rc::clone(node), change, role, has_new_word })
    };
    difference.suspects.iter().filter_map(suspect).collect()
}

fn identify<'a>(reached: &Reached<'a>) -> Option<(SuspectId, &'a Expr, Suspicion, Role)> {
    let is_collection =
        |node: &Expr| matches!(node.op, Op::Object | Op::Tuple | Op::Body | Op::Blocks);
    Some(match (reached.origin, reached.absent) {
        (Origin::Node(node), Some(name)) if is_collection(node) => {
            let id = SuspectId::Absence(node.id(), crate::hash::hash(name));
            (id, node, Suspicion::Lost(Rc::clone(name)), reached.role)
        }
        (Origin::Node(node), _) => {
            (SuspectId::Value(node.id()), node, Suspicion::Changed, reached.role)
        }
        (Origin::Element(node), _) => {
            (SuspectId::Presence(node.id()), node, Suspicion::Added, reached.role)
        }
        (Origin::Step(node), _) => {
            (SuspectId::Value(node.id()), node, Suspicion::Changed, Role::Context)
        }
        _ => return None,
    })
}

fn unchanged_uses(unchanged: &[Origins], suspected: &HashMap<usize, usize>) -> UnchangedUses {
    let mut uses: HashMap<usize, (&Origins, usize)> = HashMap::default();
    for origins in unchanged.iter().filter(|_| !suspected.is_empty()) {
        uses.entry(origins.id()).or_insert((origins, 0)).1 += 1;
    }
    let mut unchanged_uses = UnchangedUses::default();
    // For a mere context it does not matter how often, so each is visited once.
    let (mut contexts, mut others) = (HashSet::default(), HashSet::default());
    for (origins, count) in uses.into_values() {
        others.clear();
        let is_new = |id, role| {
            if role == Role::Context { contexts.insert(id) } else { others.insert((id, role)) }
        };
        for (id, node, _, role) in
            origins.walk(|_| false, is_new).filter_map(|reached| identify(&reached))
        {
            if suspected.contains_key(&node.id()) {
                unchanged_uses.entry(id).or_default()[role as usize] += count;
            }
        }
    }
    unchanged_uses
}

/// `None` if the suspect is cleared. `coverage` is the number of differences that it could explain.
fn rank(suspect: &Suspect, coverage: usize, unchanged_uses: &UnchangedUses) -> Option<Rank> {
    let uses_of = |id| unchanged_uses.get(&id).copied().unwrap_or_default();
    let [mut content, choice, context] = uses_of(suspect.id);
    // A collection that stays as it was has lost nothing.
    if let SuspectId::Absence(node, _) = suspect.id
        && suspect.node.op != Op::Body
    {
        content += uses_of(SuspectId::Value(node))[Role::Content as usize];
    }
    let file = suspect.node.file.kind;
    let is_root = file <= FileKind::RootModule;
    let share = |same: usize| {
        Some(coverage as f64 / (coverage + same) as f64).filter(|share| *share >= MIN_SHARE)
    };
    let calls =
        |function: &str| matches!(&suspect.node.op, Op::Call { name, .. } if name == function);
    let (tier, trust) = match suspect.role {
        // One part of a file may have changed, whatever its other parts feed.
        Role::Choice if calls("file") => (Tier::Choice, 1.0),
        Role::Content if content == 0 => (Tier::Content, 1.0),
        // An earlier apply of a part of the plan leaves some uses of an edit unchanged.
        Role::Content => (Tier::Doubtful, 0.9 * share(content)?),
        Role::Choice if content > 0 => return None,
        Role::Choice
            if choice == 0 && (is_root || suspect.has_new_word || calls("templatefile")) =>
        {
            (Tier::Choice, 1.0)
        }
        Role::Choice => (Tier::Doubtful, share(choice)? * if is_root { 1.0 } else { 0.4 }),
        Role::Context if content + choice + context > 0 => return None,
        Role::Context => (Tier::Doubtful, if is_root { 0.6 } else { 0.2 }),
    };
    Some(Rank {
        has_new_word: suspect.has_new_word && tier != Tier::Doubtful,
        tier: Reverse(tier),
        weight: (1000.0 * coverage as f64 * trust * trust) as u64,
        file: Reverse(file),
        is_narrow: suspect.node.parent().is_some(),
    })
}

/// The culprit that the `tied` suspects make together, if they are in one place.
fn culprit(tied: Vec<&Suspect>) -> Option<Culprit> {
    let first = tied.first()?;
    let mut nodes: Vec<_> = tied.iter().map(|suspect| Rc::clone(&suspect.node)).collect();
    nodes.sort_by_key(|node| (node.bytes.start, node.bytes.end, node.id()));
    nodes.dedup_by_key(|node| node.id());
    let lines = || nodes.iter().filter_map(|node| node.location());
    let height = lines()
        .map(|at| at.end_line)
        .max()
        .zip(lines().map(|at| at.line).min())
        .map_or(0, |(last, first)| last - first);
    let is_one_place = nodes.iter().all(|node| Rc::ptr_eq(&node.root(), &first.node.root()))
        && (nodes.len() == 1 || height < MAX_LINES || first.node.file.kind == FileKind::Variables);
    let change = if nodes.len() == 1 { first.change.clone() } else { Suspicion::Changed };
    is_one_place.then_some(Culprit { nodes, change })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether the words of `part` are among those of `key`.
fn is_part_of(part: &str, key: &str) -> bool {
    let (part, key) = (Vec::from_iter(words(part)), Vec::from_iter(words(key)));
    !part.is_empty() && key.windows(part.len()).any(|window| window == part)
}
