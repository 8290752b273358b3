//! The tree of differences. It holds unchanged values too, so that they can be shown on request.

use crate::plan::{Map, Side, Value};

/// One value in the tree, with how it changes.
#[derive(Clone, Debug, PartialEq)]
pub struct DiffNode {
    pub label: Label,
    pub edit: Edit,
    pub shape: Shape,
    pub forces_replacement: bool,
    /// The encodings that were undone to get from a string to this shape, outermost first.
    pub encodings: Vec<Encoding>,
    pub detail: Option<EditDetail>,
    /// The attribute whose edit this one only repeats, as `tags_all` does that of `tags`.
    pub mirrors: Option<&'static str>,
    /// What is known of a value that is unknown, with `${…}` for each unknown part.
    pub expected: Option<Box<str>>,
}

/// The name of a node within its parent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    /// The root, a side of a type change, or a count of elided values.
    None,
    Key(String),
    /// An element of a list, with its index in the old list and in the new one.
    Element {
        before: Option<usize>,
        after: Option<usize>,
        /// Whether the element changed places with others, as opposed to being shifted by an
        /// insertion or a removal.
        moved: bool,
    },
}

/// How a value changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    Same,
    Added,
    Removed,
    Changed,
}

/// The content of a node.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar {
        before: Scalar,
        after: Scalar,
    },
    Map(Vec<DiffNode>),
    List(Vec<DiffNode>),
    /// A multi-line string.
    Lines(Vec<TextLine>),
    /// A value is replaced by one of another type: the removed one, then the added one.
    TypeChange(Box<[DiffNode; 2]>),
    /// This many unchanged attributes or elements that the input does not show.
    Elided(usize),
}

/// One side of a value without children, safe to show.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    /// Text in which copies of secrets have been replaced.
    Redacted(String),
    /// Known only after apply.
    Unknown,
    /// Flagged as sensitive, or as a whole a copy of a secret.
    Sensitive,
    /// Known only after apply, and flagged as sensitive.
    UnknownSensitive,
    /// Not flagged, but not known to be safe to show.
    PossiblySensitive,
}

/// One line of a multi-line string.
#[derive(Clone, Debug, PartialEq)]
pub struct TextLine {
    pub edit: Edit,
    /// The line with its line end.
    pub text: String,
    /// Whether a secret in the line has been replaced.
    pub redacted: bool,
    /// Whether neither text ended in a line end, so that one was added to both.
    pub has_added_line_end: bool,
}

/// How a string holds a document or other text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Json,
    Yaml,
    Base64,
    GzippedBase64,
}

/// Something to say about an edit that its old and new values do not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EditDetail {
    /// Two strings differ, but hold the same document.
    OnlyFormatting,
    /// Two texts differ only in CRLF and LF.
    OnlyLineEnds,
    /// Equal elements of a list have changed places.
    Reordered,
    /// A string is replaced by a list that holds it, as IAM policies allow: `"a"` → `["a", "b"]`.
    NowList,
    /// A list is replaced by one of its strings.
    NoLongerList,
    /// The value is the same, and only the new side is flagged as sensitive.
    BecomesSensitive,
    /// The value is the same, and only the old side is flagged as sensitive.
    CeasesSensitive,
    /// Plan text shows that the value changes, but prints both of its sides alike.
    NotPrinted,
    /// The comparison reached a limit of time or size, so more may be shown as changed than is.
    TooCostly,
    /// The new value is known only after apply, and is shown as it is expected to be.
    Expected,
}

/// A smallest part of a diff that differs, or that forces a replacement.
pub struct DiffLeaf<'a, 'path> {
    /// The nodes from below the root down to this one.
    pub path: &'path [&'a DiffNode],
    pub node: &'a DiffNode,
}

impl Label {
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            _ => None,
        }
    }

    /// The index of an element in the new list, or in the old one if it is removed.
    pub fn index(&self) -> Option<usize> {
        match *self {
            Self::Element { before, after, .. } => after.or(before),
            _ => None,
        }
    }
}

impl Edit {
    pub(super) fn changed_if(differs: bool) -> Self {
        if differs { Self::Changed } else { Self::Same }
    }

    /// Whether a value with this edit exists on `side`.
    pub fn exists_on(self, side: Side) -> bool {
        !matches!((self, side), (Self::Added, Side::Before) | (Self::Removed, Side::After))
    }
}

impl Scalar {
    pub fn is_sensitive(&self) -> bool {
        matches!(
            self,
            Self::Redacted(_) | Self::Sensitive | Self::UnknownSensitive | Self::PossiblySensitive
        )
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown | Self::UnknownSensitive)
    }

    /// The scalar as text, unless it is null, unknown or hidden.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Bool(flag) => Some(if *flag { "true" } else { "false" }),
            Self::Number(text) | Self::Text(text) | Self::Redacted(text) => Some(text),
            _ => None,
        }
    }
}

impl DiffNode {
    pub(super) fn new(edit: Edit, shape: Shape) -> Self {
        let (label, encodings) = (Label::None, Vec::new());
        Self {
            label,
            edit,
            shape,
            forces_replacement: false,
            encodings,
            detail: None,
            mirrors: None,
            expected: None,
        }
    }

    pub fn children(&self) -> &[Self] {
        match &self.shape {
            Shape::Map(children) | Shape::List(children) => children,
            Shape::TypeChange(sides) => &**sides,
            _ => &[],
        }
    }

    pub(super) fn children_mut(&mut self) -> &mut [Self] {
        match &mut self.shape {
            Shape::Map(children) | Shape::List(children) => children,
            Shape::TypeChange(sides) => &mut **sides,
            _ => &mut [],
        }
    }

    /// The added node of a type change, or else this one.
    pub(super) fn new_side(&mut self) -> &mut Self {
        if matches!(self.shape, Shape::TypeChange(_)) { &mut self.children_mut()[1] } else { self }
    }

    /// Whether `test` holds for this node or for one below it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    /// Whether the node changes or forces a replacement, and so belongs in a view of the changes
    /// alone.
    pub fn is_relevant(&self) -> bool {
        self.edit != Edit::Same || self.any(&|node| node.forces_replacement)
    }

    /// Whether anything in this node or below it is masked.
    pub fn is_sensitive(&self) -> bool {
        self.any(&|node| match &node.shape {
            Shape::Scalar { before, after } => before.is_sensitive() || after.is_sensitive(),
            Shape::Lines(lines) => lines.iter().any(|line| line.redacted),
            _ => false,
        })
    }

    /// Whether the whole new value is known only after apply.
    pub fn becomes_unknown(&self) -> bool {
        match &self.shape {
            Shape::Scalar { after, .. } => after.is_unknown(),
            Shape::TypeChange(sides) => sides[1].becomes_unknown(),
            _ => false,
        }
    }

    /// Whether the new value is known only after apply, and is expected to be the old one.
    pub fn is_expected_to_stay(&self) -> bool {
        self.detail == Some(EditDetail::Expected) && !self.children().iter().any(Self::is_relevant)
    }

    /// Whether the value is null, `""`, `[]` or `{}` on both sides.
    pub fn is_blank(&self) -> bool {
        let blank = |value: &Scalar| *value == Scalar::Null || value.text() == Some("");
        match &self.shape {
            Shape::Scalar { before, after } => blank(before) && blank(after),
            Shape::Map(children) | Shape::List(children) => children.is_empty(),
            _ => false,
        }
    }

    /// Whether anything changes other than between null and empty, which providers often confuse.
    pub fn changes_substantially(&self) -> bool {
        let mut found = false;
        // The path starts with this node, since `is_trivial` has to see if it is a list element.
        self.visit_leaves(&mut vec![self], &mut |leaf| found |= !leaf.is_trivial());
        found
    }

    /// One side of the node, masked as the node is. A JSON or YAML string comes out decoded.
    pub fn value(&self, side: Side) -> Value {
        let children = self.children().iter().filter(|child| child.edit.exists_on(side));
        match &self.shape {
            _ if !self.edit.exists_on(side) => Value::Null,
            Shape::Scalar { before, after } => {
                match if side == Side::Before { before } else { after } {
                    Scalar::Null => Value::Null,
                    Scalar::Bool(flag) => Value::Bool(*flag),
                    Scalar::Number(digits) => Value::Number(digits.clone()),
                    Scalar::Text(text) | Scalar::Redacted(text) => Value::String(text.clone()),
                    Scalar::Unknown | Scalar::UnknownSensitive => Value::Unknown,
                    Scalar::Sensitive | Scalar::PossiblySensitive => {
                        Value::Sensitive(Box::default())
                    }
                }
            }
            Shape::TypeChange(sides) => sides[usize::from(side == Side::After)].value(side),
            Shape::Map(_) => {
                let mut map = Map::default();
                for child in children {
                    match (child.label.key(), &child.shape) {
                        (Some(key), _) => _ = map.entries.insert(key.to_owned(), child.value(side)),
                        (None, Shape::Elided(count)) => map.elided = *count,
                        (None, _) => {}
                    }
                }
                Value::Map(map)
            }
            Shape::List(_) => Value::List(children.map(|child| child.value(side)).collect()),
            Shape::Lines(lines) => {
                let on_side = lines.iter().filter(|line| line.edit.exists_on(side));
                Value::String(on_side.map(|line| &*line.text).collect())
            }
            Shape::Elided(count) => Value::Elided(*count),
        }
    }

    /// The entry `name` of a map.
    pub fn get(&self, name: &str) -> Option<&Self> {
        self.children().iter().find(|child| child.label.key() == Some(name))
    }

    /// Calls `visit` for each `DiffLeaf` at or below this node.
    pub fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(DiffLeaf<'a, '_>)) {
        self.visit_leaves(&mut Vec::new(), visit);
    }

    fn visit_leaves<'a>(
        &'a self,
        path: &mut Vec<&'a Self>,
        visit: &mut impl FnMut(DiffLeaf<'a, '_>),
    ) {
        let mut is_leaf = self.is_relevant();
        if matches!(self.shape, Shape::Map(_) | Shape::List(_)) {
            for child in self.children().iter().filter(|child| child.is_relevant()) {
                // A node with a relevant child is no leaf, unless it has an edit that no child
                // shows: a change of order, or an edit that plan text does not print.
                is_leaf =
                    matches!(self.detail, Some(EditDetail::Reordered | EditDetail::NotPrinted));
                path.push(child);
                child.visit_leaves(path, visit);
                path.pop();
            }
        }
        if is_leaf {
            visit(DiffLeaf { path, node: self });
        }
    }
}

impl<'a> DiffLeaf<'a, '_> {
    /// Whether the leaf, a node on its path or a node inside it forces a replacement.
    pub fn forces_replacement(&self) -> bool {
        let inherited = self.path.iter().any(|node| node.forces_replacement);
        inherited || self.node.any(&|node| node.forces_replacement)
    }

    /// Whether the value only changes between null and empty. Adding or removing an empty element
    /// of a list is a real edit.
    pub fn is_trivial(&self) -> bool {
        let is_added_or_removed_element = |node: &&DiffNode| {
            node.label.index().is_some() && matches!(node.edit, Edit::Added | Edit::Removed)
        };
        self.node.is_blank() && !self.path.iter().any(is_added_or_removed_element)
    }

    /// The keys on the path to the leaf. Indexes are left out, since they differ between input
    /// formats.
    pub fn keys(&self) -> impl Iterator<Item = &'a str> {
        self.path.iter().filter_map(|node| node.label.key())
    }
}
