//! The index of every secret in a plan, by which unmarked copies are found.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use regex::Regex;

use super::decode::{decode, from_base64, is_base64};
use super::{Masked, marks};
use crate::plan::{Diagnostic, Plan, Value};

/// What stands in a text in place of a secret.
pub const REDACTED: &str = "(sensitive value)";

/// A shorter value turns up by chance too often to say anything about a secret.
const SHORTEST: usize = 6;

/// Values that are marked only because they stand in an object with a secret.
static COMMON: LazyLock<Regex> = LazyLock::new(|| {
    let words = "default|disabled|enabled|localhost|password|private|public|standard|production|staging\
                 |development|postgres(?:ql)?|administrator|opaque|string|bearer|require[ds]?";
    let region = "[a-z]{2}-(?:north|south|east|west|central)+-[0-9]";
    Regex::new(&format!(r"(?i-u)^(?:{words}|{region}|0\.0\.0\.0(?:/0)?|127\.0\.0\.1)$")).unwrap()
});

#[derive(Default)]
pub struct Secrets {
    finder: Option<AhoCorasick>,
}

impl Secrets {
    pub fn of<'a>(plans: impl Iterator<Item = &'a Plan>) -> Self {
        let mut found = BTreeSet::new();
        let stacks: Vec<_> = plans.flat_map(Plan::stacks).map(|(_, stack)| stack).collect();
        for change in stacks
            .iter()
            .flat_map(|stack| &stack.changes)
            .filter(|change| change.body.may_hold_secrets())
        {
            let mut sides = change.body.sides();
            marks::spread(&mut sides.before, &mut sides.after, Value::conceal);
            collect(&sides.before, false, &mut found);
            collect(&sides.after, false, &mut found);
        }
        for variable in stacks.iter().flat_map(|stack| &stack.variables).flatten() {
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

    /// Where `text` holds secrets, as they are or in base64. Those that overlap are one span.
    pub(super) fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let Some(finder) = &self.finder else { return Vec::new() };
        let mut found: Vec<_> =
            finder.find_overlapping_iter(text).map(|found| found.range()).collect();
        let mut start = 0;
        for run in text.as_bytes().chunk_by(|a, b| is_base64(*a) == is_base64(*b)) {
            let span = start..start + run.len();
            start = span.end;
            let decoded = (run.len() >= SHORTEST * 4 / 3 && is_base64(run[0]))
                .then(|| from_base64(&text[span.clone()]));
            found.extend(
                decoded.flatten().is_some_and(|(_, bytes)| finder.is_match(&bytes)).then_some(span),
            );
        }
        found.sort_by_key(|span| span.start);
        found.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
            overlaps
        });
        found
    }

    /// Whether each secret in `text` can still be found in what it decodes to. One that spans
    /// several parts of a document cannot.
    pub(super) fn survive_in(&self, text: &str, decoded: &Value) -> bool {
        let has = |secret: &str| {
            decoded.any(&|part| match part {
                Value::String(part) | Value::Number(part) => part.contains(secret),
                Value::Map(map) => map.entries.keys().any(|key| key.contains(secret)),
                _ => false,
            })
        };
        let found = self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(text));
        let distinct: BTreeSet<_> = found.map(|found| &text[found.range()]).collect();
        distinct.into_iter().all(|secret| {
            has(secret)
                || serde_json::from_str::<String>(&format!("\"{secret}\""))
                    .is_ok_and(|plain| has(&plain))
        })
    }
}

fn collect(value: &Value, is_secret: bool, found: &mut BTreeSet<String>) {
    match value {
        Value::String(text) | Value::Number(text) if is_secret => add(text.trim(), found),
        _ => {
            let is_secret = is_secret || matches!(value, Value::Secret(_));
            value.children().for_each(|child| collect(child, is_secret, found));
        }
    }
}

/// Adds a secret with the other spellings that a copy may have.
fn add(secret: &str, found: &mut BTreeSet<String>) {
    if secret.len() < SHORTEST || COMMON.is_match(secret) || !found.insert(secret.to_owned()) {
        return;
    }
    if let Some(Value::String(decoded)) = decode(secret).map(|decoded| decoded.content) {
        add(decoded.trim(), found);
    }
    let is_unreserved = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte);
    if secret.bytes().all(is_unreserved) {
        return;
    }

    let percent = |byte: u8| {
        if is_unreserved(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") }
    };
    let url: String = secret.bytes().map(percent).collect();
    found.extend([url.replace("%20", "+"), url]);
    // `jsonencode` escapes more than JSON needs, and documents are put inside documents.
    let jsonencode =
        escaped(secret).replace('&', r"\u0026").replace('<', r"\u003c").replace('>', r"\u003e");
    for spelling in [escaped(secret), jsonencode] {
        found.extend(std::iter::successors(Some(spelling), |inner| Some(escaped(inner))).take(3));
    }
    // A copy may be indented. Of its lines, those of a key are secrets; those of a script are not.
    let is_data = |line: &&str| {
        !line.contains(' ') && !line.starts_with(['#', '-', '<', '[']) && !line.ends_with(':')
    };
    secret.lines().map(str::trim).filter(is_data).for_each(|line| add(line, found));
}

fn escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
