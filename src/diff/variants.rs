//! Collects the secrets that a plan flags, each in all the variants in which a copy of it may be
//! written: URL-encoded, JSON-escaped, decoded, or line by line.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;

use super::decode::decode;
use crate::plan::Value;

/// A shorter value is not indexed, since it would turn up by chance too often.
pub const MIN_SECRET_LEN: usize = 6;

/// Common values that are flagged only because they are in an object with a secret. They are not
/// indexed.
static COMMON_VALUES: LazyLock<Regex> = LazyLock::new(|| {
    let words = "default|disabled|enabled|localhost|password|private|public|standard|production|staging\
                 |development|postgres(?:ql)?|administrator|opaque|string|bearer|require[ds]?";
    let region = "[a-z]{2}-(?:north|south|east|west|central)+-[0-9]";
    Regex::new(&format!(r"(?i-u)^(?:{words}|{region}|0\.0\.0\.0(?:/0)?|127\.0\.0\.1)$")).unwrap()
});

/// What `urlencode` escapes.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// How many levels of JSON escaping are indexed. Each document that is put inside another escapes a
/// secret once more.
const MAX_ESCAPES: usize = 3;

/// The texts to search for.
#[derive(Default)]
pub struct SecretVariants {
    pub texts: BTreeSet<Arc<str>>,
}

impl SecretVariants {
    /// Adds the sensitive parts of `value`.
    pub fn collect_flagged(&mut self, value: &Value) {
        let is_secret = false;
        self.visit(value, is_secret);
    }

    /// `is_secret` is whether `value` lies inside a sensitive value.
    fn visit(&mut self, value: &Value, is_secret: bool) {
        match value {
            Value::String(text) | Value::Number(text) if is_secret => self.add(text.trim()),
            _ => {
                let is_secret = is_secret || matches!(value, Value::Sensitive(_));
                for child in value.children() {
                    self.visit(child, is_secret);
                }
            }
        }
    }

    /// Adds `secret` and its variants, unless it is too short or too common.
    pub fn add(&mut self, secret: &str) {
        if !is_distinctive(secret) || !self.texts.insert(secret.into()) {
            return;
        }
        if let Some(Value::String(decoded)) = decode(secret).map(|decoded| decoded.content) {
            self.add(decoded.trim());
        }
        let url_encoded = Cow::from(utf8_percent_encode(secret, RESERVED));
        // A secret that needs no URL encoding has no line breaks, and needs no JSON escaping
        // either.
        if url_encoded == secret {
            return;
        }
        self.texts.extend([url_encoded.replace("%20", "+").into(), url_encoded.into()]);
        // `jsonencode` escapes more than JSON needs.
        let json = escaped(secret);
        let jsonencode =
            json.replace('&', r"\u0026").replace('<', r"\u003c").replace('>', r"\u003e");
        for variant in [json, jsonencode] {
            let nested = std::iter::successors(Some(variant), |inner| Some(escaped(inner)));
            self.texts.extend(nested.take(MAX_ESCAPES).map(Arc::from));
        }
        // A copy may be indented, and then only its lines can be found.
        for line in secret.lines().map(str::trim).filter(|line| is_secret_line(line)) {
            self.add(line);
        }
    }
}

/// Whether finding `text` elsewhere is unlikely to be chance.
pub fn is_distinctive(text: &str) -> bool {
    text.len() >= MIN_SECRET_LEN && !COMMON_VALUES.is_match(text)
}

/// Whether `line` is a secret in itself, like a line of a private key, and not a line of a script
/// or a document.
fn is_secret_line(line: &str) -> bool {
    !line.contains(' ') && !line.starts_with(['#', '-', '<', '[']) && !line.ends_with(':')
}

/// `text` as it is written between the quotes of a JSON string.
fn escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
