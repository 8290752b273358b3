//! Finds where the block of a change ends, without parsing its values.

use super::block_start::BlockStart;
use super::header::Header;
use super::heredoc::{Heredoc, opens_heredoc};
use super::lines::{Lines, indent};
use super::literal::DiffSymbol;

/// The condition in which a block was found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockEnd {
    Whole,
    /// Complete, but with unindented lines among the indented ones, as line wrapping leaves.
    Ragged,
    /// Someone has replaced a part of the block with `...`.
    Elided,
    CutOff,
}

/// Skips the next line and the block that it opens. A block that is cut off ends with its last
/// indented line, since what follows may be anything, secrets included.
pub fn skip(lines: &mut Lines) -> BlockEnd {
    let start = lines.clone();
    let extent = skip_to_bracket(lines);
    if extent == BlockEnd::CutOff {
        let passed = Lines::new(lines.since(&start));
        let is_in_block = |line: &str| {
            line.trim().is_empty() || DiffSymbol::split(line).1.len() + 4 <= line.len()
        };
        let in_block = passed.skip(1).take_while(|line| is_in_block(line)).count();
        if in_block > 0 {
            *lines = start;
            lines.nth(in_block);
        }
    }
    extent
}

fn skip_to_bracket(lines: &mut Lines) -> BlockEnd {
    let mut extent = BlockEnd::Whole;
    let mut depth = 0_usize;
    let mut previous = None;
    while let Some(line) = lines.next_if(|line| previous.is_none() || !interrupts(line)) {
        let (_, text) = DiffSymbol::split(line);
        let after_indented = previous.replace(line).is_some_and(|before| indent(before) > 4);
        if is_ellipsis(text) {
            extent = BlockEnd::Elided;
            continue;
        }
        let is_flush = text.len() == line.len() && !matches!(text, "" | "}");
        if after_indented && is_flush && extent == BlockEnd::Whole {
            extent = BlockEnd::Ragged;
        }
        if text.starts_with('#') {
            continue;
        } else if text.starts_with(['}', ']', ')']) {
            depth = depth.saturating_sub(1);
        }
        let mut last = without_comment(text);
        while opens_heredoc(last) {
            let Some(end) = Heredoc::read(line, lines).end else { return BlockEnd::CutOff };
            last = without_comment(end);
        }
        depth += usize::from(last.ends_with(['{', '[', '(']));
        if depth == 0 {
            return extent;
        }
    }
    BlockEnd::CutOff
}

fn is_ellipsis(text: &str) -> bool {
    text.starts_with(['.', '…', '[', '(', '<', '#'])
        && matches!(
            text.trim_matches(['[', ']', '(', ')', '<', '>', '#', '.', ' ']),
            "…" | "snip" | "truncated"
        )
        || text.len() < 12 && text.contains("...") && !text.contains('"')
}

/// Whether `line` belongs to something else, so that the block before it was cut off.
fn interrupts(line: &str) -> bool {
    let text = line.trim_ascii();
    text.starts_with("Plan: ")
        || text.starts_with("```")
        || text.starts_with("{\"")
        || text.starts_with('#') && Header::parse(text).is_some()
        || text.ends_with("\" {") && BlockStart::parse(text).is_some()
}

fn without_comment(text: &str) -> &str {
    let text = text.trim_ascii_end();
    if !text.ends_with(['t', 's']) {
        return text;
    }
    match text.rfind(" # ") {
        Some(at) if !text[at..].contains('"') => text[..at].trim_ascii_end(),
        _ => text,
    }
}
