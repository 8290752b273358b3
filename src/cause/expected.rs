//! Finds what is known of the strings that a plan leaves unknown.

use super::loose::{self, field};
use super::policies::DOCUMENT;
use crate::eval::{Data, Origins, Traced};
use crate::plan::{AttributePath, BeforeAfter, PathStep, Value};

/// The attributes for which the AWS provider has stored a hash, and not the text that it is given.
const HASHED: &[&str] = &["user_data"];

/// A string with `${…}` for each unknown part. It has yet to be masked.
pub struct Pattern {
    pub path: AttributePath,
    pub text: String,
    pub origins: Origins,
}

/// The patterns for the unknown values of a change whose block gives `arguments`.
pub fn patterns(arguments: &Traced, values: &BeforeAfter) -> Vec<Pattern> {
    let mut patterns = Vec::new();
    let unknown =
        arguments.entries().filter(|entry| loose::has_unknown(field(&values.after, entry.name())));
    for entry in unknown.filter(|entry| !HASHED.contains(&entry.name())) {
        let is_hidden = field(&values.before, entry.name()).any(&Value::is_hidden)
            && entry.value.as_collection().is_none();
        if !is_hidden && !values.after.is_hidden() {
            let path = &mut vec![PathStep::Key(entry.name().to_owned())];
            collect(&entry.value, field(&values.after, entry.name()), path, &mut patterns);
        }
    }
    patterns
}

fn collect(value: &Traced, planned: &Value, path: &mut AttributePath, found: &mut Vec<Pattern>) {
    let mut inside = |step, value: &Traced, planned| {
        path.push(step);
        collect(value, planned, path, found);
        path.pop();
    };
    match (&value.data, planned) {
        (Data::Collection(all), Value::Map(_)) if all.kind.has_keys() => {
            for entry in value.entries() {
                inside(
                    PathStep::Key(entry.name().to_owned()),
                    &entry.value,
                    field(planned, entry.name()),
                );
            }
        }
        (Data::Collection(all), Value::Map(_)) if all.entries.len() == 1 => {
            value.entries().for_each(|only| collect(&only.value, planned, path, found));
        }
        (Data::Collection(all), Value::List(elements))
            if !all.kind.has_keys() && all.entries.len() == elements.len() =>
        {
            // A set has its own order, so an element needs to be told by what is known of it.
            let entries: Vec<_> = value.entries().collect();
            for (at, element) in
                elements.iter().enumerate().filter(|(_, each)| loose::has_unknown(each))
            {
                let mut fitting = entries.iter().filter(|entry| {
                    !entry.value.is_wholly_known() && loose::fits(&entry.value, element)
                });
                let is_scalar = loose::is_unknown(element)
                    && elements.iter().all(|each| !matches!(each, Value::Map(_)));
                let entry = match (fitting.next(), fitting.next()) {
                    (Some(only), None) => Some(only),
                    _ => entries.get(at).filter(|entry| is_scalar && entry.value.is_unknown()),
                };
                entry.inspect(|entry| inside(PathStep::Index(at), &entry.value, element));
            }
        }
        (Data::Template(_) | Data::Unknown(_), Value::Unknown) => {
            // The name of a policy document is worth keeping too, since that can be rebuilt.
            let says_something = value.pieces().iter().any(|piece| match &piece.data {
                Data::Unknown(Some(address)) => address.contains(DOCUMENT),
                _ => piece.text().is_some_and(|text| !text.is_empty()),
            });
            if value.is_unknown() && says_something && value.all_origins().may_be_shown() {
                found.push(Pattern {
                    path: path.clone(),
                    text: value.pattern(),
                    origins: value.all_origins(),
                });
            }
        }
        _ => {}
    }
}
