//! A mark on either side of a change hides both.

use super::compare::changed_if;
use super::{Node, Remark, Scalar, Shape};
use crate::plan::Value;

/// Calls `hide` on each unmarked value that stands where the other side has a secret.
pub fn spread(before: &mut Value, after: &mut Value, hide: fn(&mut Value)) {
    match (before, after) {
        (Value::Secret(_), other) | (other, Value::Secret(_))
            if !other.is_hidden() && !matches!(other, Value::Null | Value::Unknown) =>
        {
            hide(other)
        }
        (Value::Map(before), Value::Map(after)) => {
            for (key, old) in &mut before.entries {
                if let Some(new) = after.entries.get_mut(key) {
                    spread(old, new, hide);
                }
            }
        }
        (Value::List(before), Value::List(after)) => {
            // Without their common tail, so that an insertion does not shift marks onto others.
            let equal = |(old, new): &(&Value, &Value)| old == new;
            let tail = before.iter().rev().zip(after.iter().rev()).take_while(equal).count();
            let facing = before.len().min(after.len()) - tail;
            for (old, new) in before.iter_mut().zip(after).take(facing) {
                spread(old, new, hide);
            }
        }
        _ => {}
    }
}

/// Tells whether hidden content changes, and nothing of what it is.
pub fn hidden(before: &Value, after: &Value) -> Node {
    let content = |value| match value {
        &Value::Secret(ref inner) | &Value::Withheld(ref inner) => &**inner,
        plain => plain,
    };
    let is_secret = |value: &Value| matches!(value, Value::Secret(_));
    let withheld = |value: &Value| matches!(value, Value::Withheld(_));
    let merely_withheld =
        !is_secret(before) && !is_secret(after) && (withheld(before) || withheld(after));
    let scalar = |value| match content(value) {
        Value::Null => Scalar::Null,
        Value::Unknown if is_secret(value) => Scalar::UnknownSecret,
        Value::Unknown => Scalar::Unknown,
        _ if merely_withheld => Scalar::Withheld,
        _ => Scalar::Secret,
    };
    let same_content = content(before) == content(after);
    let remark = match (is_secret(before), is_secret(after)) {
        (false, true) if same_content => Some(Remark::BecomesSensitive),
        (true, false) if same_content => Some(Remark::CeasesSensitive),
        _ => None,
    };
    let shape = Shape::Scalar { before: scalar(before), after: scalar(after) };
    Node { remark, ..Node::new(changed_if(!same_content || remark.is_some()), shape) }
}

/// Takes every mark off.
pub fn strip(value: &mut Value) {
    match value {
        Value::Secret(inner) | Value::Withheld(inner) => {
            *value = std::mem::take(inner);
            strip(value);
        }
        Value::List(elements) => elements.iter_mut().for_each(strip),
        Value::Map(map) => map.entries.values_mut().for_each(strip),
        _ => {}
    }
}
