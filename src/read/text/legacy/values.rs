//! Builds nested values from the flat attributes of Terraform 0.11, such as `ingress.0.port: "80"
//! => "443"`.

use std::collections::BTreeMap;

use crate::plan::{BeforeAfter, Value, ValueProblem};
use crate::read::text::Lines;
use crate::read::text::literal::{self, DiffSymbol};
use crate::read::text::pair::{Members, ValuePair, join_elements};

const DEPTH_LIMIT: usize = 50;

/// One line of a change, with its dotted path.
pub struct Attribute<'a> {
    path: &'a str,
    pair: ValuePair,
}

impl<'a> Attribute<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (path, rest) = line.trim().split_once(": ")?;
        let (first, rest) = value(rest.trim_start())?;
        let (before, after, rest) = match rest.strip_prefix(" => ") {
            Some(new) => value(new).map(|(new, rest)| (Some(first), new, rest))?,
            None => (None, first, rest),
        };
        // An empty string stood for no value, and the id of a replacement always "forced" it.
        let present = |value: &Value| *value != Value::String(String::new());
        let mut pair = if before.is_some() && matches!(after, Value::Sensitive(_)) {
            let symbol = if rest.is_empty() { DiffSymbol::Same } else { DiffSymbol::Changed };
            ValuePair::hidden(Value::Sensitive, symbol)
        } else {
            ValuePair::new(before.filter(present), Some(after).filter(present))
        };
        pair.annotations.forces_replacement = rest.contains("(forces new") && path != "id";
        // A replacement also lists the attributes that stay, so equal sides hide an edit only if a
        // CI system masked them.
        if matches!(&pair.after, Some(Value::String(text)) if literal::has_mask(text)) {
            pair = pair.edited();
        }
        Some(Self { path, pair })
    }
}

fn value(text: &str) -> Option<(Value, &str)> {
    if let Some(rest) = text.strip_prefix("<computed>") {
        return Some((Value::Unknown, rest));
    } else if let Some(rest) = text.strip_prefix("<sensitive>") {
        return Some((Value::Sensitive(Box::new(Value::NotPrinted(None))), rest));
    }
    let (text, rest) = literal::quoted(text)?;
    Some((if text == "<computed>" { Value::Unknown } else { Value::String(text) }, rest))
}

/// Parses the values of a change. `text` begins with the line that has its address.
pub fn sides(text: &str, creates: bool) -> BeforeAfter {
    let attributes: Vec<_> = Lines::new(text).skip(1).filter_map(Attribute::parse).collect();
    let problem = attributes.is_empty().then_some(ValueProblem::NoValues);
    let ValuePair { before, after, annotations } = object(attributes, 0);
    let before = if creates { None } else { before };
    BeforeAfter {
        before: before.unwrap_or_default(),
        after: after.unwrap_or_default(),
        annotations,
        problem,
    }
}

/// Groups attributes by the first step of their paths.
fn by_first_step(attributes: Vec<Attribute<'_>>) -> BTreeMap<&str, Vec<Attribute<'_>>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Attribute { path, pair } in attributes {
        let (first, path) = path.split_once('.').unwrap_or((path, ""));
        groups.entry(first).or_default().push(Attribute { path, pair });
    }
    groups
}

fn object(attributes: Vec<Attribute>, depth: usize) -> ValuePair {
    let groups = by_first_step(attributes).into_iter();
    let attributes =
        groups.map(|(name, below)| (name.to_owned(), collection(below, depth))).collect();
    Members { attributes, ..Members::default() }.into_pair()
}

/// Builds the value below one name: a scalar, the elements of a list or set, or the entries of a
/// map.
fn collection(mut below: Vec<Attribute>, depth: usize) -> ValuePair {
    let members = below.extract_if(.., |attribute| matches!(attribute.path, "#" | "%" | "")).last();
    let count = match members.map(|members| members.pair) {
        Some(alone) if below.is_empty() || alone.after == Some(Value::Unknown) => return alone,
        count => count,
    };
    let mut pair = if depth < DEPTH_LIMIT && below.iter().all(is_in_list) {
        let mut elements: Vec<_> = by_first_step(below).into_iter().collect();
        elements.sort_by_key(|(index, _)| index.len());
        join_elements(elements.into_iter().map(|(_, members)| element(members, depth)).collect())
    } else {
        let attributes =
            below.into_iter().map(|entry| (entry.path.to_owned(), entry.pair)).collect();
        Members { attributes, ..Members::default() }.into_pair()
    };
    if let Some(count) = count
        && pair.before != pair.after
    {
        pair.annotations.merge(count.annotations);
    }
    pair
}

/// Whether the path of `attribute` begins with an index. The element of a set has its hash for an
/// index, with a `~` if some of it is unknown.
fn is_in_list(attribute: &Attribute) -> bool {
    let first = attribute.path.split('.').next().unwrap_or_default();
    first.trim_start_matches('~').parse::<u64>().is_ok()
}

fn element(mut members: Vec<Attribute>, depth: usize) -> ValuePair {
    let mut pair = match members.iter().position(|attribute| attribute.path.is_empty()) {
        Some(bare) => members.swap_remove(bare).pair,
        None => object(members, depth + 1),
    };
    for side in [&mut pair.before, &mut pair.after] {
        side.take_if(|value| matches!(value, Value::Map(map) if map.entries.is_empty()));
    }
    pair
}
