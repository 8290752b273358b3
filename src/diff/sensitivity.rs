//! Handles values that are flagged as sensitive. A flag on either side of a change hides both
//! sides.

use super::{DiffNode, Edit, EditDetail, Scalar, Shape};
use crate::plan::Value;

/// Calls `hide` on each plain value that stands where the other side has a sensitive one.
pub fn propagate(before: &mut Value, after: &mut Value, hide: fn(&mut Value)) {
    match (before, after) {
        (Value::Sensitive(_), other) | (other, Value::Sensitive(_))
            if !other.is_hidden() && !matches!(other, Value::Null | Value::Unknown) =>
        {
            hide(other)
        }
        (Value::Map(before), Value::Map(after)) => {
            for (key, old) in &mut before.entries {
                if let Some(new) = after.entries.get_mut(key) {
                    propagate(old, new, hide);
                }
            }
        }
        (Value::List(before), Value::List(after)) => {
            // An equal tail is skipped, or an insertion would shift sensitivity onto other
            // elements.
            let equal = |(old, new): &(&Value, &Value)| old == new;
            let equal_tail_len =
                before.iter().rev().zip(after.iter().rev()).take_while(equal).count();
            let compared_len = before.len().min(after.len()) - equal_tail_len;
            for (old, new) in before.iter_mut().zip(after).take(compared_len) {
                propagate(old, new, hide);
            }
        }
        _ => {}
    }
}

/// The node for a value that is hidden on either side. It shows whether the content changes, and
/// nothing else.
pub fn masked_node(before: &Value, after: &Value) -> DiffNode {
    let is_flagged = |value: &Value| matches!(value, Value::Sensitive(_));
    let only_possibly_sensitive =
        !is_flagged(before) && !is_flagged(after) && (before.is_hidden() || after.is_hidden());
    let scalar = |value: &Value| match value.content() {
        Value::Null => Scalar::Null,
        Value::Unknown if is_flagged(value) => Scalar::UnknownSensitive,
        Value::Unknown => Scalar::Unknown,
        _ if only_possibly_sensitive => Scalar::PossiblySensitive,
        _ => Scalar::Sensitive,
    };
    let same_content = before.content() == after.content();
    let detail = match (is_flagged(before), is_flagged(after)) {
        (false, true) if same_content => Some(EditDetail::BecomesSensitive),
        (true, false) if same_content => Some(EditDetail::CeasesSensitive),
        _ => None,
    };
    let shape = Shape::Scalar { before: scalar(before), after: scalar(after) };
    DiffNode { detail, ..DiffNode::new(Edit::changed_if(!same_content || detail.is_some()), shape) }
}

/// `value` with every `Sensitive` and `PossiblySensitive` wrapper removed.
pub fn stripped(mut value: Value) -> Value {
    strip(&mut value);
    value
}

fn strip(value: &mut Value) {
    match value {
        Value::Sensitive(inner) | Value::PossiblySensitive(inner) => {
            *value = std::mem::take(inner);
            strip(value);
        }
        Value::List(elements) => elements.iter_mut().for_each(strip),
        Value::Map(map) => map.entries.values_mut().for_each(strip),
        _ => {}
    }
}
