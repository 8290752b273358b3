//! Errors and warnings, in a box or, without colour, bare.

use std::sync::LazyLock;

use regex::Regex;

use super::header::Header;
use super::landmark::Landmark;
use super::lines::{Lines, indent};
use super::opener::Opener;
use super::remark::is_remark;
use super::title::Title;
use crate::plan::{Address, Diagnostic, Severity};
use crate::read::anchor::Anchor;

static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(with [^ ]+\..*,|with provider\[.*,|on .+ line [0-9]+.*:)\s*$").unwrap()
});
static QUOTED_SOURCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*([0-9]+:|[├│|]|\(source code not available\))").unwrap());

/// What the tools around the engine say in its style.
static FOREIGN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.{0,40}(with|,) (exit )?(code|status) [0-9]+\.?|exit status [0-9]+)$").unwrap()
});

/// Where the page or the log around a bare diagnostic goes on.
const SURROUNDINGS: &[&str] =
    &["```", "$ ", "</", "<details", "##[", "::", "[Pipeline]", "{\"", "❯"];

/// The engine puts a blank line before and after a bare heading, which other programs do not.
#[derive(Clone, Copy)]
pub struct Spacing {
    pub after_blank: bool,
    /// Whether the text has lost its blank lines.
    pub is_lost: bool,
}

/// Reads the diagnostic that begins at the next line, if one does.
pub fn read(lines: &mut Lines, spacing: Spacing) -> Option<Diagnostic> {
    if lines.next_if(|line| line.starts_with("!!!") && line.contains(" CRASH !")).is_some() {
        let detail = "Its state may not record all that it did.";
        return Some(Diagnostic::new(Severity::Error, "The engine crashed", detail));
    }
    let mut ahead = lines.clone();
    let has_top = ahead.next_if(|line| line.trim() == "╷").is_some();
    let first = ahead.next()?;
    let (severity, summary) = heading(unboxed(first).unwrap_or(first).trim_start())?;
    let body = if unboxed(first).is_some() {
        rest_of_box(&mut ahead, has_top)
    } else {
        let followed =
            ahead.peek().is_none_or(|next| next.trim().is_empty() || LOCATION.is_match(next));
        // A provider's error may run over several lines.
        let set_off =
            followed || spacing.is_lost || spacing.after_blank && severity == Severity::Error;
        if !set_off || FOREIGN.is_match(summary) {
            return None;
        }
        rest_of_bare(&mut ahead, indent(first))
    };
    *lines = ahead;
    Some(assemble(Diagnostic::new(severity, summary, ""), &body))
}

/// The list that `-compact-warnings` prints after `Warnings:`.
pub fn read_compact(lines: &mut Lines) -> Vec<Diagnostic> {
    let mut warnings: Vec<Diagnostic> = Vec::new();
    loop {
        lines.skip_blank();
        let Some(summary) = lines.next_as(|line| line.strip_prefix("- ")) else { return warnings };
        let mut warning = Diagnostic::new(Severity::Warning, summary, "");
        let place = lines.next_as(|line| Some(line.trim()).filter(|text| text.starts_with("on ")));
        warning.source = place.unwrap_or_default().to_owned();
        warnings.push(warning);
    }
}

fn heading(line: &str) -> Option<(Severity, &str)> {
    let after =
        |start, severity| line.strip_prefix(start).map(|rest: &str| (severity, rest.trim()));
    after("Error: ", Severity::Error).or_else(|| after("Warning: ", Severity::Warning))
}

fn unboxed(line: &str) -> Option<&str> {
    let inside = line.trim_start().strip_prefix('│')?;
    Some(inside.strip_prefix(' ').unwrap_or(inside))
}

/// Without their rules, boxes can only be told apart by their headings.
fn rest_of_box<'a>(lines: &mut Lines<'a>, has_top: bool) -> Vec<&'a str> {
    let inside = |line| unboxed(line).filter(|text| has_top || heading(text).is_none());
    std::iter::from_fn(|| lines.next_as(inside)).collect()
}

/// A bare diagnostic has no end of its own. It runs until something else begins.
fn rest_of_bare<'a>(lines: &mut Lines<'a>, margin: usize) -> Vec<&'a str> {
    let mut body = Vec::new();
    while let Some(whole) = lines.peek() {
        let line = &whole[margin.min(indent(whole))..];
        let boxed = line.starts_with('╷') || unboxed(line).and_then(heading).is_some();
        let surroundings = SURROUNDINGS.iter().any(|start| line.starts_with(start))
            || Title::parse(line).is_some()
            || Anchor::find(line).is_some_and(|anchor| anchor.is_wrapped());
        if boxed
            || surroundings
            || heading(line).is_some()
            || Landmark::of(line).is_some()
            || change_begins(lines)
        {
            break;
        }
        body.push(line);
        lines.next();
    }
    body
}

/// A message may quote a header, so one counts only with its block.
fn change_begins(lines: &Lines) -> bool {
    let mut ahead = lines.clone();
    ahead.next().and_then(Header::parse).is_some()
        && ahead.find(|line| !is_remark(line)).and_then(Opener::parse).is_some()
}

fn assemble(mut diagnostic: Diagnostic, body: &[&str]) -> Diagnostic {
    let start = body.iter().position(|line| LOCATION.is_match(line)).unwrap_or(body.len());
    let quotes = |line: &&&str| LOCATION.is_match(line) || QUOTED_SOURCE.is_match(line);
    let end = start + body[start..].iter().take_while(quotes).count();
    // Where line breaks were lost, the place follows the summary.
    let inline =
        diagnostic.summary.split_once(", on ").and_then(|(start, _)| start.rsplit_once(" with "));
    let named = body
        .get(start)
        .and_then(|line| line.trim().strip_prefix("with "))
        .or(inline.map(|(_, named)| named));
    diagnostic.address = named.and_then(Address::at_start_of).map(|(address, _)| address);
    diagnostic.source = paragraphs(&body[start..end]);
    let detail = [paragraphs(&body[..start]), paragraphs(&body[end..])];
    diagnostic.detail = detail.join("\n\n").trim_matches('\n').to_owned();
    diagnostic
}

fn paragraphs(lines: &[&str]) -> String {
    let trimmed: Vec<_> = lines.iter().map(|line| line.trim_end()).collect();
    trimmed.join("\n").trim_matches('\n').to_owned()
}
