//! Reads the file of `--expect`: Terragrunt's run report, or a list of the units that should have a
//! plan.

use std::fs::File;
use std::path::Path;

use csv::Trim;
use serde::Deserialize;

use super::{ReadError, bounded};

/// A unit that should have a plan: a row of `terragrunt run --all --report-file`, or a bare name.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct ExpectedUnit {
    pub name: String,
    result: UnitOutcome,
    reason: Option<String>,
}

/// The `Result` column of the report.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum UnitOutcome {
    Succeeded,
    Failed,
    #[serde(rename = "early exit")]
    EarlyExit,
    Excluded,
}

impl ExpectedUnit {
    pub fn is_excluded(&self) -> bool {
        self.result == UnitOutcome::Excluded
    }

    /// Why the run wrote no plan for the unit, if it did not.
    pub fn why_no_plan(&self) -> Option<&'static str> {
        match self.result {
            // Terragrunt reports success for a unit whose error it was told to ignore.
            UnitOutcome::Succeeded if self.reason.as_deref() != Some("error ignored") => None,
            UnitOutcome::Succeeded | UnitOutcome::Failed => Some("its run failed"),
            UnitOutcome::EarlyExit => Some("its run did not start"),
            UnitOutcome::Excluded => Some("it was excluded from the run"),
        }
    }
}

/// Reads a report in JSON or CSV, or a list with one name a line.
pub fn units(file: &Path) -> Result<Vec<ExpectedUnit>, ReadError> {
    let unknown_size = 0;
    let text = bounded::read_text(File::open(file)?, unknown_size)?;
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
        let unit = |name: &str| ExpectedUnit {
            name: name.into(),
            result: UnitOutcome::Succeeded,
            reason: None,
        };
        Some(names.map(unit).collect())
    };
    units.filter(|units: &Vec<_>| !units.is_empty()).ok_or(ReadError::NoUnits)
}
