//! Renders the diff of one change as rows.

mod attributes;
mod columns;
mod labels;
mod row;
mod syntax;
mod text;
mod values;

pub use columns::wrapped;
pub use row::{Row, View};

use super::{Line, Tone};
use crate::diff::{Diff, Edit, Shape};
use crate::plan::Caveat;

/// The rows of a change's attributes, followed by any of its text that could not be parsed.
pub fn diff(diff: &Diff, view: &View) -> Vec<Row> {
    let has_values = diff.caveat != Some(Caveat::NoValues);
    let mut rows = if has_values { attributes::rows(&diff.root, view) } else { Vec::new() };
    if let Some(caveat) = diff.caveat {
        let note = match caveat {
            Caveat::NoValues => "! The input does not hold its attributes.",
            Caveat::CutOff => "! The input is cut off here, so there may be more.",
            Caveat::Unparsed => "! Some of this could not be parsed. The text is:",
            Caveat::Unreadable => {
                "! A value is nested too deeply or is malformed, so it is hidden."
            }
        };
        rows.push(Line::of(note, Tone::Warning).into());
    }
    rows.extend(
        diff.unparsed.iter().flat_map(|text| Line::each_of(text, Tone::Plain)).map(Row::from),
    );
    rows
}

/// Like `diff`, but wrapped to the width of a screen and side by side if that is chosen. A create
/// or a delete always has one column.
pub fn fitted_diff(shown: &Diff, view: &View) -> Vec<Row> {
    if view.side_by_side && shown.root.edit == Edit::Changed {
        let half = View { width: columns::half(view.width), ..view.clone() };
        return columns::side_by_side(diff(shown, &half), view.width);
    }
    wrapped(diff(shown, &View { side_by_side: false, ..view.clone() }), view.width)
}

/// Whether `diff` has text in a language that can be highlighted.
pub fn has_syntax(diff: &Diff) -> bool {
    diff.root
        .any(&|node| matches!(&node.shape, Shape::Lines(lines) if text::language(lines).is_some()))
}
