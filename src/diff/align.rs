//! Matches the elements of two lists. Without a schema a set looks like a list, so elements are
//! matched by what they hold, and a change of order is noted apart.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use crate::hash::hash;
use crate::plan::Value;

/// Attributes that say which element an object is.
pub const IDENTIFYING: &[&str] = &["name", "Name", "Sid", "key", "id"];

/// How much of two elements must agree for one to be an edit of the other.
const ALIKE: f32 = 0.5;

/// Comparing this many pairs takes about 20 ms.
const MOST_PAIRS: usize = 250_000;

/// A text this long is compared by its words, since a small edit leaves most of them.
const LONG_TEXT: usize = 64;

/// The lowest hashes are a fair sample of an element that has more.
const MOST_TRAITS: usize = 128;

pub struct Pairing {
    pub before: Option<usize>,
    pub after: Option<usize>,
    pub moved: bool,
}

pub struct Alignment {
    /// Every element once, in the order of the new list.
    pub pairings: Vec<Pairing>,
    /// Whether equal elements have changed places.
    pub reordered: bool,
    pub gave_up: bool,
}

/// An element that the common subsequence left over, and the gap of that sequence it is in.
#[derive(Clone, Copy)]
struct Loose {
    index: usize,
    gap: usize,
}

struct Matcher<'a> {
    before: &'a [Value],
    after: &'a [Value],
    /// For each new element, the old one that it continues.
    partners: Vec<Option<usize>>,
    moved: Vec<bool>,
    taken: Vec<bool>,
    removed: Vec<Loose>,
    added: Vec<Loose>,
}

pub fn align(before: &[Value], after: &[Value], deadline: Instant) -> Alignment {
    if before.len() == 1 && after.len() == 1 || before == after {
        let facing = |n| Pairing { before: Some(n), after: Some(n), moved: false };
        let pairings = (0..after.len()).map(facing).collect();
        return Alignment { pairings, reordered: false, gave_up: false };
    }
    let mut matcher = Matcher {
        before,
        after,
        partners: vec![None; after.len()],
        moved: vec![false; after.len()],
        taken: vec![false; before.len()],
        removed: Vec::new(),
        added: Vec::new(),
    };
    let reordered = matcher.match_equal(deadline);
    let gave_up = matcher.removed.len() * matcher.added.len() > MOST_PAIRS;
    if !gave_up {
        matcher.match_alike();
        matcher.match_by_place();
    }
    Alignment { pairings: matcher.pairings(), reordered, gave_up }
}

impl Matcher<'_> {
    fn join(&mut self, old: Loose, new: Loose) {
        self.partners[new.index] = Some(old.index);
        self.moved[new.index] = old.gap != new.gap;
        self.taken[old.index] = true;
    }

    fn drop_matched(&mut self) {
        self.removed.retain(|old| !self.taken[old.index]);
        self.added.retain(|new| self.partners[new.index].is_none());
    }

    /// Returns whether any had to change places.
    fn match_equal(&mut self, deadline: Instant) -> bool {
        let hashes = |values: &[Value]| values.iter().map(hash).collect::<Vec<_>>();
        let (old, new) = (hashes(self.before), hashes(self.after));
        let mut gap = 0;
        for step in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline)) {
            let loose = |index| Loose { index, gap };
            if let DiffOp::Equal { .. } = step {
                step.old_range()
                    .zip(step.new_range())
                    .for_each(|(o, n)| self.join(loose(o), loose(n)));
                gap += 1;
            } else {
                self.removed.extend(step.old_range().map(loose));
                self.added.extend(step.new_range().map(loose));
            }
        }
        let mut waiting: HashMap<u64, VecDeque<Loose>> = HashMap::new();
        for loose in &self.removed {
            waiting.entry(old[loose.index]).or_default().push_back(*loose);
        }
        let mut reordered = false;
        for loose in self.added.clone() {
            if let Some(equal) = waiting.get_mut(&new[loose.index]).and_then(VecDeque::pop_front) {
                self.join(equal, loose);
                self.moved[loose.index] = true;
                reordered = true;
            }
        }
        self.drop_matched();
        reordered
    }

    /// The most alike first.
    fn match_alike(&mut self) {
        if self.removed.is_empty() {
            return;
        }
        let added: Vec<_> =
            self.added.iter().map(|n| (*n, Traits::of(&self.after[n.index]))).collect();
        let mut candidates = Vec::new();
        for old in self.removed.iter().filter(|_| !added.is_empty()) {
            let traits = Traits::of(&self.before[old.index]);
            // Short strings share words by chance, so one is edited only where it stands.
            let stays =
                matches!(&self.before[old.index], Value::String(text) if !text.contains('\n'));
            let near = added.iter().filter(|(new, _)| !stays || new.gap == old.gap);
            let scored = near.map(|(new, other)| (traits.likeness(other), *old, *new));
            candidates.extend(scored.filter(|(likeness, ..)| *likeness >= ALIKE));
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, old, new) in candidates {
            if !self.taken[old.index] && self.partners[new.index].is_none() {
                self.join(old, new);
            }
        }
        self.drop_matched();
    }

    /// Likeness says little of what is hidden, unknown, small or encoded. Its place may tell what
    /// it replaces.
    fn match_by_place(&mut self) {
        let opaque = |value: &Value| value.is_hidden() || *value == Value::Unknown;
        let could_become = |old: &Value, new: &Value| match (old, new) {
            (Value::Map(_), Value::Map(_)) => {
                identity(old).zip(identity(new)).is_none_or(|(a, b)| a == b)
            }
            (Value::List(_), Value::List(_)) | (Value::Encoded { .. }, Value::Encoded { .. }) => {
                true
            }
            (Value::String(old), Value::String(new)) => old.len().min(new.len()) > LONG_TEXT,
            _ => false,
        };
        for new in self.added.clone() {
            let alone = self.removed.iter().filter(|old| old.gap == new.gap).count() == 1;
            let facing = self.removed.iter().find(|old| {
                let (before, after) = (&self.before[old.index], &self.after[new.index]);
                let telling = opaque(before)
                    || opaque(after)
                    || (alone || old.index == new.index) && could_become(before, after);
                old.gap == new.gap && !self.taken[old.index] && telling
            });
            if let Some(old) = facing {
                self.join(*old, new);
            }
        }
    }

    fn pairings(&self) -> Vec<Pairing> {
        let gone = |index| Pairing { before: Some(index), after: None, moved: false };
        let mut removed = self.removed.iter().filter(|old| !self.taken[old.index]).peekable();
        let mut pairings = Vec::new();
        let mut passed = 0;
        for (index, (&before, &moved)) in self.partners.iter().zip(&self.moved).enumerate() {
            passed = before.filter(|_| !moved).unwrap_or(passed);
            while let Some(old) = removed.next_if(|old| old.index <= passed) {
                pairings.push(gone(old.index));
                passed = passed.max(old.index + 1);
            }
            passed += usize::from(before == Some(passed));
            pairings.push(Pairing { before, after: Some(index), moved });
        }
        pairings.extend(removed.map(|old| gone(old.index)));
        pairings
    }
}

/// What an element is made of: an object's leaves by path, or a string's words.
struct Traits {
    sorted: Vec<u64>,
    identity: Option<u64>,
}

impl Traits {
    fn of(value: &Value) -> Self {
        let mut sorted = Vec::new();
        match value {
            Value::String(text) => sorted.extend(words(text).map(hash)),
            _ => leaves(value, 0, &mut sorted),
        }
        sorted.sort_unstable();
        sorted.dedup();
        sorted.truncate(MOST_TRAITS);
        Self { sorted, identity: identity(value).map(hash) }
    }

    /// The share of traits that the two have in common, raised or lowered by their names.
    fn likeness(&self, other: &Self) -> f32 {
        let shared = self.sorted.iter().filter(|t| other.sorted.binary_search(t).is_ok()).count();
        let share = 2.0 * shared as f32 / (self.sorted.len() + other.sorted.len()).max(1) as f32;
        match self.identity.zip(other.identity) {
            Some((own, others)) if own == others => share + ALIKE,
            Some(_) => share - ALIKE / 2.0,
            None => share,
        }
    }
}

fn leaves(value: &Value, path: u64, found: &mut Vec<u64>) {
    match value {
        Value::Null | Value::Unknown => {}
        Value::String(text) if text.is_empty() => {}
        Value::String(text) if text.len() > LONG_TEXT => {
            found.extend(words(text).map(|word| hash((path, word))))
        }
        Value::Map(map) => map.entries.iter().for_each(|(k, v)| leaves(v, hash((path, k)), found)),
        Value::List(_) | Value::Encoded { .. } => {
            value.children().for_each(|v| leaves(v, path, found))
        }
        leaf => found.push(hash((path, leaf))),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn identity(value: &Value) -> Option<&Value> {
    let Value::Map(map) = value else { return None };
    let is_name = |value: &&Value| matches!(value, Value::String(name) if !name.is_empty());
    IDENTIFYING.iter().find_map(|key| map.entries.get(*key).filter(is_name))
}
