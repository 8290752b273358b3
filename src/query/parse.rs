//! Parses the text of a query.
//!
//! A query is a list of terms. In the term `!type:a,b*`, `type` is the *key*, and `a` and `b*` are
//! its *values*. The `["x"]` in an address is always called an *instance key* here.

use super::pattern::{MatchScope, Pattern, PatternPart};
use super::{NamedFilters, Predicate, Query, Since, Term};
use crate::insight::RiskLevel;
use crate::plan::{ChangeKind, closing_quote};
use crate::review::Verdict;

/// Why a text is not a valid query.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum QueryError {
    #[error("unknown key `{0}:`. The keys are {keys}", keys = names(KEYS))]
    UnknownKey(String),
    #[error("`{key}:` has no value `{value}`. It takes {valid}")]
    UnknownValue { key: &'static str, value: String, valid: String },
    #[error("`{0}` needs something after it")]
    NoValue(String),
    #[error("the config file has no filter `{0}`")]
    UnknownFilter(String),
    #[error("a quote is not closed")]
    OpenQuote,
    #[error("a term is too long")]
    TooLong,
}

/// How the values after a `key:` are parsed.
#[derive(Clone, Copy)]
enum ValueSyntax {
    /// Each value is a pattern, and becomes a predicate of its own.
    Pattern(fn(Pattern) -> Predicate, MatchScope),
    /// Each value is a pattern for an attribute path, and all go into one predicate: `only:a,b`.
    PathList,
    /// Each value is a name in this table.
    OneOf(&'static [(&'static str, Predicate)]),
}

/// The syntax of a term without a key.
const BARE_WORD: ValueSyntax = ValueSyntax::Pattern(Predicate::Word, MatchScope::Anywhere);

const KEYS: &[(&str, ValueSyntax)] = &[
    ("action", ValueSyntax::OneOf(ACTIONS)),
    ("type", ValueSyntax::Pattern(Predicate::Type, MatchScope::Whole)),
    ("module", ValueSyntax::Pattern(Predicate::Module, MatchScope::Module)),
    ("stack", ValueSyntax::Pattern(Predicate::Stack, MatchScope::Whole)),
    ("addr", ValueSyntax::Pattern(Predicate::Address, MatchScope::Whole)),
    ("attr", ValueSyntax::Pattern(Predicate::Attribute, MatchScope::Path)),
    ("only", ValueSyntax::PathList),
    ("value", ValueSyntax::Pattern(Predicate::Value, MatchScope::Anywhere)),
    ("cause", ValueSyntax::Pattern(Predicate::Cause, MatchScope::Anywhere)),
    ("by", ValueSyntax::Pattern(Predicate::Reviewer, MatchScope::Whole)),
    ("risk", ValueSyntax::OneOf(LEVELS)),
    ("is", ValueSyntax::OneOf(STATES)),
];

const ACTIONS: &[(&str, Predicate)] = &[
    ("create", Predicate::Kind(ChangeKind::Create)),
    ("update", Predicate::Kind(ChangeKind::Update)),
    ("delete", Predicate::Kind(ChangeKind::Delete)),
    ("replace", Predicate::Kind(ChangeKind::Replace)),
    ("destroy", Predicate::Destroys),
    ("read", Predicate::Kind(ChangeKind::Read)),
    ("forget", Predicate::Kind(ChangeKind::Forget)),
    ("move", Predicate::Kind(ChangeKind::Move)),
    ("import", Predicate::Kind(ChangeKind::Import)),
    ("invoke", Predicate::Kind(ChangeKind::Invoke)),
];

const LEVELS: &[(&str, Predicate)] = &[
    ("high", Predicate::Risk(RiskLevel::High)),
    ("medium", Predicate::Risk(RiskLevel::Medium)),
    ("low", Predicate::Risk(RiskLevel::Low)),
];

const STATES: &[(&str, Predicate)] = &[
    ("approved", Predicate::Verdict(Verdict::Approved)),
    ("rejected", Predicate::Verdict(Verdict::Rejected)),
    ("unreviewed", Predicate::Verdict(Verdict::Unreviewed)),
    ("stale", Predicate::Verdict(Verdict::Stale)),
    ("sensitive", Predicate::Sensitive),
    ("renamed", Predicate::Renamed),
    ("drifted", Predicate::Drifted),
    ("mine", Predicate::Mine),
    ("applied", Predicate::Applied),
    ("failed", Predicate::Failed),
    ("unfinished", Predicate::Unfinished),
    ("new", Predicate::Since(Since::New)),
    ("different", Predicate::Since(Since::Different)),
    ("same", Predicate::Since(Since::Same)),
];

fn names<T>(table: &[(&str, T)]) -> String {
    table.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}

fn look_up<'t, T>(table: &'t [(&'static str, T)], name: &str) -> Option<&'t (&'static str, T)> {
    table.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
}

impl Query {
    pub fn parse(text: &str, filters: &NamedFilters) -> Result<Self, QueryError> {
        let mut terms = Vec::new();
        let mut rest = text.trim();
        while let Some(word) = rest.split_whitespace().next() {
            if let Some(name) = word.trim_start_matches('!').strip_prefix('@') {
                let filter = filters.get(name).cloned();
                let filter = filter.ok_or_else(|| QueryError::UnknownFilter(name.to_owned()))?;
                if word.starts_with('!') {
                    terms.push(Term { negated: true, any_of: vec![Predicate::Subquery(filter)] });
                } else {
                    terms.extend(filter.terms);
                }
                rest = &rest[word.len()..];
            } else {
                terms.push(parse_term(&mut rest)?);
            }
            rest = rest.trim_start();
        }
        Ok(Self { terms })
    }
}

/// Parses the term at the start of `rest`, and advances `rest` past it.
fn parse_term(rest: &mut &str) -> Result<Term, QueryError> {
    let term_start = *rest;
    let negated = rest.starts_with('!');
    *rest = &rest[usize::from(negated)..];
    let (key, syntax) = match split_key(rest) {
        Some((name, after)) => {
            *rest = after;
            *look_up(KEYS, name).ok_or_else(|| QueryError::UnknownKey(name.to_owned()))?
        }
        None => ("", BARE_WORD),
    };
    let values = parse_values(rest, syntax)?;
    if values.is_empty() {
        return Err(QueryError::NoValue(term_start[..term_start.len() - rest.len()].to_owned()));
    }
    // Case is ignored unless the term has a capital outside its instance keys.
    let has_capital =
        |part: &PatternPart| matches!(part, PatternPart::Text(t) if t.contains(char::is_uppercase));
    let is_case_sensitive = values.iter().flatten().any(has_capital);
    let patterns = |scope| -> Result<Vec<_>, _> {
        let pattern = |parts: &Vec<_>| Pattern::new(parts, scope, is_case_sensitive);
        values.iter().map(pattern).collect::<Option<_>>().ok_or(QueryError::TooLong)
    };
    let any_of = match syntax {
        ValueSyntax::Pattern(predicate, scope) => {
            patterns(scope)?.into_iter().map(predicate).collect()
        }
        ValueSyntax::PathList => vec![Predicate::OnlyAttributes(patterns(MatchScope::Path)?)],
        ValueSyntax::OneOf(table) => values
            .iter()
            .map(|parts| named_predicate(key, table, parts))
            .collect::<Result<_, _>>()?,
    };
    Ok(Term { negated, any_of })
}

/// Splits `type:a` into `type` and `a`. `None` if the term has no key, as in `a.b["y:z"]`.
fn split_key(term: &str) -> Option<(&str, &str)> {
    term.split_once(':')
        .filter(|(name, _)| !name.is_empty() && name.chars().all(char::is_alphabetic))
}

impl ValueSyntax {
    /// Whether `text`, which follows a comma and any spaces, is another value instead of a new
    /// term. It is in `action:create, delete`, but not in `action:create, type:a`.
    fn is_continued_by(self, text: &str) -> bool {
        let value = text.split([' ', ',']).next().unwrap_or_default();
        match self {
            Self::OneOf(table) => look_up(table, value).is_some(),
            Self::Pattern(..) | Self::PathList => {
                !text.starts_with(['!', '@']) && split_key(text).is_none()
            }
        }
    }
}

/// The term that a user who typed the bare `word` probably meant: `action:delete` for `delete`, and
/// `risk:high` for `risk=high`.
pub(super) fn suggestion(word: &str) -> Option<String> {
    if let Some((name, value)) = word.split_once('=') {
        return look_up(KEYS, name).map(|(key, _)| format!("{key}:{value}"));
    }
    KEYS.iter().find_map(|(key, syntax)| match syntax {
        ValueSyntax::OneOf(table) => {
            look_up(table, word).map(|(value, _)| format!("{key}:{value}"))
        }
        ValueSyntax::Pattern(..) | ValueSyntax::PathList => None,
    })
}

/// Looks up one value of `key` in its `table`.
fn named_predicate(
    key: &'static str,
    table: &[(&'static str, Predicate)],
    parts: &[PatternPart],
) -> Result<Predicate, QueryError> {
    let as_typed = |part: &PatternPart| match part {
        PatternPart::Text(text) | PatternPart::InstanceKey(text) => text.clone(),
        PatternPart::Wildcard => "*".to_owned(),
    };
    let value: String = parts.iter().map(as_typed).collect();
    let predicate = look_up(table, &value).map(|(_, predicate)| predicate.clone());
    predicate.ok_or_else(|| QueryError::UnknownValue { key, value, valid: names(table) })
}

/// Consumes the comma-separated values of a term, up to the next space that is neither quoted nor
/// in an instance key.
fn parse_values(rest: &mut &str, syntax: ValueSyntax) -> Result<Vec<Vec<PatternPart>>, QueryError> {
    let mut values = Vec::new();
    let mut parts = Vec::new();
    let mut quoted = false;
    while let Some(c) = rest.chars().next().filter(|c| quoted || !c.is_whitespace()) {
        let mut length = c.len_utf8();
        match (c, parts.last_mut()) {
            // An instance key is taken as it is. Within quotes it has to be complete, because the
            // `"` of `value:"a["` ends the quoted text.
            ('[', _) if rest.starts_with("[\"") && (!quoted || starts_with_instance_key(rest)) => {
                // An instance key that is still being typed runs to the end of the text. The 3
                // counts the opening `["` and the closing quote.
                length = closing_quote(&rest[2..]).map_or(rest.len(), |end| end + 3);
                parts.push(PatternPart::InstanceKey(rest[..length].to_owned()));
            }
            ('"', _) => quoted = !quoted,
            ('*', _) => parts.push(PatternPart::Wildcard),
            (',', _) if !quoted => {
                values.push(std::mem::take(&mut parts));
                let next = rest[1..].trim_start();
                if syntax.is_continued_by(next) {
                    length = rest.len() - next.len();
                }
            }
            (_, Some(PatternPart::Text(text))) => text.push(c),
            _ => parts.push(PatternPart::Text(c.into())),
        }
        *rest = &rest[length..];
    }
    values.push(parts);
    values.retain(|parts| !parts.is_empty());
    if quoted { Err(QueryError::OpenQuote) } else { Ok(values) }
}

/// Whether `text`, which starts with `["`, goes on to a closing `"]`.
fn starts_with_instance_key(text: &str) -> bool {
    closing_quote(&text[2..]).is_some_and(|end| text[end + 3..].starts_with(']'))
}

#[cfg(test)]
#[test]
fn the_manual_has_every_key_and_value() {
    let manual = include_str!("../../docs/queries.md");
    let values =
        [ACTIONS, LEVELS, STATES].into_iter().flatten().map(|(value, _)| format!("`{value}`"));
    for text in KEYS.iter().map(|(key, _)| format!("| `{key}:")).chain(values) {
        assert!(manual.contains(&text), "{text}");
    }
    for row in manual
        .lines()
        .filter_map(|line| line.strip_prefix("| `"))
        .filter(|row| !row.starts_with('@'))
    {
        assert!(
            Query::parse(row.split('`').next().unwrap(), &NamedFilters::new()).is_ok(),
            "{row}"
        );
    }
}
