//! Fuzzy matching of addresses, for a word that no address contains literally.

use std::ops::Range;
use std::sync::LazyLock;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;

static MATCHER: LazyLock<SkimMatcherV2> = LazyLock::new(|| SkimMatcherV2::default().smart_case());

/// Matches that score less than this percentage of the best are dropped: the letters of a short
/// word are scattered over almost any address.
const MIN_SCORE_PERCENT: i64 = 85;

/// For each address, whether it is among the good matches of `word`.
pub fn best<'a>(word: &str, addresses: impl Iterator<Item = &'a str>) -> Vec<bool> {
    let scores: Vec<_> = addresses.map(|address| MATCHER.fuzzy_match(address, word)).collect();
    let best = scores.iter().flatten().max().copied().unwrap_or(0);
    // A percentage of a negative score is higher than that score, and would drop the best match.
    let min_score = best.min(best * MIN_SCORE_PERCENT / 100);
    scores.into_iter().map(|score| score.is_some_and(|score| score >= min_score)).collect()
}

/// The bytes of `address` that the letters of `word` fall on.
pub fn hits(word: &str, address: &str) -> Vec<Range<usize>> {
    let (_, char_positions) = MATCHER.fuzzy_indices(address, word).unwrap_or_default();
    let matched = address.char_indices().enumerate().filter(|(n, _)| char_positions.contains(n));
    matched.map(|(_, (at, c))| at..at + c.len_utf8()).collect()
}
