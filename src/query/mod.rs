//! The query language of `/`, `--filter` and `--deny`, such as `action:destroy !module:network`.
//! docs/queries.md describes it.

mod examples;
mod fuzzy;
mod index;
mod matching;
mod parse;
mod pattern;
mod warnings;

pub use examples::{EXAMPLES, SYNTAX};
pub use index::SearchIndex;
pub use matching::{Candidate, Highlighter, MatchMode, Selection};
pub use parse::QueryError;
pub use pattern::{MatchScope, Pattern};
pub use warnings::QueryWarning;

use std::collections::BTreeMap;

use crate::insight::RiskLevel;
use crate::plan::ChangeKind;
use crate::review::Verdict;

/// The `[filters]` of the config file, which a query uses as `@name`.
pub type NamedFilters = BTreeMap<String, Query>;

/// How a change compares with the older plan of `--since`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Since {
    New,
    Different,
    Same,
}

impl Since {
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Different => "different",
            Self::Same => "same",
        }
    }
}

/// A parsed query: terms that must all hold. An empty query matches everything.
#[derive(Clone, Debug, Default)]
pub struct Query {
    terms: Vec<Term>,
}

/// One space-separated part of a query, such as `!type:a,b`.
#[derive(Clone, Debug)]
struct Term {
    negated: bool,
    any_of: Vec<Predicate>,
}

/// One condition on a change.
#[derive(Clone, Debug)]
enum Predicate {
    /// A bare word, which is looked for anywhere in the address.
    Word(Pattern),
    Kind(ChangeKind),
    /// `action:destroy`: a delete or a replacement.
    Destroys,
    Type(Pattern),
    Module(Pattern),
    Stack(Pattern),
    Address(Pattern),
    Attribute(Pattern),
    /// `only:a,b`: an update that changes no attributes but these. All patterns are in one
    /// predicate, since each changed path may match a different one.
    OnlyAttributes(Vec<Pattern>),
    Value(Pattern),
    /// `cause:`: the title or the file of a cause.
    Cause(Pattern),
    /// `is:mine`: an edit since the base is among the causes.
    Mine,
    Verdict(Verdict),
    /// `by:`: who gave the verdict.
    Reviewer(Pattern),
    Risk(RiskLevel),
    Since(Since),
    Sensitive,
    /// `is:renamed`: either end of a probable rename.
    Renamed,
    Drifted,
    Applied,
    Failed,
    Unfinished,
    /// The named filter of `!@name`, which has to be negated as a whole. The terms of a plain
    /// `@name` are copied into the query instead.
    Subquery(Query),
}

impl Query {
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// Whether the query asks about attributes, risk or the baseline, so that every change has to
    /// be diffed first.
    pub fn needs_diff(&self) -> bool {
        self.any_predicate(|predicate| match predicate {
            Predicate::Attribute(_)
            | Predicate::OnlyAttributes(_)
            | Predicate::Value(_)
            | Predicate::Sensitive
            | Predicate::Renamed
            | Predicate::Risk(_)
            | Predicate::Since(_) => true,
            // These are listed in full, so that adding a predicate forces a decision here.
            Predicate::Word(_)
            | Predicate::Kind(_)
            | Predicate::Destroys
            | Predicate::Type(_)
            | Predicate::Module(_)
            | Predicate::Stack(_)
            | Predicate::Address(_)
            | Predicate::Cause(_)
            | Predicate::Mine
            | Predicate::Verdict(_)
            | Predicate::Reviewer(_)
            | Predicate::Drifted
            | Predicate::Applied
            | Predicate::Failed
            | Predicate::Unfinished
            | Predicate::Subquery(_) => false,
        })
    }

    pub fn needs_causes(&self) -> bool {
        self.any_predicate(|predicate| matches!(predicate, Predicate::Cause(_) | Predicate::Mine))
    }

    /// Whether the query needs an older source.
    pub fn compares_sources(&self) -> bool {
        self.any_predicate(|predicate| matches!(predicate, Predicate::Mine))
    }

    /// Whether the query needs `--since`.
    pub fn compares_plans(&self) -> bool {
        self.any_predicate(|predicate| matches!(predicate, Predicate::Since(_)))
    }

    /// Whether marking a change can alter what the query matches.
    pub fn asks_for_verdicts(&self) -> bool {
        self.any_predicate(|predicate| {
            matches!(predicate, Predicate::Verdict(_) | Predicate::Reviewer(_))
        })
    }

    fn any_predicate(&self, is_wanted: fn(&Predicate) -> bool) -> bool {
        self.predicates().into_iter().any(is_wanted)
    }

    /// All predicates of the query, including those within named filters.
    fn predicates(&self) -> Vec<&Predicate> {
        let predicates = self.terms.iter().flat_map(|term| &term.any_of);
        predicates
            .flat_map(|predicate| match predicate {
                Predicate::Subquery(inner) => inner.predicates(),
                _ => vec![predicate],
            })
            .collect()
    }
}

#[cfg(test)]
mod tests;
