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

/// How many characters before and after a secret are looked for in the old text, the most first.
const CONTEXTS: [usize; 5] = [16, 8, 4, 2, 1];

/// How many removed strings of a list are considered as the one that a new string replaces.
const MAX_CANDIDATES: usize = 64;

/// How long one change may spend on pairing the elements of its lists.
const TIMEOUT: Duration = Duration::from_millis(500);

/// The old secrets that `change` replaces with new ones, each as a `Value::Sensitive`.
pub fn replaced(change: &Change, secrets: &Secrets) -> Vec<Value> {
    let edits = matches!(change.action, Action::Update | Action::Replace(_));
    if !edits || !secrets.occur_in(change.values.expose().raw()[1]) {
        return Vec::new();
    }
    let BeforeAfter { mut before, mut after, .. } = change.values.expose().parse();
    sensitivity::propagate(&mut before, &mut after, Value::set_sensitive);
    let mut search =
        OldSecretSearch { secrets, deadline: Instant::now() + TIMEOUT, found: Vec::new() };
    search.values(&before, &after);
    // An old value that is still visible in the new one has only moved, and is no secret.
    let mut shown = HashSet::new();
    if !search.found.is_empty() {
        gather_shown(&after, &mut shown);
    }
    search.found.retain(|old| !shown.contains(old));
    search.found.iter_mut().for_each(Value::set_sensitive);
    search.found
}

fn gather_shown<'a>(value: &'a Value, shown: &mut HashSet<&'a Value>) {
    shown.insert(value);
    if !value.is_hidden() {
        value.children().for_each(|child| gather_shown(child, shown));
    }
}

/// Walks the old and the new value together, and collects the old secrets.
struct OldSecretSearch<'a> {
    secrets: &'a Secrets,
    deadline: Instant,
    found: Vec<Value>,
}

impl OldSecretSearch<'_> {
    fn values(&mut self, before: &Value, after: &Value) {
        match (before, after) {
            _ if before == after => {}
            (Value::String(old), Value::String(new)) | (Value::Number(old), Value::Number(new)) => {
                self.texts(old, new);
            }
            (Value::Map(old), Value::Map(new)) => {
                if self.secrets.maps.keys_in(new).next().is_some() {
                    let gone =
                        old.entries.iter().filter(|(key, _)| !new.entries.contains_key(*key));
                    let kept = self
                        .secrets
                        .maps
                        .keys_in(new)
                        .filter_map(|key| old.entries.get_key_value(key));
                    self.found
                        .push(gone.chain(kept).map(|(k, v)| (k.clone(), v.clone())).collect());
                }
                for (key, inner) in &old.entries {
                    self.values(inner, new.entries.get(key).unwrap_or(inner));
                }
            }
            (Value::List(old), Value::List(new)) => self.lists(old, new),
            _ => {}
        }
    }

    fn lists(&mut self, old: &[Value], new: &[Value]) {
        let (mut removed, mut added) = (VecDeque::new(), Vec::new());
        for pairing in align(old, new, self.deadline).pairings {
            match (pairing.before.map(|at| &old[at]), pairing.after.map(|at| &new[at])) {
                (Some(before), Some(after)) => self.values(before, after),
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
                self.texts(old, new);
            }
        }
    }

    fn texts(&mut self, old: &str, new: &str) {
        let spans = self.secrets.spans(new);
        if spans.is_empty() {
            return;
        }
        if let (Some(old), Some(new)) = (decode(old), decode(new)) {
            self.values(&old.content, &new.content);
        }
        let merged = self.secrets.spans(old).into_iter().map(|span| &old[span]);
        let kept: HashSet<_> = self.secrets.found_in(old).chain(merged).collect();
        // The offsets up to which the two texts are known to agree. Each search starts there.
        let (mut old_at, mut new_at) = (0, 0);
        let mut spans =
            spans.iter().filter(|span| !kept.contains(&new[(*span).clone()])).peekable();
        while let Some(span) = spans.next() {
            let lead = &new[new_at..span.start];
            if !old[old_at..].starts_with(lead) {
                (old_at, new_at) = (0, 0);
            }
            let local = span.start - new_at..span.end - new_at;
            // The old text does not hold the next new secret, so the context has to end before it.
            let gap = spans.peek().map_or(new.len(), |next| next.start) - span.end;
            if let Some(found) = counterpart(&old[old_at..], &new[new_at..], local, gap) {
                self.found.push(Value::String(old[old_at..][found.clone()].to_owned()));
                (old_at, new_at) = (old_at + found.end, span.end);
            }
        }
    }
}

/// The part of `old` that has the same text around it as `span` has in `new`. Of the text after
/// `span`, the first `gap` bytes are looked for.
fn counterpart(old: &str, new: &str, span: Range<usize>, gap: usize) -> Option<Range<usize>> {
    let (lead, trail) = (&new[..span.start], &new[span.end..]);
    let rest = old.strip_prefix(lead).or_else(|| {
        CONTEXTS.iter().find_map(|length| {
            let context = &lead[lead.floor_char_boundary(lead.len().saturating_sub(*length))..];
            // A short context recurs, so the same occurrence of it is taken.
            let (at, _) = old.match_indices(context).nth(lead.matches(context).count() - 1)?;
            Some(&old[at + context.len()..])
        })
    })?;
    let secret = rest.strip_suffix(trail).or_else(|| {
        let context = |length: &usize| &trail[..trail.ceil_char_boundary(gap.clamp(1, *length))];
        CONTEXTS.iter().find_map(|length| Some(rest.split_once(context(length))?.0))
    })?;
    let start = old.len() - rest.len();
    Some(start..start + secret.len())
}
