//! Gives the rules one place to look in a Helm release and in a manifest, however those are written.

use crate::diff::{Diff, decode_document};
use crate::plan::{Change, Map, Side, Value};

/// A larger change is not parsed a second time.
const MAX_SIZE: usize = 256 << 10;

/// Values are walked by recursion, so a name has no more keys than this.
const MAX_DEPTH: usize = 32;

/// `diff` with one more attribute: for a Helm release `chart_values`, which is `values` with `set` on
/// top, and for a `kubectl_manifest` the `manifest`. `None` for any other change.
pub fn with_documents(change: &Change, diff: &Diff) -> Option<Diff> {
    let (name, sources): (_, &[_]) = match change.address.resource_type() {
        "helm_release" => ("chart_values", &["values", "set"]),
        "kubectl_manifest" => ("manifest", &["yaml_body_parsed", "yaml_body"]),
        _ => return None,
    };
    let document = |side| {
        let mut merged = Value::Null;
        for value in
            sources.iter().filter_map(|name| diff.root.get(name)).map(|node| node.value(side))
        {
            let parts = if let Value::List(parts) = value { parts } else { vec![value] };
            parts.into_iter().for_each(|part| merge(&mut merged, parsed(part)));
        }
        merged
    };
    (change.size() <= MAX_SIZE)
        .then(|| diff.with_attribute(name, [Side::Before, Side::After].map(document)))
}

/// The document in a YAML text, or the one that a `set` block stands for.
fn parsed(part: Value) -> Value {
    match part {
        Value::String(text) => decode_document(&text).unwrap_or_default(),
        Value::Map(mut map) if map.entries.contains_key("value") => {
            let Some(Value::String(name)) = map.entries.get("name").cloned() else {
                return Value::Map(map);
            };
            // In the name, `\.` is a dot within a key.
            let keys = name.replace(r"\.", "\0");
            let nest = |inner, key: &str| Value::from_iter([(key.replace('\0', "."), inner)]);
            keys.rsplit('.')
                .take(MAX_DEPTH)
                .fold(map.entries.remove("value").unwrap_or_default(), nest)
        }
        other => other,
    }
}

fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Map(Map { entries, .. }), Value::Map(over)) => {
            over.entries
                .into_iter()
                .for_each(|(key, value)| merge(entries.entry(key).or_default(), value));
        }
        (_, Value::Null) | (Value::Map(_), Value::Elided(_) | Value::Sensitive(_)) => {}
        (base, over) => *base = over,
    }
}
