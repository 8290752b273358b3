//! Identifies a change in a way that holds for every form of its plan. Stored marks depend on
//! every detail here, so any change to it needs a new `VERSION`, with this one kept for old marks.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{REDACTED, Secrets, marks};
use crate::plan::{Action, Change, Map, Sides, Value};

const VERSION: u32 = 1;

/// JSON within JSON is opened only so deep.
const DEPTH_LIMIT: usize = 200;

/// The keys that lead to a value, without indexes.
type Keys = Vec<String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub version: u32,
    pub hash: String,
    /// Also covers what plan text does not tell. Text has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fine_hash: Option<String>,
    /// The names of the attributes that change, by which a difference is explained.
    pub attributes: Vec<String>,
    #[serde(flatten)]
    pub blinds: Blinds,
}

/// What a fingerprint does not look at. The forms of a plan differ in what they hide, so a later
/// plan is hashed with the blinds of the first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blinds {
    /// Here a value counts by its path alone.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    hidden: BTreeSet<Keys>,
    /// Here only some values, or parts of them, are secret, and each plan hides its own.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    partly_hidden: BTreeSet<Keys>,
}

/// How closely a change is looked at.
#[derive(Clone, Copy, PartialEq)]
enum Grain {
    /// What every form of a plan tells.
    Common,
    /// Also empty objects, places in lists, and which object is replaced.
    Fine,
}

impl Fingerprint {
    /// `invocations` are those that the change sets off.
    pub fn of(change: &Change, invocations: &[&Change], secrets: &Secrets) -> Self {
        Self::take(change, invocations, secrets, None)
    }

    /// Of another change, looked at in the same way. It is for comparing, and must not be stored.
    pub fn retaken(&self, change: &Change, invocations: &[&Change], secrets: &Secrets) -> Self {
        Self::take(change, invocations, secrets, Some(self.blinds.clone()))
    }

    pub fn matches(&self, other: &Self) -> bool {
        let fine = self.fine_hash.as_ref().zip(other.fine_hash.as_ref());
        (self.version, &self.hash) == (other.version, &other.hash)
            && fine.is_none_or(|(own, other)| own == other)
    }

    fn take(
        change: &Change,
        invocations: &[&Change],
        secrets: &Secrets,
        blinds: Option<Blinds>,
    ) -> Self {
        let specimen = |grain| Specimen::new(change, invocations, secrets, grain);
        let common = specimen(Grain::Common);
        let blinds = blinds.unwrap_or_else(|| common.blinds());
        let fine_hash =
            (!is_printed(change)).then(|| specimen(Grain::Fine).fingerprint(blinds.clone()).hash);
        Self { fine_hash, ..common.fingerprint(blinds) }
    }
}

/// Whether two changes do the same, secrets included, as far as both of their forms tell.
pub fn make_the_same_edit(one: &Change, other: &Change) -> bool {
    let none = Secrets::default();
    let grain = if is_printed(one) || is_printed(other) { Grain::Common } else { Grain::Fine };
    let [own, others] = [one, other].map(|change| Specimen::new(change, &[], &none, grain));
    let mut blinds = Blinds::default();
    for (_, specimen) in
        [(one, &own), (other, &others)].into_iter().filter(|(change, _)| is_printed(change))
    {
        let Blinds { hidden, partly_hidden } = specimen.blinds();
        blinds.hidden.extend(hidden.into_iter().chain(partly_hidden));
    }
    own.fingerprint(blinds.clone()).hash == others.fingerprint(blinds).hash
}

/// The same, and also in what they leave unchanged.
pub fn are_equal(one: &Change, other: &Change) -> bool {
    let whole = |change: &Change| {
        let Sides { before, after, .. } = change.body.sides();
        [before, after].map(as_told)
    };
    make_the_same_edit(one, other)
        && (is_printed(one) || is_printed(other) || whole(one) == whole(other))
}

fn is_printed(change: &Change) -> bool {
    change.body.original().is_some()
}

/// Without marks, and with numbers as text, since a saved plan cannot always tell the two apart.
pub fn as_told(value: Value) -> Value {
    match value {
        Value::Secret(inner) | Value::Withheld(inner) => as_told(*inner),
        Value::Number(digits) => Value::String(digits),
        Value::List(elements) => Value::List(elements.into_iter().map(as_told).collect()),
        Value::Map(map) => {
            map.entries.into_iter().map(|(key, value)| (key, as_told(value))).collect()
        }
        other => other,
    }
}

/// A change made ready to have its fingerprint taken.
struct Specimen<'a> {
    heading: String,
    before: Value,
    after: Value,
    secrets: &'a Secrets,
    grain: Grain,
    replaces: bool,
}

impl<'a> Specimen<'a> {
    fn new(change: &Change, invocations: &[&Change], secrets: &'a Secrets, grain: Grain) -> Self {
        let Sides { mut before, mut after, caveat, .. } = change.body.sides();
        marks::spread(&mut before, &mut after, Value::withhold);
        let (mut before, mut after) =
            (normal(before, secrets, grain, 0), normal(after, secrets, grain, 0));
        let order = if let Action::Replace(how) = change.action {
            (how.creates_first(), how.keeps_old_object())
        } else {
            (false, false)
        };
        let moved_from = change.moved_from.as_ref().map_or("", |old| old.as_str());
        let mut heading = format!(
            "{} {} {} {} {moved_from}\n",
            change.action.name(),
            order.0,
            order.1,
            change.import.is_some()
        );
        heading.extend(
            invocations.iter().map(|invocation| format!("invokes {}\n", invocation.address)),
        );
        // Of an import that changes nothing, text tells only the `id` attribute.
        let import = change
            .import
            .as_ref()
            .filter(|_| change.action != Action::NoOp || grain == Grain::Fine);
        heading.extend(
            import
                .and_then(|import| Some(format!("from {}\n", *secrets.mask(import.id.as_ref()?)))),
        );
        // What was not read in full matches only the very same text.
        heading.extend(
            caveat.map(|_| {
                format!("partial {}\n", *secrets.mask(change.body.original().unwrap_or("")))
            }),
        );
        let id = |value: &Value| -> Value {
            entry(value, "id").map(|id| ("id".to_owned(), id.clone())).into_iter().collect()
        };
        match change.action {
            Action::Delete | Action::Forget => (before, after) = (id(&before), Value::Null),
            Action::NoOp if change.import.is_some() => (before, after) = (Value::Null, id(&after)),
            _ => {}
        }
        let replaces = matches!(change.action, Action::Replace(_));
        Self { heading, before, after, secrets, grain, replaces }
    }

    fn blinds(&self) -> Blinds {
        let (mut blinds, mut visible) = (Blinds::default(), BTreeSet::new());
        if !self.secrets.is_empty()
            || [&self.before, &self.after].iter().any(|side| side.any(&Value::is_hidden))
        {
            for side in [&self.before, &self.after] {
                self.survey(side, &mut Keys::new(), &mut blinds, &mut visible);
            }
        }
        let mixed = |path: &Keys| visible.contains(path) || blinds.partly_hidden.contains(path);
        let (partly, hidden): (BTreeSet<_>, _) =
            std::mem::take(&mut blinds.hidden).into_iter().partition(mixed);
        Blinds { hidden, partly_hidden: &partly | &blinds.partly_hidden }
    }

    fn survey(
        &self,
        value: &Value,
        path: &mut Keys,
        blinds: &mut Blinds,
        visible: &mut BTreeSet<Keys>,
    ) {
        let found = match value {
            Value::Null | Value::Unknown => return,
            Value::Map(map) => {
                for (key, inner) in &map.entries {
                    path.push(key.clone());
                    self.survey(inner, path, blinds, visible);
                    path.pop();
                }
                visible
            }
            Value::List(elements) => {
                return elements.iter().for_each(|inner| self.survey(inner, path, blinds, visible));
            }
            Value::String(text) => match self.secrets.redact(text) {
                None => visible,
                Some(rest) if rest == REDACTED => &mut blinds.hidden,
                Some(_) => &mut blinds.partly_hidden,
            },
            _ if value.is_hidden() => &mut blinds.hidden,
            _ => visible,
        };
        found.insert(path.clone());
    }

    fn fingerprint(&self, blinds: Blinds) -> Fingerprint {
        let mut writer = Writer {
            blinds: &blinds,
            secrets: self.secrets,
            grain: self.grain,
            path: Keys::new(),
            text: self.heading.clone(),
            attributes: Vec::new(),
        };
        writer.changes(&self.before, &self.after);
        if let Some(id) =
            entry(&self.before, "id").filter(|_| self.replaces && self.grain == Grain::Fine)
        {
            writer.path.push("id".to_owned());
            writer.line("of", id);
        }
        let hash = Sha256::digest(&writer.text)[..16]
            .iter()
            .fold(String::new(), |hex, byte| hex + &format!("{byte:02x}"));
        let attributes = writer.attributes;
        Fingerprint { version: VERSION, hash, fine_hash: None, attributes, blinds }
    }
}

/// Evens out what the forms spell differently: numbers, empty values, JSON in strings, the ends of
/// a text, and a lone block, which text shows without its list.
fn normal(value: Value, secrets: &Secrets, grain: Grain, depth: usize) -> Value {
    let inner = |value| normal(value, secrets, grain, depth + 1);
    match value {
        Value::Bool(flag) => Value::String(flag.to_string()),
        Value::Number(digits) => Value::String(digits),
        Value::Encoded { document, .. } => inner(*document),
        Value::String(text) => {
            let document = (depth < DEPTH_LIMIT && text.starts_with(['{', '[']))
                .then(|| Value::from_json(&text).ok())
                .flatten();
            match document {
                Some(document) if secrets.survive_in(&text, &document) => inner(document),
                Some(document) => Value::Withheld(Box::new(inner(document))),
                None if text.is_empty() => Value::Null,
                None if text.contains('\n') => {
                    Value::String(text.replace("\r\n", "\n").trim().to_owned())
                }
                None => Value::String(text),
            }
        }
        Value::Secret(hidden) | Value::Withheld(hidden) => match inner(*hidden) {
            Value::Null => Value::Null,
            hidden => Value::Withheld(Box::new(hidden)),
        },
        Value::List(elements) => {
            let mut elements: Vec<_> = elements.into_iter().map(inner).collect();
            match elements[..] {
                [] => Value::Null,
                [Value::Map(_) | Value::Null] => elements.remove(0),
                _ => Value::List(elements),
            }
        }
        Value::Map(Map { entries, .. }) => {
            let entries = entries
                .into_iter()
                .map(|(key, value)| (secrets.redact(&key).unwrap_or(key), inner(value)));
            let map = Map {
                entries: entries.filter(|(_, value)| *value != Value::Null).collect(),
                elided: 0,
            };
            match grain {
                _ if !map.entries.is_empty() => Value::Map(map),
                // An empty rule or selector often matches everything.
                Grain::Fine if depth > 0 => Value::String("{}".to_owned()),
                _ => Value::Null,
            }
        }
        other => other,
    }
}

fn entry<'v>(value: &'v Value, key: &str) -> Option<&'v Value> {
    if let Value::Map(map) = unmarked(value) { map.entries.get(key) } else { None }
}

fn unmarked(value: &Value) -> &Value {
    if let Value::Withheld(inner) = value { unmarked(inner) } else { value }
}

fn same(one: &Value, other: &Value) -> bool {
    match (unmarked(one), unmarked(other)) {
        (Value::Map(one), Value::Map(other)) => {
            one.entries.keys().eq(other.entries.keys())
                && one.entries.values().zip(other.entries.values()).all(|(a, b)| same(a, b))
        }
        (Value::List(one), Value::List(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| same(a, b))
        }
        (one, other) => one == other,
    }
}

/// Writes the text that is hashed: a line for each leaf that changes.
struct Writer<'a> {
    blinds: &'a Blinds,
    secrets: &'a Secrets,
    grain: Grain,
    path: Keys,
    text: String,
    attributes: Vec<String>,
}

impl Writer<'_> {
    fn is_blind_to(&self, value: &Value) -> bool {
        self.blinds.hidden.contains(&self.path)
            || value.is_hidden() && self.blinds.partly_hidden.contains(&self.path)
    }

    fn changes(&mut self, before: &Value, after: &Value) {
        if same(before, after) {
            return;
        }
        let is_container =
            |value: &Value| matches!(value, Value::Map(_) | Value::List(_) | Value::Null);
        match (unmarked(before), unmarked(after)) {
            _ if self.is_blind_to(before) || self.is_blind_to(after) => {
                self.line("hidden", &Value::Null)
            }
            (_, Value::Unknown) => self.line("unknown", &Value::Null),
            (old @ (Value::Map(_) | Value::Null), new @ (Value::Map(_) | Value::Null)) => {
                let maps = [old, new]
                    .into_iter()
                    .filter_map(|side| if let Value::Map(map) = side { Some(map) } else { None });
                for key in maps.flat_map(|map| map.entries.keys()).collect::<BTreeSet<_>>() {
                    self.path.push(key.clone());
                    self.changes(
                        entry(old, key).unwrap_or(&Value::Null),
                        entry(new, key).unwrap_or(&Value::Null),
                    );
                    self.path.pop();
                }
            }
            (old, new) if is_container(old) && is_container(new) => self.elements(old, new),
            _ => {
                self.line("from", before);
                self.line("to", after);
            }
        }
    }

    /// Equal elements are dropped, since text leaves them out. The others count whole.
    fn elements(&mut self, before: &Value, after: &Value) {
        fn elements(value: &Value) -> Vec<&Value> {
            match value {
                Value::List(elements) => {
                    elements.iter().filter(|e| !matches!(e, Value::Elided(_))).collect()
                }
                Value::Null => Vec::new(),
                lone => vec![lone],
            }
        }
        let (old, new): (Vec<_>, Vec<_>) = (elements(before), elements(after));
        let mut places: HashMap<Value, Vec<usize>> = HashMap::new();
        old.iter().enumerate().rev().for_each(|(at, element)| {
            places.entry(as_told((*element).clone())).or_default().push(at)
        });
        let partners: Vec<_> = new
            .iter()
            .map(|element| places.get_mut(&as_told((*element).clone())).and_then(Vec::pop))
            .collect();
        let kept: BTreeSet<_> = partners.iter().flatten().collect();
        let removed: Vec<_> =
            old.iter().enumerate().filter(|(at, _)| !kept.contains(at)).map(|(_, e)| *e).collect();
        let reordered = !partners.iter().flatten().is_sorted();
        let added: Vec<_> = new
            .iter()
            .zip(&partners)
            .filter(|(_, partner)| reordered || partner.is_none())
            .map(|(e, _)| *e)
            .collect();
        if self.grain == Grain::Fine {
            let _ = writeln!(self.text, "from {partners:?}");
        }
        match (&removed[..], &added[..]) {
            ([], [only @ Value::Map(_)]) => self.changes(&Value::Null, only),
            ([only @ Value::Map(_)], []) => self.changes(only, &Value::Null),
            _ => {
                removed.into_iter().for_each(|element| self.line("without", element));
                added.into_iter().for_each(|element| self.line("with", element));
            }
        }
    }

    fn line(&mut self, verb: &str, value: &Value) {
        self.attributes
            .extend(self.path.first().filter(|name| self.attributes.last() != Some(name)).cloned());
        self.text.extend(self.path.iter().map(|key| format!("{}:{key}", key.len())));
        self.text.extend([" ", verb, " "]);
        self.value(value);
        self.text.push('\n');
    }

    fn value(&mut self, value: &Value) {
        match unmarked(value) {
            Value::Null => {}
            _ if self.is_blind_to(value) => self.text.push('*'),
            Value::String(text) => {
                let redacted = self
                    .blinds
                    .partly_hidden
                    .contains(&self.path)
                    .then(|| self.secrets.redact(text))
                    .flatten();
                let text = redacted.as_ref().unwrap_or(text);
                let _ = write!(self.text, "{}:{text}", text.len());
            }
            Value::List(elements) => {
                self.text.push('[');
                for element in elements {
                    self.value(element);
                    self.text.push(',');
                }
                self.text.push(']');
            }
            Value::Map(map) => {
                self.text.push('{');
                for (key, inner) in &map.entries {
                    let _ = write!(self.text, "{}:{key}=", key.len());
                    self.path.push(key.clone());
                    self.value(inner);
                    self.path.pop();
                }
                self.text.push('}');
            }
            Value::Unknown => self.text.push('?'),
            _ => self.text.push('…'),
        }
    }
}
