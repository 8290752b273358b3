//! `show --format text`: the tree with its diffs.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::analysis::{GroupBy, LeafRow, LoadedPlan, Outline, RowKind};
use crate::plan::ChangeId;
use crate::query::Selection;
use crate::render::{self, DiffOptions, Line, RowRenderer, Theme, Tone};

/// An old and a new value share a line if it stays within this many columns.
const WIDTH: usize = 100;
/// The columns of a row's mark and symbol.
const MARGIN: usize = 5;

pub struct TextOptions {
    /// `None` for no escape codes at all.
    pub theme: Option<Theme>,
    /// Whether to leave the diffs out.
    pub summary: bool,
    pub unchanged: bool,
    pub filtered: bool,
    pub group_by: GroupBy,
}

pub fn write(
    loaded: &LoadedPlan,
    selection: &Selection,
    options: &TextOptions,
    out: &mut impl Write,
) -> io::Result<()> {
    let analysis = &loaded.analysis;
    let highlighter = selection.highlighter.clone();
    let diff_options = DiffOptions {
        width: WIDTH,
        unchanged: options.unchanged,
        syntax: options.theme.is_some(),
        highlighter,
        ..DiffOptions::default()
    };
    // A row needs the facts of the changes below it, and diffing computes those, so the diffs are
    // rendered first.
    let ids = if options.summary { &[][..] } else { &selection.ids };
    let diffs: Vec<_> =
        ids.par_iter().map(|id| attributes(loaded, *id, &diff_options, options.theme)).collect();
    analysis.insights();

    let outline = Outline::new(analysis, &selection.ids, options.filtered, options.group_by);
    let is_left_out = |item: RowKind| {
        let is_asked_for = options.unchanged || options.filtered;
        !is_asked_for && item.change().is_some_and(|id| analysis.is_trivial_drift(id))
    };
    for (index, node) in outline.rows() {
        if is_left_out(node.kind) {
            continue;
        }
        let row = RowRenderer::new(loaded, &outline, index);
        let start = row.mark().then(Line::spaces(2 * node.depth)).then(row.symbol());
        let diff = node.kind.change().and_then(|id| ids.binary_search(&id).ok());
        let (title, heading) = match (node.kind, diff) {
            // Far below its module's row, a change needs its whole address.
            (_, Some(at)) => (
                RowRenderer { label_start: 0, ..row }.label(),
                render::change_heading(loaded, ids[at]),
            ),
            (RowKind::Leaf(LeafRow::Diagnostic(id)), _) if !options.summary => {
                (summary_line(&row), render::diagnostic(analysis.diagnostic(id)))
            }
            _ => (summary_line(&row), Vec::new()),
        };
        writeln!(out, "{}", painted(&start.then(title), options.theme))?;
        if !heading.is_empty() {
            let heading = each_painted(heading, options.theme);
            let body = heading.lines().chain(diff.map_or("", |at| &diffs[at]).lines());
            write_indented(body, 2 * node.depth + MARGIN, out)?;
        }
    }
    if options.summary && outline.first().is_some() {
        writeln!(out)?;
    }
    writeln!(out, "{}", painted(&totals(loaded, selection), options.theme))
}

fn summary_line(row: &RowRenderer) -> Line {
    Line::joined([row.label(), row.details()], "  ")
}

/// Writes `lines` indented, and a blank line after them.
fn write_indented<'a>(
    lines: impl Iterator<Item = &'a str>,
    indent: usize,
    out: &mut impl Write,
) -> io::Result<()> {
    for line in lines {
        let indent = if line.is_empty() { 0 } else { indent };
        writeln!(out, "{:indent$}{line}", "")?;
    }
    writeln!(out)
}

fn attributes(
    loaded: &LoadedPlan,
    id: ChangeId,
    options: &DiffOptions,
    theme: Option<Theme>,
) -> String {
    let analysis = &loaded.analysis;
    let mut rows = render::diff(&analysis.diff(id), options);
    rows.extend(render::since(analysis, id, options));
    each_painted(rows.into_iter().map(|row| row.line), theme)
}

fn each_painted(lines: impl IntoIterator<Item = Line>, theme: Option<Theme>) -> String {
    lines.into_iter().map(|line| painted(&line, theme) + "\n").collect()
}

fn painted(line: &Line, theme: Option<Theme>) -> String {
    theme.map_or_else(|| line.to_string(), |theme| theme.paint(line))
}

fn totals(loaded: &LoadedPlan, selection: &Selection) -> Line {
    let plan = loaded.plan();
    let (all, shown) = (plan.count(loaded.all_ids()), plan.count(selection.ids.iter().copied()));
    let mut line = match all.total() {
        0 => Line::styled(render::nothing_planned(plan), Tone::Plain.bold()),
        _ => Line::styled("Plan: ", Tone::Plain.bold()).then(render::counts_in_words(all)),
    };
    let hidden = all.total() - shown.total();
    if hidden > 0 {
        line.push(&format!(". The filter hides {hidden} of them."), Tone::Plain);
    }
    line.append_apart("  ", render::outcomes(plan, loaded.all_ids(), "  "));
    line.append_apart("  ", render::error_banner(&loaded.analysis).unwrap_or_default());
    line
}
