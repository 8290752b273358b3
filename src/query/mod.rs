//! The one language of `/` and `--filter`.

mod doubts;
mod examples;
mod fuzzy;
mod index;
mod matching;
mod parse;
mod pattern;

pub use examples::{EXAMPLES, SYNTAX};
pub use index::Searchable;
pub use matching::{Candidate, Highlighter, Looseness, Selection};
pub use parse::QueryError;

use std::collections::BTreeMap;

use self::pattern::Pattern;
use crate::insight::Level;
use crate::plan::Kind;
use crate::review::Verdict;

/// Queries that `@name` stands for.
pub type NamedFilters = BTreeMap<String, Query>;

/// How a change stands to the older plan.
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

/// Terms that must all hold. Without any, it matches everything.
#[derive(Clone, Debug, Default)]
pub struct Query {
    terms: Vec<Term>,
}

#[derive(Clone, Debug)]
struct Term {
    negated: bool,
    any_of: Vec<Test>,
}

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
    /// All of a term's attributes together, since each changed path may match another.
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

    /// Whether it asks about what is inside a change, which has to be diffed first.
    pub fn looks_inside(&self) -> bool {
        self.any_test(|test| match test {
            Test::Attribute(_)
            | Test::Only(_)
            | Test::Value(_)
            | Test::Sensitive
            | Test::Risk(_)
            | Test::Since(_) => true,
            // Listed in full, so that a new test cannot be forgotten and be false for every change.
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

    pub fn compares_plans(&self) -> bool {
        self.any_test(|test| matches!(test, Test::Since(_)))
    }

    /// Whether marking a change can alter what it matches.
    pub fn asks_for_verdicts(&self) -> bool {
        self.any_test(|test| matches!(test, Test::Verdict(_)))
    }

    fn any_test(&self, is_wanted: fn(&Test) -> bool) -> bool {
        self.tests().into_iter().any(is_wanted)
    }

    /// Those within named filters too.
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
