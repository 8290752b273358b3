//! Copying a log from a web page takes its line numbers along, on lines of their own or run into
//! the text.

use std::sync::LazyLock;

use regex::Regex;

use crate::read::text::Lines;

/// How many lines are looked at to tell.
const SAMPLE: usize = 60;

static OWN_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(?:[0-9]+|\[[0-9]+\]\([^ ]*\))\r?\n").unwrap());

/// `None` if the lines are not numbered, or if their numbers are set off like any other prefix.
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
