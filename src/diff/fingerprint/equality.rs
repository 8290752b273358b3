//! Compares two versions of a change directly, for `--against` and `--since`. No hash is stored
//! here, so secrets are compared too.

use std::collections::BTreeSet;

use super::blinds::Blinds;
use super::specimen::{Grain, Specimen, entry, keys_of, unmarked};
use super::writer::{self, same};
use super::{Reviewed, hidden_edits};
use crate::diff::{Masked, Secrets, sensitivity};
use crate::plan::{Action, Change, Sides, Subject, Value};

/// The attributes that identify the object that a change is made to.
const IDENTITY: [&str; 3] = ["id", "arn", "name"];

/// The same change in two plans.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub changes: [&'a Change; 2],
    /// Whether both plans have the same input format. Only then can `0.1` be told from `"0.1"`,
    /// since a saved plan stores some fractions as strings.
    pub same_form: bool,
}

/// Whether two changes do the same, secrets included, as far as both input formats show.
pub fn make_the_same_edit(versions: Versions) -> bool {
    let [one, other] = versions.changes;
    differing_action(one, other).is_none()
        && differences(versions, &Secrets::default(), &[]).is_empty()
}

/// How two changes differ apart from their values, if they do.
pub fn differing_action(one: &Change, other: &Change) -> Option<&'static str> {
    let [own_id, other_id] = [one, other].map(|change| change.import.as_ref()?.id.as_ref());
    match (&one.action, &other.action) {
        (own, other) if own.name() != other.name() || own.destroys() != other.destroys() => {
            Some("its action")
        }
        // A targeted plan may lack the dependent that gave it `create_before_destroy`.
        (Action::Replace(own), Action::Replace(other))
            if own.creates_first() != other.creates_first() =>
        {
            Some("the order of its replacement")
        }
        _ if one.moved_from != other.moved_from => Some("where it moves from"),
        _ if one.import.is_some() != other.import.is_some()
            || own_id.zip(other_id).is_some_and(|(own, other)| own != other) =>
        {
            Some("what it imports")
        }
        _ => None,
    }
}

/// The paths at which two changes with the same action differ, such as `tags.Owner`. An attribute
/// that neither changes does not count, unless it identifies the object. A path ends at a secret.
pub fn differing_paths(versions: Versions, secrets: &Secrets) -> Vec<Masked<String>> {
    differences(versions, secrets, &IDENTITY).iter().map(|path| secrets.mask(path)).collect()
}

/// Whether two values are equal, ignoring sensitivity. `same_format` is as in `ChangePair`.
fn are_equal(one: &Value, other: &Value, same_form: bool) -> bool {
    let equal = |(one, other)| are_equal(one, other, same_form);
    match (unmarked(one), unmarked(other)) {
        (Value::Map(one), Value::Map(other)) => {
            one.entries.keys().eq(other.entries.keys())
                && one.entries.values().zip(other.entries.values()).all(equal)
        }
        (Value::List(one), Value::List(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(equal)
        }
        (Value::Number(digits), Value::String(text))
        | (Value::String(text), Value::Number(digits)) => {
            !same_form && digits == text && digits.parse::<i64>().is_err()
        }
        (one, other) => one == other,
    }
}

fn differences(versions: Versions, secrets: &Secrets, identity: &[&str]) -> BTreeSet<String> {
    let Versions { changes, same_form } = versions;
    if changes.iter().any(|change| Grain::finest(change) == Grain::Common) {
        return as_text_tells(changes);
    }
    let [one, other] = changes.map(|change| {
        let Sides { mut before, mut after, .. } = change.body.expose().sides();
        sensitivity::spread(&mut before, &mut after, Value::withhold);
        [before, after].map(|mut side| {
            secrets.maps.conceal_in_attributes(&mut side);
            side
        })
    });
    let action = &changes[0].action;
    let replaces = matches!(action, Action::Replace(_));
    let mut walk = Walk { same_form, replaces, found: BTreeSet::new() };
    let values = [&one[0], &one[1], &other[0], &other[1]];
    match action {
        _ if changes[0].subject == Subject::Output => walk.values("value", values),
        Action::Delete | Action::Forget | Action::NoOp => {}
        _ if keys_of(&values).is_empty() => walk.values("value", values),
        _ => walk.entries("", values),
    }
    let ends_object = replaces || matches!(action, Action::Delete | Action::Forget);
    for name in identity.iter().chain(ends_object.then_some(&"id")) {
        let [own, other] = [&one[0], &other[0]].map(|old| entry(old, name).unwrap_or(&Value::Null));
        if !are_equal(own, other, same_form) {
            walk.found.insert((*name).to_owned());
        }
    }
    walk.found
}

/// The attributes that differ, at the precision of plan text.
fn as_text_tells(changes: [&Change; 2]) -> BTreeSet<String> {
    let (mut blinds, secrets) = (Blinds::default(), &Secrets::default());
    let specimens = changes.map(|change| {
        let reviewed = Reviewed { change, invocations: &[], secrets, is_packed: false };
        let specimen = Specimen::new(reviewed, change.body.expose().sides(), Grain::Common);
        // Plan text does not hold the values that it hides, so those cannot be compared.
        if Grain::finest(change) == Grain::Common {
            blinds.hide_wholly(Blinds::of(&specimen));
        }
        specimen
    });
    let [one, other] = specimens.map(|specimen| writer::write(&specimen, &blinds));
    let names = one.by_attribute.keys().chain(other.by_attribute.keys());
    let mut found: BTreeSet<_> =
        names.filter(|name| one.of(name) != other.of(name)).cloned().collect();
    if changes.iter().all(|change| Grain::finest(change) == Grain::Common) {
        let [one, other] = changes.map(|change| hidden_edits(&change.body.expose().sides()));
        found.extend(one.symmetric_difference(&other).cloned());
    }
    if found.is_empty() && one.whole != other.whole {
        found.insert("its text".to_owned());
    }
    found
}

/// The old and the new value in one plan, then the old and the new value in the other.
type Four<'a> = [&'a Value; 4];

/// Walks the values of two versions of a change together, and collects the paths that differ.
struct Walk {
    same_form: bool,
    replaces: bool,
    found: BTreeSet<String>,
}

impl Walk {
    fn values(&mut self, path: &str, values: Four) {
        let [old, new, other_old, other_new] = values;
        let is_untouched = same(old, new) && same(other_old, other_new);
        // The new object of a replacement takes nothing from the old one, so the old value does not
        // count.
        let ignores_old = self.replaces && *unmarked(new) == Value::Unknown;
        let is_equal = are_equal(new, other_new, self.same_form)
            && (ignores_old || are_equal(old, other_old, self.same_form));
        if is_equal || is_untouched && !self.replaces {
            return;
        }
        let known = self.found.len();
        match values {
            _ if values.iter().all(|value| matches!(value, Value::Map(_))) => {
                return self.entries(&format!("{path}."), values);
            }
            [Value::Null, Value::Map(_), Value::Null, Value::Map(_)]
            | [Value::Map(_), Value::Null, Value::Map(_), Value::Null] => {
                self.entries(&format!("{path}."), values);
            }
            [Value::List(a), Value::List(b), Value::List(c), Value::List(d)]
                if [b, c, d].iter().all(|list| list.len() == a.len()) =>
            {
                for at in 0..a.len() {
                    self.values(&format!("{path}[{at}]"), [a, b, c, d].map(|list| &list[at]));
                }
                return;
            }
            _ => {}
        }
        if self.found.len() == known {
            self.found.insert(path.to_owned());
        }
    }

    fn entries(&mut self, prefix: &str, maps: Four) {
        for key in keys_of(&maps) {
            let (path, values) = (format!("{prefix}{key}"), maps.map(|map| entry(map, key)));
            let [old, new, other_old, other_new] = values.map(|value| value.is_some());
            // An attribute is never absent, only null. A key within one may be either.
            if !prefix.is_empty()
                && new != other_new
                && (self.replaces || old != new || other_old != other_new)
            {
                self.found.insert(path);
            } else {
                self.values(&path, values.map(|value| value.unwrap_or(&Value::Null)));
            }
        }
    }
}
