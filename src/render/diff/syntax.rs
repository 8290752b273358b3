//! Syntax highlighting for multi-line strings. It avoids red, green and yellow, which belong to the
//! diff.

use std::ops::Range;
use std::sync::LazyLock;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::render::Tone;

/// Only this many lines are highlighted. That takes about 50 µs a line, and much longer for a very
/// long one.
const MAX_LINES: usize = 1500;
const MAX_LINE_LEN: usize = 500;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);

/// The tone for each syntect scope. The first that matches is used.
static TONES: LazyLock<[(Scope, Tone); 8]> = LazyLock::new(|| {
    let tones = [
        ("comment", Tone::Muted),
        ("entity.name.tag", Tone::Name),
        ("string.unquoted.plain", Tone::Plain),
        ("string", Tone::Literal),
        ("constant", Tone::Keyword),
        ("keyword.control", Tone::Keyword),
        ("variable", Tone::Name),
        ("support.function", Tone::Name),
    ];
    tones.map(|(scope, tone)| (Scope::new(scope).expect("the scope is well formed"), tone))
});

/// A range of a line, and its colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub bytes: Range<usize>,
    pub tone: Tone,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Shell,
    Json,
    Yaml,
}

impl Language {
    fn extension(self) -> &'static str {
        match self {
            Self::Shell => "sh",
            Self::Json => "json",
            Self::Yaml => "yaml",
        }
    }
}

/// Guesses the language of `lines`.
pub fn language<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Language> {
    let lines: Vec<_> = lines.map(str::trim).filter(|line| !line.is_empty()).take(20).collect();
    let is_entry = |line: &str| {
        let key = line.split_once(": ").map(|(key, _)| key).or(line.strip_suffix(':'));
        line.starts_with("- ") || key.is_some_and(|key| !key.contains(' '))
    };
    match *lines.first()? {
        first if first.starts_with("#!") && first.contains("sh") || first.starts_with("set -") => {
            Some(Language::Shell)
        }
        first if first.starts_with('{') || first == "[" => Some(Language::Json),
        "#cloud-config" | "---" => Some(Language::Yaml),
        _ => (lines.iter().filter(|line| is_entry(line)).count() * 2 > lines.len())
            .then_some(Language::Yaml),
    }
}

/// The tokens of each line, up to `MAX_LINES`.
pub fn tokens<'a>(language: Language, lines: impl Iterator<Item = &'a str>) -> Vec<Vec<Token>> {
    let Some(syntax) = SYNTAXES.find_syntax_by_extension(language.extension()) else {
        return Vec::new();
    };
    let (mut state, mut scopes) = (ParseState::new(syntax), ScopeStack::new());
    let of_line = |line: &str| {
        let steps =
            (line.len() <= MAX_LINE_LEN).then(|| state.parse_line(line, &SYNTAXES))?.ok()?;
        let mut tokens = Vec::new();
        for (bytes, step) in ScopeRangeIterator::new(&steps, line) {
            scopes.apply(step).ok()?;
            let applies = |(known, _): &&(Scope, Tone)| {
                scopes.as_slice().iter().any(|scope| known.is_prefix_of(*scope))
            };
            tokens.extend(
                TONES
                    .iter()
                    .find(applies)
                    .filter(|_| !bytes.is_empty())
                    .map(|(_, tone)| Token { bytes, tone: *tone }),
            );
        }
        Some(tokens)
    };
    lines.take(MAX_LINES).map(of_line).map(Option::unwrap_or_default).collect()
}
