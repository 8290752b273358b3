//! The index of every secret in a plan, by which unmarked copies are found.

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::decode::{from_base64, is_base64};
use super::spellings::{self, Spellings};
use super::{Masked, sensitivity};
use crate::plan::{Diagnostic, Plan, Value};

/// What stands in a text in place of a secret.
pub const REDACTED: &str = "(sensitive value)";

/// The length of the shortest secret in base64.
const SHORTEST_ENCODED: usize = spellings::SHORTEST * 4 / 3;

#[derive(Default)]
pub struct Secrets {
    finder: Option<AhoCorasick>,
}

impl Secrets {
    pub fn of<'a>(plans: impl Iterator<Item = &'a Plan>) -> Self {
        let mut spellings = Spellings::default();
        for (_, stack) in plans.flat_map(Plan::stacks) {
            for change in stack.changes.iter().filter(|change| change.body.may_hold_secrets()) {
                let mut sides = change.body.sides();
                sensitivity::spread(&mut sides.before, &mut sides.after, Value::conceal);
                spellings.gather(&sides.before);
                spellings.gather(&sides.after);
            }
            for variable in stack.variables.iter().flatten() {
                spellings.gather(&variable.value);
                if let Some(default) = &variable.default {
                    spellings.gather(default);
                }
            }
        }
        if spellings.found.is_empty() {
            return Self::default();
        }
        let finder = AhoCorasick::builder()
            // The default for a few patterns is a DFA, which takes megabytes for each private key.
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(&spellings.found)
            .expect("an input within the size limit fits");
        Self { finder: Some(finder) }
    }

    pub fn mask(&self, text: &str) -> Masked<String> {
        Masked(self.redact(text).unwrap_or_else(|| text.to_owned()))
    }

    pub fn mask_diagnostic(&self, diagnostic: &Diagnostic) -> Masked<Diagnostic> {
        Masked(Diagnostic {
            severity: diagnostic.severity,
            summary: self.mask(&diagnostic.summary).0,
            detail: self.mask(&diagnostic.detail).0,
            address: diagnostic.address.clone(),
            source: self.mask(&diagnostic.source).0,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.finder.is_none()
    }

    /// `text` without its secrets, if it has any.
    pub(super) fn redact(&self, text: &str) -> Option<String> {
        let mut redacted = String::new();
        let mut from = 0;
        for span in self.spans(text) {
            redacted.extend([&text[from..span.start], REDACTED]);
            from = span.end;
        }
        (from > 0).then(|| redacted + &text[from..])
    }

    /// Where `text` holds secrets, as they are or in base64. Those that overlap are one span.
    pub(super) fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let Some(finder) = &self.finder else { return Vec::new() };
        let mut found: Vec<_> =
            finder.find_overlapping_iter(text).map(|found| found.range()).collect();
        let mut start = 0;
        for run in text.as_bytes().chunk_by(|a, b| is_base64(*a) == is_base64(*b)) {
            let span = start..start + run.len();
            start = span.end;
            if run.len() >= SHORTEST_ENCODED
                && is_base64(run[0])
                && let Some((_, bytes)) = from_base64(&text[span.clone()])
                && finder.is_match(&bytes)
            {
                found.push(span);
            }
        }
        found.sort_by_key(|span| span.start);
        found.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        found
    }

    /// Whether each secret in `text` can still be found in what it decodes to. One that spans
    /// several parts of a document cannot.
    pub(super) fn survive_in(&self, text: &str, decoded: &Value) -> bool {
        let Some(finder) = &self.finder else { return true };
        let distinct: BTreeSet<_> =
            finder.find_overlapping_iter(text).map(|found| &text[found.range()]).collect();
        distinct.into_iter().all(|secret| {
            holds(decoded, secret) || unescaped(secret).is_some_and(|plain| holds(decoded, &plain))
        })
    }
}

/// Whether `text` is within one key or scalar of `document`.
fn holds(document: &Value, text: &str) -> bool {
    document.any(&|part| match part {
        Value::String(part) | Value::Number(part) => part.contains(text),
        Value::Map(map) => map.entries.keys().any(|key| key.contains(text)),
        _ => false,
    })
}

/// What `text` means between the quotes of a JSON string.
fn unescaped(text: &str) -> Option<String> {
    serde_json::from_str(&format!("\"{text}\"")).ok()
}
