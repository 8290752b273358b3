//! Converts a value to the `type` of a variable, which fills in optional attributes.

use super::access::{fall_back, to_key, to_set};
use super::syntax::{Expr, Op};
use super::{Data, Entry, Kind, Scope, Traced};

impl Scope<'_> {
    pub fn convert(&self, value: Traced, to: &Expr) -> Traced {
        let (name, inner) = match (&to.op, to.args.first()) {
            (Op::Name(name), _) => return to_primitive(value, name),
            (Op::Call { name, .. }, Some(inner)) if value.as_collection().is_some() => {
                (name, inner)
            }
            _ => return value,
        };
        let each = || {
            let convert = |entry: Entry| Entry { value: self.convert(entry.value, inner), ..entry };
            value.entries().map(convert).collect::<Vec<_>>()
        };
        let converted = match name.as_str() {
            "list" => Traced::collection(Kind::List, each(), value.shape()),
            "map" => Traced::collection(Kind::Map, each(), value.shape()),
            "set" => to_set(each(), value.shape()),
            "object" => {
                let attributes = inner.args.iter().filter_map(|each| self.attribute(&value, each));
                Traced::collection(Kind::Map, attributes.collect(), Default::default())
            }
            _ => return value,
        };
        Traced { alternative: value.alternative, ..converted }
    }

    /// The attribute of `object` that an entry of `object({…})` declares.
    fn attribute(&self, object: &Traced, declared: &Expr) -> Option<Entry> {
        let (name, declared) = (declared.key()?, declared.value());
        let (to, default) = match &declared.op {
            Op::Call { name, .. } if name == "optional" => {
                (declared.args.first()?, declared.args.get(1))
            }
            _ => (declared, None),
        };
        let given =
            object.as_collection()?.get(name).map(|e| e.value.clone().through(&object.origins));
        let value = match given {
            Some(given) if !given.is_null() || default.is_none() => given,
            given => {
                let why = given.map_or_else(|| object.shape().lacking(name), |null| null.origins);
                fall_back(default.map(|default| self.value(default)).unwrap_or_default(), &why)
            }
        };
        Some(Entry::named(name, self.convert(value, to)))
    }
}

/// `value` as a `string`, a `number` or a `bool`. It is left alone if it cannot be converted.
pub fn to_primitive(value: Traced, type_name: &str) -> Traced {
    let data = match type_name {
        "string" => return to_key(value.clone()).unwrap_or(value),
        "number" if value.is_string() => value.number().map(Data::number),
        "bool" if value.is_string() => value.bool().map(Data::Bool),
        _ => None,
    };
    data.map_or_else(|| value.clone(), |data| Traced::new(data, value.all_origins()))
}

/// Whether `values` hold both strings and numbers or bools, at any depth. Where the engines need one
/// type, they turn those into strings, which is not done here.
pub fn has_mixed_types<'a>(values: impl IntoIterator<Item = &'a Traced>) -> bool {
    let (mut pending, mut has_string, mut has_other) = (Vec::from_iter(values), false, false);
    while let Some(value) = pending.pop().filter(|_| !(has_string && has_other)) {
        has_string |= value.is_string();
        has_other |= matches!(value.data, Data::Number(_) | Data::Bool(_));
        pending.extend(
            value
                .as_collection()
                .into_iter()
                .flat_map(|all| &all.entries)
                .map(|entry| &entry.value),
        );
    }
    has_string && has_other
}
