//! Removes the prefix that a log puts before each line, and sorts the lines into streams by it.
//!
//! ```text
//! 12:00:01 [prod/app] terraform:   # aws_instance.web will be created
//! 12:00:01 [prod/db] terraform: Plan: 0 to add, 1 to change, 0 to destroy.
//! 12:00:02 [prod/app] terraform:   + resource "aws_instance" "web" {
//! ```
//!
//! No log format is built in here. The prefix is learnt from the lines that hold an anchor:
//!
//! 1. `sample` reduces the text before each anchor to a shape, here `W [W] W:`, and its words.
//! 2. `label` finds the *label*: the words that say which process wrote the line, here the second.
//! 3. `pattern` makes a regular expression of each shape, which then matches the lines without an
//!    anchor too.
//!
//! The result is one stream for `prod/app` and one for `prod/db`.

mod label;
mod pattern;
mod sample;

use self::pattern::{PrefixMatch, PrefixPattern};
use super::streams::{LogStream, LogStreams};
use crate::read::anchor::Anchor;
use crate::read::text::{Lines, indent};

/// A prefix on fewer lines than this is more likely a sentence that quotes Terraform.
const MIN_LINES: usize = 3;

/// A line this wide shows that no terminal has wrapped the text.
const MAX_TERMINAL_WIDTH: usize = 400;

/// How many lines have to be exactly as wide as the widest, for that to be a terminal's width.
const MIN_FULL_WIDTH_LINES: usize = 3;

/// Splits `text` into one stream for each label. Lines whose prefix has no label stay among those
/// without a prefix. `None` if no prefix is found.
pub fn strip(text: &str, anchors: &[Anchor]) -> Option<Vec<LogStream>> {
    let patterns = pattern::learn(anchors);
    if patterns.is_empty() {
        return None;
    }
    let prefixes = match_lines(text, &patterns);
    let names = label::stream_names(prefixes.iter().flatten().map(|prefix| &prefix.label))?;
    let stream_name = |prefix: &PrefixMatch| names[&prefix.label].as_deref();

    let terminal_width = terminal_width(text);
    let mut streams = LogStreams::default();
    let mut last_prefix: Option<&PrefixMatch> = None;
    let mut previous_fills_terminal = false;
    for (line, prefix) in Lines::new(text).zip(&prefixes) {
        match (prefix, last_prefix) {
            (Some(prefix), _) => {
                streams.text_mut(stream_name(prefix)).extend([prefix.text, "\n"]);
                last_prefix = Some(prefix);
            }
            // A terminal has wrapped the line before.
            (None, Some(last_prefix)) if previous_fills_terminal && !line.is_empty() => {
                let stream = streams.text_mut(stream_name(last_prefix));
                stream.pop();
                stream.extend([line, "\n"]);
            }
            // Some tools prefix the first line of a chunk and indent the others to match.
            (None, Some(last_prefix)) if indent(line) >= last_prefix.width.min(line.len()) => {
                streams
                    .text_mut(stream_name(last_prefix))
                    .extend([&line[last_prefix.width.min(line.len())..], "\n"]);
            }
            (None, _) => streams.text_mut(None).extend([line, "\n"]),
        }
        previous_fills_terminal = terminal_width.is_some_and(|width| line.chars().count() == width);
    }
    Some(streams.list)
}

/// The prefix of each line, if it has one.
fn match_lines<'a>(text: &'a str, patterns: &[PrefixPattern]) -> Vec<Option<PrefixMatch<'a>>> {
    let match_line =
        |line| patterns.iter().enumerate().find_map(|(at, each)| each.find_match(line, at));
    let mut prefixes: Vec<_> = Lines::new(text).map(match_line).collect();
    let mut match_counts = vec![0; patterns.len()];
    for prefix in prefixes.iter().flatten() {
        match_counts[prefix.pattern_index] += 1;
    }
    let min_count = MIN_LINES.min(prefixes.len());
    // Drop the matches of rare patterns, unless a time of day shows that they are real prefixes.
    for prefix in &mut prefixes {
        prefix.take_if(|prefix| {
            match_counts[prefix.pattern_index] < min_count
                && !patterns[prefix.pattern_index].has_time_of_day
        });
    }
    prefixes
}

/// The width of the terminal that `text` was captured from, if several lines are exactly as wide as
/// the widest.
fn terminal_width(text: &str) -> Option<usize> {
    let widths = || Lines::new(text).map(|line| line.chars().count());
    let widest = widths().max().filter(|widest| *widest < MAX_TERMINAL_WIDTH)?;
    widths().filter(|width| *width == widest).nth(MIN_FULL_WIDTH_LINES - 1)
}
