//! The `causes` of a stack in `show --format json`.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use crate::cause::{CauseId, CauseKind, Causes};
use crate::plan::{ChangeId, Location};

/// One cause. The field names are JSON keys.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Cause<'a> {
    id: usize,
    kind: &'static str,
    title: &'a str,
    name: Option<&'a str>,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    end_line: Option<usize>,
    inferred: bool,
    mine: Option<bool>,
}

/// A line of a file.
#[derive(Serialize)]
pub struct Place<'a> {
    file: &'a Path,
    line: usize,
}

impl<'a> From<&'a Location> for Place<'a> {
    fn from(location: &'a Location) -> Self {
        Self { file: &location.file, line: location.line }
    }
}

/// The causes that the changes `ids` have.
pub fn of_changes<'a>(causes: &'a Causes, ids: &[ChangeId]) -> Vec<Cause<'a>> {
    let used: BTreeSet<_> = ids.iter().flat_map(|id| causes.ids_of(*id)).copied().collect();
    let entry = |id: CauseId| {
        let cause = &causes[id];
        Cause {
            id: id.number(),
            kind: cause.kind.name(),
            title: &cause.title,
            name: if let CauseKind::Variable(name) = &cause.kind { Some(name) } else { None },
            place: cause.location.as_ref().map(Place::from),
            end_line: cause.location.as_ref().map(|location| location.end_line),
            inferred: cause.is_inferred,
            mine: cause.is_mine.then_some(true),
        }
    };
    used.into_iter().map(entry).collect()
}
