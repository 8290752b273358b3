//! Removes escape sequences and overwritten lines from terminal output.

use std::sync::LazyLock;

use regex::Regex;

use super::contains_any;
use crate::plan::SharedStr;

/// What becomes of the escape byte when colour codes are pasted, or logged as text.
const LOST_ESCAPE: &str = r"(?:\^\[|\x{fffd}|␛|←|\\e|\\033|\\x1[bB]|\\u001[bB]|#033|ESC|\?|)";

/// `text` as a terminal would have shown it.
pub fn strip_controls(mut text: SharedStr) -> SharedStr {
    static BUILDKITE_TIMESTAMP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b_[^\x07\x1b\n]*\x07").unwrap());
    if contains_any(&text, &["\x1b_"]) {
        // Buildkite ends this sequence in a way that a parser would not take for its end.
        text = BUILDKITE_TIMESTAMP.replace_all(&text, "").into_owned().into();
    }
    if contains_any(&text, &["\x1b"]) {
        // A sequence that lacks its end must not swallow the lines after it.
        let lines = text.split_inclusive('\n').flat_map(|line| {
            let content = line.trim_end_matches(['\r', '\n']);
            anstream::adapter::strip_str(content).chain([&line[content.len()..]])
        });
        text = lines.collect::<String>().into();
    }
    if has_bare_return(text.as_bytes()) {
        text = apply_returns(&text).into();
    }
    text
}

/// Removes colour codes whose escape byte has become text, or is gone.
pub fn without_escaped_colours(text: &str) -> Option<String> {
    // Terraform prints these in bold. Finding one tells a real colour code from text that looks
    // like one.
    static BOLD_HEADING: LazyLock<Regex> = LazyLock::new(|| {
        let heading =
            r" *# |Plan:|Error: |Warning: |No changes|[^ ]+: (?:Refreshing|Creating)| *[-+~] ";
        Regex::new(&format!(r"\[1m(?:{LOST_ESCAPE}\[[0-9]+m)*(?:{heading})")).unwrap()
    });
    static CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"{LOST_ESCAPE}\[[0-9][0-9;]*[mK]")).unwrap());
    // In a JSON record the codes are escaped properly, and go when the record is unpacked.
    let is_coloured = contains_any(text, &["[1m"])
        && !text.trim_start().starts_with('{')
        && BOLD_HEADING.is_match(text);
    is_coloured.then(|| CODE.replace_all(text, "").into_owned())
}

/// Whether `text` has a carriage return that is not part of a line end.
fn has_bare_return(text: &[u8]) -> bool {
    memchr::memchr_iter(b'\r', text)
        .any(|at| !matches!(text.get(at + 1), Some(b'\n' | b'\r') | None))
}

/// Applies carriage returns. A bare one drops the text before it on its line. One after the
/// indentation of an attribute is part of a value, and stays.
fn apply_returns(text: &str) -> String {
    // With at most one newline in the text, the carriage returns are its line ends.
    if text.matches('\n').nth(1).is_none() {
        return text.replace('\r', "\n");
    }
    let shown = |line: &str| {
        let line = line.trim_end_matches('\r');
        // An attribute is indented by four spaces or more. After a log's prefix, look for six.
        let is_outside_value =
            |at: &usize| !line.starts_with("    ") && !line[..*at].contains("      ");
        let last_return = line.rfind('\r').filter(is_outside_value);
        line[last_return.map_or(0, |at| at + 1)..].to_owned() + "\n"
    };
    text.split('\n').map(shown).collect()
}
