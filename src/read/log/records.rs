//! Logs in which the engine's text is a quoted field: JSON lines, `msg="…"`, a web hook's body.

use serde_json::{Map, Value as Json};

use super::strands::{Strand, Strands};
use crate::plan::closing_quote;
use crate::read::anchor::Anchor;
use crate::read::text::{self, Lines};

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

/// One strand for each writer, if any unclaimed line is a record with the engine's text in it.
pub fn unpack(text: &str, unclaimed: &[&str]) -> Option<Vec<Strand>> {
    let holds_anchor = |value: &Json| {
        value.as_str().is_some_and(|text| Anchor::find(text).is_some() || text.contains("\x1b["))
    };
    let records = unclaimed.iter().filter_map(|line| record(line));
    let field = records.flatten().find(|(_, value)| holds_anchor(value))?.0;

    let messages = || {
        Lines::new(text)
            .map(|line| (line, record(line).filter(|r| r.get(&field).is_some_and(Json::is_string))))
    };
    // Either a record is a line, or it is a chunk that brings its own line ends.
    let (ended, all) =
        messages().filter_map(|(_, record)| record).fold((0, 0), |(ended, all), record| {
            (
                ended + usize::from(record[&field].as_str().is_some_and(|m| m.ends_with('\n'))),
                all + 1,
            )
        });
    let mut strands = Strands::default();
    for (line, record) in messages() {
        let Some(record) = record else {
            strands.of(None).extend([line, "\n"]);
            continue;
        };
        let writer =
            WRITERS.iter().find_map(|key| record.get(*key)?.as_str()).filter(|name| *name != ".");
        let message = record[&field].as_str().unwrap_or_default();
        let line_end = if ended * 2 > all || message.ends_with('\n') { "" } else { "\n" };
        strands.of(writer).extend([message, line_end]);
    }
    Some(strands.list)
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

/// The text of lines whose own line breaks are spelt `\n` or `%0A`.
pub fn unescape(anchors: &[Anchor]) -> Option<String> {
    let unescaped = anchors.iter().filter(|anchor| anchor.is_escaped()).map(|anchor| {
        let line = [anchor.before, anchor.text].concat();
        if line.contains("%0A") {
            return line.replace("%0A", "\n").replace("%0D", "\r").replace("%25", "%") + "\n";
        }
        let string = &anchor.text[..closing_quote(anchor.text).unwrap_or(anchor.text.len())];
        let opening = anchor.before.rfind(": \"").map_or(anchor.before.len(), |at| at + 3);
        text::unescape(&[&anchor.before[opening..], string].concat()) + "\n"
    });
    Some(unescaped.collect::<String>()).filter(|text| !text.is_empty())
}
