//! Turns changes, diffs and diagnostics into styled `Line`s, for the explorer and the reports
//! alike. A style names a meaning, and only the `Theme` knows colours.

mod access;
mod cause;
mod change;
mod diff;

mod diagnostic;
mod hcl;
mod insight;
mod line;
mod overview;
mod peers;
mod status;
mod symbols;
mod theme;
mod tree;
mod words;

pub use access::{AccessCells, access_rows};
pub use cause::{dependents, link, why};
pub use change::{change_heading, change_label, change_line, edit_heading, qualified_address};
pub use diagnostic::{diagnostic, diagnostic_title, diagnostic_unwrapped};
pub use diff::{DiffOptions, Link, PaneRow, diff, fitted_diff, has_syntax, wrapped};
pub use insight::{baseline_diff, edit_summary, high_risk_line, rename_heading, variations};
pub use line::{Line, Style, Tone};
pub use overview::overview;
pub use peers::peer_rows;
pub use status::{
    error_banner, nothing_planned, outcome_tone, outcomes, progress, progress_bar, stack_name,
    stack_prefix,
};
pub use symbols::{counts, counts_in_words};
pub use theme::Theme;
pub use tree::{RowRenderer, section_name, summary};
pub use words::{capitalised, plural};
