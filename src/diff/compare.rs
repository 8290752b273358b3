//! Builds the tree of differences. It compares the real values, and masks each as it is placed.

use std::time::{Duration, Instant};

use super::align::align;
use super::decode::{Decoded, decode};
use super::{Edit, Encoding, Label, Node, Remark, Scalar, Secrets, Shape, lines, marks};
use crate::plan::{Map, Sides, Step, Subject, Value};

/// How long one change may spend looking for its smallest diff.
const PATIENCE: Duration = Duration::from_millis(500);

/// Strings below this depth are not decoded, which bounds the depth of the tree.
const DEPTH_LIMIT: usize = 100;

pub fn sides(sides: Sides, subject: Subject, secrets: &Secrets) -> Node {
    let Sides { mut before, mut after, forces_replacement, .. } = sides;
    marks::spread(&mut before, &mut after, Value::withhold);
    let forces: Vec<_> = forces_replacement.iter().map(Vec::as_slice).collect();
    let comparer = Comparer { secrets, deadline: Instant::now() + PATIENCE, depth: 0 };
    match subject {
        Subject::Output => comparer.node(before, after, &forces),
        _ => comparer.resource(before, after, &forces),
    }
}

/// An object's attributes, even if it is hidden as a whole or is no object.
fn attributes(value: Value) -> Map {
    let hide = if matches!(value, Value::Secret(_)) { Value::conceal } else { Value::withhold };
    match value {
        Value::Null => Map::default(),
        Value::Map(map) => map,
        Value::Secret(inner) | Value::Withheld(inner) => {
            let mut map = attributes(*inner);
            map.entries.values_mut().for_each(hide);
            map
        }
        other => Map { entries: [("(value)".to_owned(), other)].into(), elided: 0 },
    }
}

/// The rest of each path that forces a replacement, from the current node down.
type Forces<'a> = [&'a [Step]];

#[derive(Clone, Copy)]
struct Comparer<'a> {
    secrets: &'a Secrets,
    deadline: Instant,
    depth: usize,
}

impl Comparer<'_> {
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn resource(self, before: Value, after: Value, forces: &Forces) -> Node {
        let presence = presence(&before, &after);
        let (mut before, after) = (attributes(before), attributes(after));
        for path in forces {
            if let Some(Step::Key(key)) = path.first() {
                before.entries.entry(key.clone()).or_default();
            }
        }
        let mut root = self.map(before, after, forces, false);
        root.edit = presence.unwrap_or(root.edit);
        root
    }

    fn node(self, before: Value, after: Value, forces: &Forces) -> Node {
        let (before, after) = (or_null(before), or_null(after));
        let presence = presence(&before, &after);
        let mut node = self.content(before, after, forces);
        node.edit = presence.unwrap_or(node.edit);
        // A path that leads nowhere below this node still counts, here.
        node.forces_replacement |= forces.iter().any(|path| path.is_empty())
            || !forces.is_empty() && !node.any(&|below| below.forces_replacement);
        node
    }

    fn content(self, before: Value, after: Value, forces: &Forces) -> Node {
        use Value::{Elided, Encoded, List, Null};
        let is_text = |value: &Value| matches!(value, Null | Value::String(_) | Encoded { .. });
        match (before, after) {
            (before, after) if before.is_hidden() || after.is_hidden() => hidden(&before, &after),
            (Elided(count), _) | (_, Elided(count)) => Node::new(Edit::Same, Shape::Elided(count)),
            (Value::Map(before), Value::Map(after)) => self.map(before, after, forces, true),
            (Value::Map(before), Null) => self.map(before, Map::default(), forces, false),
            (Null, Value::Map(after)) => self.map(Map::default(), after, forces, false),
            (List(before), List(after)) => self.list(before, after, forces),
            (List(before), Null) => self.list(before, Vec::new(), forces),
            (Null, List(after)) => self.list(Vec::new(), after, forces),
            (one @ Value::String(_), List(after)) if after.len() > 1 && after.contains(&one) => {
                Node { remark: Some(Remark::NowList), ..self.list(vec![one], after, forces) }
            }
            (List(before), one @ Value::String(_)) if before.len() > 1 && before.contains(&one) => {
                Node { remark: Some(Remark::NoLongerList), ..self.list(before, vec![one], forces) }
            }
            (before, after) if is_text(&before) && is_text(&after) => self.text(before, after),
            (before, after) => self.swap(before, after),
        }
    }

    fn map(self, before: Map, after: Map, forces: &Forces, on_both_sides: bool) -> Node {
        let children = self.entries(before, after, forces, on_both_sides);
        Node::new(changed_if(any_differs(&children)), Shape::Map(children))
    }

    /// With `nulls_count`, a key that is null differs from one that is absent.
    fn entries(self, before: Map, after: Map, forces: &Forces, nulls_count: bool) -> Vec<Node> {
        let elided = before.elided.max(after.elided);
        let mut children = Vec::with_capacity(before.entries.len().max(after.entries.len()) + 1);
        let (mut old, mut new) =
            (before.entries.into_iter().peekable(), after.entries.into_iter().peekable());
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
            let forces = below(forces, |step| matches!(step, Step::Key(name) if *name == key));
            let mut child = self.deeper().node(before, after, &forces);
            child.edit = presence.filter(|_| nulls_count).unwrap_or(child.edit);
            child.label = Label::Key(self.secrets.redact(&key).unwrap_or(key));
            children.push(child);
        }
        children.extend((elided > 0).then(|| Node::new(Edit::Same, Shape::Elided(elided))));
        children
    }

    fn list(self, mut before: Vec<Value>, mut after: Vec<Value>, forces: &Forces) -> Node {
        let alignment = align(&before, &after, self.deadline);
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
            let forces =
                below(forces, |step| label.index().map(Step::Index).as_ref() == Some(step));
            let mut child = Node { label, ..self.deeper().node(old, new, &forces) };
            match (pairing.before, pairing.after) {
                (None, _) => child.edit = Edit::Added,
                (_, None) => child.edit = Edit::Removed,
                _ if child.edit != Edit::Same => child.edit = Edit::Changed,
                _ => {}
            }
            children.push(child);
        }
        let edit = changed_if(alignment.reordered || any_differs(&children));
        let remark = (alignment.gave_up.then_some(Remark::TooCostly))
            .or(alignment.reordered.then_some(Remark::Reordered));
        Node { remark, ..Node::new(edit, Shape::List(children)) }
    }

    /// Each side is a string, a string that the engine has decoded, or null.
    fn text(self, before: Value, after: Value) -> Node {
        let differ = before != after;
        match (self.open(&before), self.open(&after)) {
            (Opened::Plain(old), Opened::Plain(new)) => self.plain_text(&before, &after, old, new),
            (Opened::Secret, _) | (_, Opened::Secret) => hidden(&before, &after),
            (Opened::Document(old), Opened::Document(new)) if old.encoding == new.encoding => {
                self.document(old.encoding, old.content, new.content, differ)
            }
            (Opened::Document(old), _) if after == Value::Null => {
                self.document(old.encoding, old.content, Value::Null, differ)
            }
            (_, Opened::Document(new)) if before == Value::Null => {
                self.document(new.encoding, Value::Null, new.content, differ)
            }
            _ => self.swap(before, after),
        }
    }

    fn open<'v>(self, value: &'v Value) -> Opened<'v> {
        let text = match value {
            Value::Encoded { document, .. } => {
                let content = (**document).clone();
                return Opened::Document(Decoded { encoding: Encoding::Json, content });
            }
            Value::String(text) => text,
            _ => return Opened::Plain(""),
        };
        let Some(decoded) = decode(text) else { return Opened::Plain(text) };
        if self.depth > DEPTH_LIMIT {
            return if self.secrets.is_empty() { Opened::Plain(text) } else { Opened::Secret };
        }
        // A secret that spans several parts of a document would not be found in any of them.
        let within_one_part = |secret: &str| {
            decoded.content.any(&|part| {
                matches!(part, Value::String(part) | Value::Number(part) if part.contains(secret))
            })
        };
        let divisible = self.secrets.spans(text).into_iter().all(|at| within_one_part(&text[at]));
        if divisible { Opened::Document(decoded) } else { Opened::Secret }
    }

    fn document(self, encoding: Encoding, before: Value, after: Value, differ: bool) -> Node {
        let mut node = self.deeper().node(before, after, &[]);
        node.encodings.insert(0, encoding);
        if differ && node.edit == Edit::Same {
            (node.edit, node.remark) = (Edit::Changed, Some(Remark::OnlyFormatting));
        }
        node
    }

    fn plain_text(self, before: &Value, after: &Value, old: &str, new: &str) -> Node {
        let edit = changed_if(before != after);
        if !lines::has_several(old) && !lines::has_several(new) {
            let (before, after) = (self.scalar(before), self.scalar(after));
            return Node::new(edit, Shape::Scalar { before, after });
        }
        let lines = lines::compare(old, new, self.secrets, self.deadline);
        let gave_up = edit == Edit::Changed && Instant::now() > self.deadline;
        Node {
            remark: gave_up.then_some(Remark::TooCostly),
            ..Node::new(edit, Shape::Lines(lines))
        }
    }

    /// Two values that cannot be compared part by part.
    fn swap(self, before: Value, after: Value) -> Node {
        let edit = changed_if(before != after);
        let alone = |value: Value, edit| match value {
            Value::Bool(_)
            | Value::Number(_)
            | Value::Unknown
            | Value::Unprinted(_)
            | Value::Null => {
                let scalar = self.scalar(&value);
                Node::new(edit, Shape::Scalar { before: scalar.clone(), after: scalar })
            }
            _ if edit == Edit::Removed => self.node(value, Value::Null, &[]),
            _ => self.node(Value::Null, value, &[]),
        };
        match (alone(before, Edit::Removed), alone(after, Edit::Added)) {
            (
                Node { shape: Shape::Scalar { before, .. }, encodings: old, .. },
                Node { shape: Shape::Scalar { after, .. }, encodings: new, .. },
            ) if old.is_empty() && new.is_empty() => {
                Node::new(edit, Shape::Scalar { before, after })
            }
            (old, new) => Node::new(edit, Shape::Swap(Box::new([old, new]))),
        }
    }

    fn scalar(self, value: &Value) -> Scalar {
        match value {
            Value::Null => Scalar::Null,
            Value::Unknown => Scalar::Unknown,
            Value::Bool(flag) => Scalar::Bool(*flag),
            Value::Number(digits) if self.secrets.spans(digits).is_empty() => {
                Scalar::Number(digits.clone())
            }
            Value::String(text) => match self.secrets.redact(text) {
                None => Scalar::Text(text.clone()),
                Some(redacted) if redacted.trim() == super::REDACTED => Scalar::Secret,
                Some(redacted) => Scalar::Redacted(redacted),
            },
            Value::Number(_) => Scalar::Secret,
            _ => Scalar::Withheld,
        }
    }
}

enum Opened<'a> {
    Plain(&'a str),
    Document(Decoded),
    /// A document that cannot be taken apart without showing a secret.
    Secret,
}

/// Tells whether hidden content changes, and nothing of what it is.
fn hidden(before: &Value, after: &Value) -> Node {
    let content = |value| match value {
        &Value::Secret(ref inner) | &Value::Withheld(ref inner) => &**inner,
        plain => plain,
    };
    let is_secret = |value: &Value| matches!(value, Value::Secret(_));
    let withheld = |value: &Value| matches!(value, Value::Withheld(_));
    let merely_withheld =
        !is_secret(before) && !is_secret(after) && (withheld(before) || withheld(after));
    let scalar = |value| match content(value) {
        Value::Null => Scalar::Null,
        Value::Unknown if is_secret(value) => Scalar::UnknownSecret,
        Value::Unknown => Scalar::Unknown,
        _ if merely_withheld => Scalar::Withheld,
        _ => Scalar::Secret,
    };
    let same_content = content(before) == content(after);
    let remark = match (is_secret(before), is_secret(after)) {
        (false, true) if same_content => Some(Remark::BecomesSensitive),
        (true, false) if same_content => Some(Remark::CeasesSensitive),
        _ => None,
    };
    let shape = Shape::Scalar { before: scalar(before), after: scalar(after) };
    Node { remark, ..Node::new(changed_if(!same_content || remark.is_some()), shape) }
}

/// A hidden null is no secret: the engine, too, leaves it out.
fn or_null(value: Value) -> Value {
    match value {
        Value::Secret(inner) | Value::Withheld(inner) if *inner == Value::Null => Value::Null,
        other => other,
    }
}

/// The edit, if the value is on one side only.
fn presence(before: &Value, after: &Value) -> Option<Edit> {
    match (before, after) {
        (Value::Null, Value::Null) => None,
        (Value::Null, _) => Some(Edit::Added),
        (_, Value::Null) => Some(Edit::Removed),
        _ => None,
    }
}

fn changed_if(differs: bool) -> Edit {
    if differs { Edit::Changed } else { Edit::Same }
}

fn any_differs(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| node.edit != Edit::Same)
}

fn below<'a>(forces: &Forces<'a>, leads_here: impl Fn(&Step) -> bool) -> Vec<&'a [Step]> {
    let split = forces.iter().filter_map(|path| path.split_first());
    split.filter(|(first, _)| leads_here(first)).map(|(_, rest)| rest).collect()
}

/// Each element's index, counting those that the text leaves out.
fn real_indexes(elements: &[Value]) -> Vec<usize> {
    let mut next = 0_usize;
    let index = |element: &Value| {
        let width = if let Value::Elided(count) = element { *count } else { 1 };
        let following = next.saturating_add(width);
        std::mem::replace(&mut next, following)
    };
    elements.iter().map(index).collect()
}
