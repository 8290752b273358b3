//! The tree with its diffs, as text.

use std::io::{self, Write};

use crate::analysis::{Analysis, Arrangement, Item, Leaf, Outline};
use crate::parallel::in_parallel;
use crate::plan::ChangeId;
use crate::query::Selection;
use crate::render::{self, Line, OutlineRow, Theme, Tone, View};

/// An old and a new value share a line if it stays within this many columns.
const WIDTH: usize = 100;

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
    // A row needs the facts of all below it, and diffing finds those, so the diffs are drawn first.
    let ids = if options.summary { &[][..] } else { &selection.ids };
    let diffs = in_parallel(ids, |id| attributes(analysis, id, &view, options.theme));
    findings.insights();

    let outline = Outline::new(findings, &selection.ids, options.filtered, options.arrangement);
    for (index, node) in outline.nodes().iter().enumerate() {
        let mut row = OutlineRow::new(analysis, &outline, index);
        let diff =
            node.item.change().and_then(|id| Some((id, &diffs[ids.binary_search(&id).ok()?])));
        let heading = match (node.item, diff) {
            (_, Some((id, _))) => render::change_heading(analysis, id),
            (Item::Leaf(Leaf::Problem(id)), _) if !options.summary => {
                render::problem(findings.problem(id))
            }
            _ => Vec::new(),
        };
        // Far below its module's row, a change needs its whole address.
        row.label_start = if diff.is_some() { 0 } else { row.label_start };
        let mut line =
            row.mark().then(Line::spaces(2 * node.depth)).then(row.symbol()).then(row.label());
        line.append_apart("  ", if diff.is_some() { Line::default() } else { row.details() });
        writeln!(out, "{}", painted(&line, options.theme))?;
        let heading: Vec<_> = heading.iter().map(|line| painted(line, options.theme)).collect();
        for line in heading
            .iter()
            .map(String::as_str)
            .chain(diff.into_iter().flat_map(|(_, text)| text.lines()))
        {
            writeln!(
                out,
                "{:indent$}{line}",
                "",
                indent = if line.is_empty() { 0 } else { 2 * node.depth + 5 }
            )?;
        }
        if !heading.is_empty() {
            writeln!(out)?;
        }
    }
    if options.summary && !outline.nodes().is_empty() {
        writeln!(out)?;
    }
    writeln!(out, "{}", painted(&totals(analysis, selection), options.theme))
}

fn attributes(analysis: &Analysis, id: ChangeId, view: &View, theme: Option<Theme>) -> String {
    let rows = render::diff(&analysis.findings.diff(id), view).into_iter().chain(render::since(
        &analysis.findings,
        id,
        view,
    ));
    rows.map(|row| painted(&row.line, theme) + "\n").collect()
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
    line.append_apart("  ", render::outcomes(plan));
    line.append_apart("  ", render::trouble(&analysis.findings).unwrap_or_default());
    line
}
