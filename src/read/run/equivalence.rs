//! Decides whether two runs can be the same plan, perhaps in different formats.

use std::collections::{HashMap, HashSet};

use crate::plan::{Change, ChangeIdentity, ChangeKind, Section, Stack, Value, is_redacted_by_ci};

/// The elements of a longer list are not compared one with another.
const MAX_SEARCHED_LEN: usize = 32;

/// What every input format shows of a change.
#[derive(PartialEq, Eq, Hash)]
pub struct ListedChange<'a> {
    subject: Section,
    object: ChangeIdentity<'a>,
    kind: Option<ChangeKind>,
}

pub fn listed_change(change: &Change) -> ListedChange<'_> {
    let kind = change.kind().filter(|_| change.section != Section::Output);
    ListedChange { subject: change.section, object: change.identity(), kind }
}

/// The changes of `stack` that every input format lists.
pub fn listed(stack: &Stack) -> Vec<&Change> {
    let changes = stack.changes.iter().filter(|change| change.kind().is_some());
    changes.filter(|c| matches!(c.section, Section::Resource | Section::Output)).collect()
}

/// Whether `whole` has each change of `part`, with the same values as far as both show them.
pub fn covers(all: &[&Change], part: &[&Change]) -> bool {
    let known: HashMap<_, _> = all.iter().map(|change| (listed_change(change), change)).collect();
    part.iter()
        .all(|change| known.get(&listed_change(change)).is_some_and(|known| agree(known, change)))
}

fn agree(one: &Change, other: &Change) -> bool {
    let is_text = |change: &Change| change.is_from_text();
    let (text, other) = if is_text(one) { (one, other) } else { (other, one) };
    let is_one_form = is_text(text) == is_text(other);
    let (text, other) = (text.values.expose().parse(), other.values.expose().parse());
    if text.problem.is_some() || other.problem.is_some() {
        true
    } else if is_one_form {
        text == other
    } else {
        may_print(&other.before, &text.before) && may_print(&other.after, &text.after)
    }
}

/// Whether plan text may have printed `value` as `printed`. Plan text omits and reformats much, so
/// only a clear contradiction counts.
fn may_print(value: &Value, printed: &Value) -> bool {
    let is_clear =
        |text: &str| !text.trim().is_empty() && !text.contains('\n') && !is_redacted_by_ci(text);
    match (value, printed) {
        (Value::String(value), Value::String(printed)) => {
            !is_clear(value) || !is_clear(printed) || value.trim() == printed.trim()
        }
        (Value::Null | Value::Unknown, Value::String(printed)) => !is_clear(printed),
        (Value::Number(value), Value::Number(printed)) => {
            value.parse::<f64>().ok() == printed.parse().ok()
        }
        (Value::Bool(value), Value::Bool(printed)) => value == printed,
        (Value::String(json), Value::JsonEncoded { document, .. }) => {
            Value::from_json(json).is_ok_and(|value| may_print(&value, document))
        }
        (Value::Map(map), Value::Map(printed)) => printed
            .entries
            .iter()
            .all(|(key, printed)| may_print(map.entries.get(key).unwrap_or(&Value::Null), printed)),
        // A block is a list of one in JSON.
        (Value::List(blocks), Value::Map(_)) if blocks.len() == 1 => may_print(&blocks[0], printed),
        (Value::List(elements), Value::List(printed)) if elements.len() <= MAX_SEARCHED_LEN => {
            let is_among = |printed| elements.iter().any(|element| may_print(element, printed));
            elements.is_empty() || printed.iter().all(is_among)
        }
        (Value::List(elements), Value::List(printed)) => {
            let is_string = |value: &Value| matches!(value, Value::String(text) if is_clear(text));
            let known: HashSet<_> = elements.iter().collect();
            !elements.iter().all(is_string)
                || printed.iter().filter(|each| is_string(each)).all(|each| known.contains(each))
        }
        _ => true,
    }
}
