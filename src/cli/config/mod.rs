//! Loads and validates the config file.

mod raw;

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use toml::Spanned;

use self::raw::{KeyNames, RawConfig, SpannedMessage, with_span_of};
use crate::analysis::GroupBy;
use crate::insight::{Rule, Rules};
use crate::os;
use crate::query::{MatchScope, NamedFilters, Pattern, Query, QueryError};
use crate::render::Theme;
use crate::tui::Keymap;

/// The validated settings of the config file.
pub struct Config {
    /// The program that `tfsift apply` runs.
    pub engine: Option<String>,
    pub theme: Theme,
    pub mouse: bool,
    pub view: GroupBy,
    /// The query that the explorer opens with.
    pub filter: String,
    pub filters: NamedFilters,
    /// The attribute paths that diffs fold.
    pub mute: Vec<Pattern>,
    pub keymap: Keymap,
    pub rules: Vec<Rule>,
    /// Settings that are valid, but most likely not what the user meant.
    pub warnings: Vec<ConfigError>,
}

/// An error in the config file, or a warning about it.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("{}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}, line {line}: {what}", path.display())]
    AtLine { path: PathBuf, line: usize, what: String },
}

impl Config {
    /// Reads the file that `--config` names, or else the default one, which need not exist.
    pub fn load(named: Option<&Path>) -> Result<Self, ConfigError> {
        let default = || Some(os::config_folder().ok()?.join("config.toml"));
        let path = named.map(Path::to_owned).or_else(default).unwrap_or_default();
        let is_absent = |error: &io::Error| {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        };
        let bytes = match std::fs::read(&path) {
            Ok(bytes) => bytes,
            Err(error) if named.is_none() && is_absent(&error) => Vec::new(),
            Err(cause) => return Err(ConfigError::Unreadable { path, cause }),
        };
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let with_line = |SpannedMessage { bytes, what }| {
            let line = 1 + text.bytes().take(bytes.start).filter(|byte| *byte == b'\n').count();
            ConfigError::AtLine { path: path.clone(), line, what }
        };
        let raw = RawConfig::parse(&text).map_err(with_line)?;
        let warnings = raw.warnings().into_iter().map(with_line).collect();
        Self::validate(raw, warnings).map_err(with_line)
    }

    fn validate(raw: RawConfig, warnings: Vec<ConfigError>) -> Result<Self, SpannedMessage> {
        let filters = named_filters(raw.filters)?;
        if let Some(text) = &raw.filter {
            Query::parse(text.get_ref(), &filters).map_err(with_span_of(text))?;
        }
        for rule in &raw.rule {
            Rules::check(rule.get_ref()).map_err(with_span_of(rule))?;
        }
        let path = |text: &Spanned<String>| {
            let pattern = Pattern::wildcard(text.get_ref(), MatchScope::Path);
            pattern.ok_or(QueryError::TooLong).map_err(with_span_of(text))
        };
        Ok(Self {
            mute: raw.mute.iter().map(path).collect::<Result<_, _>>()?,
            engine: raw.engine,
            theme: raw.theme,
            mouse: raw.mouse.unwrap_or(true),
            view: raw.view,
            filter: raw.filter.map(Spanned::into_inner).unwrap_or_default(),
            filters,
            keymap: keymap(&raw.keys)?,
            rules: raw.rule.into_iter().map(Spanned::into_inner).collect(),
            warnings,
        })
    }
}

/// Parses the `[filters]` table in the order of the file, since each filter may use those above it.
fn named_filters(raw: BTreeMap<String, Spanned<String>>) -> Result<NamedFilters, SpannedMessage> {
    let mut in_order = Vec::from_iter(&raw);
    in_order.sort_by_key(|(_, text)| text.span().start);
    let mut filters = NamedFilters::new();
    for (name, text) in in_order {
        let query = Query::parse(text.get_ref(), &filters).map_err(|error| match error {
            QueryError::UnknownFilter(other) if raw.contains_key(&other) => {
                format!("a filter can use only those above it, and `{other}` is not")
            }
            other => other.to_string(),
        });
        filters.insert(name.clone(), query.map_err(with_span_of(text))?);
    }
    Ok(filters)
}

fn keymap(raw: &BTreeMap<String, Spanned<KeyNames>>) -> Result<Keymap, SpannedMessage> {
    let mut keymap = Keymap::default();
    for (command, keys) in raw {
        keymap.bind(command, keys.get_ref().names()).map_err(with_span_of(keys))?;
    }
    Ok(keymap)
}
