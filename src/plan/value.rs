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
    JsonEncoded {
        document: Box<Value>,
        /// Whether the string differs from the other side's in whitespace.
        whitespace_changed: bool,
    },
    /// Known only after apply.
    Unknown,
    /// A value that the plan flags as sensitive.
    Sensitive(Box<Value>),
    /// A value that the plan does not flag, but that is not known to be safe to show.
    PossiblySensitive(Box<Value>),
    /// In a list, this many unchanged elements that plan text leaves out.
    Elided(usize),
    /// A value that plan text does not print. If the two sides differ, each holds its `Side`, so
    /// that they compare unequal. An unchanged value holds `None`.
    NotPrinted(Option<Side>),
}

/// An object, a block or a map: without a schema they look alike.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Map {
    pub entries: BTreeMap<String, Value>,
    /// How many unchanged entries plan text leaves out. A missing entry may be one of those, and so
    /// need not be null.
    pub elided: usize,
}

/// The old or the new value of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Before,
    After,
}

/// The path from a resource to one value inside it.
pub type AttributePath = Vec<PathStep>;

/// One step of an `AttributePath`: into a map or into a list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathStep {
    Key(String),
    Index(usize),
}

impl Value {
    pub fn from_json(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// Makes the value `Sensitive`, unless it already is.
    pub fn set_sensitive(&mut self) {
        match std::mem::take(self) {
            Self::Sensitive(inner) | Self::PossiblySensitive(inner) => {
                *self = Self::Sensitive(inner)
            }
            plain => *self = Self::Sensitive(Box::new(plain)),
        }
    }

    /// Makes the value `PossiblySensitive`, unless it is already hidden.
    pub fn set_possibly_sensitive(&mut self) {
        if !self.is_hidden() {
            *self = Self::PossiblySensitive(Box::new(std::mem::take(self)));
        }
    }

    /// The value at `path`. The path cannot lead into a hidden value.
    pub fn get_mut(&mut self, path: &[PathStep]) -> Option<&mut Self> {
        path.iter().try_fold(self, |value, step| match (value, step) {
            (Self::Map(map), PathStep::Key(key)) => map.entries.get_mut(key),
            (Self::List(elements), PathStep::Index(index)) => elements.get_mut(*index),
            _ => None,
        })
    }

    /// Whether the value is `Sensitive` or `PossiblySensitive`, and so must not be shown.
    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::Sensitive(_) | Self::PossiblySensitive(_))
    }

    /// The value without its `Sensitive` or `PossiblySensitive` wrapper.
    pub fn content(&self) -> &Self {
        if let Self::Sensitive(inner) | Self::PossiblySensitive(inner) = self {
            inner
        } else {
            self
        }
    }

    /// The values directly inside this one, hidden ones included.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (list, map) = match self {
            Self::List(elements) => (elements.as_slice(), None),
            Self::Map(map) => (&[][..], Some(map.entries.values())),
            Self::Sensitive(inner)
            | Self::PossiblySensitive(inner)
            | Self::JsonEncoded { document: inner, .. } => (std::slice::from_ref(&**inner), None),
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
