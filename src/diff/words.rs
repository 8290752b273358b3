//! Finds the words that differ between two texts.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

const PATIENCE: Duration = Duration::from_millis(20);

/// The bytes of the old text that give way to bytes of the new one. Either may be empty.
#[derive(Clone, Debug, PartialEq)]
pub struct WordEdit {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// A word is a run of letters and digits. Any other character stands alone.
pub fn word_edits(old: &str, new: &str) -> Vec<WordEdit> {
    let (old_words, new_words) = (words(old), words(new));
    let deadline = Some(Instant::now() + PATIENCE);
    let steps = capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, deadline);
    let (mut old_at, mut new_at) = (0, 0);
    let pass = |at: &mut usize, words: &[&str]| {
        let start = *at;
        *at += words.iter().map(|word| word.len()).sum::<usize>();
        start..*at
    };
    let mut edits = Vec::new();
    for step in steps {
        let old = pass(&mut old_at, &old_words[step.old_range()]);
        let new = pass(&mut new_at, &new_words[step.new_range()]);
        if !matches!(step, DiffOp::Equal { .. }) {
            edits.push(WordEdit { old, new });
        }
    }
    edits
}

fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let run = text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len());
        let (word, rest) = text.split_at(run.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}
