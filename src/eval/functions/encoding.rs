//! Functions that encode and decode documents. An encoded string keeps the value that it holds.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use super::text;
use crate::diff::Encoding;
use crate::eval::expression::{Evaluated, Stop};
use crate::eval::{Data, Document, Entry, Kind, Origins, Traced};
use crate::plan::Value;

/// The result of the function `name`. `None` if it is not one of these.
pub fn call(name: &str, args: &[Traced]) -> Option<Evaluated> {
    let [content] = args else { return None };
    let encoded = |encoding, parts| {
        let document = Document { encoding, content: content.clone() };
        Ok(Traced::template(parts, Origins::default(), Some(document)))
    };
    let whole = |data| vec![Traced::new(data, content.all_origins())];
    Some(match name {
        "jsonencode" => {
            let mut parts = Vec::new();
            add_json(content, &mut parts);
            encoded(Encoding::Json, parts)
        }
        "yamlencode" => encoded(Encoding::Yaml, whole(Data::Unknown(None))),
        "base64gzip" => encoded(Encoding::GzippedBase64, whole(Data::Unknown(None))),
        "base64encode" => {
            let data = content.text().map(|text| Data::Text(BASE64.encode(&*text).into()));
            encoded(Encoding::Base64, whole(data.unwrap_or(Data::Unknown(None))))
        }
        "jsondecode" => decode_json(content),
        _ => return None,
    })
}

/// Adds the text that `jsonencode` gives for `value`.
fn add_json(value: &Traced, parts: &mut Vec<Traced>) {
    match &value.data {
        Data::Null => parts.push(Traced::from("null").with(&value.origins)),
        Data::Text(_) | Data::Template(_) => {
            let escaped = |piece: Traced| match piece.text() {
                Some(text) => Traced::new(Data::Text(escape(&text).into()), piece.origins),
                None => piece,
            };
            parts.push("\"".into());
            parts.extend(value.pieces().into_iter().map(escaped));
            parts.push("\"".into());
        }
        Data::Collection(all) => {
            let [open, close] = if all.kind.has_keys() { ["{", "}"] } else { ["[", "]"] };
            parts.push(open.into());
            for (at, entry) in value.entries().enumerate() {
                parts.extend((at > 0).then(|| ",".into()));
                if all.kind.has_keys() {
                    add_json(&entry.key, parts);
                    parts.push(":".into());
                }
                add_json(&entry.value, parts);
            }
            parts.push(close.into());
        }
        _ => parts.push(value.clone()),
    }
}

/// `text` as it stands between the quotes of a JSON string that Go has written.
fn escape(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    let escape = |c: char| match c {
        '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    quoted[1..quoted.len() - 1].chars().map(escape).collect()
}

fn decode_json(encoded: &Traced) -> Evaluated {
    let origins = encoded.all_origins();
    let value = Value::from_json(&text(encoded)?).map_err(|_| Stop::Error(origins.clone()))?;
    Ok(plain(&value).with(&origins.as_choice()))
}

/// `value` with no origins.
fn plain(value: &Value) -> Traced {
    let none = Origins::default;
    match value {
        Value::List(all) => Traced::collection(
            Kind::List,
            all.iter().map(|e| Entry::element(plain(e), none())).collect(),
            none(),
        ),
        Value::Map(map) => {
            let entries = map.entries.iter().map(|(key, value)| Entry::named(key, plain(value)));
            Traced::collection(Kind::Map, entries.collect(), none())
        }
        scalar => Traced::scalar(scalar, none()),
    }
}
