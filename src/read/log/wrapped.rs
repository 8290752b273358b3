//! Joins lines that a terminal or a mail program has wrapped.

use std::sync::LazyLock;

use regex::Regex;

use crate::read::text::{BlockStart, Header, Lines, SectionHeading};

static BODY_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let indented = r"[-+~!]? {4,}|  [-+~#](?: |$)";
    let flush = r#"[│╷╵]|[-+~] +[^ ]+ += |\}$|\{"format_version"#;
    let block_start = r"(?:-/\+|\+/-| <=| \.) (?:resource|data) ";
    Regex::new(&format!("^(?:{indented}|{flush}|{block_start})")).unwrap()
});

/// `text` with wrapped lines joined. `None` if no line seems to be wrapped.
pub fn rejoin(text: &str) -> Option<String> {
    let lines: Vec<_> = Lines::new(text).collect();
    let width = |line: &str| line.chars().count();
    // Prose around a plan may be wider than the plan was wrapped to.
    let limit = lines
        .iter()
        .filter(|line| begins_a_line(line) && (line.starts_with('{') || line.trim().contains(' ')))
        .map(|line| width(line))
        .max()?;
    let overflows = |line: &str, next: &str| {
        let word = next.split(' ').next().unwrap_or_default();
        !next.trim().is_empty() && !begins_a_line(next) && width(line) + 1 + width(word) > limit
    };
    let breaks =
        lines.windows(2).filter(|pair| begins_a_line(pair[0]) && overflows(pair[0], pair[1]));
    let (at_limit, short): (Vec<_>, Vec<_>) = breaks.partition(|pair| width(pair[0]) == limit);
    // A terminal cuts anywhere, and drops only spaces that end a row. Mail is cut at a space.
    let cuts_words = at_limit.len() >= short.len();

    let mut joined = String::with_capacity(text.len());
    let mut in_plan_line = false;
    for (at, line) in lines.iter().enumerate() {
        in_plan_line |= begins_a_line(line);
        let goes_on = in_plan_line && lines.get(at + 1).is_some_and(|next| overflows(line, next));
        joined.push_str(line);
        joined.push_str(match (goes_on, cuts_words && width(line) >= limit) {
            (true, true) => "",
            (true, false) => " ",
            (false, _) => "\n",
        });
        in_plan_line = goes_on;
    }
    (at_limit.len() + short.len() > 0).then_some(joined)
}

fn begins_a_line(line: &str) -> bool {
    BODY_LINE.is_match(line) && !line.trim_start().starts_with('=')
        || Header::parse(line).is_some()
        || BlockStart::parse(line).is_some()
        || SectionHeading::parse(line).is_some()
}
