//! Decides whether two runs can be the same plan, perhaps in different formats.

use std::collections::{HashMap, HashSet};

use crate::plan::{Change, ChangeKind, ObjectRef, Section, Stack, Value, is_redacted_by_ci};

/// Up to this length, each printed element of a list is compared with every element of the value.
/// That takes quadratic time, so a longer list is checked only if it is all strings, with a set.
const MAX_PAIRWISE_LEN: usize = 32;

/// What every input format shows of a change, by which it is found in another run.
#[derive(PartialEq, Eq, Hash)]
pub struct EquivalenceKey<'a> {
    section: Section,
    identity: ObjectRef<'a>,
    /// `None` for an output. Plan text gives it only a diff symbol, which need not match its action
    /// in plan JSON.
    kind: Option<ChangeKind>,
}

impl<'a> EquivalenceKey<'a> {
    pub fn new(change: &'a Change) -> Self {
        let kind = change.kind().filter(|_| change.section != Section::Output);
        Self { section: change.section, identity: change.object_ref(), kind }
    }
}

/// The changes of `stack` that every input format lists.
pub fn listed_changes(stack: &Stack) -> Vec<&Change> {
    let changes = stack.changes.iter().filter(|change| change.kind().is_some());
    changes.filter(|c| matches!(c.section, Section::Resource | Section::Output)).collect()
}

/// Whether `whole` has each change of `part`, with the same values as far as both show them.
pub fn covers(whole: &[&Change], part: &[&Change]) -> bool {
    let known: HashMap<_, _> =
        whole.iter().map(|change| (EquivalenceKey::new(change), change)).collect();
    part.iter().all(|change| {
        known.get(&EquivalenceKey::new(change)).is_some_and(|known| values_agree(known, change))
    })
}

/// Whether two changes can have the same values. Values that are missing or do not parse contradict
/// nothing.
fn values_agree(one: &Change, other: &Change) -> bool {
    // If only one of the two is from plan text, it goes first.
    let (first, second) = if one.is_from_text() { (one, other) } else { (other, one) };
    let both_or_neither_text = first.is_from_text() == second.is_from_text();
    let (first, second) = (first.values.expose().parse(), second.values.expose().parse());
    if first.problem.is_some() || second.problem.is_some() {
        true
    } else if both_or_neither_text {
        first == second
    } else {
        could_print_as(&second.before, &first.before) && could_print_as(&second.after, &first.after)
    }
}

/// Whether plan text could show `value` as `printed`. Plan text omits and reformats much, so this
/// is false only for a certain contradiction.
fn could_print_as(value: &Value, printed: &Value) -> bool {
    // A string that is blank, has several lines or was redacted may be printed differently.
    let is_comparable =
        |text: &str| !text.trim().is_empty() && !text.contains('\n') && !is_redacted_by_ci(text);
    match (value, printed) {
        (Value::String(value), Value::String(printed)) => {
            !is_comparable(value) || !is_comparable(printed) || value.trim() == printed.trim()
        }
        (Value::Null | Value::Unknown, Value::String(printed)) => !is_comparable(printed),
        (Value::Number(value), Value::Number(printed)) => {
            value.parse::<f64>().ok() == printed.parse().ok()
        }
        (Value::Bool(value), Value::Bool(printed)) => value == printed,
        (Value::String(json), Value::JsonEncoded { document, .. }) => {
            Value::from_json(json).is_ok_and(|value| could_print_as(&value, document))
        }
        (Value::Map(map), Value::Map(printed)) => printed.entries.iter().all(|(key, printed)| {
            could_print_as(map.entries.get(key).unwrap_or(&Value::Null), printed)
        }),
        // A block is a list of one in JSON.
        (Value::List(blocks), Value::Map(_)) if blocks.len() == 1 => {
            could_print_as(&blocks[0], printed)
        }
        (Value::List(elements), Value::List(printed)) if elements.len() <= MAX_PAIRWISE_LEN => {
            let is_among =
                |printed| elements.iter().any(|element| could_print_as(element, printed));
            elements.is_empty() || printed.iter().all(is_among)
        }
        (Value::List(elements), Value::List(printed)) => {
            let is_comparable_string =
                |value: &Value| matches!(value, Value::String(text) if is_comparable(text));
            let known: HashSet<_> = elements.iter().collect();
            !elements.iter().all(is_comparable_string)
                || printed
                    .iter()
                    .filter(|each| is_comparable_string(each))
                    .all(|each| known.contains(each))
        }
        _ => true,
    }
}
