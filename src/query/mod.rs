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
pub use warnings::QueryWarning;

use std::collections::BTreeMap;

use self::pattern::Pattern;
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
    Word(Pattern),
    Kind(ChangeKind),
    Destroys,
    Type(Pattern),
    Module(Pattern),
    Stack(Pattern),
    Address(Pattern),
    Attribute(Pattern),
    /// `only:` keeps all its patterns in one predicate, since each changed path may match a
    /// different one.
    Only(Vec<Pattern>),
    Value(Pattern),
    Verdict(Verdict),
    Risk(RiskLevel),
    Since(Since),
    Sensitive,
    Drifted,
    Applied,
    Failed,
    Unfinished,
    /// A named filter that is negated as a whole.
    All(Query),
}

impl Query {
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// Whether the query asks about attributes or risk, so that every change has to be diffed
    /// first.
    pub fn needs_diff(&self) -> bool {
        self.any_predicate(|predicate| match predicate {
            Predicate::Attribute(_)
            | Predicate::Only(_)
            | Predicate::Value(_)
            | Predicate::Sensitive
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
            | Predicate::Verdict(_)
            | Predicate::Drifted
            | Predicate::Applied
            | Predicate::Failed
            | Predicate::Unfinished
            | Predicate::All(_) => false,
        })
    }

    /// Whether the query needs `--since`.
    pub fn compares_plans(&self) -> bool {
        self.any_predicate(|predicate| matches!(predicate, Predicate::Since(_)))
    }

    /// Whether marking a change can alter what the query matches.
    pub fn asks_for_verdicts(&self) -> bool {
        self.any_predicate(|predicate| matches!(predicate, Predicate::Verdict(_)))
    }

    fn any_predicate(&self, is_wanted: fn(&Predicate) -> bool) -> bool {
        self.predicates().into_iter().any(is_wanted)
    }

    /// All predicates of the query, including those within named filters.
    fn predicates(&self) -> Vec<&Predicate> {
        let predicates = self.terms.iter().flat_map(|term| &term.any_of);
        predicates
            .flat_map(|predicate| match predicate {
                Predicate::All(inner) => inner.predicates(),
                _ => vec![predicate],
            })
            .collect()
    }
}

#[cfg(test)]
mod tests;
