//! Looks inside strings.

use super::Encoding;
use crate::plan::Value;

pub struct Decoded {
    pub encoding: Encoding,
    pub content: Value,
}

/// What `text` holds, if it is a document.
pub fn decode(text: &str) -> Option<Decoded> {
    let content = text.trim_start().starts_with(['{', '[']).then(|| Value::from_json(text))?;
    Some(Decoded { encoding: Encoding::Json, content: content.ok()? })
}
