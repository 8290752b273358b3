//! `show --format text`: the tree with its diffs.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::analysis::{GroupBy, LeafRow, LoadedPlan, Outline, OutlineOptions, RowKind};
use crate::plan::ChangeId;
use crate::query::{Pattern, Selection};
use crate::render::{self, DiffOptions, Line, RowRenderer, Theme, Tone};

/// An old and a new value share a line if it stays within this many columns.
const WIDTH: usize = 100;
/// The columns of a row's review symbol and action symbol.
const MARGIN: usize = 5;

/// The options of `show --format text`.
pub struct TextOptions {
    /// `None` for no escape codes at all.
    pub theme: Option<Theme>,
    /// Whether to leave the diffs out.
    pub summary: bool,
    /// Whether to show unchanged attributes, and drift that is only null vs empty.
    pub unchanged: bool,
    /// Whether a query selected the changes.
    pub filtered: bool,
    pub group_by: GroupBy,
    /// The attribute paths that diffs fold.
    pub muted: Vec<Pattern>,
}

/// Writes each row of the tree with its heading and diff below it, and then the totals.
pub fn write(
    loaded: &LoadedPlan,
    selection: &Selection,
    options: &TextOptions,
    out: &mut impl Write,
) -> io::Result<()> {
    let analysis = &loaded.analysis;
    if options.group_by == GroupBy::Access {
        let lines = super::access::table(loaded, &selection.ids).into_iter();
        let lines = lines.chain([Line::default(), totals(loaded, selection)]);
        return out.write_all(painted_lines(lines, options.theme).as_bytes());
    }
    let highlighter = selection.highlighter.clone();
    let diff_options = DiffOptions {
        width: WIDTH,
        show_unchanged: options.unchanged,
        syntax: options.theme.is_some(),
        highlighter,
        muted: options.muted.clone(),
        ..DiffOptions::default()
    };
    if !options.summary || options.group_by == GroupBy::Cause {
        analysis.prepare_all();
    }
    // A row needs the facts of the changes below it, and diffing computes those, so the diffs are
    // rendered first.
    let diffed_ids = if options.summary { &[][..] } else { &selection.ids };
    let diffs: Vec<_> = diffed_ids
        .par_iter()
        .map(|id| diff_text(loaded, *id, &diff_options, options.theme))
        .collect();
    // This waits until the insights are computed. `render` leaves out any that are not ready.
    analysis.insights();

    let &TextOptions { group_by, filtered, .. } = options;
    let outline = Outline::new(
        analysis,
        &selection.ids,
        OutlineOptions { group_by, filtered, is_interactive: false },
    );
    let is_left_out = |kind: RowKind| {
        let is_asked_for = options.unchanged || options.filtered;
        !is_asked_for && kind.change().is_some_and(|id| analysis.is_trivial_drift(id))
    };
    for (row_id, outline_row) in outline.rows() {
        if is_left_out(outline_row.kind) {
            continue;
        }
        let row = RowRenderer::new(loaded, &outline, row_id);
        let prefix =
            row.review_symbol().then(Line::spaces(2 * outline_row.depth)).then(row.symbol());
        let diff_index =
            outline_row.kind.change().and_then(|id| diffed_ids.binary_search(&id).ok());
        let (title, heading) = match (outline_row.kind, diff_index) {
            // Far below its module's row, a change needs its whole address.
            (_, Some(at)) => (
                RowRenderer { label_start: 0, ..row }.label(),
                heading(loaded, diffed_ids[at], outline_row.renamed_to),
            ),
            (RowKind::Leaf(LeafRow::Diagnostic(id)), _) if !options.summary => {
                (summary_line(&row), render::diagnostic(analysis.diagnostic(id)))
            }
            _ => (summary_line(&row), Vec::new()),
        };
        writeln!(out, "{}", prefix.then(title).painted(options.theme))?;
        if !heading.is_empty() {
            let heading = painted_lines(heading, options.theme);
            let rename = outline_row.renamed_to.and_then(|id| analysis.rename_if_ready(id));
            let of_rename = rename.map(|rename| {
                let mut rows = render::diff(&analysis.diff_of_rename(rename), &diff_options);
                rows.extend(render::access_rows(analysis, rename.to));
                painted_lines(rows.into_iter().map(|row| row.line), options.theme)
            });
            let diff = of_rename.as_deref().or(diff_index.map(|at| &*diffs[at]));
            let body = heading.lines().chain(diff.unwrap_or_default().lines());
            write_indented(body, 2 * outline_row.depth + MARGIN, out)?;
        }
    }
    if options.summary && outline.first().is_some() {
        writeln!(out)?;
    }
    writeln!(out, "{}", totals(loaded, selection).painted(options.theme))
}

fn heading(loaded: &LoadedPlan, id: ChangeId, renamed_to: Option<ChangeId>) -> Vec<Line> {
    let of_rename = |to| render::rename_heading(&loaded.analysis, to, "--format moved prints them");
    [render::change_heading(loaded, id), renamed_to.map(of_rename).unwrap_or_default()].concat()
}

/// The label and the details of a row that has no diff below it.
fn summary_line(row: &RowRenderer) -> Line {
    Line::joined([row.label_with_place(), row.details()], "  ")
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

/// The diff of a change, followed by its diff against the baseline if there is one.
fn diff_text(
    loaded: &LoadedPlan,
    id: ChangeId,
    options: &DiffOptions,
    theme: Option<Theme>,
) -> String {
    let analysis = &loaded.analysis;
    let mut rows = render::diff(&analysis.diff(id), options);
    rows.extend(render::access_rows(analysis, id));
    rows.extend(render::why(analysis, id));
    rows.extend(render::baseline_diff(analysis, id, options));
    painted_lines(rows.into_iter().map(|row| row.line), theme)
}

fn painted_lines(lines: impl IntoIterator<Item = Line>, theme: Option<Theme>) -> String {
    lines.into_iter().map(|line| line.painted(theme) + "\n").collect()
}

/// The last line, such as `Plan: 4 to create, 1 to update`, with any outcomes and error.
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
    line.append_separated("  ", render::outcomes(plan, loaded.all_ids(), "  "));
    line.append_separated("  ", render::error_banner(&loaded.analysis).unwrap_or_default());
    line
}
