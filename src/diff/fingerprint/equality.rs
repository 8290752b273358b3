//! Compares two changes that are both at hand. Nothing is stored, so their secrets can count.

use super::blinds::Blinds;
use super::specimen::{Grain, Specimen};
use super::writer::digest;
use crate::diff::Secrets;
use crate::plan::{Change, Value};

/// Whether two changes do the same, secrets included, as far as both of their forms tell.
pub fn make_the_same_edit(one: &Change, other: &Change) -> bool {
    let (grain, no_secrets) = (shared_grain(one, other), Secrets::default());
    let mut blinds = Blinds::default();
    let [one, other] = [one, other].map(|change| {
        let specimen = Specimen::new(change, change.body.sides(), &[], &no_secrets, grain);
        // Text lacks what it hides, so that cannot be compared.
        if Grain::finest(change) == Grain::Common {
            blinds.hide_wholly(Blinds::of(&specimen));
        }
        specimen
    });
    digest(&one, &blinds).hash == digest(&other, &blinds).hash
}

/// Whether they make the same edit and, unless one is text, also leave the same unchanged.
pub fn are_equal(one: &Change, other: &Change) -> bool {
    if !make_the_same_edit(one, other) {
        return false;
    }
    if shared_grain(one, other) == Grain::Common {
        return true;
    }
    let (one, other) = (one.body.sides(), other.body.sides());
    as_told(one.before) == as_told(other.before) && as_told(one.after) == as_told(other.after)
}

fn shared_grain(one: &Change, other: &Change) -> Grain {
    Grain::finest(one).min(Grain::finest(other))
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
