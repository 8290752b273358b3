//! Decides which words of a prefix name the stream that a line belongs to. In `12:00:01 INFO
//! [prod/app]`, only `prod/app` does.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

/// Words that never name a stream: times, counters, log levels, and the names of tools and their
/// commands.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    let number = concat!(
        r"[#+@tT]?[-+]?[0-9][0-9.,/_+-]*(?:(?:T|UTC|h|m)[0-9.+-]*)*(?:Z|m?s)?",
        r"|[0-9a-f]{2}[OE]|[IWEDF][0-9]{4}"
    );
    let calendar = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec\
                    |mon|tue|wed|thu|fri|sat|sun|[ap]m|utc|gmt|[a-z]{1,2}[sd]t";
    let level = "std(?:out|err)|out|err|error|erro|warn(?:ing)?|info|debug|debu|trace|notice|log\
                 |[fpiwed]|set-output";
    let tool = "terraform|tofu|opentofu|terragrunt|init|plan|show|apply|run|step";
    Regex::new(&format!(r"^(?:{number}|(?i-u:{calendar}|{level}|{tool})|[^\pL\pN]*)$")).unwrap()
});

/// How many digits the id of an AWS account has.
const ACCOUNT_ID_LEN: usize = 12;

/// The role of the words at one position of a prefix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WordRole {
    /// A time, an id that is new on each line, or the key of `key=value`.
    Incidental,
    /// A word that names the stream, unless it is noise.
    Name,
    /// A number that names the stream: an account id, or a small number that recurs, as those of
    /// parallel jobs do.
    Number,
}

impl WordRole {
    /// Infers the role from the `words` seen at that position, and the text `after` it.
    pub fn infer(words: &[&str], after: &str) -> Self {
        let distinct = words.iter().collect::<HashSet<_>>().len();
        let streaks = words.chunk_by(|a, b| a == b).count();
        let all = |test: fn(&str) -> bool| words.iter().all(|word| test(word));
        let are_account_ids = distinct < words.len()
            && all(|word| word.len() == ACCOUNT_ID_LEN && word.parse::<u64>().is_ok());
        // Parallel jobs take turns, as in `1 2 1 2 1 2`: a number comes back after another, and
        // each is seen three times on average. A counter never comes back.
        let are_job_numbers = streaks > distinct
            && distinct * 3 <= words.len()
            && all(|word| word.trim_start_matches('#').parse::<u8>().is_ok());
        // Up to three different words with digits may still be names, such as `app1` and `app2`.
        let are_line_ids =
            distinct == words.len() && distinct > 3 && all(|word| word.contains(char::is_numeric));
        if after.starts_with('=') || are_line_ids {
            Self::Incidental
        } else if are_account_ids || are_job_numbers {
            Self::Number
        } else {
            Self::Name
        }
    }
}

/// Whether `word` is `NOISE`, or several such words joined by colons, as `12:00:01` is.
pub fn is_noise(word: &str) -> bool {
    word.split(':').all(|part| NOISE.is_match(part))
}

/// The words of a prefix that name its stream.
#[derive(PartialEq, Eq, Hash)]
pub struct StreamLabel(Vec<String>);

impl StreamLabel {
    pub fn new(words: &[&str], roles: &[WordRole]) -> Self {
        let is_in_label = |(word, role): &(&&str, &WordRole)| match role {
            WordRole::Incidental => false,
            WordRole::Name => !is_noise(word),
            WordRole::Number => true,
        };
        Self(
            words
                .iter()
                .zip(roles)
                .filter(is_in_label)
                .map(|(word, _)| (*word).to_owned())
                .collect(),
        )
    }
}

/// The stream name for each label: its words, without those that all labels share. An empty label
/// has no name. `None` if there are no labels.
pub fn stream_names<'a>(
    labels: impl Iterator<Item = &'a StreamLabel>,
) -> Option<HashMap<&'a StreamLabel, Option<String>>> {
    let labels: HashSet<_> = labels.collect();
    let non_empty: Vec<_> = labels.iter().filter(|label| !label.0.is_empty()).collect();
    let is_shared =
        |word: &String| non_empty.len() > 1 && non_empty.iter().all(|label| label.0.contains(word));
    let name = |StreamLabel(words): &StreamLabel| {
        let distinct: Vec<_> = words.iter().filter(|word| !is_shared(word)).cloned().collect();
        (!words.is_empty())
            .then(|| if distinct.is_empty() { words.join(" ") } else { distinct.join(" ") })
    };
    (!labels.is_empty()).then(|| labels.iter().map(|label| (*label, name(label))).collect())
}
