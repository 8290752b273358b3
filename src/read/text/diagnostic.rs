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

/// Matches the lines that locate a diagnostic: `with ADDRESS,` and `on main.tf line 3, in …:`.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(with [^ ]+\..*,|with provider\[.*,|on .+ line [0-9]+.*:)\s*$").unwrap()
});
/// Matches the lines below a location: numbered lines of source, and the values of expressions.
static QUOTED_SOURCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*([0-9]+:|[├│|]|\(source code not available\))").unwrap());

/// Matches the errors of tools around Terraform, such as `exit status 1`, which look like its own.
static OTHER_TOOL_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.{0,40}(with|,) (exit )?(code|status) [0-9]+\.?|exit status [0-9]+)$").unwrap()
});

/// How many lines are searched for the rest of a wrapped line, or for the location of a diagnostic.
const LOOKAHEAD: usize = 100;

/// A console moves a word that is shorter than this to the next line, and cuts a longer one.
const MAX_WORD_LEN: usize = 60;

/// Starts of lines that belong to the page or the log around a bare diagnostic, and so end it.
const SURROUNDING_STARTS: &[&str] =
    &["```", "$ ", "</", "<details", "##[", "::", "[Pipeline]", "{\"", "❯"];

/// The blank lines around a line. Terraform puts one before and after a bare `Error:`, and other
/// programs do not.
#[derive(Clone, Copy)]
pub struct Spacing {
    /// Whether the line before is blank.
    pub after_blank: bool,
    /// Whether the whole text has lost its blank lines.
    pub blank_lines_lost: bool,
}

/// Reads the diagnostic that begins at the next line, if one does.
pub fn read(
    lines: &mut Lines,
    spacing: Spacing,
    provisioner_output: &ProvisionerOutput,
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
        None => read_bare(first, &mut ahead, spacing, provisioner_output),
    }?;
    *lines = ahead;
    Some(diagnostic)
}

/// Reads a diagnostic in a box. `first` is its first line without the bar, and `has_top` says
/// whether a `╷` came before that.
fn read_box(first: &str, lines: &mut Lines, has_top: bool) -> Option<Diagnostic> {
    // Without its `╷`, the next box shows only by its `Error:` or `Warning:`.
    let inside = |line| unboxed(line).filter(|text| has_top || parse_summary_line(text).is_none());
    let read_unwrapped = |start: &str, lines: &mut Lines| {
        if has_top { join_wrapped_rest(start, lines) } else { start.to_owned() }
    };
    let first = read_unwrapped(first, lines);
    let (severity, summary) = parse_summary_line(first.trim_start())?;
    let mut body = Vec::new();
    while let Some(start) = lines.next_as(inside) {
        body.push(read_unwrapped(start, lines));
    }
    let body: Vec<_> = body.iter().map(String::as_str).collect();
    Some(with_body(Diagnostic::new(severity, summary, ""), &body))
}

/// Joins a line of a box with the lines into which a console has wrapped it. Those have no bar, and
/// the box continues after them.
fn join_wrapped_rest(start: &str, lines: &mut Lines) -> String {
    let is_continuation = |line: &str| {
        !line.trim_start().starts_with(['│', '╷', '╵'])
            && SectionHeading::parse(line).is_none()
            && Anchor::find(line).is_none_or(|anchor| !anchor.is_strong)
    };
    let count = lines.clone().take(LOOKAHEAD).take_while(|line| is_continuation(line)).count();
    // If the box does not continue, those lines were not part of it.
    let box_continues =
        lines.clone().nth(count).is_some_and(|l| l.trim_start().starts_with(['│', '╵']));
    let mut joined = start.to_owned();
    for rest in lines.take(if box_continues { count } else { 0 }) {
        // Only a word that is too long for a line is cut. A log may have dropped the space.
        if (1..MAX_WORD_LEN).contains(&joined.rsplit(' ').next().unwrap_or_default().len()) {
            joined.push(' ');
        }
        joined.push_str(rest);
    }
    joined
}

/// Reads a diagnostic without a box. `first` has been consumed already.
fn read_bare(
    first: &str,
    lines: &mut Lines,
    spacing: Spacing,
    provisioner_output: &ProvisionerOutput,
) -> Option<Diagnostic> {
    let (severity, summary) = parse_summary_line(first.trim_start())?;
    // A provider's summary may span several lines, so the location can come much later.
    let has_location = || {
        let is_in_diagnostic =
            |line: &&str| parse_summary_line(line.trim_start()).is_none() && !line.contains('│');
        lines
            .clone()
            .take(LOOKAHEAD)
            .take_while(is_in_diagnostic)
            .any(|line| LOCATION.is_match(line))
    };
    // Other programs print `Error:` too. Terraform's has a blank line beside it, or a location.
    let looks_like_terraform = lines.peek().is_none_or(is_blank)
        || spacing.blank_lines_lost
        || spacing.after_blank && severity == Severity::Error
        || has_location();
    if !looks_like_terraform || OTHER_TOOL_ERROR.is_match(summary) {
        return None;
    }
    let body = read_bare_body(lines, indent(first), provisioner_output);
    Some(with_body(Diagnostic::new(severity, summary, ""), &body))
}

/// Reads the list that `-compact-warnings` prints after `Warnings:`.
pub fn read_compact(lines: &mut Lines) -> Vec<Diagnostic> {
    let mut warnings: Vec<Diagnostic> = Vec::new();
    loop {
        lines.skip_blank();
        let Some(summary) = lines.next_as(|line| line.strip_prefix("- ")) else { return warnings };
        let mut warning = Diagnostic::new(Severity::Warning, summary, "");
        let location =
            lines.next_as(|line| Some(line.trim()).filter(|text| text.starts_with("on ")));
        warning.source = location.unwrap_or_default().to_owned();
        warnings.push(warning);
    }
}

/// Parses `Error: SUMMARY` or `Warning: SUMMARY`.
fn parse_summary_line(line: &str) -> Option<(Severity, &str)> {
    let after =
        |start, severity| line.strip_prefix(start).map(|rest: &str| (severity, rest.trim()));
    after("Error: ", Severity::Error).or_else(|| after("Warning: ", Severity::Warning))
}

/// The text after the `│` of a box. `None` if `line` has no such bar.
fn unboxed(line: &str) -> Option<&str> {
    let inside = line.trim_start().strip_prefix('│')?;
    Some(inside.strip_prefix(' ').unwrap_or(inside))
}

/// Reads the remaining lines of a bare diagnostic, without the first `margin` spaces of each.
/// Nothing shows its end, so it goes on until something else begins.
fn read_bare_body<'a>(
    lines: &mut Lines<'a>,
    margin: usize,
    provisioner_output: &ProvisionerOutput,
) -> Vec<&'a str> {
    let outdented = |line: &'a str| &line[margin.min(indent(line))..];
    let mut body: Vec<&str> = Vec::new();
    while let Some(line) = lines.peek().map(outdented) {
        let address = || body.iter().find_map(|line| address_in_with(line));
        let is_after_location = body.last().is_some_and(|last| LOCATION.is_match(last));
        // Quoted source and a provisioner's output can imitate any line, so they are taken first.
        let quoted = provisioner_output.read_failed_command(address, lines).or_else(|| {
            is_after_location
                .then(|| lines.next_while(is_quoted_source))
                .filter(|source| !source.is_empty())
        });
        if let Some(quoted) = quoted {
            body.extend(quoted.into_iter().map(outdented));
            continue;
        }
        let begins_box =
            line.starts_with('╷') || unboxed(line).and_then(parse_summary_line).is_some();
        let is_surrounding_text = SURROUNDING_STARTS.iter().any(|start| line.starts_with(start))
            || Title::parse(line).is_some()
            || Anchor::find(line).is_some_and(|anchor| anchor.has_prefix());
        if begins_box
            || is_surrounding_text
            || parse_summary_line(line).is_some()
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
fn is_quoted_source(line: &str) -> bool {
    line.starts_with(' ') && QUOTED_SOURCE.is_match(line)
}

/// The address in `with ADDRESS,`.
fn address_in_with(line: &str) -> Option<Address> {
    Some(Address::parse_prefix(line.trim().strip_prefix("with ")?)?.0)
}

/// Whether a change begins at the next line. A message may quote a header, so one counts only with
/// its block.
fn change_begins(lines: &Lines) -> bool {
    let mut ahead = lines.clone();
    ahead.next().and_then(Header::parse).is_some()
        && ahead.find(|line| !is_header_comment(line)).and_then(BlockStart::parse).is_some()
}

/// Fills in the address, the source and the detail of `diagnostic` from the lines after its
/// summary.
fn with_body(mut diagnostic: Diagnostic, body: &[&str]) -> Diagnostic {
    let start = body.iter().position(|line| LOCATION.is_match(line)).unwrap_or(body.len());
    let is_location_or_source =
        |line: &&&str| LOCATION.is_match(line) || QUOTED_SOURCE.is_match(line);
    let end = start + body[start..].iter().take_while(is_location_or_source).count();
    // Where line breaks were lost, the location follows the summary.
    let inline_address =
        diagnostic.summary.split_once(", on ").and_then(|(start, _)| start.rsplit_once(" with "));
    let inline_address =
        inline_address.and_then(|(_, named)| Some(Address::parse_prefix(named)?.0));
    diagnostic.address = body.get(start).and_then(|line| address_in_with(line)).or(inline_address);
    diagnostic.source = join_trimmed(&body[start..end]);
    let detail = [join_trimmed(&body[..start]), join_trimmed(&body[end..])];
    diagnostic.detail = detail.join("\n\n").trim_matches('\n').to_owned();
    diagnostic
}

/// Joins `lines`, without spaces at their ends or blank lines around them.
fn join_trimmed(lines: &[&str]) -> String {
    let trimmed: Vec<_> = lines.iter().map(|line| line.trim_end()).collect();
    trimmed.join("\n").trim_matches('\n').to_owned()
}
