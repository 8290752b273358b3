//! Extracts plans from whatever holds them: a CI log, a pull-request comment, a terminal capture.
//!
//! A text is first read as it is. If lines are left unparsed that hold an `Anchor`, one wrapper is
//! taken off, and the result is read in the same way, since wrappers nest. No wrapper is taken off
//! text that parses, so a value in a plan cannot change how the rest is read.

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

pub fn stacks(text: &SharedStr) -> Result<Vec<Stack>, ReadError> {
    let mut stacks = find(text.clone(), 0, Characters::Repair).into_stacks()?;
    if terragrunt::wrote(text, &stacks) {
        for stack in &mut stacks {
            stack.under_terragrunt = true;
            stack.directory = stack.directory.take().or(stack.name.clone());
        }
    }
    Ok(stacks)
}

/// Whether `find` may repair damaged characters, or is itself being called to judge a repair.
#[derive(Clone, Copy, PartialEq)]
enum Characters {
    Repair,
    Keep,
}

/// Reads `text`, taking off wrappers as needed. `depth` is how many have been taken off already.
fn find(text: SharedStr, depth: usize, characters: Characters) -> LogContents {
    let mut text = terminal::plain(text);
    if characters == Characters::Repair {
        text = repair::repaired(text, |text| find(text, depth, Characters::Keep));
    }
    let reading = text::read(&text);
    let unparsed = reading.unparsed.iter().filter(|line| !line.trim().is_empty());
    let anchors: Vec<_> = unparsed.filter_map(|line| Anchor::find(line)).collect();
    let may_repair = depth < DEPTH_LIMIT;
    if may_repair && let Some(streams) = unwrap_log(&text, &reading, &anchors) {
        drop(reading);
        let read = |LogStream { name, text }| {
            find(text.into(), depth + 1, characters).with_stream_name(name)
        };
        return LogContents::together(streams.into_iter().map(read));
    }
    let as_it_is = LogContents::new(reading, &anchors, &text);
    if may_repair
        && as_it_is.problem_count() > 0
        && let Some(rejoined) = wrapped::rejoin(&text)
    {
        let rejoined = find(rejoined.into(), DEPTH_LIMIT, characters);
        if rejoined.problem_count() < as_it_is.problem_count() {
            return rejoined;
        }
    }
    as_it_is
}

/// Takes off the outermost wrapper, if there is one, and returns the streams inside it.
fn unwrap_log(text: &str, reading: &ParsedText, anchors: &[Anchor]) -> Option<Vec<LogStream>> {
    let only = |text| vec![LogStream { name: None, text }];
    let streams = events::one_a_line(text, &reading.unparsed)
        .map(only)
        .or_else(|| records::unpack(text, &reading.unparsed))
        .or_else(|| prefix::strip(text, anchors))
        .or_else(|| collapsed::split(text, anchors).map(only))
        .or_else(|| quoted::open(text, anchors).map(only));
    if streams.is_none() && reading.runs.is_empty() {
        return quoted::open_commands(anchors).map(only);
    }
    streams
}

/// Whether `text` contains any of `signs`. Every log is searched for many, and `memmem` is faster
/// than `str::contains`.
fn has_any(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| memmem::find(text.as_bytes(), sign.as_bytes()).is_some())
}

#[cfg(test)]
mod tests;
