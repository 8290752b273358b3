//! Detects whether Terragrunt wrote a log, so that the exported script uses Terragrunt too.

use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use super::terminal;
use crate::plan::{SharedStr, Stack};

/// How far into a log the signs are looked for.
const START_LENGTH: usize = 1 << 16;

/// Matches Terragrunt's log formats, its list of units, its files and its commands, each with the
/// text after it up to a quote or an escape.
static SIGN: LazyLock<Regex> = LazyLock::new(|| {
    let signs = [
        r"[0-9] STDOUT +(?:\[|terraform: |tofu: )|tf-path.?[:=]|level=stdout|\[terragrunt\] ",
        r"- (?:Module|Unit) ",
        r"\.terragrunt-cache|terragrunt\.hcl|terragrunt (?:run|plan|apply|destroy)",
    ];
    Regex::new(&format!(r#"(?:{})[^"\\\r\n]*"#, signs.join("|"))).unwrap()
});

/// Whether Terragrunt wrote `log`. A sign does not count if it is inside a value of `stacks`.
pub fn wrote(log: &SharedStr, stacks: &[Stack]) -> bool {
    let start = terminal::plain(log.slice_ref(&log[..log.floor_char_boundary(START_LENGTH)]));
    let is_quoted = |sign: &str| {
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
    let is_progress = |line: &&str| line.contains("[id=");
    let mut signs = start.lines().filter(|line| !is_progress(line)).filter_map(|l| SIGN.find(l));
    signs.any(|sign| !is_quoted(sign.as_str().trim_end()))
}
