//! The config file.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;

use etcetera::BaseStrategy;
use serde::Deserialize;
use toml::Spanned;

use super::Failure;
use crate::analysis::Arrangement;
use crate::insight::{Rule, Rules};
use crate::query::{NamedFilters, Query};
use crate::render::Theme;
use crate::tui::Keymap;

#[derive(Default)]
pub struct Config {
    pub theme: Theme,
    pub no_mouse: bool,
    pub view: Arrangement,
    /// The query that the explorer opens with.
    pub filter: String,
    pub filters: NamedFilters,
    pub keymap: Keymap,
    pub rules: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    theme: Theme,
    mouse: Option<bool>,
    view: Arrangement,
    filter: Option<Spanned<String>>,
    filters: BTreeMap<String, Spanned<String>>,
    keys: BTreeMap<String, Spanned<Vec<String>>>,
    rule: Vec<Spanned<Rule>>,
}

struct Mistake {
    bytes: Range<usize>,
    what: String,
}

impl Config {
    /// Only a file that was named has to exist.
    pub fn load(named: Option<&Path>) -> Result<Self, Failure> {
        let usual = || {
            Some(etcetera::base_strategy::Xdg::new().ok()?.config_dir().join("tfsift/config.toml"))
        };
        let Some(path) = named.map(Path::to_owned).or_else(usual) else {
            return Ok(Self::default());
        };
        let text = match std::fs::read(&path) {
            Ok(bytes) => encoding_rs::UTF_8.decode(&bytes).0.into_owned(),
            Err(error)
                if named.is_none()
                    && matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                String::new()
            }
            Err(error) => return Err(Failure::Usage(format!("{}: {error}", path.display()))),
        };
        Self::parse(&text).map_err(|Mistake { bytes, what }| {
            let line = 1 + text.bytes().take(bytes.start).filter(|byte| *byte == b'\n').count();
            Failure::Usage(format!("{}, line {line}: {what}", path.display()))
        })
    }

    fn parse(text: &str) -> Result<Self, Mistake> {
        let written: Written = toml::from_str(text).map_err(|error| Mistake {
            bytes: error.span().unwrap_or_default(),
            what: error.message().to_owned(),
        })?;
        let mut config = Self {
            theme: written.theme,
            no_mouse: written.mouse == Some(false),
            view: written.view,
            ..Self::default()
        };
        for (name, text) in written.filters {
            let query = at(&text, text.get_ref().parse::<Query>())?;
            config.filters.insert(name, query);
        }
        if let Some(text) = written.filter {
            at(&text, Query::parse(text.get_ref(), &config.filters))?;
            config.filter = text.into_inner();
        }
        for (action, keys) in written.keys {
            at(&keys, config.keymap.bind(&action, keys.get_ref()))?;
        }
        for rule in written.rule {
            at(&rule, Rules::fault_of(rule.get_ref()).map_or(Ok(()), Err))?;
            config.rules.push(rule.into_inner());
        }
        Ok(config)
    }
}

fn at<T, V>(place: &Spanned<T>, result: Result<V, impl ToString>) -> Result<V, Mistake> {
    result.map_err(|error| Mistake { bytes: place.span(), what: error.to_string() })
}
