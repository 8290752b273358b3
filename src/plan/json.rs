//! Converts between JSON and `Value`. JSON is deserialized straight into a `Value`, since going
//! through `serde_json::Value` would build every object twice.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

use super::{Map, Value};

/// `serde_json` hands over the digits of a fraction or a long number as a map with this one key.
const NUMBER: &str = "$serde_json::private::Number";

impl Value {
    /// The value as JSON, with secrets in the clear. What is not known becomes null.
    pub(super) fn to_json(&self) -> Json {
        match self {
            Self::Bool(flag) => Json::Bool(*flag),
            Self::Number(digits) => digits.parse().map_or(Json::Null, Json::Number),
            Self::String(text) => Json::String(text.clone()),
            Self::List(elements) => elements.iter().map(Self::to_json).collect(),
            Self::Map(map) => {
                map.entries.iter().map(|(key, value)| (key, value.to_json())).collect()
            }
            Self::Sensitive(inner) | Self::PossiblySensitive(inner) => inner.to_json(),
            _ => Json::Null,
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number.to_string()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::String(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let elements = std::iter::from_fn(|| access.next_element().transpose());
        elements.collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut map = Map::default();
        while let Some(key) = access.next_key::<String>()? {
            if key == NUMBER && map.entries.is_empty() {
                return access.next_value().map(Value::Number);
            }
            map.entries.insert(key, access.next_value()?);
        }
        Ok(Value::Map(map))
    }
}

#[cfg(test)]
mod tests {
    use super::Value;

    #[test]
    fn a_number_keeps_its_digits() {
        for digits in ["7", "-7", "0.10", "123456789012345678901234567890"] {
            assert_eq!(Value::from_json(digits).unwrap(), Value::Number(digits.to_owned()));
        }
    }
}
