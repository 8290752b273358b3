//! Extracts plans from whatever holds them: a CI log, a pull-request comment, a terminal capture.
//!
//! A *wrapper* is one thing that a log did to every line, such as adding a prefix or putting it in
//! a JSON record. A text is first read as it is. If lines that hold an `Anchor` are left unparsed,
//! one wrapper is taken off, and the result is read in the same way, since wrappers nest. No
//! wrapper is taken off text that parses, so a value in a plan cannot change how the rest is read.

mod characters;
mod collapsed;
mod contents;
mod events;
mod numbering;
mod placeholders;
mod prefix;
mod quoted;
mod records;
mod repair;
mod streams;
mod terminal;
mod terragrunt;
mod wrapped;

use memchr::memmem;

use self::contents::LogContents;
use self::streams::LogStream;
use super::ReadError;
use super::anchor::Anchor;
use super::text::{self, ParsedText};
use crate::plan::{SharedStr, Stack};

/// How many wrappers may be taken off, one within another.
const DEPTH_LIMIT: usize = 6;

/// The stacks in plan text or a log.
pub fn stacks(text: &SharedStr) -> Result<Vec<Stack>, ReadError> {
    let mut stacks = read_log(text.clone(), 0, Characters::Repair).into_stacks()?;
    if terragrunt::wrote_log(text, &stacks) {
        for stack in &mut stacks {
            stack.under_terragrunt = true;
            // Terragrunt names a unit by its folder.
            stack.directory = stack.directory.take().or(stack.name.clone());
        }
    }
    Ok(stacks)
}

/// Whether `read_log` may repair damaged characters, or is itself being called to judge a repair.
#[derive(Clone, Copy, PartialEq)]
enum Characters {
    Repair,
    Keep,
}

/// Reads `text`, taking off wrappers as needed. `depth` is how many have been taken off already.
fn read_log(text: SharedStr, depth: usize, characters: Characters) -> LogContents {
    let mut text = terminal::strip_controls(text);
    if characters == Characters::Repair {
        text = repair::apply_repairs(text, |text| read_log(text, depth, Characters::Keep));
    }
    let parsed = text::read(&text);
    let unparsed = parsed.unparsed.iter().filter(|line| !line.trim().is_empty());
    let anchors: Vec<_> = unparsed.filter_map(|line| Anchor::find(line)).collect();
    let may_unwrap = depth < DEPTH_LIMIT;
    if may_unwrap && let Some(streams) = unwrap_log(&text, &parsed, &anchors) {
        drop(parsed);
        let read_stream = |LogStream { name, text }| {
            read_log(text.into(), depth + 1, characters).with_stream_name(name)
        };
        return LogContents::concat(streams.into_iter().map(read_stream));
    }
    // No wrapper is left. If problems remain, long lines may have been broken in two.
    let contents = LogContents::new(parsed, &anchors, &text);
    if may_unwrap
        && contents.problem_count() > 0
        && let Some(rejoined) = wrapped::rejoin(&text)
    {
        // `DEPTH_LIMIT` stops any further unwrapping of the joined text.
        let rejoined = read_log(rejoined.into(), DEPTH_LIMIT, characters);
        if rejoined.problem_count() < contents.problem_count() {
            return rejoined;
        }
    }
    contents
}

/// Takes off the outermost wrapper, if there is one, and returns the streams inside it.
fn unwrap_log(text: &str, parsed: &ParsedText, anchors: &[Anchor]) -> Option<Vec<LogStream>> {
    let single_stream = |text| vec![LogStream { name: None, text }];
    let streams = events::to_json_lines(text, &parsed.unparsed)
        .map(single_stream)
        .or_else(|| records::unpack(text, &parsed.unparsed))
        .or_else(|| prefix::strip(text, anchors))
        .or_else(|| collapsed::split(text, anchors).map(single_stream))
        .or_else(|| quoted::unquote(text, anchors).map(single_stream));
    if streams.is_none() && parsed.runs.is_empty() {
        return quoted::unescape_workflow_commands(anchors).map(single_stream);
    }
    streams
}

/// Whether `text` contains any of `needles`. Every log is searched for many, and `memmem` is faster
/// than `str::contains`.
fn contains_any(text: &str, needles: &[&str]) -> bool {
    needles.iter().any(|needle| memmem::find(text.as_bytes(), needle.as_bytes()).is_some())
}

#[cfg(test)]
mod tests;
