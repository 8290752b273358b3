//! Decodes strings that hold JSON, or text in base64 with or without gzip.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;
use flate2::read::MultiGzDecoder;

use super::Encoding;
use super::yaml::Yaml;
use crate::plan::Value;

/// Shorter strings are not decoded, since they too often give something readable by chance.
const MIN_BASE64_LEN: usize = 24;

/// Data that inflates to more bytes than this is shown encoded.
const MAX_INFLATED: u64 = 4 * 1024 * 1024;

const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";

/// The content of an encoded string.
pub struct Decoded {
    pub encoding: Encoding,
    pub content: Value,
}

/// Decodes `text` if it is JSON, or base64 of readable text.
pub fn decode(text: &str) -> Option<Decoded> {
    if text.trim_start().starts_with(['{', '[']) {
        return Some(Decoded { encoding: Encoding::Json, content: Value::from_json(text).ok()? });
    }
    let looks_encoded =
        text.len() >= MIN_BASE64_LEN && text.bytes().all(|b| is_base64(b) || b"=\r\n".contains(&b));
    if !looks_encoded {
        return None;
    }
    let (encoding, bytes) = from_base64(&text.replace(['\r', '\n'], ""))?;
    let content = String::from_utf8(bytes).ok()?;
    let readable = !content.contains(|c: char| c.is_control() && !c.is_whitespace());
    readable.then_some(Decoded { encoding, content: Value::String(content) })
}

/// The content of `text`, which is known to be in this `encoding`.
pub fn decode_as(encoding: Encoding, text: &str) -> Option<Value> {
    match encoding {
        Encoding::Json => Value::from_json(text).ok(),
        Encoding::Yaml => Yaml::parse(text)?.documents.pop(),
        _ => String::from_utf8(from_base64(text)?.1).ok().map(Value::String),
    }
}

/// The content of a JSON or YAML text.
pub fn decode_document(text: &str) -> Option<Value> {
    decode_as(Encoding::Json, text).or_else(|| decode_as(Encoding::Yaml, text))
}

/// Whether `byte` is in the standard base64 alphabet, not counting the padding.
pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/'
}

/// Decodes base64, and inflates the result if it is gzipped.
pub fn from_base64(text: &str) -> Option<(Encoding, Vec<u8>)> {
    let bytes = BASE64.decode(text).ok()?;
    if !bytes.starts_with(GZIP_SIGNATURE) {
        return Some((Encoding::Base64, bytes));
    }
    let mut inflated = Vec::new();
    MultiGzDecoder::new(&bytes[..]).take(MAX_INFLATED).read_to_end(&mut inflated).ok()?;
    ((inflated.len() as u64) < MAX_INFLATED).then_some((Encoding::GzippedBase64, inflated))
}
