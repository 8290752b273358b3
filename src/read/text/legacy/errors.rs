//! Reads the errors of Terraform 0.11: `N error(s) occurred:` and a list, in which an entry may
//! head a list of its own.

use std::sync::LazyLock;

use regex::Regex;

use crate::plan::{Address, Diagnostic, Severity};
use crate::read::text::lines::{Lines, is_blank};

static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?:Error: )?Error [a-z ]+: ?)?(?:[0-9]+ error(?:\(s\)|s)? occurred:)?$")
        .unwrap()
});

/// Reads the list that begins at the next line, if one does.
pub fn read_errors(lines: &mut Lines) -> Option<Vec<Diagnostic>> {
    let mut ahead = lines.clone();
    ahead.next_if(is_heading)?;
    ahead.skip_blank();
    // `Error applying plan:` may be followed by `1 error(s) occurred:`.
    ahead.next_if(is_heading);
    let mut errors = Vec::new();
    // The address of the last entry that heads a list of its own.
    let mut outer: Option<Address> = None;
    while let Some(ListEntry { address, message }) = ListEntry::read(&mut ahead) {
        // An entry such as `exit status 1` says nothing about the plan, and is skipped.
        if message.ends_with("occurred:") {
            outer = address;
        } else if !message.starts_with("exit status") {
            let detail = ahead
                .next_while(|line| !is_blank(line) && !line.trim_start().starts_with(['*', '`']));
            // Only the outer entry has the module in its address.
            let full_address = outer.clone().filter(|outer| {
                address.as_ref().is_none_or(|inner| outer.as_str().contains(inner.as_str()))
            });
            errors.push(Diagnostic {
                address: full_address.or(address),
                ..Diagnostic::new(Severity::Error, message, detail.join("\n"))
            });
        }
    }
    if errors.is_empty() {
        return None;
    }
    *lines = ahead;
    Some(errors)
}

/// Whether `line` heads a list of errors. The cheap tests come before the regex.
fn is_heading(line: &str) -> bool {
    let line = line.trim();
    line.ends_with(':')
        && (line.contains("Error ") || line.contains(" error"))
        && HEADING.is_match(line)
}

/// One entry of the list: `* ADDRESS: MESSAGE`, or only the message.
struct ListEntry<'a> {
    address: Option<Address>,
    message: &'a str,
}

impl<'a> ListEntry<'a> {
    fn read(lines: &mut Lines<'a>) -> Option<Self> {
        let mut ahead = lines.clone();
        let text = ahead.find(|line| !is_blank(line))?.trim_start().strip_prefix("* ")?;
        *lines = ahead;
        if let Some((address, rest)) = Address::parse_prefix(text)
            && let Some((_, message)) = rest.split_once(": ")
        {
            return Some(Self { address: Some(address), message });
        }
        Some(Self { address: None, message: text })
    }
}
