//! Extracts plans from string literals: a webhook's body, an Ansible task's `stdout`, an array of
//! lines.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::read::anchor::{self, Anchor};
use crate::read::text::{Lines, unescape};

static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|[b=( ]'(?:[^'\\]|\\.)*'"#).unwrap());

/// Matches a line that is one string, perhaps with a key.
static ONE_STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^\s*((?:"[^"]+": ?)?)"((?:[^"\\]|\\.)*)",?\s*$"#).unwrap());

/// Matches the other lines of a pretty-printed array of objects.
static FURNITURE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^\s*(?:[{}],?|"[^"]+": .*)$"#).unwrap());

/// `text` with each literal that holds Terraform's output unescaped in place. `None` if there is
/// none.
pub fn open(text: &str, anchors: &[Anchor]) -> Option<String> {
    let (mut holders, mut keys) = (HashSet::new(), HashSet::new());
    for &Anchor { line, .. } in anchors.iter().filter(|anchor| anchor.before.contains(['"', '\'']))
    {
        let one_line = ONE_STRING
            .captures(line)
            .filter(|groups| !groups[2].trim_end_matches(r"\n").contains(r"\n"));
        if let Some(groups) = one_line {
            keys.insert(groups[1].to_owned());
        } else if texts_in(line).next().is_some() {
            holders.insert(line.as_ptr());
        }
    }
    if holders.is_empty() && keys.is_empty() {
        return None;
    }
    let mut opened = String::new();
    let mut in_array = false;
    for line in Lines::new(text) {
        let element = ONE_STRING.captures(line).filter(|groups| keys.contains(&groups[1]));
        in_array = element.is_some() || in_array && FURNITURE.is_match(line);
        if holders.contains(&line.as_ptr()) {
            opened.extend(texts_in(line).map(|text| text + "\n"));
        } else if let Some(groups) = element {
            opened.extend([unescape(&groups[2]).trim_end_matches('\n'), "\n"]);
        } else if !in_array {
            opened.extend([line, "\n"]);
        }
    }
    Some(opened)
}

/// The unescaped literals of `line` that hold several lines of Terraform's output.
fn texts_in(line: &str) -> impl Iterator<Item = String> {
    let literals = LITERAL
        .find_iter(line)
        .map(|found| found.as_str().trim_start_matches(['b', '=', '(', ' ']));
    let texts = literals.filter(|literal| literal.contains(r"\n")).map(|literal| {
        serde_json::from_str(literal).unwrap_or_else(|_| unescape(&literal[1..literal.len() - 1]))
    });
    texts.filter(|text: &String| anchor::is_in(text))
}

/// Unescapes GitHub's workflow commands, which write a line break as `%0A`. They mostly repeat what
/// the log has already, so this is only used when it has nothing else.
pub fn open_commands(anchors: &[Anchor]) -> Option<String> {
    let commands = anchors.iter().map(|anchor| anchor.line).filter(|line| line.contains("%0A"));
    let opened = commands
        .map(|line| line.replace("%0A", "\n").replace("%0D", "\r").replace("%25", "%") + "\n");
    Some(opened.collect::<String>()).filter(|text| !text.is_empty())
}
