//! The explorer's settings, from the arguments, the config file and the environment.

use std::time::Duration;

use crate::analysis::GroupBy;
use crate::query::{NamedFilters, Pattern};
use crate::render::Theme;
use crate::targeting::{Exporter, Strategy};
use crate::tui::input::Keymap;

/// The settings that stay the same while the explorer runs.
pub struct Settings {
    /// The name of the input, for the header.
    pub title: String,
    pub theme: Theme,
    pub exporter: Exporter,
    pub strategy: Strategy,
    /// The query that the explorer opens with.
    pub filter: String,
    pub filters: NamedFilters,
    pub group_by: GroupBy,
    /// The attribute paths that diffs fold.
    pub muted: Vec<Pattern>,
    pub keymap: Keymap,
    pub mouse: bool,
    /// Whether the terminal can show only ASCII.
    pub ascii: bool,
    /// Whether the header shows how old the plan is.
    pub show_age: bool,
    /// How long the user needs to notice that the screen has changed.
    pub reaction_time: Duration,
    /// How long a key waits for background work, such as its diff, before the screen is drawn
    /// without it.
    pub timeout: Duration,
}
