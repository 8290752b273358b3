//! Finds where the block of a change ends, without parsing its values.

use super::block_start::BlockStart;
use super::header::Header;
use super::heredoc::{Heredoc, opens_heredoc};
use super::lines::{Lines, indent};
use super::literal::DiffSymbol;

/// The column at which Terraform prints `resource` and the closing brace of its block.
const BLOCK_COLUMN: usize = 4;

/// A line with `...` in it stands for left-out lines only if it is shorter than this.
const ELLIPSIS_LEN_LIMIT: usize = 12;

/// Whether a block is whole, and if not, how it is damaged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockEnd {
    Whole,
    /// Complete, but with unindented lines among the indented ones, as line wrapping leaves.
    Wrapped,
    /// Someone has replaced a part of the block with `...`.
    Elided,
    /// The closing bracket is missing.
    CutOff,
}

/// Skips the next line and the block that it opens. A block that is cut off ends with its last
/// indented line, since what follows may be anything, secrets included.
pub fn skip(lines: &mut Lines) -> BlockEnd {
    let start = lines.clone();
    let block_end = skip_to_bracket(lines);
    if block_end == BlockEnd::CutOff {
        let skipped = Lines::new(lines.since(&start));
        let is_in_block = |line: &str| {
            line.trim().is_empty() || DiffSymbol::split(line).1.len() + BLOCK_COLUMN <= line.len()
        };
        let lines_in_block = skipped.skip(1).take_while(|line| is_in_block(line)).count();
        if lines_in_block > 0 {
            *lines = start;
            lines.nth(lines_in_block);
        }
    }
    block_end
}

/// Skips to the bracket that closes the block, or to a line that cannot be part of it.
fn skip_to_bracket(lines: &mut Lines) -> BlockEnd {
    let mut block_end = BlockEnd::Whole;
    let mut depth = 0_usize;
    let mut previous = None;
    while let Some(line) = lines.next_if(|line| previous.is_none() || !interrupts_block(line)) {
        let (_, text) = DiffSymbol::split(line);
        let after_indented =
            previous.replace(line).is_some_and(|before| indent(before) > BLOCK_COLUMN);
        if is_ellipsis(text) {
            block_end = BlockEnd::Elided;
            continue;
        }
        let is_unindented = text.len() == line.len() && !matches!(text, "" | "}");
        if after_indented && is_unindented && block_end == BlockEnd::Whole {
            block_end = BlockEnd::Wrapped;
        }
        if text.starts_with('#') {
            continue;
        } else if text.starts_with(['}', ']', ')']) {
            depth = depth.saturating_sub(1);
        }
        let mut line_end = without_comment(text);
        // One heredoc can lead to another: `EOT -> <<-EOT`.
        while opens_heredoc(line_end) {
            let Some(end) = Heredoc::read(line, lines).after_end else { return BlockEnd::CutOff };
            line_end = without_comment(end);
        }
        depth += usize::from(line_end.ends_with(['{', '[', '(']));
        if depth == 0 {
            return block_end;
        }
    }
    BlockEnd::CutOff
}

/// Whether `text` stands for lines that someone has left out, as `...` and `[snip]` do.
fn is_ellipsis(text: &str) -> bool {
    text.starts_with(['.', '…', '[', '(', '<', '#'])
        && matches!(
            text.trim_matches(['[', ']', '(', ')', '<', '>', '#', '.', ' ']),
            "…" | "snip" | "truncated"
        )
        || text.len() < ELLIPSIS_LEN_LIMIT && text.contains("...") && !text.contains('"')
}

/// Whether `line` belongs to something else, so that the block before it was cut off.
fn interrupts_block(line: &str) -> bool {
    let text = line.trim_ascii();
    text.starts_with("Plan: ")
        || text.starts_with("```")
        || text.starts_with("{\"")
        || text.starts_with('#') && Header::parse(text).is_some()
        || text.ends_with("\" {") && BlockStart::parse(text).is_some()
}

/// `text` without a comment at its end.
fn without_comment(text: &str) -> &str {
    let text = text.trim_ascii_end();
    // A fast path: Terraform's comments end with "replacement" or "changes".
    if !text.ends_with(['t', 's']) {
        return text;
    }
    match text.rfind(" # ") {
        Some(at) if !text[at..].contains('"') => text[..at].trim_ascii_end(),
        _ => text,
    }
}
