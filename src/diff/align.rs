//! Matches the elements of an old list to those of a new one.
//!
//! Without the provider's schema a set looks like a list. So elements are matched by content, not
//! by index, and a change of order is reported separately. There are three passes: equal elements,
//! then similar ones, then those at the same position.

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
    pub is_too_costly: bool,
}

impl Alignment {
    /// The alignment that plan text printed, from `Annotations::pairing`. `None` unless it fits
    /// lists of the lengths `old_len` and `new_len`.
    pub fn as_printed(printed: &[Option<Side>], old_len: usize, new_len: usize) -> Option<Self> {
        let (mut before, mut after) = (0.., 0..);
        let pairing = |only_side: &Option<Side>| Pairing {
            before: if *only_side == Some(Side::After) { None } else { before.next() },
            after: if *only_side == Some(Side::Before) { None } else { after.next() },
            moved: false,
        };
        let pairings = printed.iter().map(pairing).collect();
        let fits = (before.start, after.start) == (old_len, new_len);
        fits.then_some(Self { pairings, reordered: false, is_too_costly: false })
    }
}

/// An element outside the longest common subsequence of the two lists.
#[derive(Clone, Copy)]
struct Unmatched {
    index: usize,
    /// The number of the gap that the element is in. A gap is a stretch between two parts of that
    /// subsequence: in `[a, x, b]` → `[a, y, b]`, `x` and `y` are in the same one.
    gap: usize,
}

/// An unmatched element, prepared for comparison.
struct UnmatchedFeatures {
    element: Unmatched,
    features: Features,
    /// Whether the element is a string of one line.
    is_single_line: bool,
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
    old_index_of: Vec<Option<usize>>,
    /// For each new element, whether it changed places with others.
    moved: Vec<bool>,
    /// For each old element, whether it has been matched.
    is_old_matched: Vec<bool>,
    /// The old elements that earlier passes have not matched.
    removed: Vec<Unmatched>,
    /// The new elements that earlier passes have not matched.
    added: Vec<Unmatched>,
}

/// Matches the elements of `before` to those of `after`. Past `deadline`, it may miss some matches.
pub fn align(before: &[Value], after: &[Value], deadline: Instant) -> Alignment {
    let (old_len, new_len) = (before.len(), after.len());
    if old_len == 0 || new_len == 0 || (old_len, new_len) == (1, 1) || before == after {
        let by_index = |n| Pairing {
            before: (n < old_len).then_some(n),
            after: (n < new_len).then_some(n),
            moved: false,
        };
        let pairings = (0..old_len.max(new_len)).map(by_index).collect();
        return Alignment { pairings, reordered: false, is_too_costly: false };
    }
    let mut matcher = Matcher {
        before,
        after,
        old_index_of: vec![None; after.len()],
        moved: vec![false; after.len()],
        is_old_matched: vec![false; before.len()],
        removed: Vec::new(),
        added: Vec::new(),
    };
    let reordered = matcher.match_equal(deadline);
    let is_too_costly = matcher.removed.len() * matcher.added.len() > MAX_PAIRS;
    if !is_too_costly {
        matcher.match_similar();
        matcher.match_by_position();
    }
    Alignment { pairings: matcher.pairings(), reordered, is_too_costly }
}

impl Matcher<'_> {
    fn pair_up(&mut self, old: Unmatched, new: Unmatched) {
        self.old_index_of[new.index] = Some(old.index);
        self.moved[new.index] = old.gap != new.gap;
        self.is_old_matched[old.index] = true;
    }

    fn drop_matched(&mut self) {
        self.removed.retain(|old| !self.is_old_matched[old.index]);
        self.added.retain(|new| self.old_index_of[new.index].is_none());
    }

    /// Matches equal elements, and returns whether any of them changed places.
    fn match_equal(&mut self, deadline: Instant) -> bool {
        let hashes = |values: &[Value]| values.iter().map(hash).collect::<Vec<_>>();
        let (old_hashes, new_hashes) = (hashes(self.before), hashes(self.after));
        let mut gap = 0;
        for step in
            capture_diff_slices_deadline(Algorithm::Myers, &old_hashes, &new_hashes, Some(deadline))
        {
            let in_gap = |index| Unmatched { index, gap };
            if let DiffOp::Equal { .. } = step {
                for (old, new) in step.old_range().zip(step.new_range()) {
                    self.pair_up(in_gap(old), in_gap(new));
                }
                gap += 1;
            } else {
                self.removed.extend(step.old_range().map(in_gap));
                self.added.extend(step.new_range().map(in_gap));
            }
        }
        // An element that is removed in one place and added in another has moved.
        let mut removed_by_hash: HashMap<u64, VecDeque<Unmatched>> = HashMap::new();
        for element in &self.removed {
            removed_by_hash.entry(old_hashes[element.index]).or_default().push_back(*element);
        }
        let mut reordered = false;
        for element in self.added.clone() {
            if let Some(equal) =
                removed_by_hash.get_mut(&new_hashes[element.index]).and_then(VecDeque::pop_front)
            {
                self.pair_up(equal, element);
                self.moved[element.index] = true;
                reordered = true;
            }
        }
        self.drop_matched();
        reordered
    }

    /// Matches similar elements, the most similar first.
    fn match_similar(&mut self) {
        if self.removed.is_empty() || self.added.is_empty() {
            return;
        }
        let with_features = |elements: &[Unmatched], values: &[Value]| -> Vec<_> {
            let extract_features = |&element: &Unmatched| {
                let value = &values[element.index];
                UnmatchedFeatures {
                    element,
                    features: Features::new(value),
                    is_single_line: is_single_line(value),
                }
            };
            elements.iter().map(extract_features).collect()
        };
        let mut removed = with_features(&self.removed, self.before);
        let mut added = with_features(&self.added, self.after);
        let mut lines_by_gap: HashMap<usize, Vec<_>> = HashMap::new();
        for line in removed.iter_mut().chain(&mut added).filter(|each| each.is_single_line) {
            lines_by_gap.entry(line.element.gap).or_default().push(&mut line.features);
        }
        lines_by_gap.into_values().for_each(Features::drop_common_words);
        let mut candidates = Vec::new();
        for old in &removed {
            // Short strings share words by chance, so one is only matched within its own gap.
            for new in
                added.iter().filter(|new| !old.is_single_line || new.element.gap == old.element.gap)
            {
                let similarity = old.features.similarity(&new.features);
                if similarity >= MIN_SIMILARITY {
                    candidates.push(PossibleMatch {
                        similarity,
                        old: old.element,
                        new: new.element,
                    });
                }
            }
        }
        candidates.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        for PossibleMatch { old, new, .. } in candidates {
            if !self.is_old_matched[old.index] && self.old_index_of[new.index].is_none() {
                self.pair_up(old, new);
            }
        }
        self.drop_matched();
    }

    /// Matches the remaining elements by their position within a gap. Similarity says little about
    /// values that are hidden, unknown, small or encoded.
    fn match_by_position(&mut self) {
        for new in self.added.clone() {
            let in_gap = self.removed.iter().filter(|old| old.gap == new.gap);
            let is_only_one_in_gap = in_gap.clone().count() == 1;
            let partner = in_gap.filter(|old| !self.is_old_matched[old.index]).find(|old| {
                let (before, after) = (&self.before[old.index], &self.after[new.index]);
                // Members of a set have no order, so an equal index says nothing about them.
                let is_same_position =
                    is_only_one_in_gap || old.index == new.index && !is_likely_set_member(before);
                is_hidden_or_unknown(before)
                    || is_hidden_or_unknown(after)
                    || (is_same_position && may_be_edit(before, after))
            });
            if let Some(old) = partner {
                self.pair_up(*old, new);
            }
        }
    }

    /// Lists the new elements in order, with each removed element inserted where it used to be.
    fn pairings(&self) -> Vec<Pairing> {
        let removal = |index| Pairing { before: Some(index), after: None, moved: false };
        let mut removed =
            self.removed.iter().filter(|old| !self.is_old_matched[old.index]).peekable();
        let mut pairings = Vec::new();
        // How far the walk has got in the old list. Removed elements up to here are due.
        let mut next_old_index = 0;
        for (index, (&before, &moved)) in self.old_index_of.iter().zip(&self.moved).enumerate() {
            // The old index of a moved element says nothing about its new neighbours.
            if !moved {
                next_old_index = before.unwrap_or(next_old_index);
            }
            while let Some(old) = removed.next_if(|old| old.index <= next_old_index) {
                pairings.push(removal(old.index));
                next_old_index = next_old_index.max(old.index + 1);
            }
            if before == Some(next_old_index) {
                next_old_index += 1;
            }
            pairings.push(Pairing { before, after: Some(index), moved });
        }
        pairings.extend(removed.map(|old| removal(old.index)));
        pairings
    }
}

fn is_hidden_or_unknown(value: &Value) -> bool {
    value.is_hidden() || *value == Value::Unknown
}

/// Whether `value` is a string of one line.
fn is_single_line(value: &Value) -> bool {
    matches!(value, Value::String(text) if !text.contains('\n'))
}

/// Whether `value` is a typical member of a set: a string of one line that encodes no document.
fn is_likely_set_member(value: &Value) -> bool {
    matches!(value, Value::String(text) if is_single_line(value) && decode(text).is_none())
}
