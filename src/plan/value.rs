//! Attribute values, including those that are not, or not yet, known.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// As text, since a float would round digits away and could hide a change.
    Number(String),
    String(String),
    List(Vec<Value>),
    Map(Map),
    /// A string holding JSON, of which plan text prints only the structure.
    Encoded {
        document: Box<Value>,
        /// Whether its white space differs from the other side's.
        respelt: bool,
    },
    /// Known only after apply.
    Unknown,
    Secret(Box<Value>),
    /// Not marked, but the reader cannot vouch that it is safe to show.
    Withheld(Box<Value>),
    /// In a list, so many unchanged elements that the text leaves out.
    Elided(usize),
    /// Content that the text does not print. It names its side if the two sides differ.
    Unprinted(Option<Side>),
}

/// An object, a block or a map: without a schema they look alike.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Map {
    pub entries: BTreeMap<String, Value>,
    /// How many unchanged entries the text leaves out. They are not null.
    pub elided: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Before,
    After,
}

pub type Path = Vec<Step>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl Value {
    pub fn from_json(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// Marks the value as a secret, unless it is one already.
    pub fn conceal(&mut self) {
        match std::mem::take(self) {
            Self::Secret(inner) | Self::Withheld(inner) => *self = Self::Secret(inner),
            plain => *self = Self::Secret(Box::new(plain)),
        }
    }

    /// Hides the value without calling it a secret, unless it is hidden already.
    pub fn withhold(&mut self) {
        if !self.is_hidden() {
            *self = Self::Withheld(Box::new(std::mem::take(self)));
        }
    }

    /// The value at `path`. A hidden value is not entered.
    pub fn at(&mut self, path: &[Step]) -> Option<&mut Self> {
        path.iter().try_fold(self, |value, step| match (value, step) {
            (Self::Map(map), Step::Key(key)) => map.entries.get_mut(key),
            (Self::List(elements), Step::Index(index)) => elements.get_mut(*index),
            _ => None,
        })
    }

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
