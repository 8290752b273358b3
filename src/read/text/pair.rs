//! Puts printed values together into what they were before and what they will be after.

use std::collections::BTreeMap;

use super::literal::Marker;
use crate::plan::{Map, Path, Side, Step, Value};

/// One printed value, as it is on each side. `None` where it is absent.
#[derive(Default)]
pub struct Pair {
    pub before: Option<Value>,
    pub after: Option<Value>,
    /// The paths below it that force a replacement.
    pub forces: Vec<Path>,
}

impl Pair {
    pub fn same(value: Value) -> Self {
        Self { before: Some(value.clone()), after: Some(value), forces: Vec::new() }
    }

    /// Hidden content, which differs between the sides if the marker says so.
    pub fn hidden(wrap: fn(Box<Value>) -> Value, marker: Marker) -> Self {
        let side = |side| (marker == Marker::Changed).then_some(side);
        let value = |s| Some(wrap(Box::new(Value::Unprinted(side(s)))));
        Self { before: value(Side::Before), after: value(Side::After), forces: Vec::new() }
    }

    pub fn only(self, marker: Marker) -> Self {
        match marker {
            Marker::Added => Self { before: None, ..self },
            Marker::Removed => Self { after: None, ..self },
            Marker::Changed | Marker::Same => self,
        }
    }

    pub fn map(self, wrap: impl Fn(Value, Side) -> Value) -> Self {
        let before = self.before.map(|value| wrap(value, Side::Before));
        Self { before, after: self.after.map(|value| wrap(value, Side::After)), ..self }
    }

    pub fn take_entry(self, key: &str) -> Self {
        self.map(|value, _| match value {
            Value::Map(mut map) => map.entries.remove(key).unwrap_or_default(),
            other => other,
        })
    }

    fn forces_below(&mut self, step: &Step) -> impl Iterator<Item = Path> {
        self.forces.drain(..).map(|path| [vec![step.clone()], path].concat())
    }
}

/// The attributes and blocks of an object, as they are found.
#[derive(Default)]
pub struct Members {
    pub attributes: BTreeMap<String, Pair>,
    pub blocks: BTreeMap<String, Vec<Pair>>,
    pub elided: usize,
}

impl Members {
    pub fn into_pair(mut self) -> Pair {
        for (name, blocks) in self.blocks {
            self.attributes.insert(name, join_blocks(blocks));
        }
        let mut before = Map { elided: self.elided, ..Map::default() };
        let mut after = before.clone();
        let mut forces = Vec::new();
        for (name, mut pair) in self.attributes {
            if !pair.forces.is_empty() {
                forces.extend(pair.forces_below(&Step::Key(name.clone())));
            }
            before.entries.extend(pair.before.map(|value| (name.clone(), value)));
            after.entries.extend(pair.after.map(|value| (name, value)));
        }
        Pair { before: Some(Value::Map(before)), after: Some(Value::Map(after)), forces }
    }
}

/// Blocks of one name are a list. A lone one is an object, since text gives it no index.
fn join_blocks(mut blocks: Vec<Pair>) -> Pair {
    let unknown = blocks.iter().any(|block| block.after == Some(Value::Unknown));
    let count = |side: fn(&Pair) -> bool| blocks.iter().filter(|block| side(block)).count();
    let lone = count(|block| block.before.is_some()) < 2 && count(|b| b.after.is_some()) < 2;
    let mut joined = if lone {
        Pair {
            before: blocks.iter_mut().find_map(|block| block.before.take()),
            after: blocks.iter_mut().find_map(|block| block.after.take()),
            forces: blocks.into_iter().flat_map(|block| block.forces).collect(),
        }
    } else {
        join_elements(blocks)
    };
    if unknown {
        joined.after = Some(Value::Unknown);
    }
    joined
}

pub fn join_elements(elements: Vec<Pair>) -> Pair {
    let (mut before, mut after, mut forces) = (Vec::new(), Vec::new(), Vec::new());
    let mut elided = 0_usize;
    for mut element in elements {
        let position = if element.after.is_some() { after.len() } else { before.len() };
        forces.extend(element.forces_below(&Step::Index(position.saturating_add(elided))));
        if let Some(Value::Elided(count)) = element.after {
            elided = elided.saturating_add(count.saturating_sub(1));
        }
        before.extend(element.before);
        after.extend(element.after);
    }
    Pair { before: Some(Value::List(before)), after: Some(Value::List(after)), forces }
}

pub fn encoded(document: Pair, respelt: bool) -> Pair {
    document.map(|document, side| Value::Encoded {
        document: Box::new(document),
        respelt: respelt && side == Side::After,
    })
}

/// `jsonencode` holds one value, or one removed and one added.
pub fn join_document(parts: Vec<Pair>) -> Pair {
    parts.into_iter().fold(Pair::default(), |joined, part| Pair {
        before: joined.before.or(part.before),
        after: joined.after.or(part.after),
        forces: [joined.forces, part.forces].concat(),
    })
}

/// Adds the entries of one labelled block to those of the others of its name.
pub fn merge(into: &mut Pair, block: Pair) {
    for (side, added) in [(&mut into.before, block.before), (&mut into.after, block.after)] {
        match (side, added) {
            (Some(Value::Map(map)), Some(Value::Map(added))) => map.entries.extend(added.entries),
            (side, added) => *side = added,
        }
    }
    into.forces.extend(block.forces);
}
