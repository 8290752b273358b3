//! Compares the same change in two plans directly, for `--against` and `--since`. No hash is
//! stored here, so secrets are compared too.

use std::collections::BTreeSet;

use super::encode::{self, equal_ignoring_sensitivity};
use super::normalize::{NormalizedChange, Precision, entry, keys_of, unwrapped};
use super::redacted::RedactedPaths;
use super::{FingerprintInput, attributes_with_unprinted_edits};
use crate::diff::{Masked, Secrets, sensitivity};
use crate::plan::{Action, BeforeAfter, Change, Section, Value};

/// The attributes that identify the object that a change is made to.
const IDENTITY_ATTRIBUTES: [&str; 3] = ["id", "arn", "name"];

/// The same change in two plans.
#[derive(Clone, Copy)]
pub struct ChangePair<'a> {
    pub changes: [&'a Change; 2],
    /// Whether both plans have the same input format. Only then can `0.1` be told from `"0.1"`,
    /// since a saved plan stores some fractions as strings.
    pub same_format: bool,
}

/// What the first change of a pair may have where the second has an unknown value.
#[derive(Clone, Copy, PartialEq)]
enum Unknowns {
    MustStay,
    MayBecomeKnown,
}

/// Whether two changes do the same, secrets included, as far as both input formats show.
pub fn make_the_same_edit(pair: ChangePair) -> bool {
    let [one, other] = pair.changes;
    differing_action(one, other).is_none()
        && differences(pair, &Secrets::default(), &[], Unknowns::MustStay).is_empty()
}

/// Whether the first change is the second, except that values which were unknown may now be known.
pub fn has_only_become_known(pair: ChangePair) -> bool {
    let [later, earlier] = pair.changes;
    differing_action(later, earlier).is_none()
        && differences(pair, &Secrets::default(), &IDENTITY_ATTRIBUTES, Unknowns::MayBecomeKnown)
            .is_empty()
}

/// How two changes differ apart from their values, if they do.
pub fn differing_action(one: &Change, other: &Change) -> Option<&'static str> {
    let [our_id, other_id] = [one, other].map(|change| change.import.as_ref()?.id.as_ref());
    match (&one.action, &other.action) {
        (ours, other) if ours.name() != other.name() || ours.destroys() != other.destroys() => {
            Some("its action")
        }
        // A targeted plan may lack the dependent that gave it `create_before_destroy`.
        (Action::Replace(ours), Action::Replace(other))
            if ours.creates_first() != other.creates_first() =>
        {
            Some("the order of its replacement")
        }
        _ if one.moved_from != other.moved_from => Some("where it moves from"),
        _ if one.import.is_some() != other.import.is_some()
            || our_id.zip(other_id).is_some_and(|(ours, other)| ours != other) =>
        {
            Some("what it imports")
        }
        _ => None,
    }
}

/// The paths at which two changes with the same action differ, such as `tags.Owner`. An attribute
/// that neither changes does not count, unless it identifies the object. A path ends at a secret.
pub fn differing_paths(pair: ChangePair, secrets: &Secrets) -> Vec<Masked<String>> {
    let paths = differences(pair, secrets, &IDENTITY_ATTRIBUTES, Unknowns::MustStay);
    paths.iter().map(|path| secrets.mask(path)).collect()
}

/// Whether two values are equal, ignoring sensitivity. `same_format` is as in `ChangePair`.
fn are_equal(one: &Value, other: &Value, same_format: bool) -> bool {
    let equal = |(one, other)| are_equal(one, other, same_format);
    match (unwrapped(one), unwrapped(other)) {
        (Value::Map(one), Value::Map(other)) => {
            one.entries.keys().eq(other.entries.keys())
                && one.entries.values().zip(other.entries.values()).all(equal)
        }
        (Value::List(one), Value::List(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(equal)
        }
        // Across formats, `0.1` equals `"0.1"`. An integer never equals a string.
        (Value::Number(digits), Value::String(text))
        | (Value::String(text), Value::Number(digits)) => {
            !same_format && digits == text && digits.parse::<i64>().is_err()
        }
        (one, other) => one == other,
    }
}

/// The unmasked paths at which the two changes differ. The old values of `identity_attributes` are
/// compared even if neither change edits them.
fn differences(
    pair: ChangePair,
    secrets: &Secrets,
    identity_attributes: &[&str],
    unknowns: Unknowns,
) -> BTreeSet<String> {
    let ChangePair { changes, same_format } = pair;
    if changes.iter().any(|change| Precision::highest(change) == Precision::Common) {
        return differences_at_text_precision(changes);
    }
    let [mut one, other] = changes.map(|change| {
        let BeforeAfter { mut before, mut after, .. } = change.values.expose().parse();
        sensitivity::propagate(&mut before, &mut after, Value::set_possibly_sensitive);
        [before, after].map(|mut side| {
            secrets.maps.hide_in_attributes(&mut side);
            side
        })
    });
    if unknowns == Unknowns::MayBecomeKnown {
        copy_unknowns(&other[1], &mut one[1]);
    }
    let action = &changes[0].action;
    let replaces = matches!(action, Action::Replace(_));
    let mut differ = PathDiffer { same_format, replaces, found: BTreeSet::new() };
    let values = [&one[0], &one[1], &other[0], &other[1]];
    match action {
        _ if changes[0].section == Section::Output => differ.compare_values("value", values),
        // These set no values. Only the identity of the object counts, which is compared below.
        Action::Delete | Action::Forget | Action::NoOp => {}
        // Without any attribute to name, the values are compared whole.
        _ if keys_of(&values).is_empty() => differ.compare_values("value", values),
        _ => differ.compare_entries("", values),
    }
    let removes_object = replaces || matches!(action, Action::Delete | Action::Forget);
    for name in identity_attributes.iter().chain(removes_object.then_some(&"id")) {
        let [ours, other] =
            [&one[0], &other[0]].map(|old| entry(old, name).unwrap_or(&Value::Null));
        if !are_equal(ours, other, same_format) {
            differ.found.insert((*name).to_owned());
        }
    }
    differ.found
}

/// Makes `later` unknown wherever `earlier` is.
fn copy_unknowns(earlier: &Value, later: &mut Value) {
    match (unwrapped(earlier), later) {
        (Value::Unknown, later) => *later = Value::Unknown,
        (earlier, Value::Sensitive(later) | Value::PossiblySensitive(later)) => {
            copy_unknowns(earlier, later)
        }
        (Value::Map(earlier), Value::Map(later)) => {
            for (key, earlier) in &earlier.entries {
                later.entries.get_mut(key).into_iter().for_each(|v| copy_unknowns(earlier, v));
            }
        }
        (Value::List(earlier), Value::List(later)) => {
            earlier.iter().zip(later).for_each(|(earlier, later)| copy_unknowns(earlier, later))
        }
        _ => {}
    }
}

/// The attributes that differ, at the precision of plan text.
fn differences_at_text_precision(changes: [&Change; 2]) -> BTreeSet<String> {
    let (mut redacted, secrets) = (RedactedPaths::default(), &Secrets::default());
    let normalized_changes = changes.map(|change| {
        let input = FingerprintInput { change, invocations: &[], secrets, is_saved_plan: false };
        let normalized =
            NormalizedChange::new(input, change.values.expose().parse(), Precision::Common);
        // Plan text does not hold the values that it hides, so those cannot be compared.
        if Precision::highest(change) == Precision::Common {
            redacted.hide_fully(RedactedPaths::new(&normalized));
        }
        normalized
    });
    let [one, other] =
        normalized_changes.map(|normalized| encode::hash_input(&normalized, &redacted));
    let names = one.by_attribute.keys().chain(other.by_attribute.keys());
    let mut found: BTreeSet<_> =
        names.filter(|name| one.text_of(name) != other.text_of(name)).cloned().collect();
    if changes.iter().all(|change| Precision::highest(change) == Precision::Common) {
        let [one, other] =
            changes.map(|change| attributes_with_unprinted_edits(&change.values.expose().parse()));
        found.extend(one.symmetric_difference(&other).cloned());
    }
    // The difference is in no attribute, such as in text that could not be parsed.
    if found.is_empty() && one.all != other.all {
        found.insert("its text".to_owned());
    }
    found
}

/// The old and the new value in one plan, then the old and the new value in the other.
type FourValues<'a> = [&'a Value; 4];

/// Walks the values of a change in two plans together, and collects the paths that differ.
struct PathDiffer {
    same_format: bool,
    replaces: bool,
    found: BTreeSet<String>,
}

impl PathDiffer {
    fn compare_values(&mut self, path: &str, values: FourValues) {
        let [old, new, other_old, other_new] = values;
        let is_unchanged_in_both = equal_ignoring_sensitivity(old, new)
            && equal_ignoring_sensitivity(other_old, other_new);
        // The new object of a replacement takes nothing from the old one, so the old value does not
        // count.
        let ignores_old = self.replaces && *unwrapped(new) == Value::Unknown;
        let is_equal = are_equal(new, other_new, self.same_format)
            && (ignores_old || are_equal(old, other_old, self.same_format));
        // An update leaves an unchanged value alone, but a replacement sets it on the new object.
        if is_equal || is_unchanged_in_both && !self.replaces {
            return;
        }
        let found_before = self.found.len();
        match values {
            _ if values.iter().all(|value| matches!(value, Value::Map(_))) => {
                return self.compare_entries(&format!("{path}."), values);
            }
            [Value::Null, Value::Map(_), Value::Null, Value::Map(_)]
            | [Value::Map(_), Value::Null, Value::Map(_), Value::Null] => {
                self.compare_entries(&format!("{path}."), values);
            }
            [Value::List(a), Value::List(b), Value::List(c), Value::List(d)]
                if [b, c, d].iter().all(|list| list.len() == a.len()) =>
            {
                for at in 0..a.len() {
                    self.compare_values(
                        &format!("{path}[{at}]"),
                        [a, b, c, d].map(|list| &list[at]),
                    );
                }
                return;
            }
            _ => {}
        }
        // The values differ, but no path inside them says where.
        if self.found.len() == found_before {
            self.found.insert(path.to_owned());
        }
    }

    fn compare_entries(&mut self, prefix: &str, maps: FourValues) {
        for key in keys_of(&maps) {
            let (path, values) = (format!("{prefix}{key}"), maps.map(|map| entry(map, key)));
            let [in_old, in_new, in_other_old, in_other_new] = values.map(|value| value.is_some());
            // At the top level, an absent attribute is the same as null. Further down it is not, so
            // a key that only one of the new values has is a difference, unless neither update adds
            // or removes it.
            if !prefix.is_empty()
                && in_new != in_other_new
                && (self.replaces || in_old != in_new || in_other_old != in_other_new)
            {
                self.found.insert(path);
            } else {
                self.compare_values(&path, values.map(|value| value.unwrap_or(&Value::Null)));
            }
        }
    }
}
