//! Errors and warnings from Terraform or OpenTofu, and the notes that tfsift adds to them.

use super::Address;

/// How serious a diagnostic is. The most serious sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    /// A message from tfsift itself.
    Note,
}

/// One error, warning or note. Its text may quote a secret.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub summary: String,
    pub detail: String,
    pub address: Option<Address>,
    /// The location in the configuration, with the source lines and values that the message quotes.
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

    pub fn warning(summary: impl Into<String>) -> Self {
        Self::new(Severity::Warning, summary, "")
    }

    pub fn note(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self::new(Severity::Note, summary, detail)
    }
}
