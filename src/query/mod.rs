//! The one language of `/` and `--filter`.

mod fuzzy;
mod index;
mod matching;
mod parse;
mod pattern;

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

pub struct Example {
    pub query: &'static str,
    pub finds: &'static str,
}

const fn example(query: &'static str, finds: &'static str) -> Example {
    Example { query, finds }
}

/// One for each kind of term.
pub const EXAMPLES: &[Example] = &[
    example("dynmo ord", "addresses, fuzzily if none holds the word"),
    example("action:delete,replace", "also create, update, destroy, move, import, …"),
    example("type:aws_iam_*", "the resource type"),
    example("module:network", "a module, with its instances and children"),
    example("stack:prod/*", "the stack's name"),
    example("addr:module.a.*", "the whole address"),
    example("attr:tags.Owner", "that attribute, or something below it, changes"),
    example("only:tags,tags_all", "an update in which nothing else changes"),
    example("value:10.0.", "a visible value holds it"),
    example("risk:high", "also medium, low"),
    example("is:new", "with --since; also different, same"),
    example("@name", "a filter from the config file"),
    example("is:unreviewed", "also approved, rejected, stale, sensitive, drifted"),
    example("is:unfinished", "in the log of an apply; also applied, failed"),
];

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
}

impl Query {
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// Whether it asks about what is inside a change, which has to be diffed first.
    pub fn looks_inside(&self) -> bool {
        self.tests().any(|test| {
            matches!(
                test,
                Test::Attribute(_)
                    | Test::Only(_)
                    | Test::Value(_)
                    | Test::Sensitive
                    | Test::Risk(_)
                    | Test::Since(_)
            )
        })
    }

    pub fn compares_plans(&self) -> bool {
        self.tests().any(|test| matches!(test, Test::Since(_)))
    }

    /// Whether marking a change can alter what it matches.
    pub fn asks_for_verdicts(&self) -> bool {
        self.tests().any(|test| matches!(test, Test::Verdict(_)))
    }

    fn tests(&self) -> impl Iterator<Item = &Test> {
        self.terms.iter().flat_map(|term| &term.any_of)
    }
}

#[cfg(test)]
mod tests;
