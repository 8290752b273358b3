//! Finds any of many secrets in a text, with little memory.
//!
//! Aho-Corasick would take some fifty bytes for each byte of a secret. Here each secret is indexed
//! by one short window of its bytes, and compared whole wherever that window occurs.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::variants::MIN_SECRET_LEN;

/// Consecutive bytes of a secret or of a text, as many as the shortest secret has.
type Window = [u8; MIN_SECRET_LEN];

/// How many windows of a secret are tried, to find one that no other secret is indexed by.
const MAX_WINDOWS_TRIED: usize = 64;

/// The bits of the filter for each secret. About one text position in this many gets past the
/// filter.
const BITS_PER_SECRET: usize = 256;

/// An index of secrets for substring search.
pub struct SecretFinder {
    by_window: HashMap<Window, Vec<IndexedSecret>>,
    /// A bit for the hash of each window, which rules out most positions faster than the map.
    filter: Vec<u64>,
}

/// A secret, as stored under the window that it is indexed by.
struct IndexedSecret {
    secret: Arc<str>,
    /// The offset of the window in the secret.
    offset: usize,
}

impl SecretFinder {
    /// A secret that is shorter than `MIN_SECRET_LEN` is not found.
    pub fn new<'a>(secrets: impl ExactSizeIterator<Item = &'a Arc<str>>) -> Self {
        let word_count = (secrets.len() * BITS_PER_SECRET / u64::BITS as usize).next_power_of_two();
        let mut finder = Self { by_window: HashMap::new(), filter: vec![0; word_count] };
        for secret in secrets {
            // Secrets of one kind begin and end alike, so the windows are spread over all of it.
            let all_windows = windows(secret.as_bytes()).enumerate().rev();
            let mut tried = all_windows.step_by(secret.len().div_ceil(MAX_WINDOWS_TRIED).max(1));
            let secret_count = |window: &Window| finder.by_window.get(window).map_or(0, Vec::len);
            let unused_window = tried.clone().find(|(_, window)| secret_count(window) == 0);
            let Some((offset, window)) = unused_window
                .or_else(|| tried.by_ref().min_by_key(|(_, window)| secret_count(window)))
            else {
                continue;
            };
            let (word, bit) = finder.filter_bit(window);
            finder.filter[word] |= bit;
            let indexed = IndexedSecret { secret: Arc::clone(secret), offset };
            finder.by_window.entry(window).or_insert_with(|| Vec::with_capacity(1)).push(indexed);
        }
        finder
    }

    /// The range of every secret in `text`, in no order. Ranges may overlap.
    pub fn find<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let may_be_indexed = |(_, window): &(usize, Window)| {
            let (word, bit) = self.filter_bit(*window);
            self.filter[word] & bit != 0
        };
        windows(text).enumerate().filter(may_be_indexed).flat_map(move |(at, window)| {
            let candidates = self.by_window.get(&window).into_iter().flatten();
            candidates.filter_map(move |IndexedSecret { secret, offset }| {
                let start = at.checked_sub(*offset)?;
                text[start..].starts_with(secret.as_bytes()).then(|| start..start + secret.len())
            })
        })
    }

    pub fn is_match(&self, text: &[u8]) -> bool {
        self.find(text).next().is_some()
    }

    /// The word and the bit of the filter that stand for `window`.
    fn filter_bit(&self, window: Window) -> (usize, u64) {
        let mut bytes = [0; 8];
        bytes[..MIN_SECRET_LEN].copy_from_slice(&window);
        // Fibonacci hashing: the high bits of the product depend on all of the window.
        let hash = u64::from_le_bytes(bytes).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        // The top 6 bits pick one of the 64 bits of a word, and the bits from 32 up pick the word.
        ((hash >> 32) as usize & (self.filter.len() - 1), 1 << (hash >> 58))
    }
}

fn windows(text: &[u8]) -> impl ExactSizeIterator<Item = Window> + DoubleEndedIterator + Clone {
    text.windows(MIN_SECRET_LEN).map(|window| std::array::from_fn(|at| window[at]))
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, HashSet};

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn it_finds_what_a_plain_search_finds(
            secrets in prop::collection::btree_set("[aé]{6,9}", 1..40),
            text in "[aé]{0,60}",
        ) {
            let secrets: BTreeSet<Arc<str>> = secrets.into_iter().map(Arc::from).collect();
            let found: HashSet<_> = SecretFinder::new(secrets.iter()).find(text.as_bytes()).collect();
            let ranges = |length| (0..text.len()).map(move |start| start..start + length);
            let wanted = secrets.iter().flat_map(|secret| {
                ranges(secret.len()).filter(|range| text.get(range.clone()) == Some(secret))
            });
            prop_assert_eq!(found, wanted.collect::<HashSet<_>>());
        }
    }
}
