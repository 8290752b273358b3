//! Tells whether a plan puts back what was changed outside the engine.

use super::loose::{differs, field, is_blank, keys_of_both};
use crate::plan::{Action, Change, Value};

/// Whether `change` undoes some of the `drift` of its object.
pub fn undoes_drift(change: &Change, drift: &Change) -> bool {
    is_recreated(change, drift) || {
        let (sides, drifted) = (change.values.expose().parse(), drift.values.expose().parse());
        !undone(change, &drifted.before, &sides.before, &sides.after).is_empty()
    }
}

/// Whether the object was deleted outside the engine, and is created again.
pub fn is_recreated(change: &Change, drift: &Change) -> bool {
    change.action == Action::Create && drift.action == Action::Delete
}

/// The attributes in which the plan overwrites drift. `applied` is the object as the last apply
/// left it, and `found` as the refresh found it.
pub fn undone(change: &Change, applied: &Value, found: &Value, planned: &Value) -> Vec<String> {
    let is_replaced = matches!(change.action, Action::Replace(_));
    let is_undone = |name: &str| {
        let [applied, found, planned] = [applied, found, planned].map(|object| field(object, name));
        // A replacement loses all that was added to the object, but does not happen for that.
        overwrites(applied, found, planned) && !(is_replaced && is_blank(planned))
    };
    // After an edit of `default_tags`, the AWS provider reports the old default as drift in `tags`.
    let has_all_tags = *field(applied, "tags_all") != Value::Null;
    let judged_by = |name| if name == "tags" && has_all_tags { "tags_all" } else { name };
    let names =
        keys_of_both(applied, found).filter(|name| is_undone(name) && is_undone(judged_by(name)));
    let applies = is_replaced || change.action == Action::Update;
    names.filter(|_| applies).cloned().collect()
}

fn overwrites(applied: &Value, found: &Value, planned: &Value) -> bool {
    match [applied, found, planned].map(Value::content) {
        [Value::Map(_) | Value::Null, Value::Map(_), Value::Map(_)] => keys_of_both(applied, found)
            .any(|key| overwrites(field(applied, key), field(found, key), field(planned, key))),
        [Value::List(applied), Value::List(found), Value::List(planned)] => {
            if let ([applied], [found], [planned]) = (&applied[..], &found[..], &planned[..]) {
                return overwrites(applied, found, planned);
            }
            let has = |list: &[Value], element| list.iter().any(|each| !differs(element, each));
            found.iter().any(|added| !has(applied, added) && !has(planned, added))
                || applied.iter().any(|removed| !has(found, removed) && has(planned, removed))
        }
        _ => differs(applied, found) && differs(found, planned),
    }
}
