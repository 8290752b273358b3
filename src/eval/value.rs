//! Values that remember where each of their parts came from.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Origins;
use crate::diff::Encoding;
use crate::plan::Value;

/// Stands in a pattern for an unknown part that is no attribute.
pub const ANY_TEXT: &str = "${…}";

/// A string that would be longer is treated as unknown.
const MAX_TEXT_LEN: usize = 4 << 20;

/// Above this, an `f64` cannot hold every integer.
const MAX_EXACT: f64 = (1u64 << 53) as f64;

/// A value with its origins.
#[derive(Clone, Default)]
pub struct Traced {
    pub data: Data,
    /// The origins of the value as a whole. Its parts have further ones.
    pub origins: Origins,
    pub alternative: Option<Rc<Alternative>>,
}

#[derive(Clone, Default)]
pub enum Data {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(Rc<str>),
    Template(Rc<Template>),
    Collection(Rc<Collection>),
    /// Known only after apply, or not worked out. An attribute has its address.
    Unknown(Option<Rc<str>>),
}

/// What a value would be if a condition or an index were different.
pub struct Alternative {
    pub value: Traced,
    /// What chose between the two.
    pub choice: Origins,
    pub next: Option<Rc<Alternative>>,
}

/// A string that is joined from parts, of which some may be unknown.
pub struct Template {
    pub parts: Vec<Traced>,
    /// `None` if a part is unknown.
    text: Option<Rc<str>>,
    len: usize,
    /// What decided which parts there are, as the list of a `join` does.
    pub shape: Origins,
    pub document: Option<Document>,
}

/// The value that a string encodes.
pub struct Document {
    pub encoding: Encoding,
    pub content: Traced,
}

/// A list, a set, a map or a block.
pub struct Collection {
    pub kind: Kind,
    /// Sorted by key, unless this is a list.
    pub entries: Vec<Entry>,
    /// The collections in the source that could have given this one more entries.
    pub shape: Origins,
    membership: OnceCell<Origins>,
    contents: OnceCell<Origins>,
    structure: OnceCell<Origins>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    List,
    Set,
    Map,
    /// A map in which the provider may fill in further attributes.
    Block,
}

/// One element of a collection.
#[derive(Clone, Default)]
pub struct Entry {
    /// Null in a list or a set.
    pub key: Traced,
    pub value: Traced,
    /// Why the entry exists.
    pub presence: Origins,
}

impl Traced {
    pub fn new(data: Data, origins: Origins) -> Self {
        Self { data, origins, alternative: None }
    }

    pub fn unknown(origins: Origins) -> Self {
        Self::new(Data::Unknown(None), origins)
    }

    /// A null, a bool, a number or a string. Anything else is unknown.
    pub fn scalar(value: &Value, origins: Origins) -> Self {
        let data = match value {
            Value::Null => Data::Null,
            Value::Bool(flag) => Data::Bool(*flag),
            Value::Number(digits) => digits.parse().map_or(Data::Unknown(None), Data::number),
            Value::String(text) => Data::Text(text.as_str().into()),
            _ => Data::Unknown(None),
        };
        Self::new(data, origins)
    }

    /// A collection. In a map, the last entry with a key wins.
    pub fn collection(kind: Kind, mut entries: Vec<Entry>, shape: Origins) -> Self {
        if kind.has_keys() {
            entries.reverse();
            entries.sort_by(|a, b| a.name().cmp(b.name()));
            entries.dedup_by(|later, kept| later.name() == kept.name());
        }
        let (membership, contents, structure) = Default::default();
        Data::Collection(Rc::new(Collection {
            kind,
            entries,
            shape,
            membership,
            contents,
            structure,
        }))
        .into()
    }

    /// The string that `parts` make.
    pub fn template(parts: Vec<Self>, shape: Origins, document: Option<Document>) -> Self {
        let len_of = |part: &Self| match &part.data {
            Data::Template(inner) => inner.len,
            _ => 1 + part.text().map_or(0, |text| text.len()),
        };
        let len = parts.iter().map(len_of).sum();
        if len > MAX_TEXT_LEN {
            return Self::unknown(parts.iter().map(|part| part.origins.clone()).collect());
        }
        let texts: Option<Vec<_>> = parts.iter().map(Self::text).collect();
        let text = texts.map(|texts| texts.concat().into());
        Data::Template(Rc::new(Template { parts, text, len, shape, document })).into()
    }

    /// The value after it has passed through `outer`.
    pub fn through(mut self, outer: &Origins) -> Self {
        self.origins = self.origins.through(outer);
        self
    }

    /// The value, which `other` also had a part in.
    pub fn with(mut self, other: &Origins) -> Self {
        self.origins = self.origins.and(other);
        self
    }

    /// The value, which would be `value` if `choice` were different.
    pub fn or(mut self, value: Self, choice: Origins) -> Self {
        self.alternative = Some(Rc::new(Alternative { value, choice, next: self.alternative }));
        self
    }

    /// The origins of the value and of all its parts.
    pub fn all_origins(&self) -> Origins {
        let inner = match &self.data {
            Data::Template(template) => {
                let document = template.document.iter().map(|document| &document.content);
                let parts = if template.document.is_some() { &[][..] } else { &template.parts };
                let parts: Origins = parts.iter().chain(document).map(Self::all_origins).collect();
                parts.and(&template.shape)
            }
            Data::Collection(collection) => collection.contents().clone(),
            _ => Origins::default(),
        };
        inner.through(&self.origins)
    }

    /// Like `all_origins`, but the collections that the value is made of count as its content.
    pub fn origins_with_keys(&self) -> Origins {
        let structure = self.as_collection().map(Collection::structure);
        self.all_origins().and(structure.unwrap_or(&Origins::default()))
    }

    /// The value converted to a string, if it is a known string, number or bool.
    pub fn text(&self) -> Option<Rc<str>> {
        match &self.data {
            Data::Text(text) => Some(Rc::clone(text)),
            Data::Template(template) => template.text.clone(),
            Data::Bool(flag) => Some(flag.to_string().into()),
            // The engines are more precise, so a long fraction would have other digits.
            Data::Number(number) => Some(number.to_string())
                .filter(|digits| number.fract() == 0.0 || digits.len() < 15)
                .map(Rc::from),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        if let Data::Number(number) = self.data { Some(number) } else { self.text()?.parse().ok() }
    }

    pub fn bool(&self) -> Option<bool> {
        if let Data::Bool(flag) = self.data { Some(flag) } else { self.text()?.parse().ok() }
    }

    pub fn as_collection(&self) -> Option<&Collection> {
        if let Data::Collection(collection) = &self.data { Some(collection) } else { None }
    }

    /// The entries of a collection, each with the origins of the whole.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let entries = self.as_collection().into_iter().flat_map(|all| &all.entries);
        entries.map(|entry| entry.clone().through(&self.origins))
    }

    /// The collections in the source that could have given this one more entries.
    pub fn shape(&self) -> Origins {
        let own = self.as_collection().map(|all| all.shape.clone()).unwrap_or_default();
        own.through(&self.origins)
    }

    /// All that decides which entries a collection has.
    pub fn membership(&self) -> Origins {
        let own = self.as_collection().map(|all| all.membership().clone()).unwrap_or_default();
        own.through(&self.origins)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    pub fn is_string(&self) -> bool {
        matches!(self.data, Data::Text(_) | Data::Template(_))
    }

    /// Whether the value itself is unknown. A collection with unknown elements is not.
    pub fn is_unknown(&self) -> bool {
        match &self.data {
            Data::Unknown(_) => true,
            Data::Template(template) => template.text.is_none(),
            _ => false,
        }
    }

    pub fn is_wholly_known(&self) -> bool {
        let mut entries = self.as_collection().into_iter().flat_map(|all| &all.entries);
        !self.is_unknown() && entries.all(|entry| entry.value.is_wholly_known())
    }

    /// Whether the value is null, `""`, `[]` or `{}`.
    pub fn is_blank(&self) -> bool {
        self.is_null()
            || self.text().is_some_and(|text| text.is_empty())
            || self.as_collection().is_some_and(|all| all.entries.is_empty())
    }

    /// The value without its origins. An unknown attribute is written as `${ADDRESS}`.
    pub fn to_value(&self) -> Value {
        match &self.data {
            Data::Null => Value::Null,
            Data::Bool(flag) => Value::Bool(*flag),
            Data::Number(number) => Value::Number(number.to_string()),
            Data::Collection(all) if all.kind.has_keys() => {
                all.entries.iter().map(|e| (e.name().to_owned(), e.value.to_value())).collect()
            }
            Data::Collection(all) => {
                Value::List(all.entries.iter().map(|entry| entry.value.to_value()).collect())
            }
            Data::Unknown(None) => Value::Unknown,
            _ => match self.document().filter(|_| self.is_unknown()) {
                Some(Document { content, .. }) => Value::JsonEncoded {
                    document: content.to_value().into(),
                    whitespace_changed: false,
                },
                None => Value::String(self.pattern()),
            },
        }
    }

    pub fn document(&self) -> Option<&Document> {
        if let Data::Template(template) = &self.data { template.document.as_ref() } else { None }
    }

    /// The text of a scalar, with `${…}` for each unknown part.
    pub fn pattern(&self) -> String {
        match (self.text(), &self.data) {
            (Some(text), _) => text.to_string(),
            (None, Data::Template(template)) => template.parts.iter().map(Self::pattern).collect(),
            (None, Data::Unknown(Some(address))) => format!("${{{address}}}"),
            (None, _) => ANY_TEXT.to_owned(),
        }
    }

    /// The smallest parts of a string, each with all its origins.
    pub fn pieces(&self) -> Vec<Self> {
        let mut pieces = Vec::new();
        self.add_pieces(&Origins::default(), &mut pieces);
        pieces
    }

    fn add_pieces(&self, outer: &Origins, pieces: &mut Vec<Self>) {
        let Data::Template(template) = &self.data else {
            return pieces.push(self.clone().through(outer));
        };
        let outer = self.origins.through(outer);
        // An empty piece stands for the parts that could have been there.
        if !template.shape.is_empty() {
            pieces.push(Self::new(Data::Text("".into()), template.shape.through(&outer)));
        }
        template.parts.iter().for_each(|part| part.add_pieces(&outer, pieces));
    }
}

impl Data {
    /// A number, or an unknown value if an `f64` cannot hold it.
    pub fn number(number: f64) -> Self {
        // Adding zero turns -0 into 0.
        if number.abs() < MAX_EXACT { Self::Number(number + 0.0) } else { Self::Unknown(None) }
    }
}

impl From<Data> for Traced {
    fn from(data: Data) -> Self {
        Self::new(data, Origins::default())
    }
}

impl From<&str> for Traced {
    fn from(text: &str) -> Self {
        Data::Text(text.into()).into()
    }
}

impl Kind {
    pub fn has_keys(self) -> bool {
        matches!(self, Self::Map | Self::Block)
    }
}

impl Collection {
    pub fn get(&self, key: &str) -> Option<&Entry> {
        let at = self.entries.binary_search_by(|entry| entry.name().cmp(key)).ok()?;
        self.kind.has_keys().then(|| &self.entries[at])
    }

    /// All that stays as it is if the collection does: its shape, its entries and their values.
    pub fn structure(&self) -> &Origins {
        self.structure.get_or_init(|| {
            let of_entry = |Entry { value, presence, .. }: &Entry| match value.as_collection() {
                Some(inner) => inner.structure().and(&value.origins).and(presence),
                None => value.all_origins().and(presence),
            };
            self.shape.and(&self.entries.iter().map(of_entry).collect())
        })
    }

    fn membership(&self) -> &Origins {
        self.membership.get_or_init(|| {
            let each: Origins = self.entries.iter().map(|entry| entry.presence.clone()).collect();
            self.shape.and(&each.as_choice())
        })
    }

    fn contents(&self) -> &Origins {
        self.contents.get_or_init(|| {
            let each: Origins = self.entries.iter().map(|e| e.value.all_origins()).collect();
            each.and(&self.membership().as_choice())
        })
    }
}

impl Entry {
    /// An element of a list.
    pub fn element(value: Traced, presence: Origins) -> Self {
        Self { value, presence, ..Self::default() }
    }

    /// An entry of a map that exists for no reason of its own.
    pub fn named(name: &str, value: Traced) -> Self {
        Self { key: name.into(), value, ..Self::default() }
    }

    pub fn name(&self) -> &str {
        match &self.key.data {
            Data::Text(text) => text,
            Data::Template(template) => template.text.as_deref().unwrap_or_default(),
            _ => "",
        }
    }

    pub fn through(self, outer: &Origins) -> Self {
        let (key, presence) = (self.key, self.presence.through(outer));
        let key = if key.is_null() { key } else { key.through(outer) };
        Self { key, value: self.value.through(outer), presence }
    }
}
