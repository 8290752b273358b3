//! Applies a query to changes.

use std::ops::Range;

use super::pattern::Pattern;
use super::{Predicate, Query, SearchIndex, Since, fuzzy};
use crate::insight::RiskLevel;
use crate::plan::{Action, Change, ChangeId, ChangeKind, Outcome, Section};
use crate::review::Verdict;

/// A change with all that a query can ask about it.
pub struct Candidate<'a> {
    pub id: ChangeId,
    pub change: &'a Change,
    pub stack: &'a str,
    pub verdict: Option<Verdict>,
    /// Whether the change was rejected, even if that mark is stale.
    pub was_rejected: bool,
    pub drifted: bool,
    /// This and the next two are `None` unless `Query::needs_diff`.
    pub inside: Option<&'a SearchIndex>,
    pub risk: Option<RiskLevel>,
    pub since: Option<Since>,
}

/// How a bare word in a query is matched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatchMode {
    /// An address must contain the word. This is for commands that decide what is applied.
    Literal,
    /// A word that no address contains is matched fuzzily.
    Fuzzy,
}

/// The changes that a query matches, in ascending order.
#[derive(Default)]
pub struct Selection {
    pub ids: Vec<ChangeId>,
    pub highlighter: Highlighter,
}

/// Finds the hits of a query in the addresses and values on screen.
#[derive(Clone, Default, PartialEq)]
pub struct Highlighter {
    literal: Vec<Pattern>,
    fuzzy: Vec<String>,
    values: Vec<Pattern>,
}

impl Query {
    pub fn select(&self, candidates: &[Candidate], match_mode: MatchMode) -> Selection {
        let mut selected = vec![true; candidates.len()];
        let mut highlighter = Highlighter::default();
        for term in &self.terms {
            let mut holds = vec![false; candidates.len()];
            for predicate in &term.any_of {
                let mut hits: Vec<_> = candidates.iter().map(|c| predicate.holds_for(c)).collect();
                match predicate {
                    _ if term.negated => {}
                    Predicate::Word(Pattern { plain: Some(word), .. })
                        if match_mode == MatchMode::Fuzzy && !hits.contains(&true) =>
                    {
                        hits =
                            fuzzy::best(word, candidates.iter().map(|c| c.change.address.as_str()));
                        highlighter.fuzzy.push(word.clone());
                    }
                    Predicate::Word(pattern) => highlighter.literal.push(pattern.clone()),
                    Predicate::Value(pattern) => highlighter.values.push(pattern.clone()),
                    _ => {}
                }
                for (holds, hit) in holds.iter_mut().zip(hits) {
                    *holds |= hit;
                }
            }
            for (kept, holds) in selected.iter_mut().zip(holds) {
                *kept &= holds != term.negated;
            }
        }
        let kept = candidates.iter().zip(selected).filter(|(_, kept)| *kept);
        Selection { ids: kept.map(|(candidate, _)| candidate.id).collect(), highlighter }
    }
}

impl Predicate {
    fn holds_for(&self, candidate: &Candidate) -> bool {
        let Candidate { change, inside, .. } = candidate;
        let address = &change.address;
        // Drift is no action of the plan, so `action:` does not match it.
        let acts = change.section != Section::Drift;
        let paths = || inside.iter().flat_map(|inside| inside.changed_paths());
        match self {
            Self::Word(pattern) | Self::Address(pattern) => pattern.matches(address.as_str()),
            Self::Kind(ChangeKind::Move) => acts && change.moved_from.is_some(),
            Self::Kind(ChangeKind::Import) => acts && change.import.is_some(),
            Self::Kind(kind) => acts && change.kind() == Some(*kind),
            Self::Destroys => acts && matches!(change.action, Action::Delete | Action::Replace(_)),
            Self::Type(pattern) => pattern.matches(address.resource_type()),
            Self::Module(pattern) => {
                !address.module().is_root() && pattern.matches(address.module().as_str())
            }
            Self::Stack(pattern) => pattern.matches(candidate.stack),
            Self::Attribute(pattern) => paths().any(|path| pattern.matches(path)),
            Self::Only(patterns) => {
                change.action == Action::Update
                    && inside.is_some_and(|inside| inside.is_complete)
                    && paths().next().is_some()
                    && paths().all(|path| patterns.iter().any(|pattern| pattern.matches(path)))
            }
            Self::Value(pattern) => inside.is_some_and(|inside| pattern.matches(inside.values())),
            Self::Verdict(Verdict::Rejected) => candidate.was_rejected,
            Self::Verdict(verdict) => candidate.verdict == Some(*verdict),
            Self::Sensitive => inside.is_some_and(|inside| inside.sensitive),
            Self::Risk(level) => change.is_planned() && candidate.risk == Some(*level),
            Self::Since(since) => candidate.since == Some(*since),
            Self::All(query) => query.terms.iter().all(|term| {
                term.any_of.iter().any(|predicate| predicate.holds_for(candidate)) != term.negated
            }),
            Self::Drifted => candidate.drifted,
            Self::Applied => matches!(change.outcome, Some(Outcome::Applied | Outcome::Destroyed)),
            Self::Failed => matches!(change.outcome, Some(Outcome::Failed | Outcome::NotRecreated)),
            Self::Unfinished => change.outcome.is_some_and(|outcome| outcome != Outcome::Applied),
        }
    }
}

impl Highlighter {
    /// Whether some word was matched fuzzily.
    pub fn is_fuzzy(&self) -> bool {
        !self.fuzzy.is_empty()
    }

    pub fn seeks_values(&self) -> bool {
        !self.values.is_empty()
    }

    pub fn in_address(&self, address: &str) -> Vec<Range<usize>> {
        let literal = self.literal.iter().flat_map(|pattern| pattern.hits(address));
        literal.chain(self.fuzzy.iter().flat_map(|word| fuzzy::hits(word, address))).collect()
    }

    pub fn in_value(&self, value: &str) -> Vec<Range<usize>> {
        let mut hits: Vec<_> = self.values.iter().flat_map(|pattern| pattern.hits(value)).collect();
        hits.sort_by_key(|hit| hit.end);
        hits
    }
}
