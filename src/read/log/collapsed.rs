//! Restores the line breaks of a plan or a message that was pasted as one line.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::read::anchor::{ADDRESS, Anchor, HEADINGS, PHRASE, PROGRESS};
use crate::read::text::Lines;

const FORCES: &str = "# forces replacement";

/// Matches what begins a line outside a resource block.
static LINE_START: LazyLock<Regex> = LazyLock::new(|| {
    let block_start = r#"(?:(?:-/\+|\+/-|<=|[-+~.]) )?(?:resource|data) "[^" ]+" "[^" ]+" +\{"#;
    let rule = "[│╷╵]|─{20,}|-{30,}";
    let remark = r#"# \((?:[^)"]|"(?:[^"\\]|\\.)*")*\)"#;
    let prose = "(?:Error|Warning): |Note: |Saved the plan|Unless you have made|Do you want to";
    let about = format!(r"# {ADDRESS}{PHRASE}|{ADDRESS}(?:{PROGRESS}|: \w+ complete)");
    let other = format!("{HEADINGS}|{about}|{rule}|{remark}|{prose}");
    Regex::new(&format!("(?<block>{block_start})|(?<outputs>Changes to Outputs:)|{other}")).unwrap()
});

/// Matches one token inside a resource block.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let comment = concat!(
        r"# (?:\([^)]*\)|forces replacement|whitespace changes(?: force replacement)?",
        r"|Warning: this .*?this change\.(?: The value is unchanged\.)?",
        r"|At least one .*?displayed\.)"
    );
    let value = r#"<<[-~]EOT .*? EOT,?|"(?:[^"\\]|\\.)*",?|\([a-z ,-]+\),?"#;
    Regex::new(&format!("^ *({comment}|{value}|[^ ]+)")).unwrap()
});

/// `text` with its collapsed lines split. `None` if it has none.
pub fn split(text: &str, anchors: &[Anchor]) -> Option<String> {
    let collapsed: HashSet<_> =
        anchors.iter().filter(|a| a.is_collapsed()).map(|a| a.before.as_ptr()).collect();
    if collapsed.is_empty() {
        return None;
    }
    let mut split = String::with_capacity(text.len() * 2);
    for line in Lines::new(text) {
        if collapsed.contains(&line.as_ptr()) {
            prose(line, &mut split);
        } else {
            split.push_str(line);
        }
        split.push('\n');
    }
    Some(split)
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
        let opens_block = groups.name("block").is_some();
        if !in_box && (opens_block || groups.name("outputs").is_some()) {
            rest = block(rest, usize::from(opens_block), out);
        }
    }
    out.push_str(rest);
}

/// Writes a line for each attribute, element and bracket of a block, and returns the text after it.
/// A `depth` of zero is for the list of outputs, which ends at the first token without a diff
/// symbol.
fn block<'a>(mut rest: &'a str, mut depth: usize, out: &mut String) -> &'a str {
    let is_outputs = depth == 0;
    let mut previous = "";
    while let Some(groups) = TOKEN.captures(rest) {
        let token = groups.get(1).map_or("", |token| token.as_str());
        let goes_on = share_a_line(previous, token);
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

fn is_marker(token: &str) -> bool {
    matches!(token, "+" | "-" | "~")
}

fn share_a_line(previous: &str, token: &str) -> bool {
    let is_name = previous.starts_with(char::is_alphabetic)
        && !matches!(previous, "null" | "true" | "false")
        && !previous.ends_with([',', '(']);
    is_marker(previous)
        || matches!(previous, "=" | "->")
        || matches!(token, "=" | "->")
        || token.starts_with("# forces")
        || token.starts_with("# whitespace")
        || is_name && token.starts_with(['{', '('])
}

/// Writes a heredoc. Its line breaks are lost, except that one is assumed before each `+` or `-`.
fn heredoc(opening: &str, lines: &str, out: &mut String) {
    let (lines, end) = lines.rsplit_once("EOT").unwrap_or((lines, ""));
    let comment = if lines.starts_with(FORCES) { FORCES } else { "" };
    let lines = lines[comment.len()..].trim().replace(" + ", "\n+ ").replace(" - ", "\n- ");
    out.extend([opening, "EOT ", comment, "\n", &lines, "\nEOT", end]);
}
