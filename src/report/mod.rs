//! The reports that `show` and `check` print.

mod access;
mod check;
mod json;
mod markdown;
pub mod moved;
mod text;

pub use check::{lines as check_lines, violation as violation_text};
pub use json::write as write_json;
pub use markdown::{MarkdownOptions, report as markdown};

pub use text::{TextOptions, write as write_text};
