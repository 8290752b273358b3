//! Removes the line numbers that come along when a log is copied from a web page. They are on lines
//! of their own, or run into the text.

use std::sync::LazyLock;

use regex::Regex;

use crate::read::text::Lines;

/// How many lines are examined to decide whether they are numbered.
const SAMPLE_LINES: usize = 60;

/// How often a number has to be one more than the last, for the lines to count as numbered.
const MIN_INCREMENTS: usize = 5;

/// Matches a line that is only a number, or a Markdown link such as `[12](URL)`.
static NUMBER_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(?:[0-9]+|\[[0-9]+\]\([^ ]*\))\r?\n").unwrap());

/// `text` without its line numbers. `None` if it has none, or if a space sets them off, since
/// `prefix` handles that.
pub fn strip(text: &str) -> Option<String> {
    let sample: Vec<_> = Lines::new(text).take(SAMPLE_LINES).collect();
    let numbers: Vec<_> = sample.iter().filter_map(|line| leading_number(line)).collect();
    let increments =
        numbers.windows(2).filter(|pair| pair[1].checked_sub(pair[0]) == Some(1)).count();
    let number_touches_text = |line: &&str| {
        leading_number(line).is_some() && without_number(line).starts_with(char::is_alphabetic)
    };
    if increments < MIN_INCREMENTS || increments * 3 < sample.len() {
        // Too few lines count upwards: it takes a third of them.
        None
    } else if numbers.len() * 10 < sample.len() * 9 {
        // Under 90% of the lines start with a number, so the numbers have lines of their own.
        Some(NUMBER_LINE.replace_all(text, "").into_owned())
    } else if sample.iter().any(number_touches_text) {
        // As in `12Plan: 1 to add`.
        Some(Lines::new(text).flat_map(|line| [without_number(line), "\n"]).collect())
    } else {
        None
    }
}

fn leading_number(line: &str) -> Option<usize> {
    line.trim_start_matches('[').split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn without_number(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_ascii_digit())
}
