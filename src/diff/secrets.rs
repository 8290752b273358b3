//! The index of every secret in a plan, by which unmarked copies are found.

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{Masked, marks};
use crate::plan::{Diagnostic, Plan, Value};

/// What stands in a text in place of a secret.
pub const REDACTED: &str = "(sensitive value)";

/// A shorter value turns up by chance too often to say anything about a secret.
const SHORTEST: usize = 6;

/// Values that are marked only because something beside them is.
const COMMON: &[&str] = &["0.0.0.0/0", "default", "disabled", "enabled", "localhost", "password"];

#[derive(Default)]
pub struct Secrets {
    finder: Option<AhoCorasick>,
}

impl Secrets {
    pub fn of(plan: &Plan) -> Self {
        let mut found = BTreeSet::new();
        for (_, change) in plan.entries().filter(|(_, change)| change.body.may_hold_secrets()) {
            let mut sides = change.body.sides();
            marks::spread(&mut sides.before, &mut sides.after, Value::conceal);
            collect(&sides.before, false, &mut found);
            collect(&sides.after, false, &mut found);
        }
        for variable in plan.stacks().flat_map(|(_, stack)| &stack.variables) {
            for value in std::iter::once(&variable.value).chain(&variable.default) {
                collect(value, false, &mut found);
            }
        }
        // The default for a few patterns is a DFA, which takes megabytes for each private key.
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA));
        let build = || builder.build(&found).expect("an input within the size limit fits");
        Self { finder: (!found.is_empty()).then(build) }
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

    /// Where `text` holds secrets, in order. Those that overlap are one span.
    pub(super) fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        for found in self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(text)) {
            let mut span = found.range();
            while let Some(earlier) = spans.pop_if(|earlier| earlier.end > span.start) {
                span.start = span.start.min(earlier.start);
            }
            spans.push(span);
        }
        spans
    }
}

fn collect(value: &Value, is_secret: bool, found: &mut BTreeSet<String>) {
    match value {
        Value::String(text) | Value::Number(text) if is_secret => {
            let text = text.trim();
            if text.len() >= SHORTEST && !COMMON.iter().any(|c| c.eq_ignore_ascii_case(text)) {
                found.insert(text.to_owned());
            }
        }
        _ => {
            let is_secret = is_secret || matches!(value, Value::Secret(_));
            value.children().for_each(|child| collect(child, is_secret, found));
        }
    }
}
