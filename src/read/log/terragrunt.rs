//! Detects whether Terragrunt wrote a log, so that the exported script uses Terragrunt too.

use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use super::terminal;
use crate::plan::{SharedStr, Stack};

/// How much of the start of a log is searched for a `SIGN`.
const SEARCHED_BYTES: usize = 1 << 16;

/// Matches a sign of Terragrunt: its log formats, its list of units, its files or its commands. The
/// match goes on up to a quote or an escape, so that it can be looked for in raw values.
static SIGN: LazyLock<Regex> = LazyLock::new(|| {
    let signs = [
        r"[0-9] STDOUT +(?:\[|terraform: |tofu: )|tf-path.?[:=]|level=stdout|\[terragrunt\] ",
        r"- (?:Module|Unit) ",
        r"\.terragrunt-cache|terragrunt\.hcl|terragrunt (?:run|plan|apply|destroy)",
    ];
    Regex::new(&format!(r#"(?:{})[^"\\\r\n]*"#, signs.join("|"))).unwrap()
});

/// Whether Terragrunt wrote `log`. A sign does not count if it is inside a value of `stacks`.
pub fn wrote_log(log: &SharedStr, stacks: &[Stack]) -> bool {
    let start =
        terminal::strip_controls(log.slice_ref(&log[..log.floor_char_boundary(SEARCHED_BYTES)]));
    let is_in_a_value = |sign: &str| {
        let mut changes = stacks.iter().flat_map(|stack| &stack.changes);
        changes.any(|change| {
            change
                .values
                .expose()
                .raw()
                .iter()
                .any(|raw| memmem::find(raw, sign.as_bytes()).is_some())
        })
    };
    // The id in a progress line is a value too, and may be a path in `.terragrunt-cache`.
    let is_progress = |line: &&str| line.contains("[id=");
    let mut signs = start.lines().filter(|line| !is_progress(line)).filter_map(|l| SIGN.find(l));
    signs.any(|sign| !is_in_a_value(sign.as_str().trim_end()))
}
