//! A set of principals, actions or resources, given by names with wildcards.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

use foldhash::HashMap;
use wildmatch::WildMatch;

use crate::hash::hash;
use crate::insight::conditions::UNKNOWN;

const WILDCARDS: [char; 2] = ['*', '?'];

#[derive(Clone, Default)]
pub struct Names {
    listed: Vec<String>,
    /// The names that the set holds, those that `listed` implies too. The first `pattern_count` have
    /// a wildcard, and the others are sorted.
    held: Vec<Box<str>>,
    pattern_count: usize,
    /// Whether the set is all but `listed`, as for `NotAction`.
    is_negated: bool,
    ignores_case: bool,
}

/// A part of a set that is gained or lost as a whole.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Name(&'a str),
    AllBut(&'a Names),
}

impl Names {
    pub fn new(listed: Vec<String>) -> Self {
        Self::default().listing(listed)
    }

    /// A set in which case does not matter.
    pub fn actions(listed: Vec<String>) -> Self {
        Self { ignores_case: true, ..Self::default() }.listing(listed)
    }

    fn listing(self, listed: Vec<String>) -> Self {
        let implied = self.implying(&listed);
        Self { listed, ..implied }
    }

    /// This set, which also holds `names` without listing them, as a role holds the lesser ones.
    pub fn implying(mut self, names: &[String]) -> Self {
        let added = Vec::from_iter(names.iter().map(|name| Box::from(self.folded(name))));
        self.held = [std::mem::take(&mut self.held), added].concat();
        self.held.sort_by(|a, b| (!a.contains(WILDCARDS), a).cmp(&(!b.contains(WILDCARDS), b)));
        self.pattern_count = self.held.partition_point(|name| name.contains(WILDCARDS));
        self
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        Self { is_negated, ..self }
    }

    pub fn listed(&self) -> &[String] {
        &self.listed
    }

    /// What tells two sets apart as they are written.
    pub fn key(&self) -> (&[String], bool) {
        (&self.listed, self.is_negated)
    }

    /// The parts of this set. If it is negated, as one of `others` is, and spares less than that,
    /// they are the names that it no longer spares.
    pub fn items<'a>(&'a self, others: impl Iterator<Item = &'a Self>) -> Vec<Item<'a>> {
        if !self.is_negated {
            return self.listed.iter().map(|name| Item::Name(name)).collect();
        }
        let no_longer_spared = |other: &'a Self| {
            let names = other.listed.iter().filter(|name| !self.lists(name));
            Vec::from_iter(names.map(|name| Item::Name(name)))
        };
        let fewest =
            others.filter(|other| other.is_negated).map(no_longer_spared).min_by_key(Vec::len);
        fewest.filter(|names| !names.is_empty()).unwrap_or_else(|| vec![Item::AllBut(self)])
    }

    /// Whether the set holds all that `item` stands for. An unknown name is only in `*`.
    pub fn contains(&self, item: Item) -> bool {
        match (item, self.is_negated) {
            (Item::Name(UNKNOWN) | Item::AllBut(_), false) => self.lists("*"),
            (Item::Name(name), false) => self.lists(name),
            (Item::Name(name), true) => name != UNKNOWN && !self.lists_part_of(name),
            (Item::AllBut(other), true) => self.listed.iter().all(|name| other.lists(name)),
        }
    }

    /// Whether the set holds any part of what `item` stands for.
    pub fn overlaps(&self, item: Item) -> bool {
        match (item, self.is_negated) {
            (Item::Name(name), false) => self.lists_part_of(name),
            (Item::Name(name), true) => !self.lists(name),
            (Item::AllBut(_), _) => true,
        }
    }

    fn lists(&self, name: &str) -> bool {
        let name = self.folded(name);
        let (patterns, exact) = self.held.split_at(self.pattern_count);
        exact.binary_search_by(|each| (**each).cmp(&name)).is_ok()
            || patterns.iter().any(|pattern| covers(pattern, &name))
    }

    fn lists_part_of(&self, name: &str) -> bool {
        let folded = self.folded(name);
        let Some((start, _)) = folded.split_once(WILDCARDS) else { return self.lists(name) };
        let may_meet = |held: &str| match held.split_once(WILDCARDS) {
            Some((other, _)) => other.starts_with(start) || start.starts_with(other),
            None => covers(&folded, held),
        };
        self.held.iter().any(|held| may_meet(held))
    }

    fn folded<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.ignores_case { name.to_ascii_lowercase().into() } else { name.into() }
    }
}

/// Finds, among many sets, the few that may contain a name.
#[derive(Default)]
pub struct NamesIndex {
    /// The numbers of the sets, by the hash of how one of their names begins.
    by_start: HashMap<u64, Vec<usize>>,
    lengths: BTreeSet<usize>,
}

impl NamesIndex {
    pub fn new<'a>(sets: impl Iterator<Item = &'a Names>) -> Self {
        let mut index = Self::default();
        for (number, names) in sets.enumerate() {
            let starts =
                names.held.iter().map(|name| name.split(WILDCARDS).next().unwrap_or_default());
            for start in starts.map(|start| if names.is_negated { "" } else { start }) {
                index.lengths.insert(start.len());
                index.by_start.entry(hash(start.to_ascii_lowercase())).or_default().push(number);
            }
        }
        index
    }

    pub fn candidates(&self, item: Item) -> Vec<&[usize]> {
        let name =
            if let Item::Name(name) = item { name.to_ascii_lowercase() } else { String::new() };
        let starts = self.lengths.range(..=name.len()).filter_map(|length| name.get(..*length));
        starts.filter_map(|start| self.by_start.get(&hash(start))).map(Vec::as_slice).collect()
    }
}

impl fmt::Display for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::AllBut(names) => write!(f, "* except {}", names.listed.join(", ")),
        }
    }
}

/// Whether `pattern` matches all that `name` does. Both may have wildcards.
pub fn covers(pattern: &str, name: &str) -> bool {
    match pattern.split_once(WILDCARDS) {
        Some((start, _)) => name.starts_with(start) && WildMatch::new(pattern).matches(name),
        None => pattern == name,
    }
}
