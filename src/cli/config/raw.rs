//! The config file as TOML gives it, before validation. Values keep their spans, so that an error
//! can name its line.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use crate::analysis::GroupBy;
use crate::insight::Rule;
use crate::render::Theme;

/// The top-level settings that take a string. Misplaced under `[filters]`, they would parse as
/// filters.
const SETTINGS: &[&str] = &["engine", "theme", "view", "filter"];

/// A terminal sends these keys as `tab`, `enter` and `esc`, so binding them has no effect.
const UNSENT_KEYS: &[&str] = &["ctrl-i", "ctrl-m", "ctrl-["];

/// The fields of the config file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RawConfig {
    pub engine: Option<String>,
    pub theme: Theme,
    pub mouse: Option<bool>,
    pub view: GroupBy,
    pub filter: Option<Spanned<String>>,
    pub mute: Vec<Spanned<String>>,
    pub filters: BTreeMap<String, Spanned<String>>,
    pub keys: BTreeMap<String, Spanned<KeyNames>>,
    pub rule: Vec<Spanned<Rule>>,
}

/// The keys of one entry of `[keys]`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a key in quotes, or a list of them")]
pub enum KeyNames {
    One(String),
    Many(Vec<String>),
}

/// An error or a warning, with the bytes of the config file that it is about.
pub struct SpannedMessage {
    pub bytes: Range<usize>,
    pub what: String,
}

/// Makes a function that attaches the span of `value` to an error.
pub fn with_span_of<T, E: ToString>(value: &Spanned<T>) -> impl FnOnce(E) -> SpannedMessage {
    |error| SpannedMessage { bytes: value.span(), what: error.to_string() }
}

impl RawConfig {
    pub fn parse(text: &str) -> Result<Self, SpannedMessage> {
        toml::from_str(text).map_err(|error| SpannedMessage {
            bytes: error.span().unwrap_or_default(),
            what: error.message().replace(
                "expected a sequence",
                "expected a list: [\"a\"] for values, [[rule]] for a rule",
            ),
        })
    }

    /// Finds the settings that are valid, but most likely mistakes.
    pub fn warnings(&self) -> Vec<SpannedMessage> {
        let mut warnings = Vec::new();
        for (name, text) in
            self.filters.iter().filter(|(name, _)| SETTINGS.contains(&name.as_str()))
        {
            warnings.push(with_span_of(text)(format!(
                "under [filters], `{name}` only names a filter. Move it to the top to set it"
            )));
        }
        let mut command_by_key = HashMap::new();
        for (command, keys) in &self.keys {
            for key in keys.get_ref().names() {
                if UNSENT_KEYS.contains(&key.to_lowercase().as_str()) {
                    warnings
                        .push(with_span_of(keys)(format!("a terminal sends {key} as another key")));
                } else if let Some(other) =
                    command_by_key.insert(key, command).filter(|other| *other != command)
                {
                    warnings.push(with_span_of(keys)(format!(
                        "`{key}` is also bound to {other}, and will run {command}"
                    )));
                }
            }
        }
        warnings
    }
}

impl KeyNames {
    pub fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}
