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

/// Fewer messages than this are more likely whole documents with a plan at any depth, which
/// `quoted` handles.
const MIN_MESSAGES: usize = 3;

/// The fields of one line of a structured log.
type Record = Map<String, Json>;

/// Splits `text` into one stream for each name. `None` unless the `unparsed` lines are records that
/// hold Terraform's output.
pub fn unpack(text: &str, unparsed: &[&str]) -> Option<Vec<LogStream>> {
    // The fields in which Terraform's output has been seen, such as `msg` or `log`.
    let mut message_fields: Vec<String> = Vec::new();
    let (mut message_count, mut with_newline_count) = (0, 0);
    for record in unparsed.iter().filter_map(|line| parse_record(line)) {
        for (key, value) in &record {
            if !message_fields.contains(key)
                && value.as_str().is_some_and(anchor::is_terraform_output)
            {
                message_fields.push(key.clone());
            }
        }
        message_count += messages(&record, &message_fields).count();
        with_newline_count +=
            messages(&record, &message_fields).filter(|message| message.ends_with('\n')).count();
    }
    if message_count < MIN_MESSAGES {
        return None;
    }
    // If most messages end in a newline, they are chunks of the output, and one without it
    // continues in the next. Otherwise each message is a line.
    let are_chunks = with_newline_count * 2 > message_count;
    let mut streams = LogStreams::default();
    for line in Lines::new(text) {
        let Some(record) =
            parse_record(line).filter(|record| messages(record, &message_fields).next().is_some())
        else {
            streams.text_mut(None).extend([line, "\n"]);
            continue;
        };
        let stream_name = STREAM_FIELDS
            .iter()
            .find_map(|key| record.get(*key)?.as_str())
            .filter(|name| *name != ".");
        for message in messages(&record, &message_fields) {
            let end = if are_chunks || message.ends_with('\n') { "" } else { "\n" };
            streams.text_mut(stream_name).extend([message, end]);
        }
    }
    Some(streams.list)
}

/// The text of each of the `message_fields` that `record` has.
fn messages<'a>(record: &'a Record, message_fields: &[String]) -> impl Iterator<Item = &'a str> {
    message_fields.iter().filter_map(|field| record.get(field)?.as_str())
}

/// Parses a JSON object, or `key=value` pairs that include a `msg`.
fn parse_record(line: &str) -> Option<Record> {
    let line = line.trim();
    if line.starts_with('{') {
        return serde_json::from_str(line.trim_end_matches(',')).ok();
    }
    // Text before the first key, such as a timestamp, is dropped.
    let first_key = line[..line.find('=')?].rfind(' ').map_or(0, |space| space + 1);
    if line.contains("msg=\"") { parse_key_values(&line[first_key..]) } else { None }
}

/// Parses a line of `key=value key="quoted value"`.
fn parse_key_values(mut line: &str) -> Option<Record> {
    let mut record = Record::new();
    while let Some((key, rest)) =
        line.trim_start().split_once('=').filter(|(key, _)| !key.contains(' '))
    {
        let end = match rest.strip_prefix('"') {
            // The value includes both of its quotes.
            Some(quoted) => closing_quote(quoted)? + 2,
            None => rest.find(' ').unwrap_or(rest.len()),
        };
        let value = &rest[..end];
        // Go quotes a string almost as JSON does, but writes the escape byte as `\x1b`.
        let unquoted: Result<String, _> = serde_json::from_str(&value.replace(r"\x1b", r"\u001b"));
        // Terragrunt puts the name of a unit in brackets: `prefix=[app]`.
        let value = unquoted.unwrap_or_else(|_| value.trim_matches(['[', ']']).to_owned());
        record.insert(key.to_owned(), value.into());
        line = &rest[end..];
    }
    line.trim().is_empty().then_some(record)
}
