//! Parses the text of a query.

use super::pattern::{MatchScope, Pattern, PatternPart};
use super::{NamedFilters, Predicate, Query, Since, Term};
use crate::insight::RiskLevel;
use crate::plan::{ChangeKind, closing_quote};
use crate::review::Verdict;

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
enum QueryKey {
    /// Each value is a pattern for this predicate.
    Pattern(fn(Pattern) -> Predicate, MatchScope),
    Only,
    /// Each value is a name in this table.
    OneOf(&'static [(&'static str, Predicate)]),
}

const WORD: QueryKey = QueryKey::Pattern(Predicate::Word, MatchScope::Anywhere);

const KEYS: &[(&str, QueryKey)] = &[
    ("action", QueryKey::OneOf(ACTIONS)),
    ("type", QueryKey::Pattern(Predicate::Type, MatchScope::Whole)),
    ("module", QueryKey::Pattern(Predicate::Module, MatchScope::Module)),
    ("stack", QueryKey::Pattern(Predicate::Stack, MatchScope::Whole)),
    ("addr", QueryKey::Pattern(Predicate::Address, MatchScope::Whole)),
    ("attr", QueryKey::Pattern(Predicate::Attribute, MatchScope::Path)),
    ("only", QueryKey::Only),
    ("value", QueryKey::Pattern(Predicate::Value, MatchScope::Anywhere)),
    ("risk", QueryKey::OneOf(LEVELS)),
    ("is", QueryKey::OneOf(STATES)),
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
    ("drifted", Predicate::Drifted),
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
                let named = filters.get(name).cloned();
                let named = named.ok_or_else(|| QueryError::UnknownFilter(name.to_owned()))?;
                if word.starts_with('!') {
                    terms.push(Term { negated: true, any_of: vec![Predicate::All(named)] });
                } else {
                    terms.extend(named.terms);
                }
                rest = &rest[word.len()..];
            } else {
                terms.push(term(&mut rest)?);
            }
            rest = rest.trim_start();
        }
        Ok(Self { terms })
    }
}

fn term(rest: &mut &str) -> Result<Term, QueryError> {
    let whole = *rest;
    let negated = rest.starts_with('!');
    *rest = &rest[usize::from(negated)..];
    let (name, key) = match split_key(rest) {
        Some((name, after)) => {
            *rest = after;
            *look_up(KEYS, name).ok_or_else(|| QueryError::UnknownKey(name.to_owned()))?
        }
        None => ("", WORD),
    };
    let values = values(rest, key)?;
    if values.is_empty() {
        return Err(QueryError::NoValue(whole[..whole.len() - rest.len()].to_owned()));
    }
    let has_capital = |piece: &PatternPart| matches!(piece, PatternPart::Text(t) if t.contains(char::is_uppercase));
    let case_counts = values.iter().flatten().any(has_capital);
    let patterns = |extent| -> Result<Vec<_>, _> {
        let pattern = |pieces: &Vec<_>| Pattern::new(pieces, extent, case_counts);
        values.iter().map(pattern).collect::<Option<_>>().ok_or(QueryError::TooLong)
    };
    let any_of = match key {
        QueryKey::Pattern(predicate, extent) => {
            patterns(extent)?.into_iter().map(predicate).collect()
        }
        QueryKey::Only => vec![Predicate::Only(patterns(MatchScope::Path)?)],
        QueryKey::OneOf(table) => {
            values.iter().map(|pieces| one_of(name, table, pieces)).collect::<Result<_, _>>()?
        }
    };
    Ok(Term { negated, any_of })
}

fn split_key(term: &str) -> Option<(&str, &str)> {
    term.split_once(':')
        .filter(|(name, _)| !name.is_empty() && name.chars().all(char::is_alphabetic))
}

impl QueryKey {
    /// Whether `text`, which follows a comma and a space, continues this key's list instead of
    /// starting a new term.
    fn is_continued_by(self, text: &str) -> bool {
        let value = text.split([' ', ',']).next().unwrap_or_default();
        match self {
            Self::OneOf(table) => look_up(table, value).is_some(),
            Self::Pattern(..) | Self::Only => {
                !text.starts_with(['!', '@']) && split_key(text).is_none()
            }
        }
    }
}

/// The term that a user who typed the bare `word` probably meant: `action:delete` for `delete`.
pub(super) fn suggestion(word: &str) -> Option<String> {
    if let Some((name, value)) = word.split_once('=') {
        return look_up(KEYS, name).map(|(key, _)| format!("{key}:{value}"));
    }
    KEYS.iter().find_map(|(name, key)| match key {
        QueryKey::OneOf(table) => look_up(table, word).map(|(value, _)| format!("{name}:{value}")),
        QueryKey::Pattern(..) | QueryKey::Only => None,
    })
}

fn one_of(
    key: &'static str,
    table: &[(&'static str, Predicate)],
    pieces: &[PatternPart],
) -> Result<Predicate, QueryError> {
    let typed = |piece: &PatternPart| match piece {
        PatternPart::Text(text) | PatternPart::Key(text) => text.clone(),
        PatternPart::Wildcard => "*".to_owned(),
    };
    let value: String = pieces.iter().map(typed).collect();
    let predicate = look_up(table, &value).map(|(_, predicate)| predicate.clone());
    predicate.ok_or_else(|| QueryError::UnknownValue { key, value, valid: names(table) })
}

/// Consumes the comma-separated values of a term, up to the next space that is neither quoted nor
/// in an instance key.
fn values(rest: &mut &str, key: QueryKey) -> Result<Vec<Vec<PatternPart>>, QueryError> {
    let mut values = Vec::new();
    let mut pieces = Vec::new();
    let mut quoted = false;
    while let Some(c) = rest.chars().next().filter(|c| quoted || !c.is_whitespace()) {
        let mut length = c.len_utf8();
        match (c, pieces.last_mut()) {
            ('[', _) if rest.starts_with("[\"") && (!quoted || is_key(rest)) => {
                // An instance key that is still being typed runs to the end of the text.
                length = closing_quote(&rest[2..]).map_or(rest.len(), |end| end + 3);
                pieces.push(PatternPart::Key(rest[..length].to_owned()));
            }
            ('"', _) => quoted = !quoted,
            ('*', _) => pieces.push(PatternPart::Wildcard),
            (',', _) if !quoted => {
                values.push(std::mem::take(&mut pieces));
                let next = rest[1..].trim_start();
                if key.is_continued_by(next) {
                    length = rest.len() - next.len();
                }
            }
            (_, Some(PatternPart::Text(text))) => text.push(c),
            _ => pieces.push(PatternPart::Text(c.into())),
        }
        *rest = &rest[length..];
    }
    values.push(pieces);
    values.retain(|pieces| !pieces.is_empty());
    if quoted { Err(QueryError::OpenQuote) } else { Ok(values) }
}

fn is_key(text: &str) -> bool {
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
