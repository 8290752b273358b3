//! `show --format text`: the tree with its diffs.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::analysis::{Analysis, Arrangement, Item, Leaf, Outline};
use crate::plan::ChangeId;
use crate::query::Selection;
use crate::render::{self, Line, OutlineRow, Theme, Tone, View};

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
    pub arrangement: Arrangement,
}

pub fn write(
    analysis: &Analysis,
    selection: &Selection,
    options: &TextOptions,
    out: &mut impl Write,
) -> io::Result<()> {
    let findings = &analysis.findings;
    let highlighter = selection.highlighter.clone();
    let view = View {
        width: WIDTH,
        unchanged: options.unchanged,
        syntax: options.theme.is_some(),
        highlighter,
        ..View::default()
    };
    // A row needs the facts of the changes below it, and diffing computes those, so the diffs are
    // rendered first.
    let ids = if options.summary { &[][..] } else { &selection.ids };
    let diffs: Vec<_> =
        ids.par_iter().map(|id| attributes(analysis, *id, &view, options.theme)).collect();
    findings.insights();

    let outline = Outline::new(findings, &selection.ids, options.filtered, options.arrangement);
    let is_left_out = |item: Item| {
        let is_asked_for = options.unchanged || options.filtered;
        !is_asked_for && item.change().is_some_and(|id| findings.is_trivial_drift(id))
    };
    for (index, node) in outline.nodes() {
        if is_left_out(node.item) {
            continue;
        }
        let row = OutlineRow::new(analysis, &outline, index);
        let start = row.mark().then(Line::spaces(2 * node.depth)).then(row.symbol());
        let diff = node.item.change().and_then(|id| ids.binary_search(&id).ok());
        let (title, heading) = match (node.item, diff) {
            // Far below its module's row, a change needs its whole address.
            (_, Some(at)) => (
                OutlineRow { label_start: 0, ..row }.label(),
                render::change_heading(analysis, ids[at]),
            ),
            (Item::Leaf(Leaf::Problem(id)), _) if !options.summary => {
                (in_brief(&row), render::problem(findings.problem(id)))
            }
            _ => (in_brief(&row), Vec::new()),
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
    writeln!(out, "{}", painted(&totals(analysis, selection), options.theme))
}

fn in_brief(row: &OutlineRow) -> Line {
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

fn attributes(analysis: &Analysis, id: ChangeId, view: &View, theme: Option<Theme>) -> String {
    let findings = &analysis.findings;
    let mut rows = render::diff(&findings.diff(id), view);
    rows.extend(render::since(findings, id, view));
    each_painted(rows.into_iter().map(|row| row.line), theme)
}

fn each_painted(lines: impl IntoIterator<Item = Line>, theme: Option<Theme>) -> String {
    lines.into_iter().map(|line| painted(&line, theme) + "\n").collect()
}

fn painted(line: &Line, theme: Option<Theme>) -> String {
    theme.map_or_else(|| line.to_string(), |theme| theme.paint(line))
}

fn totals(analysis: &Analysis, selection: &Selection) -> Line {
    let plan = analysis.plan();
    let (all, shown) = (plan.count(analysis.all_ids()), plan.count(selection.ids.iter().copied()));
    let mut line = match all.total() {
        0 => Line::of(render::nothing_planned(plan), Tone::Plain.bold()),
        _ => Line::of("Plan: ", Tone::Plain.bold()).then(render::counts_in_words(all)),
    };
    let hidden = all.total() - shown.total();
    if hidden > 0 {
        line.push(&format!(". The filter hides {hidden} of them."), Tone::Plain);
    }
    line.append_apart("  ", render::outcomes(plan, analysis.all_ids(), "  "));
    line.append_apart("  ", render::trouble(&analysis.findings).unwrap_or_default());
    line
}
