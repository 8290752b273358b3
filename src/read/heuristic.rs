//! Guesses from attribute names which values are secrets, for inputs that do not flag them all.

use std::sync::LazyLock;

use regex::Regex;

use crate::plan::Value;

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let words = "password|passwd|passphrase|secret|token|credential|sensitive|kube_?config\
                 |(private|api|access|account|auth|client|shared|master|license\
                 |primary|secondary)_?key|connection_?string|bcrypt|plaintext";
    Regex::new(&format!("(?i){words}")).unwrap()
});

/// Names that refer to or describe a secret without holding one, such as `secret_id`.
static ABOUT_A_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i)(_|^)(id|ids|arn|name|type|version|length|ttl|policy|enabled|tokens|endpoint)$")
        .unwrap()
});

/// Words in the types of resources that hold a secret under an ordinary name, which is one of
/// `PAYLOADS`.
const SECRET_HOLDERS: &[&str] = &["secret", "password", "ssm_parameter", "sensitive", "token"];
const PAYLOADS: &[&str] =
    &["value", "data", "binary_data", "data_json", "result", "content", "payload"];

/// The guess for one resource or output.
#[derive(Clone, Copy)]
pub struct SecretHeuristic {
    /// Whether its type or name has one of the `SECRET_HOLDERS`.
    holds_secret: bool,
}

impl SecretHeuristic {
    /// The guess for the resource type or output called `name`.
    pub fn new(name: &str) -> Self {
        Self { holds_secret: SECRET_HOLDERS.iter().any(|word| name.contains(word)) }
    }

    /// Calls `hide` on each string in `value` that is named like a secret.
    pub fn hide(self, value: &mut Value, hide: fn(&mut Value)) {
        match value {
            Value::Map(map) => {
                for (name, value) in &mut map.entries {
                    let is_payload = self.holds_secret && PAYLOADS.contains(&name.as_str());
                    walk(value, is_payload || is_secret(name), hide);
                }
            }
            output => walk(output, self.holds_secret, hide),
        }
    }
}

fn is_secret(name: &str) -> bool {
    SECRET_NAME.is_match(name) && !ABOUT_A_SECRET.is_match(name)
}

/// Hides the secrets in `value`. `suspect` is whether a name on the path to it was that of a
/// secret.
fn walk(value: &mut Value, suspect: bool, hide: fn(&mut Value)) {
    match value {
        Value::String(text) if suspect && !text.is_empty() => hide(value),
        Value::List(elements) => {
            for element in elements {
                walk(element, suspect, hide);
            }
        }
        Value::Map(map) => {
            for (name, value) in &mut map.entries {
                let inherits = suspect && !ABOUT_A_SECRET.is_match(name);
                walk(value, inherits || is_secret(name), hide);
            }
        }
        _ => {}
    }
}
