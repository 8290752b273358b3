//! Reads malformed plan JSON part by part, so that one odd entry does not cost the whole plan.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::value::MapDeserializer;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::schema::{BorrowedStr, Change, Document, Resource};
use crate::plan::Address;

/// A JSON object whose values are unparsed.
type Object<'a> = BTreeMap<String, &'a RawValue>;

/// The keys that name a resource in an entry without an `address`, as in the drift of Terraform
/// 1.0.
#[derive(Deserialize)]
struct AddressParts {
    #[serde(default)]
    module_address: String,
    #[serde(default)]
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    name: String,
    index: Option<Json>,
}

/// An output in the shape that Terraform's docs show, though no release writes it so.
#[derive(Deserialize)]
struct WrappedOutput<'a> {
    #[serde(borrow)]
    change: Change<'a>,
}

/// Reads as much of a document as possible, and returns a sentence on each part that could not be
/// read. `None` if the document is not an object, or one of its lists is not a list.
pub fn document(raw: &RawValue) -> Option<(Document<'_>, Vec<String>)> {
    let mut keys: Object = parse(raw)?;
    let mut salvage = Salvage::default();
    let changes = salvage.take_list(&mut keys, "resource_changes", Salvage::read_resource)?;
    let drift = salvage.take_list(&mut keys, "resource_drift", Salvage::read_resource)?;
    let deferred = salvage.take_list(&mut keys, "deferred_changes", Salvage::read_entry)?;
    let invocations = salvage.take_list(&mut keys, "action_invocations", Salvage::read_entry)?;
    let outputs = keys.remove("output_changes").and_then(|raw| salvage.read_outputs(raw));
    let mut document: Document = salvage.read_rest(keys)?;
    (document.resource_changes, document.resource_drift) = (changes, drift);
    (document.deferred_changes, document.action_invocations) = (deferred, invocations);
    document.output_changes = outputs;
    let sentence =
        |place: &String| format!("`{}` of the JSON cannot be read", place.escape_debug());
    Some((document, salvage.unread.iter().map(sentence).collect()))
}

/// Reads the parts of a document, and records those that fail.
#[derive(Default)]
struct Salvage {
    /// The places in the JSON that could not be read, such as `resource_changes[2].change`.
    unread: Vec<String>,
}

impl Salvage {
    /// Removes and reads the list under `key`. The inner `None` is for a missing list, and the
    /// outer one for a value that is no list.
    fn take_list<'a, T>(
        &mut self,
        keys: &mut Object<'a>,
        key: &str,
        read: fn(&mut Self, &'a RawValue, String) -> Option<T>,
    ) -> Option<Option<Vec<T>>> {
        let entries: Option<Vec<_>> = keys.remove(key).map_or(Some(None), parse)?;
        let read = |(at, entry)| read(self, entry, format!("{key}[{at}]"));
        Some(entries.map(|entries| entries.into_iter().enumerate().filter_map(read).collect()))
    }

    /// Parses `raw`, or records `place` as unread.
    fn read_entry<'a, T: Deserialize<'a>>(
        &mut self,
        raw: &'a RawValue,
        place: String,
    ) -> Option<T> {
        let entry = parse(raw);
        self.unread.extend(entry.is_none().then_some(place));
        entry
    }

    /// Reads one resource change. It is kept as long as its address can be read.
    fn read_resource<'a>(&mut self, raw: &'a RawValue, place: String) -> Option<Resource<'a>> {
        let keys: Object = self.read_entry(raw, place.clone())?;
        let address =
            keys.get("address").and_then(|raw| parse(raw)).or_else(|| address_from_parts(raw));
        let Some(address) = address else {
            self.unread.push(format!("{place}.address"));
            return None;
        };
        let change = self.read_change(keys.get("change").copied(), format!("{place}.change"));
        let mut read_string = |key| {
            let raw = keys.get(key)?;
            self.read_entry::<Option<String>>(raw, format!("{place}.{key}"))?
        };
        Some(Resource {
            address: address.into(),
            previous_address: read_string("previous_address"),
            deposed: read_string("deposed").map(Into::into),
            provider_name: read_string("provider_name").unwrap_or_default().into(),
            action_reason: read_string("action_reason"),
            change,
        })
    }

    /// Reads `output_changes`. An output is kept even if its change is malformed.
    fn read_outputs<'a>(&mut self, raw: &'a RawValue) -> Option<BTreeMap<String, Change<'a>>> {
        let outputs: Option<Object> = self.read_entry(raw, "output_changes".to_owned())?;
        let read = |(name, raw): (String, _)| {
            let wrapped = parse(raw).map(|output: WrappedOutput| output.change);
            let place = format!("output_changes.{name}");
            (name, wrapped.unwrap_or_else(|| self.read_change(Some(raw), place)))
        };
        Some(outputs?.into_iter().map(read).collect())
    }

    /// Reads a `change` object. Of a malformed one only the actions are kept, since its secrets may
    /// not be flagged.
    fn read_change<'a>(&mut self, raw: Option<&'a RawValue>, place: String) -> Change<'a> {
        raw.and_then(parse).unwrap_or_else(|| {
            self.unread.push(place);
            let actions = |keys: Object<'a>| parse::<Vec<BorrowedStr>>(keys.get("actions")?);
            let actions = raw.and_then(parse).and_then(actions).unwrap_or_default();
            Change { actions, ..Change::default() }
        })
    }

    /// Reads the remaining `keys` into a `T` whose fields are all optional. A key that does not fit
    /// is recorded and left out.
    fn read_rest<'a, T: Deserialize<'a>>(&mut self, mut keys: Object<'a>) -> Option<T> {
        let read = |keys: Object<'a>| T::deserialize(MapDeserializer::new(keys.into_iter())).ok();
        let is_malformed = |key: &String, raw: &mut _| read([(key.clone(), *raw)].into()).is_none();
        self.unread.extend(keys.extract_if(.., is_malformed).map(|(key, _)| key));
        read(keys)
    }
}

fn parse<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Option<T> {
    serde_json::from_str(raw.get()).ok()
}

/// The address of an entry that has only the parts of one.
fn address_from_parts(raw: &RawValue) -> Option<String> {
    let AddressParts { module_address, mode, kind, name, index } = parse(raw)?;
    let name = format!("{kind}.{name}");
    Some(Address::from_parts(&module_address, mode == "data", &name, index.as_ref()).to_string())
}
