//! Removes the line numbers that come along when a log is copied from a web page. They are on lines
//! of their own, or run into the text.

use std::sync::LazyLock;

use regex::Regex;

use crate::read::text::Lines;

/// How many lines are examined to decide whether they are numbered.
const SAMPLE: usize = 60;

static OWN_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(?:[0-9]+|\[[0-9]+\]\([^ ]*\))\r?\n").unwrap());

/// `text` without its line numbers. `None` if it has none, or if a space sets them off, since
/// `prefix` handles that.
pub fn strip(text: &str) -> Option<String> {
    let start: Vec<_> = Lines::new(text).take(SAMPLE).collect();
    let numbers: Vec<_> = start.iter().filter_map(|line| number(line)).collect();
    let counting =
        numbers.windows(2).filter(|pair| pair[1].checked_sub(pair[0]) == Some(1)).count();
    let runs_on =
        |line: &&str| number(line).is_some() && unnumbered(line).starts_with(char::is_alphabetic);
    if counting < 5 || counting * 3 < start.len() {
        None
    } else if numbers.len() * 10 < start.len() * 9 {
        Some(OWN_LINE.replace_all(text, "").into_owned())
    } else if start.iter().any(runs_on) {
        Some(Lines::new(text).flat_map(|line| [unnumbered(line), "\n"]).collect())
    } else {
        None
    }
}

fn number(line: &str) -> Option<usize> {
    line.trim_start_matches('[').split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn unnumbered(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_ascii_digit())
}
