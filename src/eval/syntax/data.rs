//! Makes `Node`s of plain data: YAML, and values that are written in no file.

use std::ops::Range;
use std::rc::Rc;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{Expr, File, Op};
use crate::plan::Value;

/// YAML that nests deeper is not read, since nodes are walked by recursion.
const DEPTH_LIMIT: usize = 100;

/// An expression that gives `value`.
pub fn from_value(file: &Rc<File>, value: &Value) -> Expr {
    match value {
        Value::List(elements) => {
            file.node(Op::Tuple, elements.iter().map(|each| from_value(file, each)).collect(), 0..0)
        }
        Value::Map(map) => {
            let entry = |(key, value): (&String, _)| file.entry(key, from_value(file, value), 0..0);
            file.node(Op::Object, map.entries.iter().map(entry).collect(), 0..0)
        }
        Value::Sensitive(inner) | Value::PossiblySensitive(inner) => {
            let op = Op::Call { name: "sensitive".to_owned(), expands_last: false };
            file.node(op, vec![from_value(file, inner)], 0..0)
        }
        scalar => file.literal(scalar.clone(), 0..0),
    }
}

/// The first document of a YAML file. `None` if it is malformed or has aliases or tags.
pub fn parse_yaml(file: &Rc<File>) -> Option<Expr> {
    // The parser counts characters, not bytes.
    let offsets: Vec<_> = file.text.char_indices().map(|(offset, _)| offset).collect();
    let offset = |index: usize| offsets.get(index).copied().unwrap_or(file.text.len());
    let mut open: Vec<(usize, Vec<Expr>)> = Vec::new();
    for event in Parser::new_from_str(&file.text) {
        let (event, span) = event.ok()?;
        let bytes = offset(span.start.index())..offset(span.end.index());
        let node = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() < DEPTH_LIMIT => {
                open.push((bytes.start, Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (start, nodes) = open.pop()?;
                let bytes = start..nodes.last().map_or(bytes.end, |last| last.bytes.end);
                match event {
                    Event::SequenceEnd => file.node(Op::Tuple, nodes, bytes),
                    _ => file.node(Op::Object, entries(file, &nodes), bytes),
                }
            }
            Event::Scalar(text, ScalarStyle::Plain, _, None) => plain_scalar(file, &text, bytes),
            Event::Scalar(text, _, _, None) => file.literal(Value::String(text.into()), bytes),
            Event::StreamStart | Event::DocumentStart(..) => continue,
            _ => return None,
        };
        match open.last_mut() {
            Some((_, nodes)) => nodes.push(node),
            None => return Some(node),
        }
    }
    None
}

fn entries(file: &Rc<File>, keys_and_values: &[Expr]) -> Vec<Expr> {
    let entry = |pair: &[Expr]| {
        let end = pair[1].bytes.end.max(pair[0].bytes.end);
        file.node(Op::Entry, pair.to_vec(), pair[0].bytes.start..end)
    };
    keys_and_values.chunks_exact(2).map(entry).collect()
}

/// An unquoted scalar. What versions of YAML read differently, such as `yes` or `010`, is a guess.
fn plain_scalar(file: &Rc<File>, text: &str, bytes: Range<usize>) -> Expr {
    let is_keyword = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"]
        .iter()
        .any(|keyword| keyword.eq_ignore_ascii_case(text));
    let is_date = text.len() >= 10 && text.split('-').take(2).all(|n| n.parse::<u16>().is_ok());
    let value = match Value::from_json(text) {
        _ if matches!(text, "" | "~") => Value::Null,
        Ok(scalar) => scalar,
        Err(_) if is_keyword || is_date || text.parse::<f64>().is_ok() => {
            let written = file.literal(Value::String(text.to_owned()), bytes.clone());
            return file.node(Op::Guess, vec![written], bytes);
        }
        Err(_) => Value::String(text.to_owned()),
    };
    file.literal(value, bytes)
}
