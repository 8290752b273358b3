//! Decodes the values and attribute paths of a saved plan. They are MessagePack, and are decoded
//! without the provider's schema.

use rmpv::ValueRef;
use serde_json::Value as Json;
use serde_json::value::Index;

use super::proto::{self, DynamicValue};
use crate::plan::{AttributePath, PathStep, Value};

/// How deeply a value may nest. The decoder counts two levels for each list or map.
const DEPTH_LIMIT: usize = 256;

/// Decodes a value. `None` if it is damaged or too deep.
pub fn value(packed: &DynamicValue) -> Option<Value> {
    let decoded =
        rmpv::decode::value_ref::read_value_ref_with_max_depth(&mut &packed.bytes[..], DEPTH_LIMIT);
    Some(convert(decoded.ok()?, &Json::Null))
}

/// Decodes an attribute path. A step that is a set's element cannot be followed, so the path ends
/// at the set.
pub fn path(path: &proto::Path) -> AttributePath {
    let step = |step: &proto::Step| match (&step.attribute, step.key.as_ref().and_then(value)) {
        (Some(name), _) => Some(PathStep::Key(name.clone())),
        (None, Some(Value::String(key))) => Some(PathStep::Key(key)),
        (None, Some(Value::Number(index))) => index.parse().ok().map(PathStep::Index),
        _ => None,
    };
    path.steps.iter().map_while(step).collect()
}

/// Converts a decoded value. `cty_type` is its type in JSON, such as `["list", "number"]`, or null
/// if none was stored. Only the type tells `0.1` from `"0.1"`, since both may be stored as strings.
fn convert(packed: ValueRef, cty_type: &Json) -> Value {
    match packed {
        ValueRef::Nil => Value::Null,
        ValueRef::Boolean(boolean) => Value::Bool(boolean),
        ValueRef::Integer(number) => Value::Number(number.to_string()),
        ValueRef::F32(number) => Value::Number(number.to_string()),
        ValueRef::F64(number) => Value::Number(number.to_string()),
        ValueRef::String(text) => {
            let text = String::from_utf8_lossy(text.as_bytes()).into_owned();
            if cty_type == "number" { Value::Number(text) } else { Value::String(text) }
        }
        // An unknown value's payload is dropped. It may hold a known prefix, which can be a secret.
        ValueRef::Ext(..) | ValueRef::Binary(_) => Value::Unknown,
        ValueRef::Array(mut elements) => match elements[..] {
            // A value of no fixed type is stored after its type.
            [ValueRef::Binary(cty_type), ref inner] => {
                // Parsing the type takes as long as all the rest, and is seldom needed.
                let cty_type =
                    has_numeric_string(inner).then(|| serde_json::from_slice(cty_type).ok());
                convert(elements.swap_remove(1), &cty_type.flatten().unwrap_or_default())
            }
            _ => {
                let elements = elements.into_iter().enumerate();
                Value::List(
                    elements.map(|(at, each)| convert(each, member_type(cty_type, at))).collect(),
                )
            }
        },
        ValueRef::Map(entries) => {
            let entry = |(key, value)| {
                let ValueRef::String(key) = key else { return None };
                let key = key.into_string()?;
                let value = convert(value, member_type(cty_type, &key));
                Some((key, value))
            };
            entries.into_iter().filter_map(entry).collect()
        }
    }
}

/// Whether `packed` holds a string that may stand for a number.
fn has_numeric_string(packed: &ValueRef) -> bool {
    match packed {
        ValueRef::String(text) => text.as_str().is_some_and(|text| text.parse::<f64>().is_ok()),
        ValueRef::Array(elements) => elements.iter().any(has_numeric_string),
        ValueRef::Map(entries) => entries.iter().any(|(_, value)| has_numeric_string(value)),
        _ => false,
    }
}

/// The type of one `member` of a value of type `cty_type`. An object or a tuple has a type for each
/// member, and other collections have one for all.
fn member_type(cty_type: &Json, member: impl Index) -> &Json {
    if cty_type[0] == "object" || cty_type[0] == "tuple" {
        &cty_type[1][member]
    } else {
        &cty_type[1]
    }
}
