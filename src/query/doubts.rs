//! Warns of query terms that are probably mistakes for this plan. In `check --deny`, a term that
//! matches nothing would let everything pass.

use std::fmt;

use super::parse::meant_by;
use super::pattern::Pattern;
use super::{Query, Test};
use crate::plan::Plan;

const CONNECTIVES: &[&str] = &["and", "or", "not", "&&", "||", "|"];

/// A term that matches nothing, probably for another reason than its author thinks.
#[derive(Debug, PartialEq)]
pub enum Doubt {
    Misspelt { word: String, meant: String },
    Connective(String),
    NoSuchStack { known: Vec<String> },
    NoApply,
}

impl Query {
    pub fn doubts(&self, plan: &Plan) -> Vec<Doubt> {
        let mut doubts: Vec<_> =
            self.tests().into_iter().filter_map(|test| doubt(test, plan)).collect();
        doubts.dedup();
        doubts
    }
}

fn doubt(test: &Test, plan: &Plan) -> Option<Doubt> {
    match test {
        Test::Word(Pattern { plain: Some(word), .. })
            if CONNECTIVES.contains(&&*word.to_lowercase()) =>
        {
            Some(Doubt::Connective(word.clone()))
        }
        Test::Word(pattern @ Pattern { plain: Some(word), .. }) => {
            let meant = meant_by(word)?;
            let is_found =
                plan.changes().any(|(_, change)| pattern.matches(change.address.as_str()));
            (!is_found).then(|| Doubt::Misspelt { word: word.clone(), meant })
        }
        Test::Stack(pattern) => {
            let known: Vec<_> =
                plan.stacks().map(|(id, _)| plan.stack_key(id).unwrap_or_default()).collect();
            (!known.iter().any(|name| pattern.matches(name)))
                .then_some(Doubt::NoSuchStack { known })
        }
        Test::Applied | Test::Failed | Test::Unfinished => {
            (!plan.stacks().any(|(_, stack)| stack.was_applied())).then_some(Doubt::NoApply)
        }
        _ => None,
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Misspelt { word, meant } => {
                write!(f, "no address holds the word `{word}`. Did you mean {meant}?")
            }
            Self::Connective(word) => write!(
                f,
                "`{word}` is looked for in addresses. A space means and, a comma or, and ! not"
            ),
            Self::NoSuchStack { known } if known.concat().is_empty() => {
                f.write_str("stack: matches nothing, since this plan has no name")
            }
            Self::NoSuchStack { known } => {
                write!(f, "stack: matches the whole name, and none of these: {}", known.join(", "))
            }
            Self::NoApply => f.write_str(
                "the input tells of no apply, so nothing is applied, failed or unfinished",
            ),
        }
    }
}
