//! Fits the rows of a diff to a width: wrapped in one column, or with the old beside the new.

use super::row::PaneRow;
use crate::diff::Edit;
use crate::render::{Line, Tone};

const DIVIDER: &str = " │ ";
const DIVIDER_WIDTH: usize = 3;

/// Rows are never wrapped to fewer columns than this.
const MIN_WIDTH: usize = 8;

/// The width of each side in a side-by-side diff.
pub fn side_width(width: usize) -> usize {
    (width.saturating_sub(DIVIDER_WIDTH) / 2).max(MIN_WIDTH)
}

/// Wraps `rows`, so that each row of the result is one line of the screen.
pub fn wrapped(rows: Vec<PaneRow>, width: usize) -> Vec<PaneRow> {
    let wrap = |mut row: PaneRow| {
        let lines = std::mem::take(&mut row.line).wrapped(width.max(MIN_WIDTH), row.hanging_indent);
        continuation_rows(row, lines)
    };
    rows.into_iter().flat_map(wrap).collect()
}

/// Lays `rows` out in two columns: removed rows on the left, added rows on the right, and the rest
/// on both sides.
pub fn side_by_side(rows: Vec<PaneRow>, width: usize) -> Vec<PaneRow> {
    let side_width = side_width(width);
    let mut paired = Vec::new();
    let mut rest = &rows[..];
    while let Some(first) = rest.first() {
        let count_leading =
            |rows: &[PaneRow], edit| rows.iter().take_while(|row| row.edit == Some(edit)).count();
        let removed = count_leading(rest, Edit::Removed);
        let added = count_leading(&rest[removed..], Edit::Added);
        if removed + added == 0 {
            paired.extend(pair_rows(Some(first), Some(first), side_width));
        }
        for at in 0..removed.max(added) {
            paired.extend(pair_rows(
                rest[..removed].get(at),
                rest[removed..removed + added].get(at),
                side_width,
            ));
        }
        rest = &rest[(removed + added).max(1)..];
    }
    paired
}

/// Puts `left` beside `right`, each wrapped to `side_width`.
fn pair_rows(
    left: Option<&PaneRow>,
    right: Option<&PaneRow>,
    side_width: usize,
) -> impl Iterator<Item = PaneRow> + use<> {
    let [old, new] = [left, right].map(|row| {
        row.map(|row| row.line.clone().wrapped(side_width, row.hanging_indent)).unwrap_or_default()
    });
    let line = |at: usize| {
        let mut line = old.get(at).cloned().unwrap_or_default();
        line.pad_to(side_width);
        line.with(DIVIDER, Tone::Muted).then(new.get(at).cloned().unwrap_or_default())
    };
    let lines = (0..old.len().max(new.len())).map(line).collect();
    continuation_rows(
        PaneRow { line: Line::default(), ..right.or(left).cloned().unwrap_or_default() },
        lines,
    )
}

/// Makes a row for each of the `lines` that `row` was wrapped into. Only the first keeps the edit.
fn continuation_rows(row: PaneRow, lines: Vec<Line>) -> impl Iterator<Item = PaneRow> {
    let to_row =
        move |(at, line)| PaneRow { line, edit: row.edit.filter(|_| at == 0), ..row.clone() };
    lines.into_iter().enumerate().map(to_row)
}
