//! Splits the text before one anchor into its shape and its words.

use super::label::{self, WordRole};
use crate::read::anchor::Anchor;

/// The characters that end a word of a prefix. A colon before a space does too.
const DELIMITERS: &str = r#"[]()|<>=,"'│"#;

/// A regular expression for one word of a prefix.
pub const WORD: &str = r#"((?:[^\s\[\]()|<>=,"'│]*[^\s\[\]()|<>=,"'│:])?)"#;

/// Longer text before an anchor is not taken for a prefix.
const MAX_PREFIX_LEN: usize = 400;

/// How many spaces Terraform puts before an anchor that it indents.
const ANCHOR_INDENT: usize = 2;

/// The prefix of one line that holds an anchor.
#[derive(Default)]
pub struct PrefixSample<'a> {
    /// The trimmed prefix with each word as `W`, and each run of whitespace as one space.
    pub shape: String,
    pub words: Vec<&'a str>,
    /// How many spaces are between the prefix and the line as Terraform wrote it.
    pub gap: usize,
    /// Whether the anchor's own indentation, which may be lost, had to be guessed.
    pub gap_is_guessed: bool,
}

impl<'a> PrefixSample<'a> {
    /// `None` if the text before `anchor` cannot be a log's prefix.
    pub fn new(anchor: &Anchor<'a>) -> Option<Self> {
        // If the anchor is inside a JSON record, the prefix ends at the record, which is unpacked
        // in a later pass.
        let record_start =
            anchor.before.find("{\"").filter(|_| anchor.text.trim_end().ends_with('}'));
        let before = &anchor.before[..record_start.unwrap_or(anchor.before.len())];
        let prefix = before.trim_end();
        let spaces = before.len() - prefix.len();
        let ends_cleanly = spaces > 0 || prefix.ends_with(|c| DELIMITERS.contains(c) || c == ':');
        if !ends_cleanly
            || prefix.len() > MAX_PREFIX_LEN
            || is_false_prefix(prefix, anchor.text)
            || record_start.is_none() && anchor.is_escaped()
        {
            return None;
        }
        let is_indented = anchor.is_indented && record_start.is_none();
        // Terraform's indentation is not part of the gap. The log may have trimmed it, so one space
        // is kept if there is any.
        let gap = if is_indented {
            spaces.saturating_sub(ANCHOR_INDENT).max(spaces.min(1))
        } else {
            spaces
        };
        let mut sample = Self { gap, gap_is_guessed: is_indented, ..Self::default() };
        sample.split_words(prefix.trim_start());
        Some(sample)
    }

    /// Fills `shape` and `words` from the prefix `rest`.
    fn split_words(&mut self, mut rest: &'a str) {
        while let Some(first) = rest.chars().next() {
            let end = rest.find(|c: char| c.is_whitespace() || DELIMITERS.contains(c));
            let word = rest[..end.unwrap_or(rest.len())].trim_end_matches(':');
            if !word.is_empty() {
                self.shape.push('W');
                self.words.push(word);
                rest = &rest[word.len()..];
            } else if first.is_whitespace() {
                self.shape.push(' ');
                rest = rest.trim_start();
            } else {
                self.shape.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
        // Padding inside brackets comes and goes with the width of what they hold.
        self.shape = self.shape.replace("[ ", "[").replace(" ]", "]");
    }

    /// Whether the prefix holds a time such as `12:00:01`. A sentence does not, so it is surely a
    /// log's prefix.
    pub fn has_time_of_day(&self) -> bool {
        self.words
            .iter()
            .any(|word| word.matches(':').count() == 2 && word.starts_with(char::is_numeric))
    }

    /// Whether `inner` starts with the words of this prefix, which have these `roles`.
    pub fn is_start_of(&self, inner: &Self, roles: &[WordRole]) -> bool {
        let agree = |((ours, other), role): ((&&str, &&str), &WordRole)| {
            ours == other
                || *role == WordRole::Incidental
                || label::is_noise(ours) && label::is_noise(other)
        };
        self.words.iter().zip(&inner.words).zip(roles).all(agree)
    }
}

/// Whether `prefix` is not a log's prefix after all. An anchor in a comment, in a string or after a
/// diff symbol is part of a value. HTML tags are removed elsewhere.
fn is_false_prefix(prefix: &str, anchor_text: &str) -> bool {
    let is_only_symbols = prefix.trim_start().chars().all(|c| "-+~!#*".contains(c));
    let opens_comment = prefix.ends_with(" #") || prefix.ends_with("=#");
    let opens_string = prefix.trim_start().starts_with('"')
        && anchor_text.trim_end_matches([',', ' ']).ends_with('"');
    let is_in_value = [" = ", "  \"", "+ \"", "- \"", "~ \""].iter().any(|s| prefix.contains(s));
    let has_unopened_bracket = prefix.matches(']').count() > prefix.matches('[').count();
    let is_markup = prefix.starts_with('<') && prefix.ends_with('>');
    is_only_symbols
        || opens_comment
        || opens_string
        || is_in_value
        || has_unopened_bracket
        || is_markup
}
