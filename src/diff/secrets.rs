//! The index of every secret in a plan.
//!
//! A plan flags a value as sensitive only where Terraform knows it to be. A provider may copy it
//! into another attribute, and an error may quote it. The index finds such copies in any text, also
//! URL-encoded, JSON-escaped or in base64.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::decode::{from_base64, is_base64};
use super::finder::SecretFinder;
use super::maps::SensitiveMaps;
use super::variants::{self, SecretVariants};
use super::{Masked, rotation, sensitivity};
use crate::plan::{Change, Diagnostic, Import, Plan, Unmasked, Value};

/// The placeholder for a secret in a text.
pub const REDACTED: &str = "(sensitive value)";

/// The length of the shortest secret in base64.
const MIN_ENCODED_LEN: usize = variants::MIN_SECRET_LEN * 4 / 3;

/// The secrets of all stacks, and the means to mask them.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Searches a text for the secrets. `None` if there are none.
    finder: Option<Arc<SecretFinder>>,
    pub(super) maps: SensitiveMaps,
    /// A smaller index of only the values that a change or a variable flags: no sensitive maps, no
    /// secrets from the state and no rotated ones. `None` if it would be the same as this one.
    flagged_only: Option<Box<Self>>,
    /// This index without the rotated secrets, which `rotation.rs` finds. `None` if there are none.
    without_rotated: Option<Box<Self>>,
}

impl Secrets {
    /// Indexes the secrets of `plans` in three steps: those that changes and variables flag, those
    /// that the states flag or that were given, and the old values of rotated secrets.
    pub fn new<'a>(plans: impl Iterator<Item = &'a Plan>) -> Self {
        let stacks: Vec<_> = plans.flat_map(Plan::stacks).map(|(_, stack)| stack).collect();
        let changes = || stacks.iter().flat_map(|stack| &stack.changes);
        let (mut variants, mut maps) = (SecretVariants::default(), SensitiveMaps::default());
        let mut collect = |value: &Value| {
            variants.collect_flagged(value);
            maps.collect_flagged(value);
        };
        for change in changes().filter(|change| change.values.expose().may_hold_secrets()) {
            let mut sides = change.values.expose().parse();
            sensitivity::propagate(&mut sides.before, &mut sides.after, Value::set_sensitive);
            collect(&sides.before);
            collect(&sides.after);
        }
        for variable in stacks.iter().flat_map(|stack| stack.variables.iter().flatten()) {
            collect(variable.value.expose());
            variable.default.iter().map(Unmasked::expose).for_each(&mut collect);
        }
        let flagged_texts = variants.texts.clone();

        let mut secrets = Self { maps, ..Self::default() };
        let in_states = stacks.iter().flat_map(|stack| {
            stack
                .config_and_state
                .iter()
                .flat_map(|state| state.expose().state_secrets(stack.targeted))
        });
        let given = stacks.iter().flat_map(|stack| stack.given_secrets.expose().clone());
        secrets.add_flagged(in_states.chain(given), &mut variants);
        secrets.finder = build_finder(&variants.texts);
        let rotated: Vec<_> =
            changes().flat_map(|change| rotation::old_secrets(change, &secrets)).collect();
        if variants.texts.len() > flagged_texts.len()
            || !secrets.maps.is_empty()
            || !rotated.is_empty()
        {
            secrets.flagged_only =
                Some(Box::new(Self { finder: build_finder(&flagged_texts), ..Self::default() }));
        }
        if !rotated.is_empty() {
            secrets.without_rotated = Some(Box::new(secrets.clone()));
            secrets.add_flagged(rotated, &mut variants);
            secrets.finder = build_finder(&variants.texts);
        }
        secrets
    }

    /// Indexes the sensitive parts of `values`.
    pub fn from_values(values: Unmasked<Vec<Value>>) -> Self {
        let (mut secrets, mut variants) = (Self::default(), SecretVariants::default());
        secrets.add_flagged(values.into_exposed(), &mut variants);
        Self { finder: build_finder(&variants.texts), ..secrets }
    }

    /// Adds the sensitive parts of `values`, and the keys of all sensitive maps so far.
    fn add_flagged(
        &mut self,
        values: impl IntoIterator<Item = Value>,
        variants: &mut SecretVariants,
    ) {
        for value in values {
            variants.collect_flagged(&value);
            self.maps.collect_flagged(&value);
        }
        self.maps.distinctive_keys().for_each(|key| variants.add(key));
    }

    /// The index of only the values that a change or a variable flags. Version 1 of the fingerprint
    /// uses it throughout, and later versions inside sensitive values.
    pub(super) fn flagged_only(&self) -> &Self {
        self.flagged_only.as_deref().unwrap_or(self)
    }

    /// The index of the secrets that a stored hash of `change` leaves out. Rotated secrets count
    /// only in a change that rotates one, since a targeted plan may lack the other changes and must
    /// still give the same hash.
    pub fn for_hash_of(&self, change: &Change) -> &Self {
        let without_rotated = self.without_rotated.as_deref();
        without_rotated
            .filter(|known| rotation::old_secrets(change, known).is_empty())
            .unwrap_or(self)
    }

    /// Whether `bytes` hold a secret, not counting those in base64.
    pub(super) fn occur_in(&self, bytes: &[u8]) -> bool {
        self.finder.as_ref().is_some_and(|finder| finder.is_match(bytes))
    }

    /// `text` with each secret replaced by `REDACTED`.
    pub fn mask(&self, text: &str) -> Masked<String> {
        Masked(self.redact(text).unwrap_or_else(|| text.to_owned()))
    }

    /// Masks a line that a running engine has printed.
    pub fn mask_output(&self, text: &Unmasked<String>) -> Masked<String> {
        Masked(self.mask_wrapped(text.expose()))
    }

    /// The text that `change` was read from, if it was read from plan text.
    pub fn mask_original(&self, change: &Change) -> Option<Masked<String>> {
        change.values.expose().original_text().map(|text| self.mask(text))
    }

    /// The id of an import, if the input gives it.
    pub fn mask_import_id(&self, import: &Import) -> Option<Masked<String>> {
        import.id.as_ref().map(|id| self.mask(id.expose()))
    }

    pub fn mask_diagnostics(
        &self,
        diagnostics: &Unmasked<Vec<Diagnostic>>,
    ) -> impl Iterator<Item = Masked<Diagnostic>> {
        diagnostics.expose().iter().map(|diagnostic| self.mask_diagnostic(diagnostic))
    }

    pub fn mask_diagnostic(&self, diagnostic: &Diagnostic) -> Masked<Diagnostic> {
        Masked(Diagnostic {
            severity: diagnostic.severity,
            summary: self.mask_wrapped(&diagnostic.summary),
            detail: self.mask_wrapped(&diagnostic.detail),
            address: diagnostic.address.clone(),
            source: self.mask(&diagnostic.source).0,
        })
    }

    /// Masks a message that Terraform has wrapped. It breaks lines at spaces, also at those within
    /// a secret.
    fn mask_wrapped(&self, text: &str) -> String {
        let spans = [self.spans(text), self.spans(&text.replace('\n', " "))].concat();
        redact_spans(text, &merge_overlapping(spans))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.finder.is_none()
    }

    /// `text` with its secrets replaced. `None` if it has none.
    pub(super) fn redact(&self, text: &str) -> Option<String> {
        let spans = self.spans(text);
        (!spans.is_empty()).then(|| redact_spans(text, &spans))
    }

    /// The ranges of `text` that hold secrets, plainly or in base64. Overlapping ranges are merged.
    pub(super) fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let Some(finder) = &self.finder else { return Vec::new() };
        let mut found: Vec<_> = finder.find(text.as_bytes()).collect();
        // Each stretch of base64 characters is decoded, and masked whole if it holds a secret.
        let mut start = 0;
        for chunk in text.as_bytes().chunk_by(|a, b| is_base64(*a) == is_base64(*b)) {
            let span = start..start + chunk.len();
            start = span.end;
            if chunk.len() >= MIN_ENCODED_LEN
                && is_base64(chunk[0])
                && let Some((_, bytes)) = from_base64(&text[span.clone()])
                && finder.is_match(&bytes)
            {
                found.push(span);
            }
        }
        merge_overlapping(found)
    }

    /// Whether each secret in `text` can still be found in the `decoded` document. A secret that
    /// spans several keys or values cannot, and the document must then stay hidden.
    pub(super) fn are_findable_in(&self, text: &str, decoded: &Value) -> bool {
        let in_text: HashSet<_> = self.secrets_in(text).collect();
        let mut in_decoded = HashSet::new();
        if !in_text.is_empty() {
            self.collect_secrets_in(decoded, &mut in_decoded);
        }
        // Decoding JSON undoes one level of escaping: `a\"b` in the text is `a"b` in the document.
        in_text.into_iter().all(|secret| {
            in_decoded.contains(secret)
                || unescaped(secret).is_some_and(|s| in_decoded.contains(&*s))
        })
    }

    /// Each secret that `text` holds, not counting those in base64.
    pub(super) fn secrets_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.finder.iter().flat_map(|finder| finder.find(text.as_bytes())).map(|span| &text[span])
    }

    /// Adds the secrets that lie within one key or scalar of `document`.
    fn collect_secrets_in<'a>(&'a self, document: &'a Value, found: &mut HashSet<&'a str>) {
        match document {
            Value::String(text) | Value::Number(text) => found.extend(self.secrets_in(text)),
            Value::Map(map) => {
                found.extend(map.entries.keys().flat_map(|key| self.secrets_in(key)))
            }
            _ => {}
        }
        document.children().for_each(|child| self.collect_secrets_in(child, found));
    }
}

/// Sorts `spans`, and merges those that overlap.
fn merge_overlapping(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    spans
}

/// `text` with `REDACTED` in place of each span.
fn redact_spans(text: &str, spans: &[Range<usize>]) -> String {
    let mut redacted = String::new();
    let mut from = 0;
    for span in spans {
        redacted.extend([&text[from..span.start], REDACTED]);
        from = span.end;
    }
    redacted + &text[from..]
}

fn build_finder(variants: &BTreeSet<Arc<str>>) -> Option<Arc<SecretFinder>> {
    (!variants.is_empty()).then(|| Arc::new(SecretFinder::new(variants.iter())))
}

/// What `text` means between the quotes of a JSON string.
fn unescaped(text: &str) -> Option<String> {
    serde_json::from_str(&format!("\"{text}\"")).ok()
}
