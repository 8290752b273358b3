//! Restores the line breaks of a plan or a message that was pasted as one line.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::read::anchor::{ADDRESS, Anchor, HEADER_PHRASE, HEADINGS, PROGRESS};
use crate::read::text::Lines;

const FORCES_REPLACEMENT: &str = "# forces replacement";

/// Matches what begins a line outside a resource block.
static LINE_START: LazyLock<Regex> = LazyLock::new(|| {
    let block_start = r#"(?:(?:-/\+|\+/-|<=|[-+~.]) )?(?:resource|data) "[^" ]+" "[^" ]+" +\{"#;
    let border = "[│╷╵]|─{20,}|-{30,}";
    // Such as `# (because a.b is not in configuration)`.
    let header_comment = r#"# \((?:[^)"]|"(?:[^"\\]|\\.)*")*\)"#;
    let message = "(?:Error|Warning): |Note: |Saved the plan|Unless you have made|Do you want to";
    let header_or_progress =
        format!(r"# {ADDRESS}{HEADER_PHRASE}|{ADDRESS}(?:{PROGRESS}|: \w+ complete)");
    let other = format!("{HEADINGS}|{header_or_progress}|{border}|{header_comment}|{message}");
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
    // An anchor borrows from `text`, and its `before` starts where its line does. So that address
    // identifies the line below.
    let collapsed_starts: HashSet<_> =
        anchors.iter().filter(|a| a.is_collapsed()).map(|a| a.before.as_ptr()).collect();
    if collapsed_starts.is_empty() {
        return None;
    }
    let mut output = String::with_capacity(text.len() * 2);
    for line in Lines::new(text) {
        if collapsed_starts.contains(&line.as_ptr()) {
            push_split_line(line, &mut output);
        } else {
            output.push_str(line);
        }
        output.push('\n');
    }
    Some(output)
}

/// Writes the collapsed line `rest`, with a line break before each `LINE_START`.
fn push_split_line(mut rest: &str, out: &mut String) {
    while let Some(groups) = LINE_START.captures(rest) {
        let found = groups.get_match();
        out.push_str(&rest[..found.start()]);
        let in_diagnostic = out[out.rfind('\n').map_or(0, |at| at + 1)..].starts_with('│');
        // In the box of a diagnostic, only the border starts a line. Its text may quote anything.
        if !in_diagnostic || found.as_str().starts_with(['│', '╷', '╵']) {
            out.push('\n');
        }
        out.push_str(found.as_str());
        rest = &rest[found.end()..];
        let opens_block = groups.name("block").is_some();
        if !in_diagnostic && (opens_block || groups.name("outputs").is_some()) {
            let depth = usize::from(opens_block);
            rest = push_block(rest, depth, out);
        }
    }
    out.push_str(rest);
}

/// Writes a line for each attribute, element and bracket of a block, and returns the text after it.
/// `depth` is how many brackets are open: one for a resource, and zero for the list of outputs.
/// That list ends at the first line that would not start with a diff symbol.
fn push_block<'a>(mut rest: &'a str, mut depth: usize, out: &mut String) -> &'a str {
    let is_outputs = depth == 0;
    let mut previous = "";
    while let Some(groups) = TOKEN.captures(rest) {
        let token = groups.get(1).map_or("", |token| token.as_str());
        let continues_line = share_a_line(previous, token);
        if depth == 0 && !continues_line && !(is_outputs && is_diff_symbol(token)) {
            break;
        }
        out.push(if continues_line { ' ' } else { '\n' });
        match token.split_once("EOT ") {
            Some((opening, lines)) if token.starts_with("<<") => push_heredoc(opening, lines, out),
            _ => out.push_str(token),
        }
        depth = depth.saturating_sub(usize::from(token.starts_with(['}', ']', ')'])));
        depth += usize::from(token.ends_with(['{', '[', '(']));
        (previous, rest) = (token, &rest[groups.get_match().end()..]);
    }
    out.push('\n');
    rest
}

fn is_diff_symbol(token: &str) -> bool {
    matches!(token, "+" | "-" | "~")
}

/// Whether Terraform prints `token` on the same line as the `previous` token.
fn share_a_line(previous: &str, token: &str) -> bool {
    // The name of a nested block or a function, as in `ingress {` or `jsonencode (`.
    let is_name = previous.starts_with(char::is_alphabetic)
        && !matches!(previous, "null" | "true" | "false")
        && !previous.ends_with([',', '(']);
    is_diff_symbol(previous)
        || matches!(previous, "=" | "->")
        || matches!(token, "=" | "->")
        || token.starts_with("# forces")
        || token.starts_with("# whitespace")
        || is_name && token.starts_with(['{', '('])
}

/// Writes a heredoc. `opening` is the text before its first `EOT`, and `lines` is the text after.
/// Its line breaks are lost, except that one is assumed before each `+` or `-`.
fn push_heredoc(opening: &str, lines: &str, out: &mut String) {
    let (lines, end) = lines.rsplit_once("EOT").unwrap_or((lines, ""));
    let comment = if lines.starts_with(FORCES_REPLACEMENT) { FORCES_REPLACEMENT } else { "" };
    let lines = lines[comment.len()..].trim().replace(" + ", "\n+ ").replace(" - ", "\n- ");
    out.extend([opening, "EOT ", comment, "\n", &lines, "\nEOT", end]);
}
