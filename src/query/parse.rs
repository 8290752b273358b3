//! Parses the text of a query.

use super::pattern::{Extent, Pattern, Piece};
use super::{NamedFilters, Query, Since, Term, Test};
use crate::insight::Level;
use crate::plan::{Kind, closing_quote};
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
enum Key {
    /// Each value is a pattern for this predicate.
    Pattern(fn(Pattern) -> Test, Extent),
    Only,
    /// Each value is a name in this table.
    OneOf(&'static [(&'static str, Test)]),
}

const WORD: Key = Key::Pattern(Test::Word, Extent::Anywhere);

const KEYS: &[(&str, Key)] = &[
    ("action", Key::OneOf(ACTIONS)),
    ("type", Key::Pattern(Test::Type, Extent::Whole)),
    ("module", Key::Pattern(Test::Module, Extent::Module)),
    ("stack", Key::Pattern(Test::Stack, Extent::Whole)),
    ("addr", Key::Pattern(Test::Address, Extent::Whole)),
    ("attr", Key::Pattern(Test::Attribute, Extent::Path)),
    ("only", Key::Only),
    ("value", Key::Pattern(Test::Value, Extent::Anywhere)),
    ("risk", Key::OneOf(LEVELS)),
    ("is", Key::OneOf(STATES)),
];

const ACTIONS: &[(&str, Test)] = &[
    ("create", Test::Kind(Kind::Create)),
    ("update", Test::Kind(Kind::Update)),
    ("delete", Test::Kind(Kind::Delete)),
    ("replace", Test::Kind(Kind::Replace)),
    ("destroy", Test::Destroys),
    ("read", Test::Kind(Kind::Read)),
    ("forget", Test::Kind(Kind::Forget)),
    ("move", Test::Kind(Kind::Move)),
    ("import", Test::Kind(Kind::Import)),
    ("invoke", Test::Kind(Kind::Invoke)),
];

const LEVELS: &[(&str, Test)] = &[
    ("high", Test::Risk(Level::High)),
    ("medium", Test::Risk(Level::Medium)),
    ("low", Test::Risk(Level::Low)),
];

const STATES: &[(&str, Test)] = &[
    ("approved", Test::Verdict(Verdict::Approved)),
    ("rejected", Test::Verdict(Verdict::Rejected)),
    ("unreviewed", Test::Verdict(Verdict::Unreviewed)),
    ("stale", Test::Verdict(Verdict::Stale)),
    ("sensitive", Test::Sensitive),
    ("drifted", Test::Drifted),
    ("applied", Test::Applied),
    ("failed", Test::Failed),
    ("unfinished", Test::Unfinished),
    ("new", Test::Since(Since::New)),
    ("different", Test::Since(Since::Different)),
    ("same", Test::Since(Since::Same)),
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
                    terms.push(Term { negated: true, any_of: vec![Test::All(named)] });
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
    let has_capital =
        |piece: &Piece| matches!(piece, Piece::Text(t) if t.contains(char::is_uppercase));
    let case_counts = values.iter().flatten().any(has_capital);
    let patterns = |extent| -> Result<Vec<_>, _> {
        let pattern = |pieces: &Vec<_>| Pattern::new(pieces, extent, case_counts);
        values.iter().map(pattern).collect::<Option<_>>().ok_or(QueryError::TooLong)
    };
    let any_of = match key {
        Key::Pattern(test, extent) => patterns(extent)?.into_iter().map(test).collect(),
        Key::Only => vec![Test::Only(patterns(Extent::Path)?)],
        Key::OneOf(table) => {
            values.iter().map(|pieces| one_of(name, table, pieces)).collect::<Result<_, _>>()?
        }
    };
    Ok(Term { negated, any_of })
}

fn split_key(term: &str) -> Option<(&str, &str)> {
    term.split_once(':')
        .filter(|(name, _)| !name.is_empty() && name.chars().all(char::is_alphabetic))
}

impl Key {
    /// Whether `text`, which follows a comma and a space, continues this key's list instead of
    /// starting a new term.
    fn goes_on_with(self, text: &str) -> bool {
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
pub(super) fn meant_by(word: &str) -> Option<String> {
    if let Some((name, value)) = word.split_once('=') {
        return look_up(KEYS, name).map(|(key, _)| format!("{key}:{value}"));
    }
    KEYS.iter().find_map(|(name, key)| match key {
        Key::OneOf(table) => look_up(table, word).map(|(value, _)| format!("{name}:{value}")),
        Key::Pattern(..) | Key::Only => None,
    })
}

fn one_of(
    key: &'static str,
    table: &[(&'static str, Test)],
    pieces: &[Piece],
) -> Result<Test, QueryError> {
    let typed = |piece: &Piece| match piece {
        Piece::Text(text) | Piece::Key(text) => text.clone(),
        Piece::Wildcard => "*".to_owned(),
    };
    let value: String = pieces.iter().map(typed).collect();
    let test = look_up(table, &value).map(|(_, test)| test.clone());
    test.ok_or_else(|| QueryError::UnknownValue { key, value, valid: names(table) })
}

/// Consumes the comma-separated values of a term, up to the next space that is neither quoted nor
/// in an instance key.
fn values(rest: &mut &str, key: Key) -> Result<Vec<Vec<Piece>>, QueryError> {
    let mut values = Vec::new();
    let mut pieces = Vec::new();
    let mut quoted = false;
    while let Some(c) = rest.chars().next().filter(|c| quoted || !c.is_whitespace()) {
        let mut length = c.len_utf8();
        match (c, pieces.last_mut()) {
            ('[', _) if rest.starts_with("[\"") && (!quoted || is_key(rest)) => {
                // An instance key that is still being typed runs to the end of the text.
                length = closing_quote(&rest[2..]).map_or(rest.len(), |end| end + 3);
                pieces.push(Piece::Key(rest[..length].to_owned()));
            }
            ('"', _) => quoted = !quoted,
            ('*', _) => pieces.push(Piece::Wildcard),
            (',', _) if !quoted => {
                values.push(std::mem::take(&mut pieces));
                let next = rest[1..].trim_start();
                if key.goes_on_with(next) {
                    length = rest.len() - next.len();
                }
            }
            (_, Some(Piece::Text(text))) => text.push(c),
            _ => pieces.push(Piece::Text(c.into())),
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
