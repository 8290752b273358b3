//! Assembles the old and the new value of a change from the parts that plan text prints.

use std::collections::{BTreeMap, HashSet};

use super::literal::{DiffSymbol, has_ci_mask};
use crate::plan::{Annotations, Map, PathStep, Side, Value};

/// One printed value, as it is before and after. A side is `None` where the value is absent.
#[derive(Default)]
pub struct ValuePair {
    pub before: Option<Value>,
    pub after: Option<Value>,
    pub annotations: Annotations,
}

impl ValuePair {
    pub fn new(before: Option<Value>, after: Option<Value>) -> Self {
        Self { before, after, annotations: Annotations::default() }
    }

    /// A value that is the same on both sides.
    pub fn same(value: Value) -> Self {
        Self::new(Some(value.clone()), Some(value))
    }

    /// A value that is not printed, inside `wrap` (such as `Value::Sensitive`). Its sides differ if
    /// `symbol` is `~`.
    pub fn hidden(wrap: fn(Box<Value>) -> Value, symbol: DiffSymbol) -> Self {
        let side = |side| (symbol == DiffSymbol::Changed).then_some(side);
        let value = |s| Some(wrap(Box::new(Value::NotPrinted(side(s)))));
        Self::new(value(Side::Before), value(Side::After))
    }

    /// The pair for a value that the text shows as changed. If its sides are equal, the edit is
    /// hidden.
    pub fn shown_as_changed(mut self) -> Self {
        self.annotations.has_unprinted_edit |=
            self.before == self.after && !self.annotations.may_have_unprinted_edit();
        self
    }

    /// Applies the symbol in front of the value: `+` drops the old side, and `-` the new one.
    pub fn with_symbol(self, symbol: DiffSymbol) -> Self {
        match symbol {
            DiffSymbol::Added => Self { before: None, ..self },
            DiffSymbol::Removed => Self { after: None, ..self },
            DiffSymbol::Changed => self.shown_as_changed(),
            DiffSymbol::Same => self,
        }
    }

    pub fn map(self, wrap: impl Fn(Value, Side) -> Value) -> Self {
        let before = self.before.map(|value| wrap(value, Side::Before));
        Self { before, after: self.after.map(|value| wrap(value, Side::After)), ..self }
    }

    /// Replaces each side that is a map with its entry for `key`.
    pub fn into_entry(self, key: &str) -> Self {
        self.map(|value, _| match value {
            Value::Map(mut map) => map.entries.remove(key).unwrap_or_default(),
            other => other,
        })
    }

    /// The side that the value is on. `None` if it is on both.
    fn only_side(&self) -> Option<Side> {
        match (&self.before, &self.after) {
            (Some(_), None) => Some(Side::Before),
            (None, Some(_)) => Some(Side::After),
            _ => None,
        }
    }
}

/// The attributes and nested blocks of an object, while it is being parsed.
#[derive(Default)]
pub struct Members {
    pub attributes: BTreeMap<String, ValuePair>,
    /// The nested blocks, by their type.
    pub blocks: BTreeMap<String, Vec<ValuePair>>,
    /// How many unchanged members the text leaves out.
    pub elided: usize,
}

impl Members {
    pub fn into_pair(mut self) -> ValuePair {
        for (name, blocks) in self.blocks {
            self.attributes.insert(name, join_blocks(blocks));
        }
        let mut before = Map { elided: self.elided, ..Map::default() };
        let mut after = before.clone();
        let mut annotations = Annotations::default();
        for (name, pair) in self.attributes {
            annotations.add_child(|| PathStep::Key(name.clone()), pair.annotations);
            before.entries.extend(pair.before.map(|value| (name.clone(), value)));
            after.entries.extend(pair.after.map(|value| (name, value)));
        }
        ValuePair { before: Some(Value::Map(before)), after: Some(Value::Map(after)), annotations }
    }
}

/// Joins the blocks of one name into a list. A single block becomes an object, since the text gives
/// it no index.
fn join_blocks(blocks: Vec<ValuePair>) -> ValuePair {
    let is_unknown = blocks.iter().any(|block| block.after == Some(Value::Unknown));
    let count = |side: fn(&ValuePair) -> bool| blocks.iter().filter(|block| side(block)).count();
    let is_single = count(|block| block.before.is_some()) < 2 && count(|b| b.after.is_some()) < 2;
    let mut joined = if is_single { join_sides(blocks) } else { join_elements(blocks) };
    if is_unknown {
        joined.after = Some(Value::Unknown);
    }
    joined
}

/// Joins the elements of a list into an old and a new list.
pub fn join_elements(elements: Vec<ValuePair>) -> ValuePair {
    let (mut before, mut after, mut annotations) = (Vec::new(), Vec::new(), Annotations::default());
    annotations.pairing = pairing_to_keep(&elements);
    // One `Elided` element stands for several, which shifts the indexes after it.
    let mut elided = 0_usize;
    for element in elements {
        let position = if element.after.is_some() { after.len() } else { before.len() };
        annotations
            .add_child(|| PathStep::Index(position.saturating_add(elided)), element.annotations);
        if let Some(Value::Elided(count)) = element.after {
            elided = elided.saturating_add(count.saturating_sub(1));
        }
        before.extend(element.before);
        after.extend(element.after);
    }
    ValuePair { before: Some(Value::List(before)), after: Some(Value::List(after)), annotations }
}

/// The pairing of `elements` as printed, if pairing them again would need values that the text
/// hides. Otherwise it is empty.
fn pairing_to_keep(elements: &[ValuePair]) -> Vec<Option<Side>> {
    // A value that Terraform or a CI system has hidden.
    let is_unprinted = |value: &Value| match value {
        Value::String(text) => has_ci_mask(text),
        other => *other == Value::NotPrinted(None),
    };
    // A value of which some part is hidden or left out.
    let is_partial = |value: &&Value| {
        value.any(&|part| match part {
            Value::Map(map) => map.elided > 0,
            other => matches!(other, Value::Elided(_)) || is_unprinted(other),
        })
    };
    // An edited heredoc does not tell whether a side of one line ends with a line break.
    let is_one_line = |part: &Value| match part {
        Value::String(text) => text.ends_with('\n') && text.lines().count() == 1,
        _ => false,
    };
    let is_inexact = |element: &ValuePair| {
        element.after.iter().any(|new| is_partial(&new))
            || element.before.iter().chain(&element.after).any(|side| side.any(&is_one_line))
    };
    let mut on_both_sides = elements.iter().filter(|element| element.only_side().is_none());
    let edit_is_hidden = on_both_sides.any(|element| {
        element.annotations.may_have_unprinted_edit()
            || element.before != element.after && is_inexact(element)
    });
    let removed = || elements.iter().filter(|e| e.after.is_none()).flat_map(|e| &e.before);
    let added = || elements.iter().filter(|e| e.before.is_none()).flat_map(|e| &e.after);
    // A removed and an added element may look alike only because of what is not printed. Such an
    // element leaves out only its empty attributes.
    let swap_is_hidden = || {
        let partial: HashSet<_> = removed().filter(is_partial).collect();
        !partial.is_empty() && added().any(|new| partial.contains(new))
            || partial.iter().any(|old| old.any(&is_unprinted))
                && added().any(|new| new.any(&is_unprinted))
    };
    if edit_is_hidden || swap_is_hidden() {
        elements.iter().map(ValuePair::only_side).collect()
    } else {
        vec![]
    }
}

/// Wraps each side of `document` as the argument of a `jsonencode`.
pub fn json_encoded(mut document: ValuePair, whitespace_changed: bool) -> ValuePair {
    // A change of whitespace explains why the sides are printed alike.
    document.annotations.has_unprinted_edit &= !whitespace_changed;
    document.map(|document, side| Value::JsonEncoded {
        document: Box::new(document),
        whitespace_changed: whitespace_changed && side == Side::After,
    })
}

/// Joins the parts of a single block or of a `jsonencode`: one value, or one removed and one added.
pub fn join_sides(parts: Vec<ValuePair>) -> ValuePair {
    let mut joined = ValuePair::default();
    if parts.len() > 1 {
        joined.annotations.pairing = pairing_to_keep(&parts);
    }
    for part in parts {
        joined.before = joined.before.or(part.before);
        joined.after = joined.after.or(part.after);
        joined.annotations.merge(part.annotations);
    }
    joined
}

/// Adds the entries of one labelled block to those of the others of its name.
pub fn merge_labelled(into: &mut ValuePair, block: ValuePair) {
    for (side, added) in [(&mut into.before, block.before), (&mut into.after, block.after)] {
        match (side, added) {
            (Some(Value::Map(map)), Some(Value::Map(added))) => map.entries.extend(added.entries),
            (side, added) => *side = added,
        }
    }
    into.annotations.merge(block.annotations);
}
