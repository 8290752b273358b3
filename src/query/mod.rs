//! The query language of `/`, `--filter` and `--deny`, such as `action:destroy !module:network`.
//! docs/queries.md describes it.

mod doubts;
mod examples;
mod fuzzy;
mod index;
mod matching;
mod parse;
mod pattern;

pub use doubts::Doubt;
pub use examples::{EXAMPLES, SYNTAX};
pub use index::Searchable;
pub use matching::{Candidate, Highlighter, Looseness, Selection};
pub use parse::QueryError;

use std::collections::BTreeMap;

use self::pattern::Pattern;
use crate::insight::Level;
use crate::plan::Kind;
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
    any_of: Vec<Test>,
}

/// One condition on a change.
#[derive(Clone, Debug)]
enum Test {
    Word(Pattern),
    Kind(Kind),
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
    Risk(Level),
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
    pub fn looks_inside(&self) -> bool {
        self.any_test(|test| match test {
            Test::Attribute(_)
            | Test::Only(_)
            | Test::Value(_)
            | Test::Sensitive
            | Test::Risk(_)
            | Test::Since(_) => true,
            // These are listed in full, so that adding a predicate forces a decision here.
            Test::Word(_)
            | Test::Kind(_)
            | Test::Destroys
            | Test::Type(_)
            | Test::Module(_)
            | Test::Stack(_)
            | Test::Address(_)
            | Test::Verdict(_)
            | Test::Drifted
            | Test::Applied
            | Test::Failed
            | Test::Unfinished
            | Test::All(_) => false,
        })
    }

    /// Whether the query needs `--since`.
    pub fn compares_plans(&self) -> bool {
        self.any_test(|test| matches!(test, Test::Since(_)))
    }

    /// Whether marking a change can alter what the query matches.
    pub fn asks_for_verdicts(&self) -> bool {
        self.any_test(|test| matches!(test, Test::Verdict(_)))
    }

    fn any_test(&self, is_wanted: fn(&Test) -> bool) -> bool {
        self.tests().into_iter().any(is_wanted)
    }

    /// All predicates of the query, including those within named filters.
    fn tests(&self) -> Vec<&Test> {
        let own = self.terms.iter().flat_map(|term| &term.any_of);
        own.flat_map(|test| match test {
            Test::All(inner) => inner.tests(),
            _ => vec![test],
        })
        .collect()
    }
}

#[cfg(test)]
mod tests;
