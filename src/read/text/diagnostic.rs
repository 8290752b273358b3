//! Reads errors and warnings from plan text. Terraform draws a box around each, or with `-no-color`
//! prints it bare (`internal/command/format/diagnostic.go`).

use std::sync::LazyLock;

use regex::Regex;

use super::block_start::BlockStart;
use super::header::Header;
use super::header_comment::is_header_comment;
use super::heading::SectionHeading;
use super::lines::{Lines, indent, is_blank};
use super::provisioner::ProvisionerOutput;
use super::title::Title;
use crate::plan::{Address, Diagnostic, Engine, Severity};
use crate::read::anchor::Anchor;

static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(with [^ ]+\..*,|with provider\[.*,|on .+ line [0-9]+.*:)\s*$").unwrap()
});
static QUOTED_SOURCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*([0-9]+:|[├│|]|\(source code not available\))").unwrap());

/// Matches the errors of tools around Terraform, such as `exit status 1`, which look like its own.
static FOREIGN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.{0,40}(with|,) (exit )?(code|status) [0-9]+\.?|exit status [0-9]+)$").unwrap()
});

/// Over how many lines one line of a diagnostic may be spread.
const LOOKAHEAD: usize = 100;

/// A console moves a shorter word to the next line whole.
const MAX_WORD_LEN: usize = 60;

/// Starts of lines that belong to the page or the log around a bare diagnostic, and so end it.
const SURROUNDINGS: &[&str] =
    &["```", "$ ", "</", "<details", "##[", "::", "[Pipeline]", "{\"", "❯"];

/// The blank lines around a line. Terraform puts one before and after a bare `Error:`, and other
/// programs do not.
#[derive(Clone, Copy)]
pub struct Spacing {
    pub after_blank: bool,
    /// Whether the whole text has lost its blank lines.
    pub is_lost: bool,
}

/// Reads the diagnostic that begins at the next line, if one does.
pub fn read(
    lines: &mut Lines,
    spacing: Spacing,
    printed: &ProvisionerOutput,
) -> Option<Diagnostic> {
    if let Some(line) = lines.next_if(|line| line.starts_with("!!!") && line.contains(" CRASH !")) {
        let program = if line.contains("OPENTOFU") { Engine::OpenTofu } else { Engine::Terraform };
        let detail = "Its state may not record all that it did.";
        return Some(Diagnostic::new(Severity::Error, format!("{program} crashed"), detail));
    }
    let mut ahead = lines.clone();
    let has_top = ahead.next_if(|line| line.trim() == "╷").is_some();
    let first = ahead.next()?;
    let diagnostic = match unboxed(first) {
        Some(inside) => read_box(inside, &mut ahead, has_top),
        None => read_bare(first, &mut ahead, spacing, printed),
    }?;
    *lines = ahead;
    Some(diagnostic)
}

fn read_box(first: &str, lines: &mut Lines, has_top: bool) -> Option<Diagnostic> {
    // Without their rules, boxes can only be told apart by their headings.
    let inside = |line| unboxed(line).filter(|text| has_top || heading(text).is_none());
    let unwrapped = |start: &str, lines: &mut Lines| {
        if has_top { with_wrapped_rest(start, lines) } else { start.to_owned() }
    };
    let first = unwrapped(first, lines);
    let (severity, summary) = heading(first.trim_start())?;
    let mut body = Vec::new();
    while let Some(start) = lines.next_as(inside) {
        body.push(unwrapped(start, lines));
    }
    let body: Vec<_> = body.iter().map(String::as_str).collect();
    Some(assemble(Diagnostic::new(severity, summary, ""), &body))
}

/// Joins a line of a box with the lines into which a console has wrapped it. Those have no bar, and
/// the box continues after them.
fn with_wrapped_rest(start: &str, lines: &mut Lines) -> String {
    let is_rest = |line: &str| {
        !line.trim_start().starts_with(['│', '╷', '╵'])
            && SectionHeading::parse(line).is_none()
            && Anchor::find(line).is_none_or(|anchor| !anchor.is_strong)
    };
    let count = lines.clone().take(LOOKAHEAD).take_while(|line| is_rest(line)).count();
    let resumes = lines.clone().nth(count).is_some_and(|l| l.trim_start().starts_with(['│', '╵']));
    let mut joined = start.to_owned();
    for rest in lines.take(if resumes { count } else { 0 }) {
        // Only a word that is too long for a line is cut. A log may have dropped the space.
        if (1..MAX_WORD_LEN).contains(&joined.rsplit(' ').next().unwrap_or_default().len()) {
            joined.push(' ');
        }
        joined.push_str(rest);
    }
    joined
}

fn read_bare(
    first: &str,
    lines: &mut Lines,
    spacing: Spacing,
    printed: &ProvisionerOutput,
) -> Option<Diagnostic> {
    let (severity, summary) = heading(first.trim_start())?;
    // A provider's summary may run over several lines.
    let is_located = || {
        let is_in_diagnostic =
            |line: &&str| heading(line.trim_start()).is_none() && !line.contains('│');
        lines
            .clone()
            .take(LOOKAHEAD)
            .take_while(is_in_diagnostic)
            .any(|line| LOCATION.is_match(line))
    };
    let is_set_off = lines.peek().is_none_or(is_blank)
        || spacing.is_lost
        || spacing.after_blank && severity == Severity::Error
        || is_located();
    if !is_set_off || FOREIGN.is_match(summary) {
        return None;
    }
    let body = rest_of_bare(lines, indent(first), printed);
    Some(assemble(Diagnostic::new(severity, summary, ""), &body))
}

/// Reads the list that `-compact-warnings` prints after `Warnings:`.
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

/// Reads the lines of a bare diagnostic. Nothing marks its end, so it runs until something else
/// begins.
fn rest_of_bare<'a>(
    lines: &mut Lines<'a>,
    margin: usize,
    printed: &ProvisionerOutput,
) -> Vec<&'a str> {
    let outdented = |line: &'a str| &line[margin.min(indent(line))..];
    let mut body: Vec<&str> = Vec::new();
    while let Some(line) = lines.peek().map(outdented) {
        let address = || body.iter().find_map(|line| named_with(line));
        let is_after_place = body.last().is_some_and(|last| LOCATION.is_match(last));
        let quoted = printed.quotation(address, lines).or_else(|| {
            is_after_place.then(|| lines.next_while(is_source)).filter(|source| !source.is_empty())
        });
        if let Some(quoted) = quoted {
            body.extend(quoted.into_iter().map(outdented));
            continue;
        }
        let boxed = line.starts_with('╷') || unboxed(line).and_then(heading).is_some();
        let surroundings = SURROUNDINGS.iter().any(|start| line.starts_with(start))
            || Title::parse(line).is_some()
            || Anchor::find(line).is_some_and(|anchor| anchor.is_wrapped());
        if boxed
            || surroundings
            || heading(line).is_some()
            || SectionHeading::parse(line).is_some()
            || change_begins(lines)
        {
            break;
        }
        body.push(line);
        lines.next();
    }
    body
}

/// Whether `line` quotes the configuration, or gives the value of an expression in it.
fn is_source(line: &str) -> bool {
    line.starts_with(' ') && QUOTED_SOURCE.is_match(line)
}

/// The address in `with ADDRESS,`.
fn named_with(line: &str) -> Option<Address> {
    Some(Address::parse_prefix(line.trim().strip_prefix("with ")?)?.0)
}

/// Whether a change begins at the next line. A message may quote a header, so one counts only with
/// its block.
fn change_begins(lines: &Lines) -> bool {
    let mut ahead = lines.clone();
    ahead.next().and_then(Header::parse).is_some()
        && ahead.find(|line| !is_header_comment(line)).and_then(BlockStart::parse).is_some()
}

fn assemble(mut diagnostic: Diagnostic, body: &[&str]) -> Diagnostic {
    let start = body.iter().position(|line| LOCATION.is_match(line)).unwrap_or(body.len());
    let quotes = |line: &&&str| LOCATION.is_match(line) || QUOTED_SOURCE.is_match(line);
    let end = start + body[start..].iter().take_while(quotes).count();
    // Where line breaks were lost, the place follows the summary.
    let inline =
        diagnostic.summary.split_once(", on ").and_then(|(start, _)| start.rsplit_once(" with "));
    let inline = inline.and_then(|(_, named)| Some(Address::parse_prefix(named)?.0));
    diagnostic.address = body.get(start).and_then(|line| named_with(line)).or(inline);
    diagnostic.source = paragraphs(&body[start..end]);
    let detail = [paragraphs(&body[..start]), paragraphs(&body[end..])];
    diagnostic.detail = detail.join("\n\n").trim_matches('\n').to_owned();
    diagnostic
}

fn paragraphs(lines: &[&str]) -> String {
    let trimmed: Vec<_> = lines.iter().map(|line| line.trim_end()).collect();
    trimmed.join("\n").trim_matches('\n').to_owned()
}
