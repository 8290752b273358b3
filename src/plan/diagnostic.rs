//! Errors and warnings of the engine, and tfsift's own notes.

use super::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    /// A remark by tfsift, not by the engine.
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub summary: String,
    pub detail: String,
    pub address: Option<Address>,
    /// Where in the configuration, with the lines and values that the engine quotes.
    pub source: String,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

impl Diagnostic {
    pub fn new(severity: Severity, summary: impl Into<String>, detail: impl Into<String>) -> Self {
        let (summary, detail) = (summary.into(), detail.into());
        Self { severity, summary, detail, address: None, source: String::new() }
    }

    pub fn note(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self::new(Severity::Note, summary, detail)
    }
}
