//! Joins lines that a terminal or a mail program has wrapped.

use std::sync::LazyLock;

use regex::Regex;

use crate::read::text::{BlockStart, Header, Lines, SectionHeading};

/// Matches the start of a line in a block, a diagnostic or plan JSON.
static PLAN_LINE_START: LazyLock<Regex> = LazyLock::new(|| {
    let indented = r"[-+~!]? {4,}|  [-+~#](?: |$)";
    let unindented = r#"[│╷╵]|[-+~] +[^ ]+ += |\}$|\{"format_version"#;
    let block_start = r"(?:-/\+|\+/-| <=| \.) (?:resource|data) ";
    Regex::new(&format!("^(?:{indented}|{unindented}|{block_start})")).unwrap()
});

/// `text` with wrapped lines joined. `None` if no line seems to be wrapped.
pub fn rejoin(text: &str) -> Option<String> {
    let lines: Vec<_> = Lines::new(text).collect();
    let width = |line: &str| line.chars().count();
    // Only lines of the plan are measured, since the text around it may be wider. A single long
    // word cannot be wrapped, so it does not count either.
    let wrap_width = lines
        .iter()
        .filter(|line| {
            starts_plan_line(line) && (line.starts_with('{') || line.trim().contains(' '))
        })
        .map(|line| width(line))
        .max()?;
    // `next` continues `line` if it starts no line of a plan, and its first word would not have
    // fitted on `line`.
    let is_wrapped_onto = |line: &str, next: &str| {
        let word = next.split(' ').next().unwrap_or_default();
        !next.trim().is_empty()
            && !starts_plan_line(next)
            && width(line) + 1 + width(word) > wrap_width
    };
    let breaks = lines
        .windows(2)
        .filter(|pair| starts_plan_line(pair[0]) && is_wrapped_onto(pair[0], pair[1]));
    let (at_full_width, before_full_width): (Vec<_>, Vec<_>) =
        breaks.partition(|pair| width(pair[0]) == wrap_width);
    // A terminal cuts anywhere, and drops only spaces that end a row. Mail is cut at a space.
    let cuts_words = at_full_width.len() >= before_full_width.len();

    let mut joined = String::with_capacity(text.len());
    let mut in_plan_line = false;
    for (at, line) in lines.iter().enumerate() {
        in_plan_line |= starts_plan_line(line);
        let continues =
            in_plan_line && lines.get(at + 1).is_some_and(|next| is_wrapped_onto(line, next));
        joined.push_str(line);
        // A cut within a word is closed up. A cut between words gets its space back.
        joined.push_str(match (continues, cuts_words && width(line) >= wrap_width) {
            (true, true) => "",
            (true, false) => " ",
            (false, _) => "\n",
        });
        in_plan_line = continues;
    }
    (at_full_width.len() + before_full_width.len() > 0).then_some(joined)
}

/// Whether `line` starts as a line of a plan does, and so is not the rest of a wrapped one.
fn starts_plan_line(line: &str) -> bool {
    PLAN_LINE_START.is_match(line) && !line.trim_start().starts_with('=')
        || Header::parse(line).is_some()
        || BlockStart::parse(line).is_some()
        || SectionHeading::parse(line).is_some()
}
