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
pub fn diff_tree(sides: BeforeAfter, section: Section, secrets: &Secrets) -> DiffNode {
    let BeforeAfter { mut before, mut after, annotations, .. } = sides;
    sensitivity::propagate(&mut before, &mut after, Value::set_possibly_sensitive);
    for side in [&mut before, &mut after] {
        match section {
            Section::Output => secrets.maps.hide_copies(side),
            _ => secrets.maps.hide_in_attributes(side),
        }
    }
    let comparer = Comparer { secrets, deadline: Instant::now() + TIMEOUT, depth: 0 };
    match section {
        Section::Output => comparer.compare(before, after, &annotations),
        _ => comparer.compare_resource(before, after, &annotations),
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

/// Whether a map entry that is null differs from one that is absent.
#[derive(Clone, Copy, PartialEq)]
enum NullEntries {
    DifferFromAbsent,
    SameAsAbsent,
}

/// The context for comparing two values at one depth. `strings.rs` adds its methods for text.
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

    fn compare_resource(self, before: Value, after: Value, annotations: &Annotations) -> DiffNode {
        let presence_edit = added_or_removed(&before, &after);
        let (mut before, after) = (attributes(before), attributes(after));
        // An attribute that forces a replacement is shown even if neither side has it.
        for key in annotations.keys() {
            before.entries.entry(key.clone()).or_default();
        }
        let mut root = self.compare_maps(before, after, annotations, NullEntries::SameAsAbsent);
        root.edit = presence_edit.unwrap_or(root.edit);
        root
    }

    /// The node for any two values, with their annotations applied.
    pub(super) fn compare(
        self,
        before: Value,
        after: Value,
        annotations: &Annotations,
    ) -> DiffNode {
        let (before, after) = (unwrap_sensitive_null(before), unwrap_sensitive_null(after));
        let presence_edit = added_or_removed(&before, &after);
        let mut node = self.compare_by_type(before, after, annotations);
        node.edit = presence_edit.unwrap_or(node.edit);
        if annotations.is_empty() {
            return node;
        }
        // An annotation on a value that gets no node of its own is moved up to this node.
        node.forces_replacement |= annotations.forces_replacement
            || annotations.any(&|below| below.forces_replacement)
                && !node.any(&|below| below.forces_replacement);
        // Plan text says that the value changes, but does not show how: `~ v = "***" -> "***"`.
        if annotations.has_unprinted_edit && presence_edit.is_none()
            || node.edit == Edit::Same && annotations.may_have_unprinted_edit()
        {
            (node.edit, node.detail) = (Edit::Changed, Some(EditDetail::NotPrinted));
        }
        node
    }

    /// Picks the comparison that suits the types of the two values.
    fn compare_by_type(self, before: Value, after: Value, annotations: &Annotations) -> DiffNode {
        use Value::{Elided, JsonEncoded, List, Null};
        let is_text = |value: &Value| matches!(value, Null | Value::String(_) | JsonEncoded { .. });
        match (before, after) {
            (before, after) if before.is_hidden() || after.is_hidden() => {
                sensitivity::masked_node(&before, &after)
            }
            (Elided(count), _) | (_, Elided(count)) => {
                DiffNode::new(Edit::Same, Shape::Elided(count))
            }
            // Plan text printed one block as removed and one as added, and hides too much of them
            // to compare their entries.
            (before @ Value::Map(_), after @ Value::Map(_)) if !annotations.pairing.is_empty() => {
                DiffNode { edit: Edit::Changed, ..self.type_change(before, after) }
            }
            (Value::Map(before), Value::Map(after)) => {
                self.compare_maps(before, after, annotations, NullEntries::DifferFromAbsent)
            }
            (Value::Map(before), Null) => {
                self.compare_maps(before, Map::default(), annotations, NullEntries::SameAsAbsent)
            }
            (Null, Value::Map(after)) => {
                self.compare_maps(Map::default(), after, annotations, NullEntries::SameAsAbsent)
            }
            (List(before), List(after)) => self.compare_lists(before, after, annotations),
            (List(before), Null) => self.compare_lists(before, Vec::new(), annotations),
            (Null, List(after)) => self.compare_lists(Vec::new(), after, annotations),
            // `"a"` → `["a", "b"]` is shown as one added element, and the reverse as one removed.
            (string @ Value::String(_), List(after))
                if after.len() > 1 && after.contains(&string) =>
            {
                DiffNode {
                    detail: Some(EditDetail::NowList),
                    ..self.compare_lists(vec![string], after, annotations)
                }
            }
            (List(before), string @ Value::String(_))
                if before.len() > 1 && before.contains(&string) =>
            {
                DiffNode {
                    detail: Some(EditDetail::NoLongerList),
                    ..self.compare_lists(before, vec![string], annotations)
                }
            }
            (before, after) if is_text(&before) && is_text(&after) => {
                self.compare_strings(before, after, annotations)
            }
            (before, after) => self.type_change(before, after),
        }
    }

    fn compare_maps(
        self,
        before: Map,
        after: Map,
        annotations: &Annotations,
        nulls: NullEntries,
    ) -> DiffNode {
        let elided = before.elided.max(after.elided);
        let mut children = Vec::with_capacity(before.entries.len().max(after.entries.len()) + 1);
        let (mut old, mut new) =
            (before.entries.into_iter().peekable(), after.entries.into_iter().peekable());
        // Both are sorted: take the lower key, or both if they are equal.
        loop {
            let old_entry =
                old.next_if(|(key, _)| new.peek().is_none_or(|(other, _)| key <= other));
            let new_entry =
                new.next_if(|(key, _)| old_entry.as_ref().is_none_or(|(other, _)| key == other));
            let (key, presence_edit, before, after) = match (old_entry, new_entry) {
                (Some((key, before)), Some((_, after))) => (key, None, before, after),
                (Some((key, before)), None) => (key, Some(Edit::Removed), before, Value::Null),
                (None, Some((key, after))) => (key, Some(Edit::Added), Value::Null, after),
                (None, None) => break,
            };
            let annotations = annotations.at(|| PathStep::Key(key.clone()));
            let mut child = self.deeper().compare(before, after, annotations);
            if nulls == NullEntries::DifferFromAbsent {
                child.edit = presence_edit.unwrap_or(child.edit);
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

    fn compare_lists(
        self,
        mut before: Vec<Value>,
        mut after: Vec<Value>,
        annotations: &Annotations,
    ) -> DiffNode {
        let alignment = Alignment::as_printed(&annotations.pairing, before.len(), after.len())
            .unwrap_or_else(|| align(&before, &after, self.deadline));
        let (old_indexes, new_indexes) = (full_list_indexes(&before), full_list_indexes(&after));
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
            let mut child = DiffNode { label, ..self.deeper().compare(old, new, annotations) };
            // The pairing decides whether an element is added or removed, since null is a valid
            // element: `[null]` → `[1]` changes one.
            match (pairing.before, pairing.after) {
                (None, _) => child.edit = Edit::Added,
                (_, None) => child.edit = Edit::Removed,
                _ if child.edit != Edit::Same => child.edit = Edit::Changed,
                _ => {}
            }
            children.push(child);
        }
        let edit = Edit::changed_if(alignment.reordered || any_differs(&children));
        let detail = if alignment.is_too_costly {
            Some(EditDetail::TooCostly)
        } else {
            alignment.reordered.then_some(EditDetail::Reordered)
        };
        DiffNode { detail, ..DiffNode::new(edit, Shape::List(children)) }
    }

    /// The node for two values that cannot be compared part by part, such as a string and a map.
    pub(super) fn type_change(self, before: Value, after: Value) -> DiffNode {
        let edit = Edit::changed_if(before != after);
        // Two plain scalars fit in one node, as `1` → `"a"`. Anything else needs one for each side.
        match (self.one_side(before, Edit::Removed), self.one_side(after, Edit::Added)) {
            (
                DiffNode { shape: Shape::Scalar { before, .. }, encodings: old_encodings, .. },
                DiffNode { shape: Shape::Scalar { after, .. }, encodings: new_encodings, .. },
            ) if old_encodings.is_empty() && new_encodings.is_empty() => {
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
                let scalar = self.masked_scalar(&value);
                DiffNode::new(edit, Shape::Scalar { before: scalar.clone(), after: scalar })
            }
            _ if edit == Edit::Removed => self.compare(value, Null, Annotations::NONE),
            _ => self.compare(Null, value, Annotations::NONE),
        }
    }

    /// The form of a scalar `value` that is safe to show. Any other value is hidden.
    pub(super) fn masked_scalar(self, value: &Value) -> Scalar {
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
            // The digits hold a copy of a secret.
            Value::Number(_) => Scalar::Sensitive,
            _ => Scalar::PossiblySensitive,
        }
    }
}

/// Unwraps a sensitive null. It holds no secret, and Terraform leaves it out too.
fn unwrap_sensitive_null(value: Value) -> Value {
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

/// The index of each element in the full list, counting the elements that plan text leaves out:
/// `[a, Elided(3), b]` gives `[0, 1, 4]`.
fn full_list_indexes(elements: &[Value]) -> Vec<usize> {
    let mut indexes = Vec::with_capacity(elements.len());
    let mut next = 0_usize;
    for element in elements {
        indexes.push(next);
        let width = if let Value::Elided(count) = element { *count } else { 1 };
        next = next.saturating_add(width);
    }
    indexes
}
