//! Parses JSON into `Node`s: configuration in the JSON syntax, variables and plain data.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use hcl_edit::parser::{parse_expr, parse_template};
use serde_json::value::RawValue;

use super::hcl::Converter;
use super::{Expr, File, Op};
use crate::plan::Value;

/// What the strings of a JSON value are.
#[derive(Clone, Copy, PartialEq)]
pub enum Strings {
    Literals,
    Templates,
    Expressions,
}

/// The content of a file of data.
pub fn parse_json(file: &Rc<File>) -> Option<Expr> {
    Some(convert(file, document(file)?, Strings::Literals))
}

pub fn document(file: &File) -> Option<&RawValue> {
    // Raw values have no limit on their depth, so the file is first parsed with one.
    Value::from_json(&file.text).ok()?;
    serde_json::from_str(&file.text).ok()
}

/// The entries of an object, without its comments.
pub fn entries(raw: &RawValue) -> impl Iterator<Item = (String, &RawValue)> {
    let entries: BTreeMap<String, &RawValue> = serde_json::from_str(raw.get()).unwrap_or_default();
    entries.into_iter().filter(|(key, _)| key != "//")
}

pub fn elements(raw: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(raw.get()).ok()
}

/// Where `raw` is. It is a slice of the file's text, so its address gives its offset.
pub fn bytes(file: &File, raw: &RawValue) -> Range<usize> {
    let start = raw.get().as_ptr().addr() - file.text.as_ptr().addr();
    start..start + raw.get().len()
}

pub fn convert(file: &Rc<File>, raw: &RawValue, strings: Strings) -> Expr {
    let place = bytes(file, raw);
    if let Some(elements) = elements(raw) {
        let elements = elements.into_iter().map(|element| convert(file, element, strings));
        return file.node(Op::Tuple, elements.collect(), place);
    }
    if raw.get().starts_with('{') {
        let entry = |(key, value): (String, _)| {
            let place = bytes(file, value);
            let key = string(file, key, strings, place.start..place.start);
            file.node(Op::Entry, vec![key, convert(file, value, strings)], place)
        };
        return file.node(Op::Object, entries(raw).map(entry).collect(), place);
    }
    match Value::from_json(raw.get()).unwrap_or_default() {
        Value::String(text) => string(file, text, strings, place),
        scalar => file.literal(scalar, place),
    }
}

fn string(file: &Rc<File>, text: String, strings: Strings, place: Range<usize>) -> Expr {
    let converter = Converter { file, place: Some(place.clone()) };
    let parsed = match strings {
        Strings::Literals => None,
        Strings::Templates => {
            parse_template(&text).ok().map(|template| converter.string(&template, place.clone()))
        }
        Strings::Expressions => parse_expr(&text).ok().map(|parsed| converter.expression(&parsed)),
    };
    parsed.unwrap_or_else(|| file.literal(Value::String(text), place))
}

/// The content of a block of this `kind`.
pub fn body(file: &Rc<File>, kind: &str, raw: &RawValue) -> Expr {
    let entry = |(name, value): (String, _)| {
        let strings = match (kind, name.as_str()) {
            ("variable", "type") | (_, "lifecycle" | "depends_on") => Strings::Expressions,
            ("variable", _) => Strings::Literals,
            _ => Strings::Templates,
        };
        file.entry(&name, convert(file, value, strings), bytes(file, value))
    };
    file.node(Op::Body, entries(raw).map(entry).collect(), bytes(file, raw))
}
