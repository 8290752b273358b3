//! Finds the words that differ between two texts.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

/// How long one pair of texts may spend looking for its smallest diff.
const TIMEOUT: Duration = Duration::from_millis(20);

/// A byte range of the old text, and the range of the new text that replaces it. Either may be
/// empty.
#[derive(Clone, Debug, PartialEq)]
pub struct WordEdit {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Compares two texts by words. A word is a sequence of letters and digits, or any other single
/// character.
pub fn word_edits(old: &str, new: &str) -> Vec<WordEdit> {
    let (old_words, new_words) = (words(old), words(new));
    let deadline = Some(Instant::now() + TIMEOUT);
    let steps = capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, deadline);
    let (mut old_at, mut new_at) = (0, 0);
    let mut edits = Vec::new();
    for step in steps {
        let old = span(old_at, &old_words[step.old_range()]);
        let new = span(new_at, &new_words[step.new_range()]);
        (old_at, new_at) = (old.end, new.end);
        if !matches!(step, DiffOp::Equal { .. }) {
            edits.push(WordEdit { old, new });
        }
    }
    edits
}

fn span(start: usize, words: &[&str]) -> Range<usize> {
    start..start + words.iter().map(|word| word.len()).sum::<usize>()
}

fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let alphanumeric_len = text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len());
        let (word, rest) = text.split_at(alphanumeric_len.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}
