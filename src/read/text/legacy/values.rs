//! Builds nested values from the flat attributes of Terraform 0.11, such as
//! `ingress.0.port: "80" => "443"`.

use std::collections::BTreeMap;

use crate::plan::{BeforeAfter, Value, ValueProblem};
use crate::read::text::Lines;
use crate::read::text::literal::{self, DiffSymbol};
use crate::read::text::pair::{Members, ValuePair, join_elements};

/// How deeply lists may nest. Longer paths stay flat, as the keys of a map.
const DEPTH_LIMIT: usize = 50;

/// One line of a change, with its dotted path.
pub struct Attribute<'a> {
    path: &'a str,
    pair: ValuePair,
}

impl<'a> Attribute<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (path, rest) = line.trim().split_once(": ")?;
        let (first, rest) = parse_value(rest.trim_start())?;
        let (before, after, rest) = match rest.strip_prefix(" => ") {
            Some(new) => parse_value(new).map(|(new, rest)| (Some(first), new, rest))?,
            None => (None, first, rest),
        };
        // An empty string stood for no value.
        let is_present = |value: &Value| *value != Value::String(String::new());
        let mut pair = if before.is_some() && matches!(after, Value::Sensitive(_)) {
            // A changed secret has a remark after it, such as `(attribute changed)`.
            let symbol = if rest.is_empty() { DiffSymbol::Same } else { DiffSymbol::Changed };
            ValuePair::hidden(Value::Sensitive, symbol)
        } else {
            ValuePair::new(before.filter(is_present), Some(after).filter(is_present))
        };
        // The `id` of every replacement has this remark, though it is not the reason.
        pair.annotations.forces_replacement = rest.contains("(forces new") && path != "id";
        // A replacement also lists the attributes that stay, so equal sides hide an edit only if a
        // CI system masked them.
        if matches!(&pair.after, Some(Value::String(text)) if literal::has_ci_mask(text)) {
            pair = pair.shown_as_changed();
        }
        Some(Self { path, pair })
    }
}

/// Parses `"text"`, `<computed>` or `<sensitive>`, and returns the rest of `text` too.
fn parse_value(text: &str) -> Option<(Value, &str)> {
    if let Some(rest) = text.strip_prefix("<computed>") {
        return Some((Value::Unknown, rest));
    } else if let Some(rest) = text.strip_prefix("<sensitive>") {
        return Some((Value::Sensitive(Box::new(Value::NotPrinted(None))), rest));
    }
    let (text, rest) = literal::quoted(text)?;
    Some((if text == "<computed>" { Value::Unknown } else { Value::String(text) }, rest))
}

/// Parses the values of a change. `text` begins with the line that has its address. If the change
/// `creates` its resource, there is no old side.
pub fn parse_values(text: &str, creates: bool) -> BeforeAfter {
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

/// Builds an object with one attribute for each first step of the paths.
fn object(attributes: Vec<Attribute>, depth: usize) -> ValuePair {
    let groups = by_first_step(attributes).into_iter();
    let attributes =
        groups.map(|(name, below)| (name.to_owned(), collection(below, depth))).collect();
    Members { attributes, ..Members::default() }.into_pair()
}

/// Builds the value below one name: a scalar, the elements of a list or set, or the entries of a
/// map.
fn collection(mut below: Vec<Attribute>, depth: usize) -> ValuePair {
    // `name.#` and `name.%` give the size of a collection. An empty path is the value itself.
    let whole = below.extract_if(.., |attribute| matches!(attribute.path, "#" | "%" | "")).last();
    let count = match whole.map(|attribute| attribute.pair) {
        Some(pair) if below.is_empty() || pair.after == Some(Value::Unknown) => return pair,
        count => count,
    };
    let mut pair = if depth < DEPTH_LIMIT && below.iter().all(is_in_list) {
        let mut elements: Vec<_> = by_first_step(below).into_iter().collect();
        // The indexes are in text order, and a stable sort by length puts `9` before `10`.
        elements.sort_by_key(|(index, _)| index.len());
        join_elements(elements.into_iter().map(|(_, members)| element(members, depth)).collect())
    } else {
        let attributes =
            below.into_iter().map(|entry| (entry.path.to_owned(), entry.pair)).collect();
        Members { attributes, ..Members::default() }.into_pair()
    };
    // `(forces new resource)` may stand only on the line of the size.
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

/// Builds one element of a list or set: a scalar, or an object.
fn element(mut members: Vec<Attribute>, depth: usize) -> ValuePair {
    let mut pair = match members.iter().position(|attribute| attribute.path.is_empty()) {
        Some(scalar_at) => members.swap_remove(scalar_at).pair,
        None => object(members, depth + 1),
    };
    // An object with no attribute on one side does not exist on that side.
    for side in [&mut pair.before, &mut pair.after] {
        side.take_if(|value| matches!(value, Value::Map(map) if map.entries.is_empty()));
    }
    pair
}
