//! Reads the output of one `plan` or `apply` for `--piped`, to learn how far it got.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::run::{ProgressLine, Stage};
use super::terragrunt;
use crate::plan::{Address, OperationKind, OperationState};

/// How one run of `plan` or `apply` went.
#[derive(Default)]
pub struct PipedOutput {
    /// Whether a plan ran to its end.
    pub planned: bool,
    /// Whether an apply ran to its end.
    pub applied: bool,
    /// Whether Terragrunt logged an error after that end, such as that of a hook.
    pub failed_afterwards: bool,
    /// Whether Terragrunt warned that it used a dependency's `mock_outputs`.
    pub used_mocks: bool,
    /// Whether an apply began to work on any object.
    pub apply_began: bool,
    /// The objects that an apply has created, changed, imported or destroyed.
    pub changed: HashSet<Address>,
}

/// An error in each of Terragrunt's log formats: pretty, bare, key-value and JSON.
static TERRAGRUNT_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"^(?:[0-9:.]+ +ERROR |ERRO\[|time=\S+ level=error |\{"time":"[^"]*", "level":"error")"#;
    Regex::new(pattern).unwrap()
});

/// The start of an output's value that has several lines.
static HEREDOC: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<<-?(EOT_*)$").unwrap());

impl PipedOutput {
    /// Reads Terraform's text or its `-json` events, with any lines of Terragrunt's log among them.
    pub fn parse(output: &[u8]) -> Self {
        let text = anstream::adapter::strip_str(&String::from_utf8_lossy(output)).to_string();
        let mut piped = Self::default();
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            // Skip the lines of an output's value, which could look like an error of Terragrunt.
            if let Some(heredoc) = HEREDOC.captures(line).filter(|_| piped.applied) {
                lines.find(|line| line.trim().trim_end_matches(',') == &heredoc[1]);
            }
            let event =
                line.starts_with('{').then(|| serde_json::from_str::<serde_json::Value>(line).ok());
            piped.read_line(
                event.flatten().as_ref().and_then(|e| e["@message"].as_str()).unwrap_or(line),
            );
        }
        piped
    }

    fn read_line(&mut self, line: &str) {
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        self.failed_afterwards |= (self.planned || self.applied) && TERRAGRUNT_ERROR.is_match(line);
        self.planned |= starts_with_any(&[
            "Saved the plan to:",
            "No changes. ",
            "Plan: ",
            "Changes to Outputs:",
        ]);
        self.applied |= starts_with_any(&["Apply complete!", "Destroy complete!"]);
        self.used_mocks |= terragrunt::warns_of_mocks(line);
        match ProgressLine::parse(line) {
            Some(ProgressLine { stage: Stage::Working(kind, OperationState::Running), .. }) => {
                self.apply_began |= kind != OperationKind::Read
            }
            Some(ProgressLine {
                stage: Stage::Working(kind, OperationState::Finished),
                address,
                ..
            }) if kind != OperationKind::Read => {
                self.changed.insert(address);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_apply_tells_what_it_changed() {
        let piped = PipedOutput::parse(
            b"\x1b[1ma.one: Creating...\x1b[0m\na.two: Creating...\n\
              a.two (local-exec): Apply complete!\na.one: Creation complete after 0s\n",
        );
        assert!(piped.apply_began && !piped.applied);
        assert_eq!(piped.changed, [Address::new("a.one")].into());
    }

    #[test]
    fn an_apply_ends_in_text_or_in_an_event_and_a_hook_may_fail_after_it() {
        assert!(
            PipedOutput::parse(br#"{"@message":"Apply complete! Resources: 1 added."}"#).applied
        );
        for error in [
            "12:00:01.000 ERROR  hook",
            "ERRO[0000] hook",
            "time=2026-01-01UTC12:00:01Z level=error msg=hook",
            r#"{"time":"2026-01-01UTC12:00:01Z", "level":"error", "msg":"hook"}"#,
        ] {
            let applied = format!("Apply complete!\na = \"{error}\"\nb = <<EOT\n{error}\nEOT\n");
            assert!(!PipedOutput::parse(applied.as_bytes()).failed_afterwards, "{error}");
            assert!(PipedOutput::parse((applied + error).as_bytes()).failed_afterwards, "{error}");
        }
    }

    #[test]
    fn only_the_units_own_mocks_count() {
        for (start, counts) in [
            ("12:00:01.000 WARN  ", true),
            ("12:00:01.000 WARN   [../mid]", false),
            ("  + a =", false),
        ] {
            let line = format!("{start} net has no outputs, but mock outputs provided");
            assert_eq!(PipedOutput::parse(line.as_bytes()).used_mocks, counts, "{line}");
        }
    }
}
