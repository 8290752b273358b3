//! Finds rotated secrets. Where a new value holds an unflagged copy of a secret, the old value
//! holds the secret that it replaces.
//!
//! Nothing in the plan flags that old secret. In `postgres://app:OLD@db` → `postgres://app:NEW@db`
//! it is found by the text around the new one.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::time::{Duration, Instant};

use super::align::align;
use super::decode::decode;
use super::{Secrets, sensitivity};
use crate::plan::{Action, BeforeAfter, Change, Value};

/// How many bytes before and after a secret are looked for in the old text, the most first.
const CONTEXT_LENGTHS: [usize; 5] = [16, 8, 4, 2, 1];

/// How many removed strings of a list are considered as the one that a new string replaces.
const MAX_CANDIDATES: usize = 64;

/// How long one change may spend on pairing the elements of its lists.
const TIMEOUT: Duration = Duration::from_millis(500);

/// The old secrets that `change` replaces with new ones, each as a `Value::Sensitive`.
pub fn old_secrets(change: &Change, secrets: &Secrets) -> Vec<Value> {
    let has_both_sides = matches!(change.action, Action::Update | Action::Replace(_));
    // `raw()[1]` is the new value. If it holds no secret, nothing has to be parsed.
    if !has_both_sides || !secrets.occur_in(change.values.expose().raw()[1]) {
        return Vec::new();
    }
    let BeforeAfter { mut before, mut after, .. } = change.values.expose().parse();
    sensitivity::propagate(&mut before, &mut after, Value::set_sensitive);
    let mut search =
        OldSecretSearch { secrets, deadline: Instant::now() + TIMEOUT, found: Vec::new() };
    search.search_values(&before, &after);
    // An old value that is still visible in the new one has only moved, and is no secret.
    let mut visible = HashSet::new();
    if !search.found.is_empty() {
        collect_visible(&after, &mut visible);
    }
    search.found.retain(|old| !visible.contains(old));
    search.found.iter_mut().for_each(Value::set_sensitive);
    search.found
}

/// Adds `value` and every value inside it, except those inside a hidden one.
fn collect_visible<'a>(value: &'a Value, visible: &mut HashSet<&'a Value>) {
    visible.insert(value);
    if !value.is_hidden() {
        value.children().for_each(|child| collect_visible(child, visible));
    }
}

/// Walks the old and the new value together, and collects the old secrets.
struct OldSecretSearch<'a> {
    secrets: &'a Secrets,
    deadline: Instant,
    found: Vec<Value>,
}

impl OldSecretSearch<'_> {
    fn search_values(&mut self, before: &Value, after: &Value) {
        match (before, after) {
            _ if before == after => {}
            (Value::String(old), Value::String(new)) | (Value::Number(old), Value::Number(new)) => {
                self.search_texts(old, new);
            }
            (Value::Map(old), Value::Map(new)) => {
                // The new map holds a copy of a sensitive map. The old copy had the entries that
                // are now removed, and the old values of the secret keys.
                if self.secrets.maps.secret_keys_in(new).next().is_some() {
                    let removed_entries =
                        old.entries.iter().filter(|(key, _)| !new.entries.contains_key(*key));
                    let rotated_entries = self
                        .secrets
                        .maps
                        .secret_keys_in(new)
                        .filter_map(|key| old.entries.get_key_value(key));
                    self.found.push(
                        removed_entries
                            .chain(rotated_entries)
                            .map(|(k, v)| (k.clone(), v.clone()))
                            .collect(),
                    );
                }
                for (key, inner) in &old.entries {
                    self.search_values(inner, new.entries.get(key).unwrap_or(inner));
                }
            }
            (Value::List(old), Value::List(new)) => self.search_lists(old, new),
            _ => {}
        }
    }

    fn search_lists(&mut self, old: &[Value], new: &[Value]) {
        let (mut removed, mut added) = (VecDeque::new(), Vec::new());
        for pairing in align(old, new, self.deadline).pairings {
            match (pairing.before.map(|at| &old[at]), pairing.after.map(|at| &new[at])) {
                (Some(before), Some(after)) => self.search_values(before, after),
                (Some(Value::String(before)), None) => removed.push_back(before),
                (None, Some(Value::String(after))) => added.push(after),
                _ => {}
            }
        }
        // Alignment leaves two strings unmatched if they share little besides the text around a
        // secret.
        for new in added {
            let Some(first) = self.secrets.spans(new).into_iter().next() else { continue };
            let candidates = removed.iter().enumerate().take(MAX_CANDIDATES);
            let closest = candidates
                .filter(|(_, old)| old.starts_with(&new[..first.start]))
                .min_by_key(|(_, old)| old.len().abs_diff(new.len()));
            if let Some(old) = closest.map(|(at, _)| at).and_then(|at| removed.remove(at)) {
                self.search_texts(old, new);
            }
        }
    }

    /// For each secret that only `new` holds, collects what `old` has in its place.
    fn search_texts(&mut self, old: &str, new: &str) {
        let spans = self.secrets.spans(new);
        if spans.is_empty() {
            return;
        }
        if let (Some(old), Some(new)) = (decode(old), decode(new)) {
            self.search_values(&old.content, &new.content);
        }
        let whole_spans = self.secrets.spans(old).into_iter().map(|span| &old[span]);
        let unchanged_secrets: HashSet<_> =
            self.secrets.secrets_in(old).chain(whole_spans).collect();
        // The offsets just past the last pair of secrets. The next search starts there.
        let (mut old_at, mut new_at) = (0, 0);
        let mut spans = spans
            .iter()
            .filter(|span| !unchanged_secrets.contains(&new[(*span).clone()]))
            .peekable();
        while let Some(span) = spans.next() {
            let prefix = &new[new_at..span.start];
            // The texts also differ before this secret, so the search starts over from the top.
            if !old[old_at..].starts_with(prefix) {
                (old_at, new_at) = (0, 0);
            }
            let relative_span = span.start - new_at..span.end - new_at;
            // The old text does not hold the next new secret, so the context has to end before it.
            let max_suffix_len = spans.peek().map_or(new.len(), |next| next.start) - span.end;
            if let Some(found) =
                span_in_old(&old[old_at..], &new[new_at..], relative_span, max_suffix_len)
            {
                self.found.push(Value::String(old[old_at..][found.clone()].to_owned()));
                (old_at, new_at) = (old_at + found.end, span.end);
            }
        }
    }
}

/// The part of `old` that has the same text around it as `span` has in `new`. All the text on a
/// side is tried first, then ever shorter contexts. After `span`, a context has at most
/// `max_suffix_len` bytes, but at least one character.
fn span_in_old(
    old: &str,
    new: &str,
    span: Range<usize>,
    max_suffix_len: usize,
) -> Option<Range<usize>> {
    let (prefix, suffix) = (&new[..span.start], &new[span.end..]);
    let rest = old.strip_prefix(prefix).or_else(|| {
        CONTEXT_LENGTHS.iter().find_map(|length| {
            let context =
                &prefix[prefix.floor_char_boundary(prefix.len().saturating_sub(*length))..];
            // A short context recurs, so the same occurrence of it is taken.
            let (at, _) = old.match_indices(context).nth(prefix.matches(context).count() - 1)?;
            Some(&old[at + context.len()..])
        })
    })?;
    let secret = rest.strip_suffix(suffix).or_else(|| {
        let context =
            |length: &usize| &suffix[..suffix.ceil_char_boundary(max_suffix_len.clamp(1, *length))];
        CONTEXT_LENGTHS.iter().find_map(|length| Some(rest.split_once(context(length))?.0))
    })?;
    let start = old.len() - rest.len();
    Some(start..start + secret.len())
}
