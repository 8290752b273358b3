//! Attribute values, including those that are not, or not yet, known.

use std::collections::BTreeMap;

/// The value of an attribute, an output or a variable. It may hold secrets in the clear.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// The digits as text, since a float would round them and could hide a change.
    Number(String),
    String(String),
    List(Vec<Value>),
    Map(Map),
    /// A string that holds JSON. Plan text prints only its structure, as `jsonencode(…)`.
    Encoded {
        document: Box<Value>,
        /// Whether the string differs from the other side's in whitespace.
        respelt: bool,
    },
    /// Known only after apply.
    Unknown,
    /// A value that the plan flags as sensitive.
    Secret(Box<Value>),
    /// A value that the plan does not flag, but that the reader cannot be sure is safe to show.
    Withheld(Box<Value>),
    /// In a list, this many unchanged elements that plan text leaves out.
    Elided(usize),
    /// A value that plan text does not print. If the two sides differ, each holds its `Side`, so
    /// that they compare unequal.
    Unprinted(Option<Side>),
}

/// An object, a block or a map: without a schema they look alike.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Map {
    pub entries: BTreeMap<String, Value>,
    /// How many unchanged entries plan text leaves out. Those are unknown, not null.
    pub elided: usize,
}

/// The old or the new value of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Before,
    After,
}

/// The way from a resource to one value inside it.
pub type Path = Vec<Step>;

/// One step of an `AttributePath`: into a map or into a list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl Value {
    pub fn from_json(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// Makes the value `Sensitive`, unless it already is.
    pub fn conceal(&mut self) {
        match std::mem::take(self) {
            Self::Secret(inner) | Self::Withheld(inner) => *self = Self::Secret(inner),
            plain => *self = Self::Secret(Box::new(plain)),
        }
    }

    /// Makes the value `PossiblySensitive`, unless it is already hidden.
    pub fn withhold(&mut self) {
        if !self.is_hidden() {
            *self = Self::Withheld(Box::new(std::mem::take(self)));
        }
    }

    /// The value at `path`. The path cannot lead into a hidden value.
    pub fn at(&mut self, path: &[Step]) -> Option<&mut Self> {
        path.iter().try_fold(self, |value, step| match (value, step) {
            (Self::Map(map), Step::Key(key)) => map.entries.get_mut(key),
            (Self::List(elements), Step::Index(index)) => elements.get_mut(*index),
            _ => None,
        })
    }

    /// Whether the value must not be shown.
    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::Secret(_) | Self::Withheld(_))
    }

    /// The values directly inside this one, hidden ones included.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (list, map) = match self {
            Self::List(elements) => (elements.as_slice(), None),
            Self::Map(map) => (&[][..], Some(map.entries.values())),
            Self::Secret(inner) | Self::Withheld(inner) | Self::Encoded { document: inner, .. } => {
                (std::slice::from_ref(&**inner), None)
            }
            _ => (&[][..], None),
        };
        list.iter().chain(map.into_iter().flatten())
    }

    /// Whether `test` holds for this value or for one inside it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }
}

impl FromIterator<(String, Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (String, Value)>>(entries: I) -> Self {
        Self::Map(Map { entries: entries.into_iter().collect(), elided: 0 })
    }
}
