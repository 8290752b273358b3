//! Styled lines, for the screen and for print alike. Styles name a meaning, not a colour.

mod attributes;
mod describe;
mod escape;
mod line;
mod outline;
mod symbols;
mod text;
mod theme;
mod values;

pub use attributes::{Row, View};
pub use describe::{change_heading, nothing_planned, problem, problem_title, summary, trouble};
pub use line::{Line, Style, Tone};
pub use outline::{OutlineRow, outcomes, progress};
pub use symbols::{counts, counts_in_words, plural};
pub use theme::Theme;

use crate::diff::Diff;
use crate::plan::Caveat;

/// One change's attributes, followed by whatever of it could not be read.
pub fn diff(diff: &Diff, view: &View) -> Vec<Row> {
    let mut rows = attributes::rows(&diff.root, view);
    if let Some(caveat) = diff.caveat {
        let note = match caveat {
            Caveat::NoValues => "! The input does not hold its attributes.",
            Caveat::CutOff => "! The input is cut off here, so there may be more.",
            Caveat::Unparsed => "! Some of this could not be parsed. The engine printed:",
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
