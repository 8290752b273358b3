//! Logs in which the engine's text is a quoted field: JSON lines, `msg="…"`, a web hook's body.

use serde_json::{Map, Value as Json};

use super::strands::{Strand, Strands};
use crate::plan::closing_quote;
use crate::read::anchor::Anchor;
use crate::read::text::Lines;

/// Fields that name the writer of a record, the best first.
const WRITERS: &[&str] = &[
    "prefix",
    "working-dir",
    "unit",
    "stack",
    "project",
    "module",
    "dir",
    "container_name",
    "service",
];

type Record = Map<String, Json>;

/// One strand for each writer, if the unclaimed lines are records with the engine's text in them.
pub fn unpack(text: &str, unclaimed: &[&str]) -> Option<Vec<Strand>> {
    let holds_anchor = |text: &str| Anchor::find(text).is_some() || text.contains("\x1b[");
    let mut fields: Vec<String> = Vec::new();
    let (mut records, mut ended) = (0, 0);
    for record in unclaimed.iter().filter_map(|line| record(line)) {
        for (key, value) in &record {
            fields.extend(
                (!fields.contains(key) && value.as_str().is_some_and(holds_anchor))
                    .then(|| key.clone()),
            );
        }
        records += messages(&record, &fields).count();
        ended += messages(&record, &fields).filter(|message| message.ends_with('\n')).count();
    }
    // A lone record is more likely a whole document, with plans at any depth.
    (records > 2).then_some(())?;
    // Either a record is a line, or it is a chunk that brings its own line ends.
    let chunked = ended * 2 > records;
    let mut strands = Strands::default();
    for line in Lines::new(text) {
        let Some(record) = record(line).filter(|record| messages(record, &fields).next().is_some())
        else {
            strands.of(None).extend([line, "\n"]);
            continue;
        };
        let writer =
            WRITERS.iter().find_map(|key| record.get(*key)?.as_str()).filter(|name| *name != ".");
        for message in messages(&record, &fields) {
            strands
                .of(writer)
                .extend([message, if chunked || message.ends_with('\n') { "" } else { "\n" }]);
        }
    }
    Some(strands.list)
}

fn messages<'a>(record: &'a Record, fields: &[String]) -> impl Iterator<Item = &'a str> {
    fields.iter().filter_map(|field| record.get(field)?.as_str())
}

fn record(line: &str) -> Option<Record> {
    let line = line.trim();
    if line.starts_with('{') {
        return serde_json::from_str(line.trim_end_matches(',')).ok();
    }
    let first_key = line[..line.find('=')?].rfind(' ').map_or(0, |space| space + 1);
    line.contains("msg=\"").then(|| key_values(&line[first_key..]))?
}

/// `key=value key="quoted value"`
fn key_values(mut line: &str) -> Option<Record> {
    let mut record = Record::new();
    while let Some((key, rest)) =
        line.trim_start().split_once('=').filter(|(key, _)| !key.contains(' '))
    {
        let end = match rest.strip_prefix('"') {
            Some(quoted) => closing_quote(quoted)? + 2,
            None => rest.find(' ').unwrap_or(rest.len()),
        };
        let quoted = serde_json::from_str(&rest[..end].replace(r"\x1b", r"\u001b"))
            .ok()
            .filter(Json::is_string);
        record.insert(
            key.to_owned(),
            quoted.unwrap_or_else(|| rest[..end].trim_matches(['[', ']']).into()),
        );
        line = &rest[end..];
    }
    line.trim().is_empty().then_some(record)
}
