//! Warns of query terms that are probably mistakes for this plan. In `check --deny`, a term that
//! matches nothing would let everything pass.

use std::fmt;

use super::parse::suggestion;
use super::pattern::Pattern;
use super::{Predicate, Query};
use crate::plan::Plan;

/// The operators of other query languages. Here they are ordinary words.
const CONNECTIVES: &[&str] = &["and", "or", "not", "&&", "||", "|"];

/// A term that matches nothing, probably for another reason than its author thinks.
#[derive(Debug, PartialEq)]
pub enum QueryWarning {
    /// A bare word that is in no address, and looks like the term `meant`.
    Misspelt { word: String, meant: String },
    /// A bare word that is one of `CONNECTIVES`.
    Connective(String),
    /// A `stack:` that matches none of the `known` names.
    NoSuchStack { known: Vec<String> },
    /// A term about the outcome of an apply, though the input has no log of one.
    NoApply,
}

impl Query {
    pub fn warnings(&self, plan: &Plan) -> Vec<QueryWarning> {
        let mut warnings: Vec<_> = self
            .predicates()
            .into_iter()
            .filter_map(|predicate| warning(predicate, plan))
            .collect();
        warnings.dedup();
        warnings
    }
}

fn warning(predicate: &Predicate, plan: &Plan) -> Option<QueryWarning> {
    match predicate {
        Predicate::Word(Pattern { plain_text: Some(word), .. })
            if CONNECTIVES.contains(&&*word.to_lowercase()) =>
        {
            Some(QueryWarning::Connective(word.clone()))
        }
        Predicate::Word(pattern @ Pattern { plain_text: Some(word), .. }) => {
            let meant = suggestion(word)?;
            let is_found =
                plan.changes().any(|(_, change)| pattern.matches(change.address.as_str()));
            (!is_found).then(|| QueryWarning::Misspelt { word: word.clone(), meant })
        }
        Predicate::Stack(pattern) => {
            let known: Vec<_> =
                plan.stacks().map(|(id, _)| plan.stack_key(id).unwrap_or_default()).collect();
            (!known.iter().any(|name| pattern.matches(name)))
                .then_some(QueryWarning::NoSuchStack { known })
        }
        Predicate::Applied | Predicate::Failed | Predicate::Unfinished => {
            (!plan.stacks().any(|(_, stack)| stack.was_applied())).then_some(QueryWarning::NoApply)
        }
        _ => None,
    }
}

impl fmt::Display for QueryWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Misspelt { word, meant } => {
                write!(f, "no address contains the word `{word}`. Did you mean {meant}?")
            }
            Self::Connective(word) => write!(
                f,
                "`{word}` is searched for in addresses. For AND use a space, for OR a comma, for NOT a !"
            ),
            Self::NoSuchStack { known } if known.concat().is_empty() => {
                f.write_str("stack: matches nothing, since this plan has no name")
            }
            Self::NoSuchStack { known } => {
                write!(f, "stack: matches the whole name, and none of these: {}", known.join(", "))
            }
            Self::NoApply => f.write_str(
                "the input has no log of an apply, so nothing is applied, failed or unfinished",
            ),
        }
    }
}
