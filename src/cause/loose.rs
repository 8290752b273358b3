//! Compares values as providers do: `"1"` is `1`, null is empty, and blocks have no order.

use std::rc::Rc;

use foldhash::HashMap;

use crate::diff::decode_as;
use crate::eval::{ANY_TEXT, Data, Document, Entry, Kind, Traced};
use crate::plan::Value;

/// Elements are paired by their likeness only if there are no more pairs than this.
const MAX_PAIRS: usize = 40_000;

/// The entry `key` of a map. That of an unknown value is unknown.
pub fn field<'a>(value: &'a Value, key: &str) -> &'a Value {
    match value.content() {
        Value::Map(map) => map.entries.get(key).unwrap_or(&Value::Null),
        Value::Unknown => &Value::Unknown,
        _ => &Value::Null,
    }
}

pub fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let map = if let Value::Map(map) = value.content() { Some(&map.entries) } else { None };
    map.into_iter().flatten()
}

/// The keys that either of two maps has.
pub fn keys_of_both<'a>(a: &'a Value, b: &'a Value) -> impl Iterator<Item = &'a String> {
    let is_new =
        |key: &&String| !matches!(a.content(), Value::Map(map) if map.entries.contains_key(*key));
    fields(a).map(|(key, _)| key).chain(fields(b).map(|(key, _)| key).filter(is_new))
}

/// The elements of a list. A single value counts as a list of one, as in an IAM policy.
pub fn elements(value: &Value) -> &[Value] {
    match value.content() {
        Value::List(elements) => elements,
        Value::Null | Value::Unknown => &[],
        _ => std::slice::from_ref(value),
    }
}

/// The only element of a list, or else the value itself.
pub fn unwrapped(value: &Value) -> &Value {
    if let [only] = elements(value) { only } else { value }
}

pub fn text(value: &Value) -> Option<&str> {
    match value.content() {
        Value::String(text) | Value::Number(text) => Some(text),
        Value::Bool(flag) => Some(if *flag { "true" } else { "false" }),
        _ => None,
    }
}

pub fn is_unknown(value: &Value) -> bool {
    *value.content() == Value::Unknown
}

pub fn has_unknown(value: &Value) -> bool {
    value.any(&|inner| *inner == Value::Unknown)
}

/// Whether the value is null, `""`, `[]` or `{}`.
pub fn is_blank(value: &Value) -> bool {
    match value.content() {
        Value::List(_) | Value::Map(_) | Value::Null => value.content().children().next().is_none(),
        other => text(other) == Some(""),
    }
}

/// Whether the value is what providers store for an argument that is not set.
pub fn is_zero(value: &Value) -> bool {
    is_blank(value) || matches!(text(value), Some("false" | "0"))
}

/// Whether a known part of `new` is different from `old`.
pub fn differs(old: &Value, new: &Value) -> bool {
    match (old.content(), new.content()) {
        (_, Value::Unknown) => false,
        (Value::Map(_), Value::Map(_)) => {
            keys_of_both(old, new).any(|key| differs(field(old, key), field(new, key)))
        }
        (Value::List(old), Value::List(new)) => {
            old.len() != new.len() || old.iter().zip(new).any(|(old, new)| differs(old, new))
        }
        (old, new) => old != new && !(is_blank(old) && is_blank(new)),
    }
}

/// Whether `new` is different from `old`, or may turn out to be.
pub fn may_differ(old: &Value, new: &Value) -> bool {
    has_unknown(new) || differs(old, new)
}

/// The document in `value`, if it is encoded as `document` is.
pub fn decoded(document: &Document, value: &Value) -> Option<Value> {
    match value.content() {
        Value::JsonEncoded { document, .. } => Some((**document).clone()),
        Value::Unknown => Some(Value::Unknown),
        other => decode_as(document.encoding, text(other)?),
    }
}

/// Whether the evaluated `value` agrees with the known parts of `planned`.
pub fn fits(value: &Traced, planned: &Value) -> bool {
    if is_unknown(planned) {
        return true;
    }
    if let Some(document) = value.document()
        && let Some(content) = decoded(document, planned)
    {
        return fits(&document.content, &content);
    }
    match &value.data {
        Data::Null => is_zero(planned),
        Data::Collection(all) if all.kind.has_keys() => {
            let (planned, is_block) = (unwrapped(planned), all.kind == Kind::Block);
            let entry_fits = |entry: &Entry| {
                is_block && entry.value.is_null()
                    || fits(&entry.value, field(planned, entry.name()))
            };
            (matches!(planned.content(), Value::Map(_)) || is_blank(planned))
                && all.entries.iter().all(entry_fits)
                && (is_block
                    || fields(planned).all(|(key, each)| is_zero(each) || all.get(key).is_some()))
        }
        Data::Collection(all) => {
            let planned = elements(planned);
            all.entries.len() == planned.len()
                && exact_pairs(&all.entries, planned).iter().all(Option::is_some)
        }
        Data::Number(number) => {
            text(unwrapped(planned)).and_then(|digits| digits.parse().ok()) == Some(*number)
        }
        _ => {
            let (planned, pattern) = (unwrapped(planned), value.pattern());
            let is_empty = pattern.is_empty() && is_blank(planned);
            is_empty || text(planned) == Some(&pattern) && !pattern.contains(ANY_TEXT)
        }
    }
}

/// For each entry, the element of `others` that it stands for.
pub fn pairs(entries: &[Entry], others: &[Value]) -> Vec<Option<usize>> {
    let mut pairs = exact_pairs(entries, others);
    let mut is_free = vec![true; others.len()];
    pairs.iter().flatten().for_each(|at| is_free[*at] = false);
    let left: Vec<_> = (0..entries.len()).filter(|at| pairs[*at].is_none()).collect();
    let right: Vec<_> = (0..others.len()).filter(|at| is_free[*at]).collect();
    let mut candidates = Vec::new();
    if left.len() * right.len() <= MAX_PAIRS {
        for (&ours, &theirs) in
            left.iter().flat_map(|ours| right.iter().map(move |theirs| (ours, theirs)))
        {
            let likeness = likeness(&entries[ours].value, &others[theirs]);
            candidates.extend((likeness > 0).then_some((likeness, ours, theirs)));
        }
    }
    if left.len() == right.len() {
        candidates.extend(left.iter().zip(&right).map(|(ours, theirs)| (0, *ours, *theirs)));
    }
    candidates.sort_by_key(|(likeness, ..)| std::cmp::Reverse(*likeness));
    for (_, ours, theirs) in candidates {
        if pairs[ours].is_none() && std::mem::take(&mut is_free[theirs]) {
            pairs[ours] = Some(theirs);
        }
    }
    pairs
}

/// For each entry, an element of `others` that it fits.
fn exact_pairs(entries: &[Entry], others: &[Value]) -> Vec<Option<usize>> {
    let in_place = |(at, entry): (usize, &Entry)| {
        others.get(at).filter(|other| fits(&entry.value, other)).map(|_| at)
    };
    let mut pairs: Vec<_> = entries.iter().enumerate().map(in_place).collect();
    let mut free: HashMap<_, Vec<_>> = HashMap::default();
    for (at, other) in
        others.iter().enumerate().filter(|(at, _)| pairs.get(*at).is_none_or(Option::is_none))
    {
        free.entry(text(other).map(Rc::<str>::from)).or_default().push(at);
    }
    for (entry, pair) in entries.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
        if let Some(alike) = free.get_mut(&entry.value.text()) {
            let found = alike.iter().position(|at| fits(&entry.value, &others[*at]));
            *pair = found.map(|found| alike.remove(found));
        }
    }
    pairs
}

/// How many entries of a map or a block are as in `other`.
fn likeness(value: &Traced, other: &Value) -> usize {
    let map = value.as_collection().filter(|all| all.kind.has_keys());
    let entries = map.into_iter().flat_map(|all| &all.entries);
    entries
        .filter(|entry| !entry.value.is_blank() && fits(&entry.value, field(other, entry.name())))
        .count()
}
