//! Turns changes, diffs and diagnostics into styled `Line`s, for the explorer and the reports
//! alike. A style names a meaning, and only the `Theme` knows colours.

mod change;
mod diff;

mod insight;
mod line;
mod problem;
mod status;
mod symbols;
mod theme;
mod tree;
mod words;

pub use change::{change_heading, change_line};
pub use diff::{Row, View, diff, fitted_diff, has_syntax, wrapped};
pub use insight::{edit, moved_block, reasons, since, variations};
pub use line::{Line, Style, Tone};
pub use problem::{problem, problem_title, problem_unwrapped};
pub use status::{nothing_planned, outcomes, progress, trouble};
pub use symbols::{counts, counts_in_words};
pub use theme::Theme;
pub use tree::{OutlineRow, subject_name, summary};
pub use words::{capitalised, plural};
