//! Renders the diff of one change as rows.

mod attributes;
mod columns;
mod labels;
mod row;
mod syntax;
mod text;
mod values;

pub use columns::wrapped;
pub use row::{DiffOptions, Link, PaneRow};

use super::{Line, Tone};
use crate::diff::{Diff, Edit, Shape};
use crate::plan::ValueProblem;

/// The rows of a change's attributes, followed by any of its text that could not be parsed.
pub fn diff(diff: &Diff, options: &DiffOptions) -> Vec<PaneRow> {
    let has_values = diff.problem != Some(ValueProblem::NoValues);
    let mut rows = if has_values { attributes::rows(&diff.root, options) } else { Vec::new() };
    if let Some(problem) = diff.problem {
        let note = match problem {
            ValueProblem::NoValues => "! The input does not hold its attributes.",
            ValueProblem::CutOff => "! The input is cut off here, so there may be more.",
            ValueProblem::Unparsed => "! Some of this could not be parsed. The text is:",
            ValueProblem::Unreadable => {
                "! A value is nested too deeply or is malformed, so it is hidden."
            }
        };
        rows.push(Line::styled(note, Tone::Warning).into());
    }
    rows.extend(
        diff.unparsed
            .iter()
            .flat_map(|text| Line::from_lines(text, Tone::Plain))
            .map(PaneRow::from),
    );
    rows
}

/// Like `diff`, but wrapped to the width of a screen and side by side if that is chosen. A create
/// or a delete always has one column.
pub fn fitted_diff(change_diff: &Diff, options: &DiffOptions) -> Vec<PaneRow> {
    if options.side_by_side && change_diff.root.edit == Edit::Changed {
        let side_options =
            DiffOptions { width: columns::side_width(options.width), ..options.clone() };
        return columns::side_by_side(diff(change_diff, &side_options), options.width);
    }
    wrapped(
        diff(change_diff, &DiffOptions { side_by_side: false, ..options.clone() }),
        options.width,
    )
}

/// Whether `diff` has text in a language that can be highlighted.
pub fn has_syntax(diff: &Diff) -> bool {
    diff.root
        .any(&|node| matches!(&node.shape, Shape::Lines(lines) if text::language(lines).is_some()))
}
