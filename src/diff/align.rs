//! Matches the elements of an old list to those of a new one.
//!
//! Without the provider's schema a set looks like a list. So elements are matched by content, not
//! by index, and a change of order is reported separately. There are three passes: equal elements,
//! then similar ones, then those in the same place.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use super::decode::decode;
use super::similarity::{Features, MIN_SIMILARITY, may_be_edit};
use crate::hash::hash;
use crate::plan::{Side, Value};

/// Beyond this many pairs of unmatched elements, the search for similar ones is skipped. This many
/// take about 20 ms.
const MAX_PAIRS: usize = 250_000;

/// One element's index in the old list and in the new. It is `None` in a list that lacks the
/// element.
pub struct Pairing {
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// Whether the element changed places with others.
    pub moved: bool,
}

/// The result of matching two lists.
pub struct Alignment {
    /// Every element once, in the order of the new list.
    pub pairings: Vec<Pairing>,
    /// Whether equal elements have changed places.
    pub reordered: bool,
    /// Whether the lists were too large to match similar elements.
    pub gave_up: bool,
}

impl Alignment {
    /// The alignment that plan text printed, from `Annotations::pairing`. `None` unless it fits
    /// lists of the lengths `old` and `new`.
    pub fn as_printed(printed: &[Option<Side>], old: usize, new: usize) -> Option<Self> {
        let (mut before, mut after) = (0.., 0..);
        let pairing = |only: &Option<Side>| Pairing {
            before: if *only == Some(Side::After) { None } else { before.next() },
            after: if *only == Some(Side::Before) { None } else { after.next() },
            moved: false,
        };
        let pairings = printed.iter().map(pairing).collect();
        let fits = (before.start, after.start) == (old, new);
        fits.then_some(Self { pairings, reordered: false, gave_up: false })
    }
}

/// An element outside the longest common subsequence of the two lists.
#[derive(Clone, Copy)]
struct Unmatched {
    index: usize,
    /// Which gap between the runs of that subsequence the element is in.
    gap: usize,
}

/// An unmatched element, prepared for comparison.
struct UnmatchedFeatures {
    loose: Unmatched,
    features: Features,
    /// Whether the element is a string of one line.
    is_line: bool,
}

/// An old and a new element that are similar enough to be one edited element.
struct PossibleMatch {
    similarity: f32,
    old: Unmatched,
    new: Unmatched,
}

/// The state of the three passes.
struct Matcher<'a> {
    before: &'a [Value],
    after: &'a [Value],
    /// For each new element, the index of the old one that it is matched with.
    partners: Vec<Option<usize>>,
    moved: Vec<bool>,
    /// For each old element, whether it has been matched.
    taken: Vec<bool>,
    removed: Vec<Unmatched>,
    added: Vec<Unmatched>,
}

pub fn align(before: &[Value], after: &[Value], deadline: Instant) -> Alignment {
    let (old, new) = (before.len(), after.len());
    if old == 0 || new == 0 || (old, new) == (1, 1) || before == after {
        let facing = |n| Pairing {
            before: (n < old).then_some(n),
            after: (n < new).then_some(n),
            moved: false,
        };
        let pairings = (0..old.max(new)).map(facing).collect();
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
    let gave_up = matcher.removed.len() * matcher.added.len() > MAX_PAIRS;
    if !gave_up {
        matcher.match_alike();
        matcher.match_by_place();
    }
    Alignment { pairings: matcher.pairings(), reordered, gave_up }
}

impl Matcher<'_> {
    fn join(&mut self, old: Unmatched, new: Unmatched) {
        self.partners[new.index] = Some(old.index);
        self.moved[new.index] = old.gap != new.gap;
        self.taken[old.index] = true;
    }

    fn drop_matched(&mut self) {
        self.removed.retain(|old| !self.taken[old.index]);
        self.added.retain(|new| self.partners[new.index].is_none());
    }

    /// Matches equal elements, and returns whether any of them changed places.
    fn match_equal(&mut self, deadline: Instant) -> bool {
        let hashes = |values: &[Value]| values.iter().map(hash).collect::<Vec<_>>();
        let (old, new) = (hashes(self.before), hashes(self.after));
        let mut gap = 0;
        for step in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline)) {
            let loose = |index| Unmatched { index, gap };
            if let DiffOp::Equal { .. } = step {
                for (old, new) in step.old_range().zip(step.new_range()) {
                    self.join(loose(old), loose(new));
                }
                gap += 1;
            } else {
                self.removed.extend(step.old_range().map(loose));
                self.added.extend(step.new_range().map(loose));
            }
        }
        let mut waiting: HashMap<u64, VecDeque<Unmatched>> = HashMap::new();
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

    /// Matches similar elements, the most similar first.
    fn match_alike(&mut self) {
        if self.removed.is_empty() || self.added.is_empty() {
            return;
        }
        let with_traits = |loose: &[Unmatched], values: &[Value]| -> Vec<_> {
            let described = |&loose: &Unmatched| {
                let value = &values[loose.index];
                UnmatchedFeatures { loose, features: Features::new(value), is_line: is_line(value) }
            };
            loose.iter().map(described).collect()
        };
        let mut removed = with_traits(&self.removed, self.before);
        let mut added = with_traits(&self.added, self.after);
        let mut lines_by_gap: HashMap<usize, Vec<_>> = HashMap::new();
        for line in removed.iter_mut().chain(&mut added).filter(|each| each.is_line) {
            lines_by_gap.entry(line.loose.gap).or_default().push(&mut line.features);
        }
        lines_by_gap.into_values().for_each(Features::drop_common);
        let mut candidates = Vec::new();
        for old in &removed {
            // Short strings share words by chance, so one is only matched within its own gap.
            for new in added.iter().filter(|new| !old.is_line || new.loose.gap == old.loose.gap) {
                let similarity = old.features.similarity(&new.features);
                if similarity >= MIN_SIMILARITY {
                    candidates.push(PossibleMatch { similarity, old: old.loose, new: new.loose });
                }
            }
        }
        candidates.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        for PossibleMatch { old, new, .. } in candidates {
            if !self.taken[old.index] && self.partners[new.index].is_none() {
                self.join(old, new);
            }
        }
        self.drop_matched();
    }

    /// Matches elements by their place. Similarity says little about values that are hidden,
    /// unknown, small or encoded.
    fn match_by_place(&mut self) {
        for new in self.added.clone() {
            let in_gap = self.removed.iter().filter(|old| old.gap == new.gap);
            let is_alone = in_gap.clone().count() == 1;
            let facing = in_gap.filter(|old| !self.taken[old.index]).find(|old| {
                let (before, after) = (&self.before[old.index], &self.after[new.index]);
                let is_in_place = is_alone || old.index == new.index && !is_member(before);
                is_opaque(before) || is_opaque(after) || (is_in_place && may_be_edit(before, after))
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
        // The index in the old list up to which pairings have been emitted.
        let mut passed = 0;
        for (index, (&before, &moved)) in self.partners.iter().zip(&self.moved).enumerate() {
            if !moved {
                passed = before.unwrap_or(passed);
            }
            while let Some(old) = removed.next_if(|old| old.index <= passed) {
                pairings.push(gone(old.index));
                passed = passed.max(old.index + 1);
            }
            if before == Some(passed) {
                passed += 1;
            }
            pairings.push(Pairing { before, after: Some(index), moved });
        }
        pairings.extend(removed.map(|old| gone(old.index)));
        pairings
    }
}

fn is_opaque(value: &Value) -> bool {
    value.is_hidden() || *value == Value::Unknown
}

/// Whether `value` is a string of one line.
fn is_line(value: &Value) -> bool {
    matches!(value, Value::String(text) if !text.contains('\n'))
}

/// Whether `value` is a typical member of a set: a string of one line that encodes no document.
fn is_member(value: &Value) -> bool {
    matches!(value, Value::String(text) if is_line(value) && decode(text).is_none())
}
