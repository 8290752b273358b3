//! Applies a query to changes.

use std::ops::Range;

use super::pattern::Pattern;
use super::{Predicate, Query, SearchIndex, Since, fuzzy};
use crate::cause::Causes;
use crate::insight::RiskLevel;
use crate::plan::{Action, Change, ChangeId, ChangeKind, Outcome, Section};
use crate::review::Verdict;

/// A change with all that a query can ask about it.
pub struct Candidate<'a> {
    pub id: ChangeId,
    pub change: &'a Change,
    pub stack: &'a str,
    pub verdict: Option<Verdict>,
    /// The user who gave the verdict, if there is one.
    pub reviewer: Option<&'a str>,
    /// Whether the change was rejected, even if that mark is stale.
    pub was_rejected: bool,
    /// Whether the object was changed outside Terraform.
    pub drifted: bool,
    /// The change's paths and values. This, `risk` and `since` are `None` unless
    /// `Query::needs_diff`.
    pub search_index: Option<&'a SearchIndex>,
    pub risk: Option<RiskLevel>,
    pub since: Option<Since>,
    pub is_renamed: bool,
    /// The causes in the change's stack. `None` unless `Query::needs_causes`.
    pub causes: Option<&'a Causes>,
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
    /// The bare words that are matched literally in addresses.
    literal: Vec<Pattern>,
    /// The bare words that are matched fuzzily in addresses.
    fuzzy: Vec<String>,
    /// The patterns of `value:`.
    values: Vec<Pattern>,
}

impl Query {
    /// The candidates that match. Each predicate is tried on all candidates at once, because a word
    /// is matched fuzzily only if none of them contains it.
    pub fn select(&self, candidates: &[Candidate], match_mode: MatchMode) -> Selection {
        let mut selected = vec![true; candidates.len()];
        let mut highlighter = Highlighter::default();
        for term in &self.terms {
            let mut holds = vec![false; candidates.len()];
            for predicate in &term.any_of {
                let mut hits: Vec<_> = candidates.iter().map(|c| predicate.holds_for(c)).collect();
                match predicate {
                    // A negated term is never fuzzy, and has nothing to highlight.
                    _ if term.negated => {}
                    Predicate::Word(Pattern { plain_text: Some(word), .. })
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
        let Candidate { change, search_index: index, .. } = candidate;
        let address = &change.address;
        // Drift is no action of the plan, so `action:` does not match it.
        let is_not_drift = change.section != Section::Drift;
        let changed_paths = || index.iter().flat_map(|index| index.changed_paths());
        let mut causes = candidate.causes.iter().flat_map(|causes| causes.of(candidate.id));
        match self {
            Self::Word(pattern) | Self::Address(pattern) => pattern.matches(address.as_str()),
            // A move or an import may come with another action, such as an update.
            Self::Kind(ChangeKind::Move) => is_not_drift && change.moved_from.is_some(),
            Self::Kind(ChangeKind::Import) => is_not_drift && change.import.is_some(),
            Self::Kind(kind) => is_not_drift && change.kind() == Some(*kind),
            Self::Destroys => {
                is_not_drift && matches!(change.action, Action::Delete | Action::Replace(_))
            }
            Self::Type(pattern) => pattern.matches(address.resource_type()),
            Self::Module(pattern) => {
                !address.module().is_root() && pattern.matches(address.module().as_str())
            }
            Self::Stack(pattern) => pattern.matches(candidate.stack),
            Self::Attribute(pattern) => changed_paths().any(|path| pattern.matches(path)),
            Self::OnlyAttributes(patterns) => {
                change.action == Action::Update
                    && index.is_some_and(|index| index.is_complete)
                    && changed_paths().next().is_some()
                    && changed_paths()
                        .all(|path| patterns.iter().any(|pattern| pattern.matches(path)))
            }
            Self::Value(pattern) => index.is_some_and(|index| pattern.matches(index.values())),
            Self::Cause(pattern) => causes.any(|cause| {
                pattern.matches(&cause.title)
                    || cause.location.as_ref().is_some_and(|at| pattern.matches(&at.to_string()))
            }),
            Self::Mine => causes.any(|cause| cause.is_mine),
            Self::Verdict(Verdict::Rejected) => candidate.was_rejected,
            Self::Verdict(verdict) => candidate.verdict == Some(*verdict),
            Self::Reviewer(pattern) => candidate.reviewer.is_some_and(|name| pattern.matches(name)),
            Self::Sensitive => index.is_some_and(|index| index.is_sensitive),
            Self::Risk(level) => change.is_planned() && candidate.risk == Some(*level),
            Self::Since(since) => candidate.since == Some(*since),
            Self::Subquery(query) => query.terms.iter().all(|term| {
                term.any_of.iter().any(|predicate| predicate.holds_for(candidate)) != term.negated
            }),
            Self::Renamed => candidate.is_renamed,
            Self::Drifted => candidate.drifted,
            Self::Applied => matches!(change.outcome, Some(Outcome::Applied | Outcome::Destroyed)),
            Self::Failed => matches!(change.outcome, Some(Outcome::Failed | Outcome::NotRecreated)),
            // `Destroyed` is both applied and unfinished, since it may be half of a replacement.
            Self::Unfinished => change.outcome.is_some_and(|outcome| outcome != Outcome::Applied),
        }
    }
}

impl Highlighter {
    /// Whether some word was matched fuzzily.
    pub fn is_fuzzy(&self) -> bool {
        !self.fuzzy.is_empty()
    }

    /// Whether the query has a `value:` term to highlight.
    pub fn has_value_patterns(&self) -> bool {
        !self.values.is_empty()
    }

    /// The byte ranges to highlight in `address`.
    pub fn hits_in_address(&self, address: &str) -> Vec<Range<usize>> {
        let literal = self.literal.iter().flat_map(|pattern| pattern.hits(address));
        literal.chain(self.fuzzy.iter().flat_map(|word| fuzzy::hits(word, address))).collect()
    }

    /// The byte ranges to highlight in `value`, sorted by their ends.
    pub fn hits_in_value(&self, value: &str) -> Vec<Range<usize>> {
        let mut hits: Vec<_> = self.values.iter().flat_map(|pattern| pattern.hits(value)).collect();
        hits.sort_by_key(|hit| hit.end);
        hits
    }
}
