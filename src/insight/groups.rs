//! Finds the changes that make the same edit, so that it is reviewed once.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Level;
use crate::diff::{Diff, Edit, Leaf, Node, Scalar, Shape, word_edits};
use crate::plan::{Action, Change, ChangeId, Side, without_keys};

/// An edit to an element with another of these is another edit, however alike it reads.
const DECISIVE: &[&str] =
    &["Effect", "access", "direction", "protocol", "port", "from_port", "to_port"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EditKey(u64);

impl EditKey {
    /// `None` if the change was not read in full, and so is like no other.
    pub fn of(change: &Change, diff: &Diff, risk: Level) -> Option<Self> {
        diff.caveat.is_none().then_some(())?;
        let mut hasher = DefaultHasher::new();
        let flags = (
            change.moved_from.is_some(),
            change.import.is_some(),
            change.deposed.is_some(),
            change.outcome,
        );
        (
            &change.action,
            change.address.resource_type(),
            risk,
            flags,
            change.reason.as_ref().and_then(|r| r.tag()),
        )
            .hash(&mut hasher);
        let edits = matches!(change.action, Action::Update | Action::Replace(_));
        if !edits {
            without_keys(change.address.as_str()).hash(&mut hasher);
        }
        let mut previous = Vec::new();
        diff.root.for_each_leaf(&mut |leaf| {
            if edits {
                hash_edit(&leaf, &mut hasher);
            } else if !leaf.node.is_blank() && !leaf.keys().eq(previous.iter().copied()) {
                previous = leaf.keys().collect();
                previous.hash(&mut hasher);
            }
        });
        Some(Self(hasher.finish()))
    }
}

fn hash_edit(leaf: &Leaf, hasher: &mut DefaultHasher) {
    let node = leaf.node;
    for step in leaf.path {
        (step.label.key(), step.label.index().filter(|_| step.edit == Edit::Changed)).hash(hasher);
        let decisive = DECISIVE
            .iter()
            .filter(|_| step.label.index().is_some())
            .filter_map(|name| step.get(name));
        decisive
            .filter(|kept| kept.edit == Edit::Same)
            .for_each(|kept| text(kept, Side::After).hash(hasher));
    }
    (leaf.forces_replacement(), node.remark, node.becomes_unknown()).hash(hasher);
    if !node.becomes_unknown() {
        (node.edit, node.is_sensitive()).hash(hasher);
        changed_words(node).hash(hasher);
    }
}

/// Each run of words that gives way to another.
fn changed_words(node: &Node) -> Vec<[String; 2]> {
    let (old, new) = (text(node, Side::Before), text(node, Side::After));
    if !matches!(
        &node.shape,
        Shape::Lines(_)
            | Shape::Scalar {
                before: Scalar::Text(_) | Scalar::Redacted(_),
                after: Scalar::Text(_) | Scalar::Redacted(_)
            }
    ) {
        return vec![[old, new]];
    }
    word_edits(&old, &new)
        .into_iter()
        .map(|edit| [old[edit.old].to_owned(), new[edit.new].to_owned()])
        .collect()
}

/// One side of a leaf. Of a text, only the lines that change.
fn text(node: &Node, side: Side) -> String {
    match &node.shape {
        _ if !node.edit.is_on(side) => String::new(),
        Shape::Scalar { before, after } => {
            match if side == Side::Before { before } else { after } {
                Scalar::Text(text) if text.is_empty() => "\"\"".to_owned(),
                scalar if scalar.is_unknown() => "(known after apply)".to_owned(),
                scalar => scalar
                    .text()
                    .unwrap_or(if scalar.is_sensitive() { "(sensitive value)" } else { "null" })
                    .to_owned(),
            }
        }
        Shape::Lines(lines) => lines
            .iter()
            .filter(|l| l.edit != Edit::Same && l.edit.is_on(side))
            .map(|l| &*l.text)
            .collect(),
        _ => node
            .children()
            .iter()
            .map(|child| format!("{} {} ", child.label.key().unwrap_or(""), text(child, side)))
            .collect(),
    }
}

/// The edit in a few words, such as `memory 512 → 1024`.
pub fn gist(diff: &Diff) -> String {
    let mut parts = Vec::new();
    diff.root.for_each_leaf(&mut |leaf| {
        let node = leaf.node;
        if parts.len() < 3
            && (leaf.forces_replacement() || !node.becomes_unknown() && !node.is_blank())
        {
            let name = leaf.keys().last().unwrap_or_default();
            let whole = [Side::Before, Side::After].map(|side| text(node, side));
            let is_short = whole.iter().all(|text| text.len() <= 12);
            let [old, new] = if is_short {
                whole
            } else {
                changed_words(node).into_iter().next().unwrap_or(whole)
            }
            .map(|t| t.trim().to_owned());
            parts.push(match (old.is_empty(), new.is_empty()) {
                (false, false) if old != new => format!("{name} {old} → {new}"),
                (true, false) => format!("{name} + {new}"),
                (false, true) => format!("{name} - {old}"),
                _ => name.to_owned(),
            });
        }
    });
    parts.dedup();
    parts.join(", ")
}

pub struct Variation {
    pub path: String,
    /// The rarest first.
    pub values: Vec<Variant>,
}

pub struct Variant {
    pub text: String,
    pub count: usize,
}

/// The changed attributes whose values are not the same throughout a group, the most uniform first.
pub fn variations(diffs: impl Iterator<Item = Diff>) -> Vec<Variation> {
    let mut seen: BTreeMap<String, HashMap<String, usize>> = BTreeMap::new();
    let mut members = 0;
    for diff in diffs {
        members += 1;
        let mut own: BTreeMap<String, String> = BTreeMap::new();
        diff.root.for_each_leaf(&mut |leaf| {
            let sides = [Side::Before, Side::After].map(|side| text(leaf.node, side));
            let value = sides
                .iter()
                .map(|side| side.trim())
                .filter(|side| !side.is_empty())
                .collect::<Vec<_>>()
                .join(" → ");
            if !leaf.node.becomes_unknown() {
                let listed = own.entry(leaf.keys().collect::<Vec<_>>().join(".")).or_default();
                listed.extend([if listed.is_empty() { "" } else { ", " }, &value]);
            }
        });
        own.into_iter().for_each(|(path, value)| {
            *seen.entry(path).or_default().entry(value).or_default() += 1
        });
    }
    let variation = |(path, counts): (String, HashMap<String, usize>)| {
        let mut values: Vec<_> =
            counts.into_iter().map(|(text, count)| Variant { text, count }).collect();
        values.sort_by(|a, b| (a.count, &a.text).cmp(&(b.count, &b.text)));
        Variation { path, values }
    };
    let mut variations: Vec<_> =
        seen.into_iter().map(variation).filter(|v| v.values[0].count < members).collect();
    variations.sort_by_key(|variation| variation.values.len());
    variations
}

/// Each change's group, numbered from 1 in the order of their first members.
#[derive(Default)]
pub struct Groups(Vec<u32>);

impl Groups {
    /// `keys` has an entry for each id of the plan.
    pub fn new(keys: impl Iterator<Item = (bool, Option<EditKey>)>) -> Self {
        let (mut numbers, mut count) = (HashMap::new(), 0);
        let number = |(is_grouped, key): (bool, Option<EditKey>)| {
            let mut next = || {
                count += 1;
                count
            };
            match key {
                _ if !is_grouped => 0,
                Some(key) => *numbers.entry(key).or_insert_with(next),
                None => next(),
            }
        };
        Self(keys.map(number).collect())
    }

    pub fn number(&self, id: ChangeId) -> Option<u32> {
        Some(self.0[id.index()]).filter(|number| *number > 0)
    }
}
