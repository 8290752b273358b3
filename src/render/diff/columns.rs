//! Fits the rows of a diff to a width: wrapped in one column, or with the old beside the new.

use super::row::DiffRow;
use crate::diff::Edit;
use crate::render::{Line, Tone};

const DIVIDER: &str = " │ ";

/// The width of each side in a side-by-side diff.
pub fn half(width: usize) -> usize {
    (width.saturating_sub(3) / 2).max(8)
}

/// Wraps `rows`, so that each row of the result is one line of the screen.
pub fn wrapped(rows: Vec<DiffRow>, width: usize) -> Vec<DiffRow> {
    let wrap = |mut row: DiffRow| {
        let lines = std::mem::take(&mut row.line).wrapped(width.max(8), row.hang);
        continuing(row, lines)
    };
    rows.into_iter().flat_map(wrap).collect()
}

/// What is removed stands on the left, what is added on the right, and the rest on both sides.
pub fn side_by_side(rows: Vec<DiffRow>, width: usize) -> Vec<DiffRow> {
    let half = half(width);
    let mut paired = Vec::new();
    let mut rest = &rows[..];
    while let Some(first) = rest.first() {
        let run =
            |rows: &[DiffRow], edit| rows.iter().take_while(|row| row.edit == Some(edit)).count();
        let removed = run(rest, Edit::Removed);
        let added = run(&rest[removed..], Edit::Added);
        if removed + added == 0 {
            paired.extend(beside(Some(first), Some(first), half));
        }
        for at in 0..removed.max(added) {
            paired.extend(beside(
                rest[..removed].get(at),
                rest[removed..removed + added].get(at),
                half,
            ));
        }
        rest = &rest[(removed + added).max(1)..];
    }
    paired
}

fn beside(
    left: Option<&DiffRow>,
    right: Option<&DiffRow>,
    half: usize,
) -> impl Iterator<Item = DiffRow> + use<> {
    let [old, new] = [left, right]
        .map(|row| row.map(|row| row.line.clone().wrapped(half, row.hang)).unwrap_or_default());
    let line = |at: usize| {
        let mut line = old.get(at).cloned().unwrap_or_default();
        line.pad_to(half);
        line.with(DIVIDER, Tone::Muted).then(new.get(at).cloned().unwrap_or_default())
    };
    let lines = (0..old.len().max(new.len())).map(line).collect();
    continuing(
        DiffRow { line: Line::default(), ..right.or(left).cloned().unwrap_or_default() },
        lines,
    )
}

/// Makes a row for each of the `lines` that `row` was wrapped into.
fn continuing(row: DiffRow, lines: Vec<Line>) -> impl Iterator<Item = DiffRow> {
    let part =
        move |(at, line)| DiffRow { line, edit: row.edit.filter(|_| at == 0), ..row.clone() };
    lines.into_iter().enumerate().map(part)
}
