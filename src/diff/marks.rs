//! A mark on either side of a change hides both.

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
