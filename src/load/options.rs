//! The options that decide how inputs are loaded.

use std::path::PathBuf;

use crate::insight::Rule;

/// The command-line options of the same names, and the risk rules of the config file.
#[derive(Clone, Default)]
pub struct LoadOptions {
    pub stack: Vec<String>,
    pub source: Option<PathBuf>,
    pub since: Option<PathBuf>,
    pub base: Option<String>,
    pub expect: Option<PathBuf>,
    pub review: Option<PathBuf>,
    /// The `-var` and `-var-file` options after `--`.
    pub variables: Vec<String>,
    pub rules: Vec<Rule>,
}
