//! The explorer's settings, from the arguments, the config file and the environment.

use std::time::{Duration, SystemTime};

use crate::analysis::GroupBy;
use crate::query::NamedFilters;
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
    pub keymap: Keymap,
    pub mouse: bool,
    /// Whether the terminal can show only ASCII.
    pub ascii: bool,
    /// The time from which a plan's age is counted. `None` leaves the age out.
    pub now: Option<SystemTime>,
    /// How long a key waits for background work, such as its diff, before the screen is drawn
    /// without it.
    pub timeout: Duration,
}
