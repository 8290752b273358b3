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
//! 2. `label` finds the words that name a stream, here the second.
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

const WIDEST_TERMINAL: usize = 400;

/// Splits `text` into one stream for each label. Lines whose prefix has no label stay among those
/// without a prefix. `None` if no prefix is found.
pub fn strip(text: &str, anchors: &[Anchor]) -> Option<Vec<LogStream>> {
    let templates = pattern::learn(anchors);
    if templates.is_empty() {
        return None;
    }
    let claims = matches(text, &templates);
    let names = label::names(claims.iter().flatten().map(|claim| &claim.label))?;
    let name = |claim: &PrefixMatch| names[&claim.label].as_deref();

    let terminal_width = terminal_width(text);
    let mut streams = LogStreams::default();
    let mut last: Option<&PrefixMatch> = None;
    let mut fills_width = false;
    for (line, claim) in Lines::new(text).zip(&claims) {
        match (claim, last) {
            (Some(claim), _) => {
                streams.text_mut(name(claim)).extend([claim.text, "\n"]);
                last = Some(claim);
            }
            // A terminal has wrapped the line before.
            (None, Some(last)) if fills_width && !line.is_empty() => {
                let stream = streams.text_mut(name(last));
                stream.pop();
                stream.extend([line, "\n"]);
            }
            // Some tools label the first line of a chunk and indent the others to match.
            (None, Some(last)) if indent(line) >= last.width.min(line.len()) => {
                streams.text_mut(name(last)).extend([&line[last.width.min(line.len())..], "\n"]);
            }
            (None, _) => streams.text_mut(None).extend([line, "\n"]),
        }
        fills_width = terminal_width.is_some_and(|width| line.chars().count() == width);
    }
    Some(streams.list)
}

/// The prefix of each line, if it has one.
fn matches<'a>(text: &'a str, templates: &[PrefixPattern]) -> Vec<Option<PrefixMatch<'a>>> {
    let claim =
        |line| templates.iter().enumerate().find_map(|(at, each)| each.find_match(line, at));
    let mut claims: Vec<_> = Lines::new(text).map(claim).collect();
    let mut support = vec![0; templates.len()];
    for claim in claims.iter().flatten() {
        support[claim.template] += 1;
    }
    let needed = MIN_LINES.min(claims.len());
    for claim in &mut claims {
        claim.take_if(|claim| {
            support[claim.template] < needed && !templates[claim.template].has_clock
        });
    }
    claims
}

/// The width of the terminal that `text` was captured from, if several lines are exactly as wide as
/// the widest.
fn terminal_width(text: &str) -> Option<usize> {
    let widths = || Lines::new(text).map(|line| line.chars().count());
    let widest = widths().max().filter(|widest| *widest < WIDEST_TERMINAL)?;
    widths().filter(|width| *width == widest).nth(2)
}
