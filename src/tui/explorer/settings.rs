//! What the arguments, the config file and the environment have chosen.

use std::time::{Duration, SystemTime};

use crate::analysis::Arrangement;
use crate::query::NamedFilters;
use crate::render::Theme;
use crate::targeting::{Strategy, Writer};
use crate::tui::input::Keymap;

pub struct Settings {
    /// What the plan is called in the header.
    pub title: String,
    pub theme: Theme,
    pub writer: Writer,
    pub strategy: Strategy,
    pub filter: String,
    pub filters: NamedFilters,
    pub arrangement: Arrangement,
    pub keymap: Keymap,
    pub mouse: bool,
    /// Whether the terminal can show only ASCII.
    pub ascii: bool,
    /// Against which a plan's age is told. `None` leaves the age out.
    pub now: Option<SystemTime>,
    /// How long a key may wait for its diff before the screen is drawn without it.
    pub patience: Duration,
}
