//! Reads the file of `--expect`: Terragrunt's run report, or a list of the units that should have a
//! plan.

use std::fs::File;
use std::path::Path;

use csv::Trim;
use serde::Deserialize;

use super::{ReadError, bounded};

/// One row of the report of `terragrunt run --all --report-file`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct ReportedUnit {
    pub name: String,
    result: RunResult,
    reason: Option<String>,
}

/// The `Result` column of the report.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RunResult {
    Succeeded,
    Failed,
    #[serde(rename = "early exit")]
    EarlyExit,
    Excluded,
}

impl ReportedUnit {
    pub fn is_excluded(&self) -> bool {
        self.result == RunResult::Excluded
    }

    /// Why the run wrote no plan for the unit, if it did not.
    pub fn failure(&self) -> Option<&'static str> {
        match self.result {
            // Terragrunt reports success for a unit whose error it was told to ignore.
            RunResult::Succeeded if self.reason.as_deref() != Some("error ignored") => None,
            RunResult::Succeeded | RunResult::Failed => Some("its run failed"),
            RunResult::EarlyExit => Some("its run did not start"),
            RunResult::Excluded => Some("it was excluded from the run"),
        }
    }
}

/// Reads a report in JSON or CSV, or a list with one name a line.
pub fn units(file: &Path) -> Result<Vec<ReportedUnit>, ReadError> {
    let text = bounded::read_text(File::open(file)?, 0)?;
    let text = text.trim();
    let units = if text.starts_with(['[', '{']) {
        serde_json::from_str(text).ok()
    } else if text.contains([',', ';']) || text.starts_with("Name\t") {
        // A report that was saved again with `;` or tabs fails here, and so is not mistaken for a
        // list of names.
        let mut rows = csv::ReaderBuilder::new().trim(Trim::All).from_reader(text.as_bytes());
        rows.deserialize().map(Result::ok).collect()
    } else {
        let names = text.split(['\n', '\r']).map(str::trim).filter(|name| !name.is_empty());
        let unit = |name: &str| ReportedUnit {
            name: name.into(),
            result: RunResult::Succeeded,
            reason: None,
        };
        Some(names.map(unit).collect())
    };
    units.filter(|units: &Vec<_>| !units.is_empty()).ok_or(ReadError::NoUnits)
}
