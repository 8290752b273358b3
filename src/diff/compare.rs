//! Builds the tree of differences between two values. It compares the real values, and masks each
//! as it puts it into the tree.

use std::time::{Duration, Instant};

use super::align::{Alignment, align};
use super::{
    DiffNode, Edit, EditDetail, Label, REDACTED, Scalar, Secrets, Shape, mirrors, sensitivity,
};
use crate::plan::{Annotations, BeforeAfter, Map, PathStep, Section, Value};

/// How long one change may spend looking for its smallest diff.
const TIMEOUT: Duration = Duration::from_millis(500);

/// The tree of differences for the values of one change.
pub fn sides(sides: BeforeAfter, subject: Section, secrets: &Secrets) -> DiffNode {
    let BeforeAfter { mut before, mut after, annotations, .. } = sides;
    sensitivity::propagate(&mut before, &mut after, Value::set_possibly_sensitive);
    for side in [&mut before, &mut after] {
        match subject {
            Section::Output => secrets.maps.hide_copies(side),
            _ => secrets.maps.hide_in_attributes(side),
        }
    }
    let comparer = Comparer { secrets, deadline: Instant::now() + TIMEOUT, depth: 0 };
    match subject {
        Section::Output => comparer.node(before, after, &annotations),
        _ => comparer.resource(before, after, &annotations),
    }
}

/// The attributes of a resource. If the resource is hidden as a whole, each attribute is hidden.
fn attributes(value: Value) -> Map {
    let hide = if matches!(value, Value::Sensitive(_)) {
        Value::set_sensitive
    } else {
        Value::set_possibly_sensitive
    };
    match value {
        Value::Null => Map::default(),
        Value::Map(map) => map,
        Value::Sensitive(inner) | Value::PossiblySensitive(inner) => {
            let mut map = attributes(*inner);
            map.entries.values_mut().for_each(hide);
            map
        }
        other => Map { entries: [("(value)".to_owned(), other)].into(), elided: 0 },
    }
}

/// Whether a key that is null differs from one that is absent.
#[derive(Clone, Copy, PartialEq)]
enum Nulls {
    Count,
    AreAbsent,
}

/// The context for comparing two values at one depth. `strings` adds its methods for text.
#[derive(Clone, Copy)]
pub(super) struct Comparer<'a> {
    pub secrets: &'a Secrets,
    pub deadline: Instant,
    pub depth: usize,
}

impl Comparer<'_> {
    pub(super) fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn resource(self, before: Value, after: Value, annotations: &Annotations) -> DiffNode {
        let presence = added_or_removed(&before, &after);
        let (mut before, after) = (attributes(before), attributes(after));
        // An attribute that forces a replacement is shown even if neither side has it.
        for key in annotations.keys() {
            before.entries.entry(key.clone()).or_default();
        }
        let mut root = self.map(before, after, annotations, Nulls::AreAbsent);
        root.edit = presence.unwrap_or(root.edit);
        root
    }

    pub(super) fn node(self, before: Value, after: Value, annotations: &Annotations) -> DiffNode {
        let (before, after) = (or_null(before), or_null(after));
        let presence = added_or_removed(&before, &after);
        let mut node = self.content(before, after, annotations);
        node.edit = presence.unwrap_or(node.edit);
        if annotations.is_empty() {
            return node;
        }
        // An annotation on a value that gets no node of its own is moved up to this node.
        node.forces_replacement |= annotations.forces_replacement
            || annotations.any(&|below| below.forces_replacement)
                && !node.any(&|below| below.forces_replacement);
        if annotations.has_hidden_edit && presence.is_none()
            || node.edit == Edit::Same && annotations.may_hide_edit()
        {
            (node.edit, node.detail) = (Edit::Changed, Some(EditDetail::NotPrinted));
        }
        node
    }

    fn content(self, before: Value, after: Value, annotations: &Annotations) -> DiffNode {
        use Value::{Elided, JsonEncoded, List, Null};
        let is_text = |value: &Value| matches!(value, Null | Value::String(_) | JsonEncoded { .. });
        match (before, after) {
            (before, after) if before.is_hidden() || after.is_hidden() => {
                sensitivity::hidden(&before, &after)
            }
            (Elided(count), _) | (_, Elided(count)) => {
                DiffNode::new(Edit::Same, Shape::Elided(count))
            }
            (before @ Value::Map(_), after @ Value::Map(_)) if !annotations.pairing.is_empty() => {
                DiffNode { edit: Edit::Changed, ..self.type_change(before, after) }
            }
            (Value::Map(before), Value::Map(after)) => {
                self.map(before, after, annotations, Nulls::Count)
            }
            (Value::Map(before), Null) => {
                self.map(before, Map::default(), annotations, Nulls::AreAbsent)
            }
            (Null, Value::Map(after)) => {
                self.map(Map::default(), after, annotations, Nulls::AreAbsent)
            }
            (List(before), List(after)) => self.list(before, after, annotations),
            (List(before), Null) => self.list(before, Vec::new(), annotations),
            (Null, List(after)) => self.list(Vec::new(), after, annotations),
            (one @ Value::String(_), List(after)) if after.len() > 1 && after.contains(&one) => {
                DiffNode {
                    detail: Some(EditDetail::NowList),
                    ..self.list(vec![one], after, annotations)
                }
            }
            (List(before), one @ Value::String(_)) if before.len() > 1 && before.contains(&one) => {
                DiffNode {
                    detail: Some(EditDetail::NoLongerList),
                    ..self.list(before, vec![one], annotations)
                }
            }
            (before, after) if is_text(&before) && is_text(&after) => {
                self.strings(before, after, annotations)
            }
            (before, after) => self.type_change(before, after),
        }
    }

    fn map(self, before: Map, after: Map, annotations: &Annotations, nulls: Nulls) -> DiffNode {
        let elided = before.elided.max(after.elided);
        let mut children = Vec::with_capacity(before.entries.len().max(after.entries.len()) + 1);
        let (mut old, mut new) =
            (before.entries.into_iter().peekable(), after.entries.into_iter().peekable());
        // Both are sorted: take the lower key, or both if they are equal.
        loop {
            let removed = old.next_if(|(key, _)| new.peek().is_none_or(|(other, _)| key <= other));
            let added =
                new.next_if(|(key, _)| removed.as_ref().is_none_or(|(other, _)| key == other));
            let (key, presence, before, after) = match (removed, added) {
                (Some((key, before)), Some((_, after))) => (key, None, before, after),
                (Some((key, before)), None) => (key, Some(Edit::Removed), before, Value::Null),
                (None, Some((key, after))) => (key, Some(Edit::Added), Value::Null, after),
                (None, None) => break,
            };
            let annotations = annotations.at(|| PathStep::Key(key.clone()));
            let mut child = self.deeper().node(before, after, annotations);
            if nulls == Nulls::Count {
                child.edit = presence.unwrap_or(child.edit);
            }
            child.label = Label::Key(self.secrets.redact(&key).unwrap_or(key));
            children.push(child);
        }
        mirrors::annotate(&mut children);
        if elided > 0 {
            children.push(DiffNode::new(Edit::Same, Shape::Elided(elided)));
        }
        DiffNode::new(Edit::changed_if(any_differs(&children)), Shape::Map(children))
    }

    fn list(
        self,
        mut before: Vec<Value>,
        mut after: Vec<Value>,
        annotations: &Annotations,
    ) -> DiffNode {
        let alignment = Alignment::as_printed(&annotations.pairing, before.len(), after.len())
            .unwrap_or_else(|| align(&before, &after, self.deadline));
        let (old_indexes, new_indexes) = (real_indexes(&before), real_indexes(&after));
        let take = |list: &mut [Value], at: Option<usize>| {
            at.map(|at| std::mem::take(&mut list[at])).unwrap_or_default()
        };
        let mut children = Vec::with_capacity(alignment.pairings.len());
        for pairing in alignment.pairings {
            let (old, new) = (take(&mut before, pairing.before), take(&mut after, pairing.after));
            let label = Label::Element {
                before: pairing.before.map(|at| old_indexes[at]),
                after: pairing.after.map(|at| new_indexes[at]),
                moved: pairing.moved,
            };
            let annotations = annotations.at(|| PathStep::Index(label.index().unwrap_or_default()));
            let mut child = DiffNode { label, ..self.deeper().node(old, new, annotations) };
            match (pairing.before, pairing.after) {
                (None, _) => child.edit = Edit::Added,
                (_, None) => child.edit = Edit::Removed,
                _ if child.edit != Edit::Same => child.edit = Edit::Changed,
                _ => {}
            }
            children.push(child);
        }
        let edit = Edit::changed_if(alignment.reordered || any_differs(&children));
        let detail = if alignment.gave_up {
            Some(EditDetail::TooCostly)
        } else {
            alignment.reordered.then_some(EditDetail::Reordered)
        };
        DiffNode { detail, ..DiffNode::new(edit, Shape::List(children)) }
    }

    /// The node for two values that cannot be compared part by part, such as a string and a map.
    pub(super) fn type_change(self, before: Value, after: Value) -> DiffNode {
        let edit = Edit::changed_if(before != after);
        match (self.one_side(before, Edit::Removed), self.one_side(after, Edit::Added)) {
            (
                DiffNode { shape: Shape::Scalar { before, .. }, encodings: old, .. },
                DiffNode { shape: Shape::Scalar { after, .. }, encodings: new, .. },
            ) if old.is_empty() && new.is_empty() => {
                DiffNode::new(edit, Shape::Scalar { before, after })
            }
            (old, new) => DiffNode::new(edit, Shape::TypeChange(Box::new([old, new]))),
        }
    }

    /// The node for one side of a type change.
    fn one_side(self, value: Value, edit: Edit) -> DiffNode {
        use Value::{Bool, NotPrinted, Null, Number, Unknown};
        match value {
            Null | Bool(_) | Number(_) | Unknown | NotPrinted(_) => {
                let scalar = self.scalar(&value);
                DiffNode::new(edit, Shape::Scalar { before: scalar.clone(), after: scalar })
            }
            _ if edit == Edit::Removed => self.node(value, Null, Annotations::NONE),
            _ => self.node(Null, value, Annotations::NONE),
        }
    }

    pub(super) fn scalar(self, value: &Value) -> Scalar {
        match value {
            Value::Null => Scalar::Null,
            Value::Unknown => Scalar::Unknown,
            Value::Bool(flag) => Scalar::Bool(*flag),
            Value::Number(digits) if self.secrets.spans(digits).is_empty() => {
                Scalar::Number(digits.clone())
            }
            Value::String(text) => match self.secrets.redact(text) {
                None => Scalar::Text(text.clone()),
                Some(redacted) if redacted.trim() == REDACTED => Scalar::Sensitive,
                Some(redacted) => Scalar::Redacted(redacted),
            },
            Value::Number(_) => Scalar::Sensitive,
            _ => Scalar::PossiblySensitive,
        }
    }
}

/// Unwraps a sensitive null. It holds no secret, and Terraform leaves it out too.
fn or_null(value: Value) -> Value {
    match value {
        Value::Sensitive(inner) | Value::PossiblySensitive(inner) if *inner == Value::Null => {
            Value::Null
        }
        other => other,
    }
}

/// `Added` or `Removed`, if the value is null on exactly one side.
fn added_or_removed(before: &Value, after: &Value) -> Option<Edit> {
    match (before, after) {
        (Value::Null, Value::Null) => None,
        (Value::Null, _) => Some(Edit::Added),
        (_, Value::Null) => Some(Edit::Removed),
        _ => None,
    }
}

fn any_differs(nodes: &[DiffNode]) -> bool {
    nodes.iter().any(|node| node.edit != Edit::Same)
}

/// The index of each element in the real list, counting the elements that plan text leaves out.
fn real_indexes(elements: &[Value]) -> Vec<usize> {
    let mut indexes = Vec::with_capacity(elements.len());
    let mut next = 0_usize;
    for element in elements {
        indexes.push(next);
        let width = if let Value::Elided(count) = element { *count } else { 1 };
        next = next.saturating_add(width);
    }
    indexes
}
