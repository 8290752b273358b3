//! Guesses from attribute names which values are secrets, for inputs that do not flag them all.

use std::sync::LazyLock;

use regex::Regex;

use crate::plan::Value;

/// Words that suggest a secret, anywhere in a name.
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let words = "password|passwd|passphrase|secret|token|credential|sensitive|kube_?config\
                 |(private|api|access|account|auth|client|shared|master|license\
                 |primary|secondary)_?key|connection_?string|bcrypt|plaintext";
    Regex::new(&format!("(?i){words}")).unwrap()
});

/// Names that refer to or describe a secret without holding one, such as `secret_id`.
static METADATA_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i)(_|^)(id|ids|arn|name|type|version|length|ttl|policy|enabled|tokens|endpoint)$")
        .unwrap()
});

/// Words in the types of resources that hold a secret under an ordinary name, as
/// `aws_ssm_parameter` does in `value`.
const SECRET_TYPE_WORDS: &[&str] = &["secret", "password", "ssm_parameter", "sensitive", "token"];
/// The attributes in which those resources hold their secret.
const PAYLOAD_ATTRIBUTES: &[&str] =
    &["value", "data", "binary_data", "data_json", "result", "content", "payload"];

/// Guesses the secrets of one resource or output.
#[derive(Clone, Copy)]
pub struct SecretHeuristic {
    /// Whether its type or name has one of the `SECRET_TYPE_WORDS`.
    holds_secret: bool,
}

impl SecretHeuristic {
    /// The heuristic for the resource type or output called `name`.
    pub fn new(name: &str) -> Self {
        Self { holds_secret: SECRET_TYPE_WORDS.iter().any(|word| name.contains(word)) }
    }

    /// Calls `hide` on each string in `value` that is named like a secret.
    pub fn hide(self, value: &mut Value, hide: fn(&mut Value)) {
        match value {
            Value::Map(map) => {
                for (name, value) in &mut map.entries {
                    let is_payload =
                        self.holds_secret && PAYLOAD_ATTRIBUTES.contains(&name.as_str());
                    hide_secrets(value, is_payload || is_secret_name(name), hide);
                }
            }
            output => hide_secrets(output, self.holds_secret, hide),
        }
    }
}

/// Whether an attribute or a variable called `name` is likely to hold a secret.
pub fn is_secret_name(name: &str) -> bool {
    SECRET_NAME.is_match(name) && !METADATA_NAME.is_match(name)
}

/// Hides the secrets in `value`. `is_under_secret_name` is whether a name on the path to it was
/// that of a secret, with no `METADATA_NAME` after it.
fn hide_secrets(value: &mut Value, is_under_secret_name: bool, hide: fn(&mut Value)) {
    match value {
        Value::String(text) if is_under_secret_name && !text.is_empty() => hide(value),
        Value::List(elements) => {
            for element in elements {
                hide_secrets(element, is_under_secret_name, hide);
            }
        }
        Value::Map(map) => {
            for (name, value) in &mut map.entries {
                let stays_secret = is_under_secret_name && !METADATA_NAME.is_match(name);
                hide_secrets(value, stays_secret || is_secret_name(name), hide);
            }
        }
        _ => {}
    }
}
