//! The values in a query, with `*` as a wildcard, compiled to regular expressions.

use std::ops::Range;

use regex::Regex;

/// One part of a value as it was typed.
#[derive(Clone, Debug, PartialEq)]
pub enum PatternPart {
    Text(String),
    /// An instance key such as `["a*"]`, in which `*` is literal and case matters.
    InstanceKey(String),
    Wildcard,
}

/// Which part of a text a pattern has to match.
#[derive(Clone, Copy)]
pub enum MatchScope {
    Anywhere,
    Whole,
    /// A module path, with its instances and children. `module.` may be left out.
    Module,
    /// A dotted path, with what is below it.
    Path,
}

/// One value of a query, ready for matching.
#[derive(Clone, Debug)]
pub struct Pattern {
    regex: Regex,
    /// The value as typed, if it has no wildcard or instance key and so can be matched fuzzily too.
    pub plain_text: Option<String>,
}

impl Pattern {
    /// `None` if the pattern is too long to compile.
    pub fn new(parts: &[PatternPart], scope: MatchScope, is_case_sensitive: bool) -> Option<Self> {
        let mut expression = String::new();
        for part in parts {
            expression += &match (part, scope) {
                // NUL separates the texts in a `SearchIndex`, and a match must stay within one.
                (PatternPart::Wildcard, _) => r"[^\x00]*".to_owned(),
                (PatternPart::InstanceKey(key), _) => format!("(?-i:{})", regex::escape(key)),
                // `a.b` also matches `module.a.module.b`.
                (PatternPart::Text(text), MatchScope::Module) => {
                    regex::escape(text).replace(r"\.", r"\.(?:module\.)?")
                }
                (PatternPart::Text(text), _) => regex::escape(text),
            };
        }
        let (start, end) = match scope {
            MatchScope::Anywhere => ("", ""),
            MatchScope::Whole => ("^", "$"),
            MatchScope::Module => (r"^(?:module\.)?", r"(?:$|\[|\.module\.)"),
            MatchScope::Path => ("^", r"(?:$|\.)"),
        };
        let flags = if is_case_sensitive { "" } else { "(?i)" };
        let regex = Regex::new(&format!("{flags}{start}{expression}{end}")).ok()?;
        let plain_text = match parts {
            [PatternPart::Text(text)] => Some(text.clone()),
            _ => None,
        };
        Some(Self { regex, plain_text })
    }

    /// A pattern in which case matters, and only `*` is special. `None` if it is too long.
    pub fn wildcard(text: &str, scope: MatchScope) -> Option<Self> {
        let parts = text
            .split('*')
            .flat_map(|text| [PatternPart::Wildcard, PatternPart::Text(text.to_owned())]);
        Self::new(&Vec::from_iter(parts.skip(1)), scope, true)
    }

    pub fn matches(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }

    /// The byte ranges of `text` that match.
    pub fn hits(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.regex.find_iter(text).map(|hit| hit.range())
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.regex.as_str() == other.regex.as_str()
    }
}
