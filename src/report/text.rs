//! The tree with its diffs, as text.

use std::io::{self, Write};

use crate::analysis::{Analysis, Item, Leaf, Outline};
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
}

pub fn write(
    analysis: &Analysis,
    selection: &Selection,
    options: &TextOptions,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut print = |line: Line| {
        match options.theme {
            Some(theme) => theme.write(&line, out)?,
            None => write!(out, "{line}")?,
        }
        writeln!(out)
    };
    let outline = Outline::new(&analysis.findings, &selection.ids, options.filtered);
    let highlighter = selection.highlighter.clone();
    let syntax = options.theme.is_some();
    let view =
        View { width: WIDTH, unchanged: options.unchanged, syntax, highlighter, ..View::default() };
    for (index, node) in outline.nodes().iter().enumerate() {
        let mut row = OutlineRow::new(analysis, &outline, index);
        let body = match node.item {
            Item::Leaf(leaf) if !options.summary => body(analysis, leaf, &view),
            _ => Vec::new(),
        };
        // Far below its module's row, a change needs its whole address.
        if !body.is_empty() {
            row.label_start = 0;
        }
        let indent = 2 * node.depth;
        let mut line = row.mark().then(Line::spaces(indent)).then(row.symbol()).then(row.label());
        if body.is_empty() || node.item.change().is_none() {
            line.append_apart("  ", row.details());
        }
        print(line)?;
        for line in body {
            print(if line.is_empty() { line } else { Line::spaces(indent + 5).then(line) })?;
        }
    }
    if options.summary && !outline.nodes().is_empty() {
        print(Line::default())?;
    }
    print(totals(analysis, selection))
}

fn body(analysis: &Analysis, leaf: Leaf, view: &View) -> Vec<Line> {
    let mut lines = match leaf {
        Leaf::Problem(id) => render::problem(analysis.findings.problem(id)),
        Leaf::ProblemInPlace(_) => return Vec::new(),
        Leaf::Change(id) => {
            let diff = analysis.findings.diff(id);
            let mut lines = render::change_heading(analysis, id, &diff);
            lines.extend(render::diff(&diff, view).into_iter().map(|row| row.line));
            lines
        }
    };
    lines.push(Line::default());
    lines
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
