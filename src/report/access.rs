//! `show --view access`: one table of who gains or loses what.

use crate::analysis::{GroupBy, GroupHeading, LoadedPlan};
use crate::plan::ChangeId;
use crate::render::{self, AccessCells, Line, Tone};

/// A column is no wider than this for the sake of a few long cells. Those stick out.
const MAX_COLUMN_WIDTH: usize = 70;

/// The rows of access of the planned changes among `ids`, each with the changes that have it.
pub fn rows(loaded: &LoadedPlan, ids: &[ChangeId]) -> Vec<(AccessCells, Vec<ChangeId>)> {
    let planned = Vec::from_iter(ids.iter().copied().filter(|id| loaded.plan()[*id].is_planned()));
    let groups = GroupBy::Access.groups(&loaded.analysis, &planned).into_iter();
    let rows = groups.filter_map(|group| match group.heading {
        GroupHeading::Access(id, index) => {
            Some((AccessCells::new(&loaded.analysis, id, index), group.ids))
        }
        _ => None,
    });
    rows.collect()
}

/// One line of the table, before its columns are aligned.
struct TableLine {
    is_high_risk: bool,
    cells: [Line; 5],
}

/// The table as lines. A cell with several values takes a line for each.
pub fn table(loaded: &LoadedPlan, ids: &[ChangeId]) -> Vec<Line> {
    let heading = AccessCells::HEADINGS.map(|name| Line::styled(name, Tone::Plain.bold()));
    let mut lines = vec![TableLine { is_high_risk: false, cells: heading }];
    for (cells, ids) in rows(loaded, ids) {
        let styled = |texts: &[String], tone| {
            Vec::from_iter(texts.iter().map(|text| Line::styled(text, tone)))
        };
        let mut places = styled(&cells.resources, Tone::Plain);
        places.extend(
            cells
                .conditions
                .iter()
                .map(|each| Line::styled("if ", Tone::Muted).with(each, Tone::Plain)),
        );
        let changes =
            Vec::from_iter(ids.iter().map(|id| render::qualified_address(loaded.plan(), *id)));
        let columns = [
            vec![Line::styled(&cells.who, Tone::Plain)],
            vec![cells.verb_line()],
            styled(&cells.actions, Tone::Name),
            places,
            styled(&changes, Tone::Muted),
        ];
        for at in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
            let is_high_risk = at == 0 && cells.is_high_risk;
            let cells =
                columns.each_ref().map(|column| column.get(at).cloned().unwrap_or_default());
            lines.push(TableLine { is_high_risk, cells });
        }
    }
    if lines.len() == 1 {
        return vec![Line::styled("No change of access is known.", Tone::Plain)];
    }
    let width = |at: usize| {
        lines
            .iter()
            .map(|line| line.cells[at].width())
            .filter(|width| *width <= MAX_COLUMN_WIDTH)
            .max()
    };
    let widths = [0, 1, 2, 3, 4].map(|at| width(at).unwrap_or(0) + 2);
    let joined = |TableLine { is_high_risk, cells }| {
        let (mut line, mut start) =
            (Line::styled(if is_high_risk { "!" } else { "" }, Tone::Danger.bold()), 2);
        for (cell, width) in cells.into_iter().zip(widths) {
            if !cell.is_empty() {
                line.pad_to(start.max(line.width() + 1));
                line.append(cell);
            }
            start += width;
        }
        line
    };
    lines.into_iter().map(joined).collect()
}
