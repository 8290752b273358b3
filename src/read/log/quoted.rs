//! Extracts plans from string literals: a webhook's body, an Ansible task's `stdout`, an array of
//! lines.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::read::anchor::{self, Anchor};
use crate::read::text::{Lines, unescape};

/// Matches a string in double quotes, or one in single quotes as Python prints it: `b'…'`.
static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|[b=( ]'(?:[^'\\]|\\.)*'"#).unwrap());

/// Matches a line that is one string, perhaps with a key: `"line": "text",`. Group 1 is the key
/// with its colon, or empty. Group 2 is the text.
static STRING_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^\s*((?:"[^"]+": ?)?)"((?:[^"\\]|\\.)*)",?\s*$"#).unwrap());

/// Matches the other lines of a pretty-printed array of objects.
static ARRAY_SYNTAX: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^\s*(?:[{}],?|"[^"]+": .*)$"#).unwrap());

/// `text` with each literal that holds Terraform's output unescaped in place. `None` if there is
/// none.
pub fn unquote(text: &str, anchors: &[Anchor]) -> Option<String> {
    // The output is either whole in one literal, or spread over an array with a string for each
    // line. For the first, note where the line starts: anchors borrow from `text`, so that address
    // identifies it. For the second, note the key of the strings.
    let (mut lines_with_literals, mut line_keys) = (HashSet::new(), HashSet::new());
    for &Anchor { line, .. } in anchors.iter().filter(|anchor| anchor.before.contains(['"', '\'']))
    {
        let single_line = STRING_LINE
            .captures(line)
            .filter(|groups| !groups[2].trim_end_matches(r"\n").contains(r"\n"));
        if let Some(groups) = single_line {
            line_keys.insert(groups[1].to_owned());
        } else if outputs_in(line).next().is_some() {
            lines_with_literals.insert(line.as_ptr());
        }
    }
    if lines_with_literals.is_empty() && line_keys.is_empty() {
        return None;
    }
    let mut unquoted = String::new();
    let mut in_array = false;
    for line in Lines::new(text) {
        let element = STRING_LINE.captures(line).filter(|groups| line_keys.contains(&groups[1]));
        in_array = element.is_some() || in_array && ARRAY_SYNTAX.is_match(line);
        if lines_with_literals.contains(&line.as_ptr()) {
            unquoted.extend(outputs_in(line).map(|text| text + "\n"));
        } else if let Some(groups) = element {
            unquoted.extend([unescape(&groups[2]).trim_end_matches('\n'), "\n"]);
        } else if !in_array {
            unquoted.extend([line, "\n"]);
        }
    }
    Some(unquoted)
}

/// The unescaped literals of `line` that hold several lines of Terraform's output.
fn outputs_in(line: &str) -> impl Iterator<Item = String> {
    // A match in single quotes includes the character before the quote.
    let literals = LITERAL
        .find_iter(line)
        .map(|found| found.as_str().trim_start_matches(['b', '=', '(', ' ']));
    let texts = literals.filter(|literal| literal.contains(r"\n")).map(|literal| {
        serde_json::from_str(literal).unwrap_or_else(|_| unescape(&literal[1..literal.len() - 1]))
    });
    texts.filter(|text: &String| anchor::is_terraform_output(text))
}

/// Unescapes GitHub's workflow commands, which write a line break as `%0A`. They mostly repeat what
/// the log has already, so this is only used when it has nothing else.
pub fn unescape_workflow_commands(anchors: &[Anchor]) -> Option<String> {
    let commands = anchors.iter().map(|anchor| anchor.line).filter(|line| line.contains("%0A"));
    let unquoted = commands
        .map(|line| line.replace("%0A", "\n").replace("%0D", "\r").replace("%25", "%") + "\n");
    Some(unquoted.collect::<String>()).filter(|text| !text.is_empty())
}
