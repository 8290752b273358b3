//! Compares multi-line strings line by line.

use std::time::Instant;

use similar::{Algorithm, ChangeTag, capture_diff_slices_deadline};

use super::{Edit, Secrets, TextLine};

/// Whether `text` has more than one line.
pub fn is_multiline(text: &str) -> bool {
    text.trim_end().contains('\n')
}

/// Every line of both texts with its edit, and with secrets masked.
pub fn compare(before: &str, after: &str, secrets: &Secrets, deadline: Instant) -> Vec<TextLine> {
    // If neither text ends in a line end, both get one. Otherwise `a` → `a\nb` would show `a` as
    // edited too.
    let open_ended = !before.ends_with('\n') && !after.ends_with('\n');
    let [before, after] = [before, after].map(|text| {
        if open_ended && !text.is_empty() { format!("{text}\n") } else { text.to_owned() }
    });
    let (old, new) =
        (split_outside_secrets(&before, secrets), split_outside_secrets(&after, secrets));
    let steps = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
    let line = |change: similar::Change<&str>| {
        let edit = match change.tag() {
            ChangeTag::Equal => Edit::Same,
            ChangeTag::Delete => Edit::Removed,
            ChangeTag::Insert => Edit::Added,
        };
        let redacted = secrets.redact(change.value());
        TextLine {
            edit,
            has_added_line_end: open_ended,
            redacted: redacted.is_some(),
            text: redacted.unwrap_or_else(|| change.value().to_owned()),
        }
    };
    steps.iter().flat_map(|step| step.iter_changes(&old, &new)).map(line).collect()
}

/// Splits `text` into lines, but never within a secret, whose halves would not be recognised.
fn split_outside_secrets<'a>(text: &'a str, secrets: &Secrets) -> Vec<&'a str> {
    let spans = secrets.spans(text);
    let mut lines = Vec::new();
    let mut start = 0;
    for at in memchr::memchr_iter(b'\n', text.as_bytes()) {
        let next_secret = spans.get(spans.partition_point(|span| span.end <= at));
        if next_secret.is_none_or(|span| at < span.start) {
            lines.push(&text[start..=at]);
            start = at + 1;
        }
    }
    if start < text.len() {
        lines.push(&text[start..]);
    }
    lines
}
