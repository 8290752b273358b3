//! Tells whether Terragrunt has planned a unit with the `mock_outputs` of a dependency.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value as Json;

use super::run;
use crate::plan::{Stack, Value};

/// Matches a warning about another unit, such as `WARN [../vpc]`. Terragrunt also warns of the
/// mocks that a dependency uses, and those do not count.
static OTHER_UNIT_WARNING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[0-9:.]+ +WARN +\[\.\./").unwrap());

/// The output of `terragrunt render --json`.
#[derive(Deserialize)]
struct Rendered {
    dependency: Option<BTreeMap<String, Dependency>>,
}

#[derive(Deserialize)]
struct Dependency {
    config_path: PathBuf,
    #[serde(default)]
    mock_outputs: Json,
    mock_outputs_merge_strategy_with_state: Option<String>,
    mock_outputs_merge_with_state: Option<bool>,
}

/// Whether `line` is Terragrunt's warning that the unit got the `mock_outputs` of a dependency.
pub fn warns_of_mocks(line: &str) -> bool {
    // An indented line is a value in the plan.
    line.contains("mock outputs provided")
        && !line.starts_with(' ')
        && !OTHER_UNIT_WARNING.is_match(line)
}

/// Whether a variable of `stack`, which was planned in `unit` with `engine`, holds a mock for an
/// output that its dependency does not have yet. Terragrunt merges those in without a warning.
pub fn has_merged_mocks(stack: &Stack, unit: &Path, engine: &str) -> io::Result<bool> {
    let rendered: Rendered =
        serde_json::from_slice(&run(unit, &["render", "--json", "--tf-path", engine])?)?;
    let mut mocks = Vec::new();
    let dependencies = rendered.dependency.unwrap_or_default();
    for dependency in dependencies.values().filter(|dependency| dependency.merges()) {
        let folder = unit.join(&dependency.config_path);
        let printed = run(&folder, &["run", "--tf-path", engine, "--", "output", "-json"])?;
        // What `init` prints may come before the JSON.
        let start = memchr::memmem::find(&printed, b"\n{").filter(|_| !printed.starts_with(b"{"));
        let outputs: BTreeMap<String, Json> =
            serde_json::from_slice(&printed[start.unwrap_or(0)..])?;
        let values = outputs.into_iter().map(|(name, mut output)| (name, output["value"].take()));
        collect_merged(&dependency.mock_outputs, &values.collect(), &mut mocks);
    }
    let holds_mock = |value: &Value| match value {
        Value::String(text) => mocks.iter().any(|mock| text.contains(mock)),
        _ => false,
    };
    Ok(stack.variables.iter().flatten().any(|variable| variable.value.expose().any(&holds_mock)))
}

impl Dependency {
    fn merges(&self) -> bool {
        let strategy = self.mock_outputs_merge_strategy_with_state.as_deref();
        strategy.is_some_and(|name| name != "no_merge")
            || self.mock_outputs_merge_with_state == Some(true)
    }
}

/// Adds to `found` the strings in those parts of `mock` that the `real` value lacks.
fn collect_merged<'a>(mock: &'a Json, real: &Json, found: &mut Vec<&'a str>) {
    match mock {
        Json::Object(entries) => {
            entries.iter().for_each(|(key, mock)| collect_merged(mock, &real[key], found))
        }
        Json::Array(elements) if real.is_null() => {
            elements.iter().for_each(|mock| collect_merged(mock, real, found))
        }
        Json::String(text) if real.is_null() && !text.is_empty() => found.push(text),
        _ => {}
    }
}
