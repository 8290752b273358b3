//! Puts the line breaks back into a plan or a message that was pasted as one line.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::read::anchor::{ADDRESS, Anchor, HEADINGS, PHRASE, PROGRESS};
use crate::read::text::Lines;

/// Outside a block, what begins a line. The first group opens a block, the second the outputs.
static LINE_START: LazyLock<Regex> = LazyLock::new(|| {
    let opener = r#"(?:(?:-/\+|\+/-|<=|[-+~.]) )?(?:resource|data) "[^" ]+" "[^" ]+" +\{"#;
    let other = r"[│╷╵]|─{20,}|-{30,}|# \((?:[^)\x22]|\x22(?:[^\x22\\]|\\.)*\x22)*\)|(?:Error|Warning): |Note: |Saved the plan|Unless you have made|Do you want to";
    let done = r": (?:\w+ complete)";
    Regex::new(&format!("({opener})|(Changes to Outputs:)|{HEADINGS}|# {ADDRESS}{PHRASE}|{ADDRESS}(?:{PROGRESS}|{done})|{other}")).unwrap()
});

/// Inside a block, one token.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let comment = r"# (?:\([^)]*\)|forces replacement|whitespace changes(?: force replacement)?|Warning: this .*?this change\.(?: The value is unchanged\.)?|At least one .*?displayed\.)";
    Regex::new(&format!(
        r#"^ *({comment}|<<[-~]EOT .*? EOT,?|"(?:[^"\\]|\\.)*",?|\([a-z ,-]+\),?|[^ ]+)"#
    ))
    .unwrap()
});

/// `None` if no line is collapsed.
pub fn split(text: &str, anchors: &[Anchor]) -> Option<String> {
    let collapsed: HashSet<_> =
        anchors.iter().filter(|a| a.is_collapsed()).map(|a| a.before.as_ptr()).collect();
    (!collapsed.is_empty()).then(|| {
        let mut split = String::with_capacity(text.len() * 2);
        for line in Lines::new(text) {
            if collapsed.contains(&line.as_ptr()) {
                prose(line, &mut split)
            } else {
                split.push_str(line)
            }
            split.push('\n');
        }
        split
    })
}

fn prose(mut rest: &str, out: &mut String) {
    while let Some(groups) = LINE_START.captures(rest) {
        let found = groups.get_match();
        out.push_str(&rest[..found.start()]);
        let in_box = out[out.rfind('\n').map_or(0, |at| at + 1)..].starts_with('│');
        if !in_box || found.as_str().starts_with(['│', '╷', '╵']) {
            out.push('\n');
        }
        out.push_str(found.as_str());
        rest = &rest[found.end()..];
        if !in_box && (groups.get(1).is_some() || groups.get(2).is_some()) {
            rest = block(rest, usize::from(groups.get(1).is_some()), out);
        }
    }
    out.push_str(rest);
}

/// Writes a line for each attribute, element and bracket, and returns what follows the block. With
/// a `depth` of zero it is the outputs, which end at the first thing that has no marker.
fn block<'a>(mut rest: &'a str, mut depth: usize, out: &mut String) -> &'a str {
    let is_outputs = depth == 0;
    let mut previous = "";
    while let Some(groups) = TOKEN.captures(rest) {
        let token = groups.get(1).map_or("", |token| token.as_str());
        let is_marker = |token| matches!(token, "+" | "-" | "~");
        let is_name = previous.starts_with(char::is_alphabetic)
            && !matches!(previous, "null" | "true" | "false")
            && !previous.ends_with([',', '(']);
        let goes_on = is_marker(previous)
            || matches!(previous, "=" | "->")
            || matches!(token, "=" | "->")
            || token.starts_with("# forces")
            || token.starts_with("# whitespace")
            || is_name && token.starts_with(['{', '(']);
        if depth == 0 && !goes_on && !(is_outputs && is_marker(token)) {
            break;
        }
        out.push(if goes_on { ' ' } else { '\n' });
        match token.split_once("EOT ") {
            Some((opening, lines)) if token.starts_with("<<") => heredoc(opening, lines, out),
            _ => out.push_str(token),
        }
        depth = depth.saturating_sub(usize::from(token.starts_with(['}', ']', ')'])));
        depth += usize::from(token.ends_with(['{', '[', '(']));
        (previous, rest) = (token, &rest[groups.get_match().end()..]);
    }
    out.push('\n');
    rest
}

/// Its line breaks are gone for good. Those before a marker can be guessed.
fn heredoc(opening: &str, lines: &str, out: &mut String) {
    let (lines, end) = lines.rsplit_once("EOT").unwrap_or((lines, ""));
    let (comment, lines) = lines
        .split_at(lines.strip_prefix("# forces replacement").map_or(0, |r| lines.len() - r.len()));
    let lines = lines.trim().replace(" + ", "\n+ ").replace(" - ", "\n- ");
    out.extend([opening, "EOT ", comment, "\n", &lines, "\nEOT", end]);
}
