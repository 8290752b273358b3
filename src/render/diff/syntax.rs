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
/// A line of more bytes than this is not highlighted.
const MAX_LINE_LEN: usize = 500;

/// The language is guessed from this many lines.
const SAMPLE_LINES: usize = 20;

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

/// A byte range of a line, and its tone.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub bytes: Range<usize>,
    pub tone: Tone,
}

/// A language that can be highlighted.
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
    let lines: Vec<_> =
        lines.map(str::trim).filter(|line| !line.is_empty()).take(SAMPLE_LINES).collect();
    let looks_like_yaml = |line: &str| {
        let key = line.split_once(": ").map(|(key, _)| key).or(line.strip_suffix(':'));
        line.starts_with("- ") || key.is_some_and(|key| !key.contains(' '))
    };
    match *lines.first()? {
        first if first.starts_with("#!") && first.contains("sh") || first.starts_with("set -") => {
            Some(Language::Shell)
        }
        first if first.starts_with('{') || first == "[" => Some(Language::Json),
        "#cloud-config" | "---" => Some(Language::Yaml),
        // YAML, if more than half of the lines are `key: value` or `- item`.
        _ => (lines.iter().filter(|line| looks_like_yaml(line)).count() * 2 > lines.len())
            .then_some(Language::Yaml),
    }
}

/// The tokens of each line, up to `MAX_LINES`.
pub fn tokens<'a>(language: Language, lines: impl Iterator<Item = &'a str>) -> Vec<Vec<Token>> {
    let Some(syntax) = SYNTAXES.find_syntax_by_extension(language.extension()) else {
        return Vec::new();
    };
    let (mut state, mut scopes) = (ParseState::new(syntax), ScopeStack::new());
    let tokenize = |line: &str| {
        let scope_ops =
            (line.len() <= MAX_LINE_LEN).then(|| state.parse_line(line, &SYNTAXES))?.ok()?;
        let mut tokens = Vec::new();
        for (bytes, op) in ScopeRangeIterator::new(&scope_ops, line) {
            scopes.apply(op).ok()?;
            let applies = |(prefix, _): &&(Scope, Tone)| {
                scopes.as_slice().iter().any(|scope| prefix.is_prefix_of(*scope))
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
    lines.take(MAX_LINES).map(tokenize).map(Option::unwrap_or_default).collect()
}
