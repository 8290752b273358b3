//! Extracts plans from structured logs, where Terraform's output is a field of each record: JSON
//! lines, or `msg="…"`.

use serde_json::{Map, Value as Json};

use super::streams::{LogStream, LogStreams};
use crate::plan::closing_quote;
use crate::read::anchor;
use crate::read::text::Lines;

/// The fields that name the stream of a record, the best first.
const STREAM_FIELDS: &[&str] = &[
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

/// Splits `text` into one stream for each name. `None` unless the `unparsed` lines are records that
/// hold Terraform's output.
pub fn unpack(text: &str, unparsed: &[&str]) -> Option<Vec<LogStream>> {
    let mut fields: Vec<String> = Vec::new();
    let (mut records, mut ended) = (0, 0);
    for record in unparsed.iter().filter_map(|line| record(line)) {
        for (key, value) in &record {
            if !fields.contains(key) && value.as_str().is_some_and(anchor::is_in) {
                fields.push(key.clone());
            }
        }
        records += messages(&record, &fields).count();
        ended += messages(&record, &fields).filter(|message| message.ends_with('\n')).count();
    }
    // One or two records are more likely whole documents with a plan at any depth, which `quoted`
    // handles.
    if records <= 2 {
        return None;
    }
    // Either a record is a line, or it is a chunk that brings its own line ends.
    let chunked = ended * 2 > records;
    let mut streams = LogStreams::default();
    for line in Lines::new(text) {
        let Some(record) = record(line).filter(|record| messages(record, &fields).next().is_some())
        else {
            streams.text_mut(None).extend([line, "\n"]);
            continue;
        };
        let writer = STREAM_FIELDS
            .iter()
            .find_map(|key| record.get(*key)?.as_str())
            .filter(|name| *name != ".");
        for message in messages(&record, &fields) {
            let end = if chunked || message.ends_with('\n') { "" } else { "\n" };
            streams.text_mut(writer).extend([message, end]);
        }
    }
    Some(streams.list)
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
    if line.contains("msg=\"") { key_values(&line[first_key..]) } else { None }
}

/// Parses a line of `key=value key="quoted value"`.
fn key_values(mut line: &str) -> Option<Record> {
    let mut record = Record::new();
    while let Some((key, rest)) =
        line.trim_start().split_once('=').filter(|(key, _)| !key.contains(' '))
    {
        let end = match rest.strip_prefix('"') {
            Some(quoted) => closing_quote(quoted)? + 2,
            None => rest.find(' ').unwrap_or(rest.len()),
        };
        let value = &rest[..end];
        let unquoted: Result<String, _> = serde_json::from_str(&value.replace(r"\x1b", r"\u001b"));
        let value = unquoted.unwrap_or_else(|_| value.trim_matches(['[', ']']).to_owned());
        record.insert(key.to_owned(), value.into());
        line = &rest[end..];
    }
    line.trim().is_empty().then_some(record)
}
