//! Removes escape sequences and overwritten lines from terminal output.

use std::sync::LazyLock;

use regex::Regex;

use super::has_any;
use crate::plan::SharedStr;

/// What becomes of the escape byte when colour codes are pasted, or logged as text.
const LOST_ESCAPE: &str = r"(?:\^\[|\x{fffd}|␛|←|\\e|\\033|\\x1[bB]|\\u001[bB]|#033|ESC|\?|)";

/// `text` as a terminal would have shown it.
pub fn plain(mut text: SharedStr) -> SharedStr {
    static STAMP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b_[^\x07\x1b\n]*\x07").unwrap());
    if has_any(&text, &["\x1b_"]) {
        // Buildkite ends this sequence in a way that a parser would not take for its end.
        text = STAMP.replace_all(&text, "").into_owned().into();
    }
    if has_any(&text, &["\x1b"]) {
        // A sequence that lacks its end must not swallow the lines after it.
        let lines = text.split_inclusive('\n').flat_map(|line| {
            let content = line.trim_end_matches(['\r', '\n']);
            anstream::adapter::strip_str(content).chain([&line[content.len()..]])
        });
        text = lines.collect::<String>().into();
    }
    if has_lone_return(text.as_bytes()) {
        text = without_returns(&text).into();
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
    let is_coloured = has_any(text, &["[1m"])
        && !text.trim_start().starts_with('{')
        && BOLD_HEADING.is_match(text);
    is_coloured.then(|| CODE.replace_all(text, "").into_owned())
}

fn has_lone_return(text: &[u8]) -> bool {
    memchr::memchr_iter(b'\r', text)
        .any(|at| !matches!(text.get(at + 1), Some(b'\n' | b'\r') | None))
}

/// Applies carriage returns. A bare one overwrites its line, unless the text has no other line
/// ends. One after an indentation is part of a value, and stays.
fn without_returns(text: &str) -> String {
    if text.matches('\n').nth(1).is_none() {
        return text.replace('\r', "\n");
    }
    let shown = |line: &str| {
        let line = line.trim_end_matches('\r');
        let is_flush = |at: &usize| !line.starts_with("    ") && !line[..*at].contains("      ");
        let overwritten = line.rfind('\r').filter(is_flush);
        line[overwritten.map_or(0, |at| at + 1)..].to_owned() + "\n"
    };
    text.split('\n').map(shown).collect()
}
